// The chosen stop and the highlighted route, wherever they are drawn.

import { $, h, ofStop, sync } from "./dom.js";
import { isPlanShown, state, titleOf, update, windowsOf } from "./state.js";
import { spanOf } from "./timeline.js";

export function showChoice() {
  for (const element of document.querySelectorAll(".chosen")) element.classList.remove("chosen");
  if (!isPlanShown()) return;
  if (state.chosen !== null)
    for (const element of ofStop(state.chosen)) element.classList.add("chosen");
  for (const element of document.querySelectorAll("[data-lane]")) {
    element.classList.toggle(
      "dimmed",
      state.highlighted !== null && element.dataset.lane !== state.highlighted,
    );
  }
  showWindows(state.chosen);
}

/** A stop's windows are shaded through all rows, to show where else it could go. */
export function showWindows(name) {
  sync($("#windows"), windowsOf(name), (window) =>
    h("i", { class: "window", style: spanOf(...window) }),
  );
}

export function choose(name) {
  update({ chosen: name });
  if (name === null) return;
  ofStop(name, $("#lanes"))[0]?.scrollIntoView({ block: "nearest", inline: "nearest" });
  $("#lists").scrollTop = 0;
}

$("#plan").addEventListener("click", ({ target }) => {
  const name = target.closest("[data-stop], [data-names]")?.dataset;
  if (name) choose(name.stop ?? name.names);
});
$("#lanes").addEventListener("pointerover", ({ target, buttons }) => {
  if (!buttons) showWindows(target.dataset.stop ?? state.chosen);
});
$("#lanes").addEventListener("pointerleave", ({ buttons }) => {
  if (!buttons) showWindows(state.chosen);
});
$("#find").addEventListener("change", ({ target }) => {
  const wanted = target.value.trim().toLowerCase();
  const stops = [...state.places.values()]
    .filter((place) => !place.is_depot)
    .map(({ name }) => name);
  const found =
    stops.find((name) => name.toLowerCase() === wanted) ??
    stops.find((name) => titleOf(name).toLowerCase().includes(wanted));
  if (!wanted || found === undefined) return;
  target.value = "";
  target.blur();
  choose(found);
});
