// The map: a line for each route, and a mark for each stop.

import { boundsOf, camera, frame, onMove, projected, reveal } from "./camera.js";
import { $, classes, svg, sync } from "./dom.js";
import { showChoice } from "./choice.js";
import { daysOf, isPlanShown, markedStops, onChange, shownLanes, state, titleOf } from "./state.js";
import { streetsOf } from "./streets.js";
import { colour, isDashed } from "./words.js";

/** The pixels of map for each stop, below which marks are too crowded to be numbered. */
const ROOM_FOR_NUMBERS = 1200;
/** The orders of one customer stand round its place, as the seeds of a sunflower do. */
const FAN_PIXELS = 12;

let framed = null;
let outside = "";
let origin = [0, 0];
let area = 0;
let revealed = null;

const isEarth = () => state.outline.day.map === "earth";
const pointOf = (name) => projected(state.places.get(name).at, isEarth());

/** Pixels count from the first stop, since a browser draws large coordinates coarsely. */
const pixel = (point) =>
  point.map((value, axis) => +((value - origin[axis]) * camera.scale).toFixed(1));

onChange(() => {
  if (!isPlanShown()) return;
  const { day, key } = state.outline;
  $("#plan").classList.toggle("mapless", !day.map);
  if (!day.map) return;
  const far = farAndLeftOut();
  if (framed !== key || `${[...far]}` !== outside) {
    const points = day.places.filter(({ name }) => !far.has(name)).map(({ name }) => pointOf(name));
    outside = `${[...far]}`;
    const [short, long] = boundsOf(points)
      .map(([low, high]) => high - low)
      .sort((a, b) => a - b);
    [framed, origin, area] = [key, points[0], long * Math.max(short, long / 10)];
    frame(points);
  }
  if (state.chosen !== revealed && state.chosen !== null) reveal(pointOf(state.chosen));
  revealed = state.chosen;
  draw();
});

onMove(redraw);

/** The stops that are left out, and lie further from the routes than those are wide. */
function farAndLeftOut() {
  const { lanes, left_out } = state.view.plan;
  const points = lanes.flatMap((lane) => lane.visits.map(({ name }) => pointOf(name)));
  const bounds = boundsOf(points);
  const reach = Math.max(...bounds.map(([low, high]) => high - low));
  const isFar = (name) =>
    pointOf(name).some((at, axis) => at < bounds[axis][0] - reach || at > bounds[axis][1] + reach);
  const placed = left_out.map(({ name }) => name).filter((name) => state.places.has(name));
  return new Set(reach > 0 ? placed.filter(isFar) : []);
}

function redraw() {
  if (!isPlanShown() || framed !== state.outline.key) return;
  draw();
  showChoice();
}

function draw() {
  const [lanes, { left_out }] = [shownLanes(), state.view.plan];
  const count = state.places.size / (daysOf().length || 1);
  const isRoomy = (area * camera.scale ** 2) / count > ROOM_FOR_NUMBERS;
  const view = [framed, origin, camera.scale];
  const shift = origin.map((value, axis) => value * camera.scale + camera.offset[axis]);
  $("#world").setAttribute("transform", `translate(${shift})`);
  $("#map").classList.toggle("crowded", !isRoomy);
  const routes = lanes.map((lane) => {
    const path = lane.visits.map(({ name }) => name);
    return {
      view,
      lane: lane.name,
      number: lane.number,
      path,
      isOnStreets: Boolean(streetsOf(path, redraw)),
    };
  });
  sync($("#lines"), routes, line);
  sync(
    $("#marks"),
    lanes.map((lane) => {
      const stops = markedStops(lane).map(({ name, marks }) => ({
        name,
        flags: marks,
        turn: state.turns.get(name),
      }));
      return { view, lane: lane.name, number: lane.number, stops, isRoomy };
    }),
    marks,
  );
  const depots = state.outline.day.places.filter((place) => place.is_depot);
  sync(
    $("#loose"),
    [...depots, ...left_out].map(({ name }) => ({ view, name })),
    looseMark,
  );
}

function line({ lane, number, path }) {
  const points = (streetsOf(path)?.map((at) => projected(at, true)) ?? path.map(pointOf))
    .map(pixel)
    .join(" ");
  return svg(
    "g",
    { "data-lane": lane, style: { "--colour": colour(number) } },
    svg("polyline", { points, class: "reach" }, svg("title", {}, lane)),
    svg("polyline", { points, class: classes({ route: true, dashed: isDashed(number) }) }),
  );
}

function marks({ lane, number, stops, isRoomy }) {
  return svg(
    "g",
    { "data-lane": lane, style: { "--colour": colour(number) } },
    stops.map(({ name, flags }, index) =>
      mark(
        name,
        flags,
        svg("circle", { r: isRoomy ? 10 : 4.5 }),
        isRoomy && svg("text", {}, `${index + 1}`),
        flags.pinned &&
          svg("circle", {
            class: "pin",
            r: isRoomy ? 4 : 3,
            cx: isRoomy ? 8 : 4,
            cy: isRoomy ? -8 : -4,
          }),
      ),
    ),
  );
}

function looseMark({ name }) {
  if (!state.places.get(name).is_depot) {
    return mark(
      name,
      { out: true },
      svg("circle", { r: 9 }),
      svg("path", { d: "M-4-4l8 8m0-8l-8 8" }),
    );
  }
  return svg(
    "g",
    { class: "depot", transform: `translate(${pixel(pointOf(name))})` },
    svg("title", {}, name),
    svg("path", { d: "M-10 9V-3l10-8l10 8V9z" }),
  );
}

function mark(name, flags, ...shapes) {
  const [x, y] = pixel(pointOf(name));
  const turn = state.turns.get(name);
  const away = FAN_PIXELS * Math.sqrt(turn);
  const transform = `translate(${x + away * Math.sin(2.4 * turn)},${y - away * Math.cos(2.4 * turn)})`;
  return svg(
    "g",
    { class: classes({ mark: true, ...flags }), transform, "data-stop": name },
    svg("title", {}, titleOf(name)),
    shapes,
  );
}
