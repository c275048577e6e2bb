// The plan's totals, the slider for habits, and the search while it runs.

import { onDay } from "./days.js";
import { $ } from "./dom.js";
import { act, edit } from "./server.js";
import { daysOf, isPlanShown, onChange, state, words } from "./state.js";
import { hush } from "./toast.js";
import { costText, counted, figure, percent } from "./words.js";

const SLIDER_REST_MS = 350;

let sliding = null;

export function plan(steady = state.view.steady) {
  hush();
  return act({ action: "plan", steady });
}

onChange(() => {
  showSearch(state.view.search);
  if (!isPlanShown()) return;
  const { plan, steady, search } = state.view;
  $("#title").textContent = state.outline.day.title;
  $("#cost").textContent = costText(plan);
  const figures = plan.figures.map(([unit, value]) => `${figure(value ?? Infinity)} ${unit}`);
  $("#figures").textContent = [counted(state.planned.size, words().stop), ...figures].join(" · ");
  if (sliding === null && !search) $("#steady").value = 100 * steady;
  showShare();
  const { clock, first_day } = state.outline.day;
  $("#under-way").hidden = !clock;
  Object.assign(
    $("#now"),
    first_day ? { placeholder: `${first_day} hh:mm`, size: 15 } : { placeholder: "hh:mm", size: 5 },
  );
  if (daysOf().length) $("#now").size = daysOf()[0].name.length + 5;
  if (document.activeElement !== $("#now")) $("#now").value = state.outline.now;
});

function showShare() {
  const share = $("#steady").valueAsNumber / 100;
  $("#steady-share").textContent = share
    ? `for up to ${percent(share, 1)} more`
    : "only where it is free";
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
$("#steady").oninput = showShare;
$("#steady").onchange = ({ target }) => {
  clearTimeout(sliding);
  sliding = setTimeout(async () => {
    const timer = sliding;
    if (state.view.search) await act({ action: "stop" });
    await plan(target.valueAsNumber / 100);
    if (sliding === timer) sliding = null;
  }, SLIDER_REST_MS);
};
