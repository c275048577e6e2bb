// A row for each vehicle or line, along one axis of time. With no map, it is the Gantt chart.

import { $, classes, follow, h, svg, sync } from "./dom.js";
import { edit } from "./server.js";
import {
  isPlanShown,
  markedStops,
  onChange,
  shownLanes,
  state,
  titleOf,
  update,
  words,
} from "./state.js";
import { colour, percent, timeText, windowsText } from "./words.js";

const CLOCK_STEPS = [5, 10, 15, 30, 60, 120, 240, 480, 1440];
const DAY = CLOCK_STEPS.at(-1);
const TICKS = 12;
const WIDEST = 64;
/** In a row with more stops than this for each step of zoom, no label could be read. */
const MOST_LABELS = 80;
/** More links would hide the operations, so then only the chosen job has them. */
const MOST_LINKS = 600;
/** From the middle of a row to just outside its bars, in rows. */
const BAR_EDGE = 0.29;

let zoom = 1;
let axis = { key: null };

onChange(draw);

function draw() {
  if (!isPlanShown()) return;
  const [lanes, { locked, broken, resources = [] }] = [shownLanes(), state.view.plan];
  const job = state.outline.day.has_steps && state.places.get(state.chosen)?.job;
  const isLinked = ({ name }) => job && state.places.get(name).job === job;
  const { from, to, step } = (axis = axisFor(state.view.plan.lanes));
  const ticks = Array.from(
    { length: Math.round((to - from) / step) },
    (_, count) => from + count * step,
  );
  $("#chart").style.width = `${100 * zoom}%`;
  const scale = {
    "--lanes": lanes.length,
    "--from": from,
    "--unit": `${100 / (to - from)}%`,
    "--tick": `${100 / ticks.length}%`,
  };
  for (const property of Object.entries(scale)) $("#chart").style.setProperty(...property);
  $("#narrower").disabled = zoom === 1;
  sync($("#legend"), Object.entries({ ...words().legend, ...factoryLegend(lanes) }), ([look, text]) =>
    h("span", { class: "note" }, h("i", { class: `key ${look}` }), text),
  );
  sync($("#families"), state.outline.day.families ?? [], ([name, own]) =>
    h("span", { class: "note" }, h("i", { class: "key", style: { background: own } }), name),
  );
  sync(
    $("#axis"),
    ticks.map((time) => timeText(time, state.outline.day)),
    (text) => h("span", {}, text),
  );
  const { now, today = null } = state.outline.day;
  sync($("#clock"), now === null || today !== state.day ? [] : [now], () => h("i", { style: spanOf(now, now) }));
  sync(
    $("#lanes"),
    lanes.map((lane) => ({
      ...lane,
      day: state.outline.key,
      stops: markedStops(lane),
      linked: lane.visits.filter(isLinked).map(({ name }) => name),
      hasLabels: lane.visits.length <= MOST_LABELS * zoom,
      isLocked: locked.includes(lane.name),
      isBroken: broken.some((fault) => fault.lane === lane.name),
    })),
    row,
  );
  sync($("#resources"), resources, resourceRow);
  drawLinks(lanes, isLinked);
}

/** A line from each step's end to the next one's start, which begins with any least wait. */
function drawLinks(lanes, isLinked) {
  const levels = new Map(lanes.map(({ name }, number) => [name, number + 0.5]));
  const later = lanes.flatMap(({ visits }) => visits).filter(({ after }) => after);
  const links = (later.length > MOST_LINKS ? later.filter(isLinked) : later).map((visit) => {
    const [before, own] = [visit.after, visit.name].map((name) => state.planned.get(name));
    const [from, to] = [before, own].map(({ lane }) => levels.get(lane.name));
    const edge = (to < from ? -1 : 1) * BAR_EDGE;
    const { end } = before.visit;
    const wait = [end, from + edge, end + visit.least_wait, from + edge];
    const arrival = [visit.start, to === from ? to + edge : to - edge];
    return { wait, arrival, isChosen: Boolean(isLinked(visit)) };
  });
  $("#links").setAttribute("viewBox", `${axis.from} 0 ${axis.to - axis.from} ${lanes.length}`);
  sync($("#links"), links, ({ wait, arrival, isChosen }) =>
    svg(
      "g",
      { class: classes({ linked: isChosen }) },
      svg("polyline", { points: [...wait, ...arrival].join(" ") }),
      svg("polyline", { class: "least", points: wait.join(" ") }),
    ),
  );
}

