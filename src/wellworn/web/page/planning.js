// The plan's totals, the sliders for habits and equal days, and the search while it runs.

import { onDay } from "./days.js";
import { $ } from "./dom.js";
import { act, edit } from "./server.js";
import { daysOf, isPlanShown, onChange, state, words } from "./state.js";
import { hush } from "./toast.js";
import { amountText, costText, counted, figure, percent } from "./words.js";

const SLIDER_REST_MS = 350;
/** Each slider is named as its option is, and has words for a share of 0. */
const SLIDERS = { steady: "only where it is free", balance: "off" };

let sliding = null;

export function plan(shares = {}) {
  hush();
  return act({ action: "plan", steady: state.view.steady, ...shares });
}

onChange(() => {
  showSearch(state.view.search);
  if (!isPlanShown()) return;
  const { plan, search } = state.view;
  $("#title").textContent = state.outline.day.title;
  $("#cost").textContent = costText(plan);
  const figures = plan.figures.map(([unit, value]) =>
    value === null ? `${figure(Infinity)} ${unit}` : amountText(value, unit),
  );
  const jobs = new Set([...state.planned.keys()].map((name) => state.places.get(name).job));
  const counts = [counted(state.planned.size, words().stop)];
  if (state.outline.day.has_steps) counts.unshift(counted(jobs.size, words().order));
  $("#figures").textContent = [counts.join(" in "), ...figures].join(" · ");
  for (const name of Object.keys(SLIDERS)) {
    if (sliding === null && !search) $(`#${name}`).value = 100 * state.view[name];
    showShare(name);
  }
  showBalance(plan.balance);
  const { clock, first_day } = state.outline.day;
  $("#under-way").hidden = !clock;
  Object.assign(
    $("#now"),
    first_day ? { placeholder: `${first_day} hh:mm`, size: 15 } : { placeholder: "hh:mm", size: 5 },
  );
  if (daysOf().length) $("#now").size = daysOf()[0].name.length + 5;
  if (document.activeElement !== $("#now")) $("#now").value = state.outline.now;
});

function shareOf(name) {
  return $(`#${name}`).valueAsNumber / 100;
}

function showShare(name) {
  const share = shareOf(name);
  $(`#${name}-share`).textContent = share ? `for up to ${percent(share, 1)} more` : SLIDERS[name];
}

function showBalance(balance) {
  $("#equal-days").hidden = !balance;
  if (!balance) return;
  const unknown = state.view.balance ? "Plan again to see what equal days cost." : "";
  $("#balance-cost").textContent = `${balance.spread} ${balance.price ?? unknown}`.trim();
}

function showSearch(search) {
  const wasHidden = $("#progress").hidden;
  $("#progress").hidden = !search;
  if (!search) return;
  const { elapsed, seconds, best } = search;
  if (seconds) $("#progress progress").value = elapsed / seconds;
  else $("#progress progress").removeAttribute("value");
  const unit = state.view.plan?.unit ?? "";
  const found =
    best === null
      ? "Looking for room for everything"
      : `Best so far: ${costText({ cost: best, unit })}`;
  $("#progress p").textContent = `${found} · ${Math.floor(elapsed)} s`;
  if (wasHidden && seconds) $("#stop").focus();
}

$("#replan").onclick = () => plan();
$("#first-plan").onclick = async () => {
  if (!state.outline.is_waiting || (await act({ action: "begin" }))) plan();
};
$("#stop").onclick = () => act({ action: "stop" });
$("#now").onchange = async ({ target }) => {
  await edit({ action: "now", time: onDay(target.value.trim()) });
  target.value = state.outline.now;
};
for (const name of Object.keys(SLIDERS)) {
  $(`#${name}`).oninput = () => showShare(name);
  $(`#${name}`).onchange = planOnceAtRest;
}

function planOnceAtRest() {
  clearTimeout(sliding);
  sliding = setTimeout(async () => {
    const timer = sliding;
    if (state.view.search) await act({ action: "stop" });
    await plan({ steady: shareOf("steady"), balance: shareOf("balance") });
    if (sliding === timer) sliding = null;
  }, SLIDER_REST_MS);
}
