// Dragging a stop: along a row, to another row, onto a route on the map, or out of the plan.

import { showWindows } from "./choice.js";
import { $, fill, h } from "./dom.js";
import { edit } from "./server.js";
import { daysOf, routeWithout, state } from "./state.js";

const SLOP_PIXELS = 4;
const EDGE_PIXELS = 24;

const caret = h("i", { class: "caret" });

$("#plan").addEventListener("pointerdown", (start) => {
  const stop = start.target.closest("[data-stop]")?.dataset.stop;
  if (stop === undefined || start.button) return;
  const ending = new AbortController();
  const listen = (type, listener) => addEventListener(type, listener, { signal: ending.signal });
  let isDragging = false;
  const end = async (request) => {
    ending.abort();
    if (request) await edit({ stop, ...request }); // So the drop and its answer take one frame.
    show(null);
    showWindows(state.chosen);
    $("#ghost").hidden = true;
  };
  listen("pointermove", (event) => {
    if (!isDragging) {
      if (Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) < SLOP_PIXELS)
        return;
      isDragging = true;
      $("#ghost").hidden = false;
      $("#ghost").setPointerCapture(event.pointerId); // For its cursor, and so that nothing is hovered.
      showWindows(stop);
    }
    const target = targetAt(event, stop);
    show(target);
    fill($("#ghost"), h("b", {}, stop), target?.text);
    $("#ghost").style.translate = `${event.clientX + 14}px ${event.clientY - 44}px`;
    scrollAtEdges(event);
  });
  listen("pointerup", (event) => end(isDragging && targetAt(event, stop)?.request));
  listen("pointercancel", () => end());
  listen("keydown", ({ key }) => key === "Escape" && end());
});

/** What a drop would do: its `request`, the `text` that says so, and the `element` to mark. */
function targetAt({ clientX, clientY }, stop) {
  const under = document.elementFromPoint(clientX, clientY);
  if (under?.closest("#lists") && state.planned.has(stop)) {
    return { request: { action: "take out" }, text: "Leave it out", element: $("#left-out") };
  }
  const tab = under?.closest("[data-day]");
  if (tab) {
    const day = Number(tab.dataset.day);
    const { title, is_over } = daysOf()[day];
    if (is_over) return { text: `${title} is over` };
    if (state.planned.get(stop)?.lane.day === day) return null;
    const note = state.places.get(stop).days.includes(day) ? "at the best place" : "not one of its days";
    return { request: { action: "move", day }, text: `${title}, ${note}`, element: tab };
  }
  const element = under?.closest("[data-lane]");
  if (!element) return null;
  const { lane } = element.dataset;
  if (state.view.plan.locked.includes(lane)) return { text: `${lane} is locked` };
  const route = routeWithout(lane, stop);
  const moved = (place, text) => {
    const isSame =
      state.planned.get(stop)?.lane.name === lane && routeWithout(lane)[place] === stop;
    return isSame
      ? null
      : { request: { action: "move", lane, place }, text: `${lane}, ${text}`, element };
  };
  if (under.closest(".track")) {
    const blocks = [...element.querySelectorAll(".stop")].filter(
      (block) => block.dataset.stop !== stop,
    );
    const isAhead = (block) => block.getBoundingClientRect().left + block.offsetWidth / 2 > clientX;
    const next = blocks.find(isAhead)?.dataset.stop;
    const target =
      next === undefined
        ? moved(route.length, "last")
        : moved(route.indexOf(next), `before ${next}`);
    return target && { ...target, caretAt: clientX };
  }
  const other = under.closest("[data-stop]")?.dataset.stop;
  if (other === stop) return null;
  return other === undefined
    ? moved(null, "at the best place")
    : moved(route.indexOf(other) + 1, `after ${other}`);
}

function show(target) {
  $(".receiving")?.classList.remove("receiving");
  target?.element?.classList.add("receiving");
  if (target?.caretAt === undefined) return caret.remove();
  const track = target.element.querySelector(".track");
  caret.style.left = `${target.caretAt - track.getBoundingClientRect().left}px`;
  track.append(caret);
}

function scrollAtEdges({ clientX, clientY }) {
  const { left, right, top, bottom } = $("#scroller").getBoundingClientRect();
  if (clientX < left || clientX > right || clientY < top) return;
  const push = (at, low, high) => 12 * ((at > high - EDGE_PIXELS) - (at < low + EDGE_PIXELS));
  $("#scroller").scrollBy(push(clientX, left, right), push(clientY, top, bottom));
}
