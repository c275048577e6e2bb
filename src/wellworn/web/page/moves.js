// The edits of the chosen stop, which both its buttons and the keys make.

import { edit } from "./server.js";
import { routeWithout, shownLanes, state } from "./state.js";

/** Keys can come faster than answers, so where the stop stands is looked up in the edit's turn. */
function editPlanned(request) {
  const stop = state.chosen;
  return edit(() => state.planned.has(stop) && request(stop, state.planned.get(stop).lane));
}

export const moveTo = (lane) => edit({ action: "move", stop: state.chosen, lane });

export const shift = (steps) =>
  editPlanned((stop, { name: lane }) => {
    const route = routeWithout(lane);
    const place = route.indexOf(stop) + steps;
    return place >= 0 && place < route.length && { action: "move", stop, lane, place };
  });

export const moveAcross = (steps) =>
  editPlanned((stop, own) => {
    const { locked } = state.view.plan;
    const open = shownLanes().filter((lane) => lane === own || !locked.includes(lane.name));
    const other = open[open.indexOf(own) + steps];
    return other && { action: "move", stop, lane: other.name };
  });

export const togglePin = () =>
  editPlanned((stop) => ({ action: "pin", stop, on: !state.view.plan.pinned.includes(stop) }));

export const toggleLock = () =>
  editPlanned((_, { name: lane }) => ({
    action: "lock",
    lane,
    on: !state.view.plan.locked.includes(lane),
  }));

export const takeOut = () => editPlanned((stop) => ({ action: "take out", stop }));

export const release = () => edit({ action: "release", stop: state.chosen });

export const cancel = () => edit({ action: "cancel", stop: state.chosen });
