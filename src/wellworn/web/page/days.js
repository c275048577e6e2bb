// A week's tabs. Each shows one day's routes, and takes a stop that is dropped on it.

import { $, classes, h, sync } from "./dom.js";
import { daysOf, isPlanShown, onChange, state, stopsOf, update } from "./state.js";
import { counted } from "./words.js";

onChange(() => {
  if (!isPlanShown()) return;
  const { lanes, broken } = state.view.plan;
  const faulty = new Set(broken.map(({ lane }) => lane));
  const tabs = daysOf().map(({ title, is_over }, day) => {
    const own = lanes.filter((lane) => lane.day === day);
    const orders = own.reduce((sum, lane) => sum + stopsOf(lane).length, 0);
    const isBroken = own.some(({ name }) => faulty.has(name));
    return { day, title, is_over, orders, isBroken, isShown: day === state.day };
  });
  $("#days").hidden = !tabs.length;
  sync($("#days"), tabs, tab);
});

function tab({ day, title, is_over, orders, isBroken, isShown }) {
  return h(
    "button",
    {
      class: classes({ over: is_over, faulty: isBroken }),
      "aria-current": `${isShown}`,
      "data-day": `${day}`,
      "data-focus": `day ${day}`,
      onclick: () => update({ day, chosen: null }),
    },
    h("b", {}, title),
    h("span", { class: "note" }, counted(orders, "order") + (is_over ? " · over" : "")),
  );
}

/** A typed time with its day in front, if the plan is a week's and the text names none. */
export function onDay(time, day = state.day) {
  const isBare = /^\d\d?([:.]?\d\d)? ?([ap]\.?m\.?)?$/i.test(time);
  return isBare && daysOf().length ? `${daysOf()[day].name} ${time}` : time;
}
