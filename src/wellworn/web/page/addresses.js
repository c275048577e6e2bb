// The addresses that need a look, and the dialog in which the planner chooses a place for one.

import { $, classes, fill, h } from "./dom.js";
import { showPins, whenPicked } from "./pinning.js";
import { address, call, edit } from "./server.js";
import { onChange, screen, state } from "./state.js";
import { counted, sentence } from "./words.js";

const MOST_LISTED = 200;

let open = null;
let offered = [];
let picked = null;

/** Those of the day on the screen: among the sheets, a new day may be waiting. */
const addresses = () =>
  (screen() === "sheets" && state.outline.waiting_addresses) || state.outline.addresses;

/** The address at which a site of the plan lies. */
export const addressOf = (site) => addresses().find((own) => own.site === site && own.at);

/** The address for want of which an order is left out. */
export const wantedBy = ({ name, customer = name, text }) =>
  addresses().find((own) => own.name === customer && own.text === text);

function verdict({ quality, reason, address, text, is_chosen }) {
  if (is_chosen) return address === text ? "Where you placed it" : `You chose ${address}`;
  if (quality === "house") return `Found at ${address}`;
  if (quality === "street") return `Placed along the street: ${reason}`;
  return `${quality === "unsure" ? "Unsure" : "Not found"}, so it is left out: ${reason}`;
}

onChange(() => {
  if (screen() !== "sheets") return;
  const all = addresses();
  const unplaced = all.filter(({ at }) => !at);
  const guessed = all.filter(({ quality }) => quality === "street");
  const chosen = all.filter(({ is_chosen }) => is_chosen);
  $("#addresses").hidden = !all.length;
  $("#addresses > .note").textContent = [
    `${all.length - unplaced.length} of ${all.length} have a place.`,
    unplaced.length ? "Orders for the others are left out until you place them." : "",
  ].join(" ");
  fill($("#addresses ul"), [...unplaced, ...guessed, ...chosen].slice(0, MOST_LISTED).map(row));
});

function row(own) {
  const { name, text, at, suggestions } = own;
  const [first] = suggestions;
  const button = (label, words, onclick) =>
    h("button", { onclick, "aria-label": `${label}: ${name}`, "data-focus": `${label} ${name}` }, words);
  return h(
    "li",
    { class: classes({ row: true, unplaced: !at }) },
    h("span", { class: "gap" }, h("b", {}, name), text, h("span", { class: "note" }, verdict(own))),
    first?.quality === "house" &&
      suggestions[1]?.quality !== "house" &&
      button("Use the suggestion", `Use ${first.address}`, () => keep(own, first)),
    button(at ? "Move" : "Place", at ? "Move…" : "Place…", () => choosePlace(own)),
  );
}

export function choosePlace(own) {
  open = own;
  $("#place h2").textContent = `Where is ${own.name}?`;
  $("#place h2 + p").textContent = [own.text, verdict(own)].filter(Boolean).join(" · ");
  $("#place input").value = own.text;
  $("#drop-place").hidden = !own.is_chosen;
  $("#place").showModal();
  offer(own.at ? [own] : own.suggestions);
}

function offer(matches) {
  offered = matches;
  $("#place .problem").textContent = "";
  const choice = (match, index) =>
    h(
      "label",
      { class: "row" },
      h("input", { type: "radio", name: "suggestion", onchange: () => pick(match) }),
      h(
        "span",
        {},
        `${index + 1}. ${match.address}`,
        match.reason && h("span", { class: "note" }, sentence(match.reason)),
      ),
    );
  fill($("#suggestions"), matches.length ? matches.map(choice) : h("p", {}, "Nothing like it is known."));
  pick(null, { isNew: true });
}

function pick(match, { isNew = false } = {}) {
  picked = match;
  $("#keep-place").disabled = !match;
  $("#suggestions")
    .querySelectorAll("input")
    .forEach((input, index) => (input.checked = offered[index] === match));
  const others = addresses().filter(({ name, at }) => at && name !== open.name);
  showPins({ offered, picked, others }, isNew);
}

const complain = (message) => ($("#place .problem").textContent = message);

const keep = ({ name, text }, { at, address }, refused) =>
  edit({ action: "place", name, text, at, address }, refused);

async function close(match) {
  if (await keep(open, match, complain)) $("#place").close();
}

whenPicked(pick);
$("#keep-place").onclick = () => close(picked);
$("#drop-place").onclick = () => close({ at: null });
$("#place form").onsubmit = async (event) => {
  event.preventDefault();
  const [asked, body] = [open, JSON.stringify({ text: $("#place input").value })];
  try {
    const { suggestions } = await call(address("/find"), { method: "POST", body });
    if (asked === open) offer(suggestions);
  } catch (error) {
    complain(error.message);
  }
};
