// The map on which an address is placed. Its streets come from the planner's own file.

import { cameraOf, projected, unprojected } from "./camera.js";
import { $, fill, svg } from "./dom.js";
import { address, call } from "./server.js";
import { onChange } from "./state.js";
import { drawTiles, isOn, toggleTiles } from "./tiles.js";

/** In degrees, how much is shown around a point at least. */
const AROUND = 0.002;
const REST_MS = 120;
const CLICK_PIXELS = 4;
/** The scale from which houses have their numbers, and the room that any label needs. */
const NUMBERS_FROM = 2e7;
const LETTER_PIXELS = 6.5;
const LINE_PIXELS = 14;

const part = (selector) => $(`#place-map ${selector}`);
const { camera, frame, mapSize, onMove, reveal } = cameraOf(
  $("#place-map"),
  ...[".fit", ".in", ".out"].map(part),
);

let pins = { offered: [], picked: null, others: [] };
let ground = { streets: [], houses: [] };
let pick, timer, pressed, size;

export const whenPicked = (listener) => (pick = listener);

/** With `isNew` suggestions, the map shows those, or else the other customers, or else all. */
export async function showPins(shown, isNew) {
  pins = shown;
  if (isNew) {
    let points = (pins.offered.length ? pins.offered : pins.others).map(({ at }) => at);
    if (!points.length) points = pointsOf(await surroundings(null));
    const corners = points.flatMap(([x, y]) => [-AROUND, AROUND].map((by) => [x + by, y + by]));
    camera.isMoved = false;
    frame((corners.length ? corners : [[-170, -55], [170, 70]]).map((at) => projected(at, true)));
  } else if (pins.picked) reveal(projected(pins.picked.at, true));
  draw();
}

const pointsOf = ({ streets, houses }) => [
  ...streets.map(([, line]) => line[0]),
  ...houses.map(([, , at]) => at),
];

const surroundings = (box) =>
  call(address("/surroundings"), { method: "POST", body: JSON.stringify({ box }) }).catch(() => ground);

const pixel = (at) =>
  projected(at, true).map((value, axis) => +(value * camera.scale + camera.offset[axis]).toFixed(1));

const degrees = (pixel) =>
  unprojected(pixel.map((value, axis) => (value - camera.offset[axis]) / camera.scale));

function draw() {
  if (!$("#place").open) return;
  part(".streets").setAttribute("aria-pressed", isOn());
  part(".credit").hidden = !(isOn() || ground.streets.length);
  size = mapSize();
  drawTiles(part(".tiles"), isOn(), camera, size);
  fill(part(".ground"), !isOn() && drawnGround());
  const moved = (at) => ({ transform: `translate(${pixel(at)})` });
  fill(
    part(".pins"),
    pins.others.map(({ name, at }) =>
      svg("circle", { class: "other", r: 5, ...moved(at) }, svg("title", {}, name)),
    ),
    pins.offered.map((match, index) =>
      svg(
        "g",
        { class: "mark", "data-index": index, ...moved(match.at) },
        svg("circle", { r: 10 }),
        svg("text", {}, `${index + 1}`),
      ),
    ),
    pins.picked && svg("path", { d: "M0 0L-9-18a10 10 0 1 1 18 0z", ...moved(pins.picked.at) }),
  );
}

function drawnGround() {
  const lines = ground.streets.map(([name, line]) => [name, line.map(pixel)]);
  const houses = ground.houses.map(([street, number, at]) => [street, number, pixel(at)]);
  const label = labeller();
  const named = new Set();
  const name = (street, at) => {
    const text = !named.has(street) && label(street, at);
    if (text) named.add(street);
    return text;
  };
  return [
    ...["casing", null].map((look) =>
      lines.map(([, line]) => svg("polyline", { class: look, points: line.join(" ") })),
    ),
    houses.map(([, , [cx, cy]]) => svg("circle", { cx, cy, r: 2.5 })),
    lines.map(([street, line]) => name(street, middleOf(line))),
    houses.map(([street, , [x, y]]) => name(street, [x, y + LINE_PIXELS])),
    camera.scale > NUMBERS_FROM ? houses.map(([, number, [x, y]]) => label(number, [x, y - 5])) : [],
  ];
}

const isInView = (at) => size.every((length, axis) => 0 < at[axis] && at[axis] < length);

/** The middle of what is seen of a line. */
function middleOf(line) {
  const middles = line.slice(1).map(([x, y], n) => [(x + line[n][0]) / 2, (y + line[n][1]) / 2]);
  const seen = middles.filter(isInView);
  return seen[seen.length >> 1] ?? line[0];
}

/** It gives a label only where none has been put yet. */
function labeller() {
  const taken = [];
  return (text, [x, y]) => {
    const half = (LETTER_PIXELS * text.length) / 2;
    const overlaps = ([left, top, reach]) =>
      Math.abs(left - x) < half + reach && Math.abs(top - y) < LINE_PIXELS;
    if (!isInView([x, y]) || taken.some(overlaps)) return null;
    taken.push([x, y, half]);
    return svg("text", { x, y }, text);
  };
}

onChange(draw);
onMove(() => {
  if (!$("#place").open) return;
  draw();
  clearTimeout(timer);
  const own = (timer = setTimeout(async () => {
    const [width, height] = mapSize();
    const found = await surroundings([...degrees([0, height]), ...degrees([width, 0])]);
    if (own !== timer) return;
    ground = found;
    draw();
  }, REST_MS));
});
part(".streets").onclick = toggleTiles;
part("svg").addEventListener("pointerdown", (event) => (pressed = event));
part("svg").addEventListener("pointerup", ({ clientX, clientY, button, target }) => {
  const isClick = Math.hypot(clientX - pressed?.clientX, clientY - pressed?.clientY) < CLICK_PIXELS;
  if (button || !isClick) return;
  const { left, top } = $("#place-map").getBoundingClientRect();
  const suggestion = pins.offered[target.closest("[data-index]")?.dataset.index];
  pick(suggestion ?? { at: degrees([clientX - left, clientY - top]), address: "" });
});