function factoryLegend(lanes) {
  const visits = lanes.flatMap(({ visits }) => visits);
  return {
    ...(visits.some(({ after }) => after) && { next: "Next step" }),
    ...(visits.some(({ least_wait }) => least_wait) && { least: "Least wait" }),
    ...(lanes.some(({ down }) => down?.length) && { down: "Down" }),
  };
}

/** How much of a crew or a tool is in use. */
function resourceRow({ name, capacity, used }) {
  const level = ([start, end, amount]) =>
    h("i", {
      class: "used",
      title: `${amount} of ${capacity}`,
      style: { ...spanOf(start, end), height: percent((0.9 * amount) / capacity) },
    });
  const label = h("div", { class: "name" }, h("b", {}, name), h("span", {}, `${capacity} in all`));
  return h(
    "div",
    { class: "resource" },
    h("div", { class: "head" }, label),
    h("div", { class: "track" }, used.map(level)),
  );
}

/** Edits only ever widen the axis, so that rows do not shift under the pointer. */
function axisFor(lanes) {
  const key = state.outline.key;
  const busy = lanes.filter(({ visits }) => visits.length).map(({ visits }) => visits);
  const begun = lanes.flatMap(({ parts = [] }) => parts.map(({ start }) => start));
  let from = Math.min(...begun, ...busy.map((visits) => visits[0].arrive));
  let to = Math.max(...busy.map((visits) => visits.at(-1).end));
  if (axis.key === key && !state.view.deed.startsWith("Planned")) {
    [from, to] = [Math.min(from, axis.first), Math.max(to, axis.last)];
  }
  if (!(to > from)) [from, to] = [0, 60];
  const step = stepFor((to - from) / (TICKS * zoom * (state.outline.day.first_day ? 0.6 : 1)));
  return {
    key,
    step,
    first: from,
    last: to,
    from: step * Math.floor(from / step),
    to: step * Math.ceil(to / step),
  };
}

function stepFor(least) {
  if (state.outline.day.clock && least > DAY) return DAY * Math.ceil(least / DAY);
  const power = 10 ** Math.floor(Math.log10(least));
  const steps = [
    ...(state.outline.day.clock ? CLOCK_STEPS : []),
    ...[1, 2, 5, 10].map((digit) => digit * power),
  ];
  return steps.find((step) => step >= least);
}

/** Where something stands in a row. The style sheet scales it, so a new axis rebuilds no row. */
export const spanOf = (start, end) => ({
  left: `calc((${start} - var(--from)) * var(--unit))`,
  ...(end === null ? { right: 0 } : { width: `calc(${end - start} * var(--unit))` }),
});

const bar = (look, start, end, title) =>
  start !== null &&
  (end === null || end > start) &&
  h("i", { class: look, title, style: spanOf(start, end) });

function row(lane) {
  const { name, number, visits, stops, breaks, linked, isLocked, isBroken } = lane;
  const looks = classes({ lane: true, locked: isLocked, broken: isBroken });
  return h(
    "div",
    { class: looks, "data-lane": name, style: { "--colour": colour(number) } },
    head(lane),
    h(
      "div",
      { class: "track" },
      closedSpells(lane.hours).map(([start, end]) =>
        bar("closed", start, end, "Outside its hours"),
      ),
      (lane.down ?? []).map(([start, end]) => bar("down", start, end, "Down")),
      lane.fill !== null && loadShape(visits),
      visits.length > 0 && !visits[0].setup && bar("way", visits[0].arrive, visits.at(-1).end),
      visits.map(({ arrive, start, setup }) =>
        setup
          ? within(lane.hours, ...setup).map((part) => bar("setup", ...part, "Changeover"))
          : bar("wait", arrive, start, "Waiting"),
      ),
      (lane.parts ?? []).map(madePart),
      breaks.map(([start, end]) => bar("break", start, end, "Break")),
      visits
        .filter((visit) => state.places.get(visit.name).is_depot)
        .map((visit) =>
          h("i", { class: "home", title: visit.name, style: spanOf(visit.start, visit.end) }),
        ),
      stops.map((stop, index) => block(stop, lane.hasLabels && index + 1, linked)),
      visits.map(({ pauses = [] }) => pauses.map((pause) => bar("closed paused", ...pause))),
    ),
  );
}

