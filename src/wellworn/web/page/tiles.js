// The street map under the routes. Its server learns what is looked at, so it is off until asked for.

import { camera, mapSize, onMove } from "./camera.js";
import { $, h, sync } from "./dom.js";
import { isPlanShown, onChange, state, update } from "./state.js";

const TILE_PIXELS = 256;
const DEEPEST = 19;

/** The consent holds for one server, so another one is asked about again. */
const CONSENT = "tiles allowed from";

export const isOn = () => localStorage.getItem(CONSENT) === state.view.tiles;

function draw() {
  const isEarth = isPlanShown() && state.outline.day.map === "earth";
  const isShown = isEarth && isOn();
  $("#streets").hidden = !isEarth;
  $("#streets").setAttribute("aria-pressed", isShown);
  $("#credit").hidden = !(isShown || (isEarth && state.outline.day.has_streets));
  drawTiles($("#tiles"), isShown, camera, mapSize());
}

export function drawTiles(layer, isShown, camera, mapSize) {
  const tiles = isShown ? visibleTiles(camera, mapSize) : [];
  sync(layer, tiles, ({ z, x, y }) =>
    h("img", {
      alt: "",
      src: state.view.tiles.replace("{z}", z).replace("{x}", x).replace("{y}", y),
    }),
  );
  tiles.forEach(({ z, x, y }, index) => {
    const size = camera.scale / 2 ** z;
    const [left, top] = [x, y].map((at, axis) => Math.floor(at * size + camera.offset[axis]));
    Object.assign(layer.children[index].style, {
      left: `${left}px`,
      top: `${top}px`,
      width: `${Math.ceil(size)}px`,
    });
  });
}

function visibleTiles(camera, mapSize) {
  const z = Math.max(0, Math.min(DEEPEST, Math.round(Math.log2(camera.scale / TILE_PIXELS))));
  const [xs, ys] = mapSize.map((length, axis) => {
    const tileAt = (pixel) => Math.floor(((pixel - camera.offset[axis]) / camera.scale) * 2 ** z);
    const [first, last] = [Math.max(tileAt(0), 0), Math.min(tileAt(length), 2 ** z - 1)];
    return Array.from({ length: Math.max(last - first + 1, 0) }, (_, step) => first + step);
  });
  return xs.flatMap((x) => ys.map((y) => ({ z, x, y })));
}

onChange(draw);
onMove(draw);

export function toggleTiles() {
  $("#ask-tiles strong").textContent = new URL(state.view.tiles).host;
  if (!isOn()) return $("#ask-tiles").showModal();
  localStorage.removeItem(CONSENT);
  update({});
}

$("#streets").onclick = toggleTiles;
$("#allow-tiles").onclick = () => {
  localStorage.setItem(CONSENT, state.view.tiles);
  update({});
};
