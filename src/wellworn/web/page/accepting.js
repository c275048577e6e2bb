// Accepting the plan. If anything was moved or is amiss, the planner is asked first.

import { $, fill, h } from "./dom.js";
import { act } from "./server.js";
import { daysOf, leftOut, onChange, state, titleOf, words } from "./state.js";
import { tell } from "./toast.js";
import { counted } from "./words.js";

const ACCEPTED = "Accepted. Later plans will follow it, as far as “Keep to habits” lets them.";
const CORRECTED = "Accepted. Your moves are now corrections, which you can drop under Learned.";

let asked = null;

onChange(() => {
  const { plan, accepted, revision } = state.view;
  const mayChoose = Boolean(plan?.offers.length);
  $("#accept").disabled = !plan || (accepted && !mayChoose);
  $("#accept").classList.toggle("done", accepted);
  $("#accept").textContent = accepted ? "Accepted ✓" : "Accept the plan";
  $("#accept").title = accepted && mayChoose ? "Change how long your moves hold" : "";
  if (revision !== asked) $("#ask-accept").close(); // Another tab has changed the plan.
});

async function accept(choices) {
  if (await act({ action: "accept", ...choices })) tell(choices ? CORRECTED : ACCEPTED);
}

function ask() {
  const { broken, offers } = state.view.plan;
  const faults = [
    broken.length && counted(broken.length, "broken rule"),
    leftOut().length && `${counted(leftOut().length, words().stop)} left out`,
  ].filter(Boolean);
  if (!faults.length && !offers.length) return accept();
  $("#ask-accept h2").textContent = offers.length
    ? "How long do your moves hold?"
    : "Accept it as it is?";
  $("#faults").hidden = !faults.length;
  $("#faults strong").textContent = faults.join(" and ");
  $("#offers").hidden = !offers.length;
  fill($("#offers"), offers.map(offer));
  asked = state.view.revision;
  $("#ask-accept").showModal();
  $(faults.length ? "#ask-accept [data-close]" : "#ask-accept .primary").focus();
}

function whyForToday({ may_last, was_dropped, is_cover, previous }) {
  if (!may_last) return "It parts one customer's orders, so it cannot last.";
  if (was_dropped) return "You have dropped or replaced this correction since you accepted it.";
  return is_cover && `${previous} has nothing left to do, so this may only be cover.`;
}

function offer(move) {
  const { stop, subject, about, choice, previous, family, may_last, lasting, with_family } = move;
  const title = titleOf(subject);
  const place = choice ? `after ${choice}` : "first";
  const note = whyForToday(move);
  return h(
    "li",
    {},
    h("span", {}, h("b", {}, title), about === "position" ? `comes ${place}` : `${previous} → ${choice}`),
    h(
      "select",
      { name: "today_only", "aria-label": `How long for ${title}`, disabled: !may_last },
      h("option", { value: "" }, "From now on"),
      h("option", { value: stop, selected: !lasting }, daysOf().length ? "This week only" : "Today only"),
    ),
    note && h("p", { class: "note" }, note),
    family &&
      h(
        "label",
        { class: "row" },
        h("input", { type: "checkbox", name: "with_family", value: stop, checked: with_family }),
        `All ${family} jobs go to ${choice} too`,
      ),
  );
}

$("#accept").onclick = ask;
$("#ask-accept form").onsubmit = ({ target }) => {
  const chosen = (name) => new FormData(target).getAll(name).filter(Boolean);
  const choices = { today_only: chosen("today_only"), with_family: chosen("with_family") };
  $("#ask-accept").close();
  accept(state.view.plan.offers.length ? choices : undefined);
  return false;
};