function head({ name, driver, summary, fill, stops, isLocked }) {
  const highlight = () => update({ highlighted: state.highlighted === name ? null : name });
  const lock = () => edit({ action: "lock", lane: name, on: !isLocked });
  const verb = isLocked ? "Unlock" : "Lock";
  return h(
    "div",
    { class: "head" },
    h(
      "button",
      { class: "name", onclick: highlight, title: name, "data-focus": `name ${name}` },
      h("b", {}, driver ?? name),
      h(
        "span",
        {},
        summary,
        fill !== null &&
          h("span", { class: classes({ over: fill > 1 }) }, ` · ${percent(fill)} full`),
      ),
    ),
    stops.length > 0 &&
      h(
        "button",
        {
          class: "lock",
          onclick: lock,
          title: `${verb} ${name}`,
          "aria-label": `${verb} ${name}`,
          "data-focus": `lock ${name}`,
        },
        svg(
          "svg",
          { viewBox: "0 0 16 16" },
          svg("rect", { x: 3, y: 7, width: 10, height: 7, rx: 1.5 }),
          svg("path", { d: isLocked ? "M5 7V5a3 3 0 0 1 6 0v2" : "M5 7V4a3 3 0 0 1 6 0" }),
        ),
      ),
  );
}

function closedSpells(hours) {
  const edges = [0, ...hours.flat(), null];
  return Array.from({ length: hours.length + 1 }, (_, gap) => edges.slice(2 * gap, 2 * gap + 2));
}

/** The parts of a span in which a line works. */
const within = (hours, start, end) =>
  hours
    .map(([opens, closes]) => [Math.max(opens, start), Math.min(closes ?? end, end)])
    .filter(([from, to]) => from < to);

function loadShape(visits) {
  const [first, last] = [visits[0].end, visits.at(-1).end];
  const corners = visits.slice(1).flatMap(({ end }, index) => {
    const { end: start, fill } = visits[index];
    return [start, end].map(
      (time) => `${percent((time - first) / (last - first), 2)} ${percent(1 - Math.min(fill, 1))}`,
    );
  });
  const shape = `polygon(0 100%, ${corners}, 100% 100%)`;
  return h("i", { class: "load", style: { ...spanOf(first, last), "clip-path": shape } });
}

/** What was made of a job before its line stopped. */
function madePart({ name, start, end }) {
  const [from, to] = [start, end].map((time) => timeText(time, state.outline.day));
  const [background, color] = state.places.get(name).colours;
  const style = { ...spanOf(start, end), background, color };
  return h("i", { class: "part", title: `${name} · ${from}, interrupted at ${to}`, style }, name);
}

function block({ name, start, end, marks, late, is_rest }, number, linked) {
  const { day } = state.outline;
  const { windows, label, colours } = state.places.get(name);
  const rest = is_rest ? "Rest of " : "";
  const title = [
    rest + titleOf(name),
    timeText(start, day),
    windows.length && `${words().window} ${windowsText(windows, day)}`,
  ];
  const looks = classes({
    stop: true,
    ...marks,
    late,
    linked: linked.includes(name),
    named: number && label,
    timed: windows.length > 0 && !label,
  });
  const style = {
    ...spanOf(start, end),
    ...(colours && { "--colour": colours[0], color: colours[1] }),
  };
  return h(
    "i",
    { class: looks, "data-stop": name, title: title.filter(Boolean).join(" · "), style },
    number && h("span", {}, rest + (label ?? number)),
  );
}

function widen(factor) {
  const scroller = $("#scroller");
  const middle = (scroller.scrollLeft + scroller.clientWidth / 2) / scroller.scrollWidth;
  zoom = Math.max(1, Math.min(WIDEST, zoom * factor));
  update({});
  scroller.scrollLeft = middle * scroller.scrollWidth - scroller.clientWidth / 2;
}

$("#wider").onclick = () => widen(2);
$("#narrower").onclick = () => widen(1 / 2);
$("#divider").addEventListener("pointerdown", (event) => {
  if (event.target.closest("button, input")) return;
  let height = $("#timeline").offsetHeight;
  follow(event, (_, dy) => $("#plan").style.setProperty("--timeline", `${(height -= dy)}px`));
});
