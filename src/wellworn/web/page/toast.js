// The line at the foot of the page that tells what was just done, and what it cost.

import { $, fill, h } from "./dom.js";
import { words } from "./state.js";
import { amountText, counted, sentence } from "./words.js";

const SHOWN_MS = 6000;
let timer;

export function tell(message, { isBad = false, price = "", fault = "" } = {}) {
  const toast = $("#toast");
  fill(
    toast,
    h("span", {}, sentence(message)),
    price && h("b", {}, price),
    fault && h("p", {}, fault),
  );
  toast.className = isBad || fault ? "bad" : "";
  toast.hidden = false;
  clearTimeout(timer);
  timer = setTimeout(hush, toast.className ? 2 * SHOWN_MS : SHOWN_MS);
}

export function hush() {
  $("#toast").hidden = true;
}

export function tellOutcome(deed, { plan: before }, { plan: after }) {
  if (!before || !after) return tell(deed);
  const known = new Set(before.broken.map(({ message }) => message));
  const [first, ...others] = after.broken.filter(({ message }) => !known.has(message));
  const fault =
    first &&
    sentence(first.message) +
      (others.length ? ` (and ${counted(others.length, "more broken rule")})` : "");
  const price = priceOf(before, after);
  tell(deed, { price: price && price + gainOf(before, after), fault });
}

/** A plan that takes in what was left out is not simply dearer. */
function gainOf(before, after) {
  const served = new Set(Object.values(after.routes).flat());
  const count = before.left_out.filter(({ name }) => served.has(name)).length;
  const link = after.cost < before.cost ? "and serves" : "to serve";
  return count ? `, ${link} ${counted(count, `more ${words().stop}`)}` : "";
}

function priceOf(before, after) {
  if (!before || !after || before.cost === null || after.cost === null) return "";
  if (before.cost === after.cost) return priceOf(before.second, after.second);
  const change = after.cost - before.cost;
  const size = amountText(Math.abs(change), after.unit, Math.abs(change) < 1 ? 2 : 1);
  return `${change < 0 ? "−" : "+"}${size}`;
}
