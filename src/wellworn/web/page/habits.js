// How the plan on the screen stands to the habits: the share kept, the price, and each in words.

import { $, fill, h } from "./dom.js";
import { address, call } from "./server.js";
import { isPlanShown, onChange, state, words } from "./state.js";
import { amountText, percent } from "./words.js";

const NO_HABITS = "There are no habits yet. They are learned from the plans of earlier days.";

let asked = null;

onChange(() => {
  if (!isPlanShown()) return;
  const { plan } = state.view;
  const { usual, memory_error } = plan;
  $("#habits-cost").textContent = usual
    ? [keptText(usual), priceText(plan), ...usual.times].join(" ")
    : (memory_error ?? NO_HABITS);
  $("#habits-today").hidden = !usual;
  showHabits();
});

function keptText({ lanes_kept, order_kept }) {
  return lanes_kept === null
    ? `${percent(order_kept)} keep their usual order.`
    : `${percent(lanes_kept)} keep their usual ${words().lane}.`;
}

function priceText({ usual: { price }, unit, second }) {
  if (!price) return "Plan again to see what habits cost.";
  const { amount, share, changeovers, is_edited } = price;
  const size = (value, own = "") =>
    amountText(Math.abs(value), own, Math.abs(value) < 1 ? 2 : 1).replace(" ", "\u00a0");
  const first = share ? `${percent(Math.abs(share), 1)} (${size(amount, unit)})` : size(amount, unit);
  const parts = [
    [amount, first],
    [changeovers, size(changeovers, second?.unit)],
  ];
  const effects = Object.entries({ cost: 1, save: -1 }).flatMap(([verb, sign]) => {
    const texts = parts.filter(([value]) => Math.sign(value) === sign).map(([, text]) => text);
    return texts.length ? [`${verb} ${texts.join(" and ")}`] : [];
  });
  const causes = ["Habits", state.view.balance && "equal days", is_edited && "your changes"];
  return `${new Intl.ListFormat("en-GB").format(causes.filter(Boolean))} ${effects.join(", and ") || "cost nothing"}.`;
}

/** Pricing each habit takes a while, so that is done only while their list is open. */
async function showHabits() {
  const { open, hidden } = $("#habits-today");
  const key = open && !hidden ? `${state.desk} ${state.view.revision}` : null;
  if (key === asked || !(asked = key)) return;
  const show = (lines) => fill($("#habits-today ul"), lines.map((line) => h("li", {}, line)));
  show(["Reading the memory…"]);
  const lines = await call(address("/habits")).then(
    ({ habits }) => (habits.length ? habits : ["No habit can be put into words yet."]),
    (error) => [error.message],
  );
  if (key === asked) show(lines);
}

$("#habits-today").ontoggle = showHabits;
