// Which part of the world the map shows. A pixel is at `point * scale + offset`.

import { $, follow } from "./dom.js";

const MARGIN = 36;
const MOST_ZOOM = 2000;
const SMALLEST_SPAN = 1e-5;

/** On Earth, Web Mercator from 0 to 1, as street tiles have it. North, or y, is up. */
export function projected([x, y], isEarth) {
  if (!isEarth) return [x, -y];
  const latitude = (Math.max(-85, Math.min(85, y)) * Math.PI) / 180;
  return [x / 360 + 0.5, 0.5 - Math.asinh(Math.tan(latitude)) / (2 * Math.PI)];
}

/** The longitude and the latitude of a point that was projected on Earth. */
export const unprojected = ([x, y]) => [
  (x - 0.5) * 360,
  (Math.atan(Math.sinh((0.5 - y) * 2 * Math.PI)) * 180) / Math.PI,
];

/** The lowest and the highest value on each axis. */
export const boundsOf = (points) =>
  [0, 1].map((axis) => {
    const values = points.map((point) => point[axis]);
    return [Math.min(...values), Math.max(...values)];
  });

/** The camera of one map, which its buttons, the wheel and dragging move. */
export function cameraOf(element, fitButton, inButton, outButton) {
  const camera = { scale: 1, offset: [0, 0], isMoved: false };
  const listeners = [];
  let bounds = null;
  let fitted = 1;

  const onMove = (listener) => listeners.push(listener);
  const mapSize = () => [element.clientWidth, element.clientHeight];
  const underButtons = () =>
    fitButton.getBoundingClientRect().bottom - element.getBoundingClientRect().top;

  /** Set what "all" is. */
  function frame(points) {
    bounds = boundsOf(points);
    if (!camera.isMoved) fit();
  }

  function fit() {
    const size = mapSize();
    if (!bounds || !size[1]) return;
    const before = [MARGIN, underButtons() + MARGIN / 2];
    const room = (axis) => Math.max(size[axis] - before[axis] - MARGIN, MARGIN);
    fitted = Math.min(
      ...bounds.map(([low, high], axis) => room(axis) / Math.max(high - low, SMALLEST_SPAN)),
    );
    const middle = (axis) => before[axis] + room(axis) / 2;
    const offset = bounds.map(([low, high], axis) => middle(axis) - ((low + high) * fitted) / 2);
    move({ scale: fitted, offset, isMoved: false });
  }

  function zoom(factor, about = mapSize().map((length) => length / 2)) {
    const scale = Math.max(fitted / 8, Math.min(fitted * MOST_ZOOM, camera.scale * factor));
    const offset = about.map((at, axis) => at - ((at - camera.offset[axis]) * scale) / camera.scale);
    move({ scale, offset, isMoved: true });
  }

  function pan(dx, dy) {
    move({ offset: [camera.offset[0] + dx, camera.offset[1] + dy], isMoved: true });
  }

  /** Bring a point to the middle, unless it can be seen. */
  function reveal(point) {
    const size = mapSize();
    const pixel = point.map((value, axis) => value * camera.scale + camera.offset[axis]);
    if (pixel.some((at, axis) => at < 0 || at > size[axis])) {
      pan(...pixel.map((at, axis) => size[axis] / 2 - at));
    }
  }

  function move(changes) {
    Object.assign(camera, changes);
    for (const listener of listeners) listener();
  }

  fitButton.onclick = fit;
  inButton.onclick = () => zoom(1.6);
  outButton.onclick = () => zoom(1 / 1.6);
  element.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const { left, top } = element.getBoundingClientRect();
      const steps = Math.max(-1, Math.min(1, event.deltaY / 100));
      zoom(1.4 ** -steps, [event.clientX - left, event.clientY - top]);
    },
    { passive: false },
  );
  element.querySelector("svg").addEventListener("pointerdown", (event) => {
    if (!event.button && !event.target.closest("[data-stop]")) follow(event, pan);
  });
  new ResizeObserver(() => (camera.isMoved ? move({}) : fit())).observe(element);
  return { camera, frame, mapSize, onMove, reveal };
}

export const { camera, frame, mapSize, onMove, reveal } = cameraOf(
  ...["#map", "#fit", "#zoom-in", "#zoom-out"].map($),
);
