// Beside the plan: the rules that it breaks, what it leaves out, its learned times,
// and what changed from the usual.

import { choosePlace, wantedBy } from "./addresses.js";
import { $, fill, h, sync } from "./dom.js";
import { isPlanShown, leftOut, onChange, state, titleOf, words } from "./state.js";
import { counted, sentence, timeText } from "./words.js";

const MOST_LISTED = 200;

let drawn = null;

onChange(() => {
  if (!isPlanShown() || drawn === state.view.plan) return;
  const { broken, losses, unkept, times } = (drawn = state.view.plan);
  $("#losses").hidden = !losses.length;
  fill(
    $("#losses"),
    h("h2", {}, `${counted(losses.length, "change")} of yours cannot be kept`),
    list(losses, (loss) => item({}, `${loss}.`)),
  );
  $("#unkept").hidden = !unkept.length;
  fill(
    $("#unkept"),
    h("h2", {}, `${counted(unkept.length, "correction")} not kept today`),
    list(unkept, ({ stop, text, reason }) =>
      item({ "data-names": state.places.has(stop) && stop }, h("b", {}, text), sentence(reason)),
    ),
  );
  const left_out = leftOut();
  $("#broken").hidden = !broken.length;
  fill(
    $("#broken"),
    h("h2", {}, counted(broken.length, "broken rule")),
    list(broken, ({ stop, message }) =>
      item({ "data-names": state.planned.has(stop) && stop }, sentence(message)),
    ),
  );
  $("#left-out").classList.toggle("some", left_out.length > 0);
  fill(
    $("#left-out"),
    h(
      "h2",
      {},
      left_out.length
        ? `${counted(left_out.length, words().stop)} left out`
        : `Every ${words().stop} is planned`,
    ),
    list(left_out, ({ name, reason, customer = name, text }) =>
      wantedBy({ customer, text })
        ? item(
            { onclick: () => choosePlace(wantedBy({ customer, text })) },
            h("b", {}, titleOf(name, customer)),
            `${sentence(reason)} `,
            h("u", {}, "Place it…"),
          )
        : item({ "data-stop": state.places.has(name) && name }, h("b", {}, titleOf(name, customer)), sentence(reason)),
    ),
  );
  $("#times").hidden = !times;
  if (times) sync($("#times"), [times], timesGroup);
  const happened = factGroups(state.outline.day, drawn.routes);
  $("#happened").hidden = !happened.length;
  sync($("#happened"), happened, group);
  sync($("#changes"), changeGroups(drawn), group);
  sync($("#names"), [state.outline.key], () =>
    h(
      "div",
      {},
      state.outline.day.places.map(
        ({ name, is_depot }) => !is_depot && h("option", { value: name }),
      ),
    ),
  );
});

const item = (attributes, ...content) => h("li", {}, h("button", attributes, content));

function list(items, build) {
  const rest = items.length - MOST_LISTED;
  return (
    items.length > 0 &&
    h(
      "ul",
      {},
      items.slice(0, MOST_LISTED).map(build),
      rest > 0 && h("li", { class: "note" }, `and ${rest} more`),
    )
  );
}

function factGroups(day, routes) {
  const entry = ({ time, lane, stop, text }) => [
    stop ?? "",
    `${lane} ${text}`,
    time === null ? "" : timeText(time, day),
  ];
  const stranded = day.stranded.map(([stop, lane]) => {
    const other = Object.keys(routes).find((own) => own !== lane && routes[own].includes(stop));
    return [stop, other ? `on ${lane}; ${other} brings new goods` : `on ${lane}`];
  });
  const failed = Object.entries(day.states)
    .filter(([, [own]]) => own === "failed")
    .map(([stop, [, lane]]) => [stop, `on ${lane}`]);
  return [
    { title: "Failed deliveries", rows: failed, isOpen: true },
    { title: "Stranded goods", rows: stranded, isOpen: true },
    { title: "What happened", rows: day.happened.map(entry) },
  ].filter(({ rows }) => rows.length);
}

/** Each group has a title, and rows of a stop and a remark. */
function changeGroups({ moves, placed, usual }) {
  const handed = (title, listed) => ({
    title,
    isOpen: true,
    rows: listed.map(([stop, from, to]) => [stop, `${from} → ${to}`]),
  });
  const named = (title, names) => ({ title, rows: names.map((name) => [name, ""]) });
  const own = handed("Your changes", moves);
  const moved = new Set(moves.map(([stop]) => stop));
  own.rows.push(...placed.filter((stop) => !moved.has(stop)).map((stop) => [stop, "keeps its place"]));
  if (!usual) return own.rows.length ? [own] : [];
  return [
    own,
    handed(
      `Not with the usual ${words().lane}`,
      usual.handovers.filter(([stop]) => !moved.has(stop)),
    ),
    named("Out of the usual order", usual.moved),
    named("Not in the usual plan", usual.added),
    named("Usual, but not today", usual.dropped),
  ].filter(({ rows }) => rows.length);
}

function group({ title, rows, isOpen }) {
  return h(
    "details",
    { open: Boolean(isOpen) },
    h("summary", {}, title, h("span", { class: "count" }, `${rows.length}`)),
    list(rows, ([stop, remark, label]) =>
      item(
        { "data-names": state.places.has(stop) && stop },
        h("b", {}, label ?? titleOf(stop)),
        remark,
      ),
    ),
  );
}

function timesGroup({ notes, differences }) {
  return h(
    "div",
    {},
    differences.length > 0 &&
      h(
        "details",
        {},
        h("summary", {}, "Learned times that differ", h("span", { class: "count" }, differences.length)),
        list(differences, ({ stop, text }) => item({ "data-names": stop }, sentence(text))),
      ),
    notes.map((note) => h("p", { class: "note" }, note)),
  );
}
