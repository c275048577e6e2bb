// What the page knows. The work itself is the server's, and `view` is its latest word on it.

import { WITH_STEPS, WORDS } from "./words.js";

export const state = {
  desk: "",
  view: null,
  outline: null,
  /** By name, what the outline says of each stop and depot. */
  places: new Map(),
  /** By name, how many orders of the same customer come before it on its day. */
  turns: new Map(),
  /** By name, each planned stop's `lane`, `visit` and `number` in its route. */
  planned: new Map(),
  /** The screen that was asked for: "sheets", "plan" or "learned". */
  wanted: "plan",
  /** In a week, the number of the day that is shown. */
  day: null,
  chosen: null,
  highlighted: null,
};

const listeners = [];
let marked = {};

export const onChange = (listener) => listeners.push(listener);

export const words = () => (state.outline.day?.has_steps ? WITH_STEPS : WORDS[state.outline.kind]);

export const screen = () => (state.wanted === "plan" && !state.view?.plan ? "sheets" : state.wanted);

export const isPlanShown = () => screen() === "plan";

export function update(changes) {
  Object.assign(state, changes);
  if (changes.outline) {
    state.places = new Map((state.outline.day?.places ?? []).map((place) => [place.name, place]));
  }
  if (changes.view) {
    const { lanes = [], pinned, done, broken } = state.view.plan ?? {};
    marked = {
      pinned: new Set(pinned),
      done: new Set(done),
      broken: new Set(broken?.map(({ stop }) => stop)),
    };
    state.planned = new Map(
      lanes.flatMap((lane) =>
        stopsOf(lane).map((visit, index) => [visit.name, { lane, visit, number: index + 1 }]),
      ),
    );
    const dayOf = (name) => state.planned.get(name)?.lane.day;
    const sites = Map.groupBy(state.places.values(), ({ name, site }) => `${dayOf(name)} ${site ?? name}`);
    state.turns = new Map(
      [...sites.values()].flatMap((orders) => orders.map(({ name }, turn) => [name, turn])),
    );
  }
  if (!state.places.has(state.chosen)) state.chosen = null;
  const chosenDay = state.planned.get(state.chosen)?.lane.day;
  if (chosenDay !== undefined) state.day = chosenDay;
  else if (!daysOf()[state.day]) state.day = state.outline?.day?.today ?? null;
  if (!state.view?.plan || !shownLanes().some(({ name }) => name === state.highlighted))
    state.highlighted = null;
  if (state.view) for (const listener of listeners) listener();
}

/** The days of a week. A single day has none. */
export const daysOf = () => state.outline?.day?.days ?? [];

export const shownLanes = () =>
  state.view.plan.lanes.filter(({ day }) => day === undefined || day === state.day);

/** A stop's windows, on the day that is shown. */
export function windowsOf(name) {
  const { hours, windows = [] } = state.places.get(name) ?? {};
  return hours?.[state.day] ?? windows;
}

/** The orders that are in no route, and those that could not be placed at all. */
export const leftOut = () => [...state.view.plan.left_out, ...state.outline.set_aside];

/** Once the day is under way, a stop's state and the lane that it is tied to. */
export function stateOf(name) {
  const { states } = state.outline.day;
  return Object.hasOwn(states, name) ? states[name] : null;
}

/** An order's name, after its customer's unless it begins with that. */
export function titleOf(name, customer = name) {
  const { site = customer } = state.places.get(name) ?? {};
  return name.startsWith(site) ? name : `${site} · ${name}`;
}

export const stopsOf = (lane) => lane.visits.filter(({ name }) => !state.places.get(name).is_depot);

/** A lane's route without one stop, which is what a place in a move counts in. */
export function routeWithout(lane, stop) {
  const { routes } = state.view.plan;
  return (Object.hasOwn(routes, lane) ? routes[lane] : []).filter((name) => name !== stop);
}

/** The stops of a lane, with what is marked on them. */
export function markedStops(lane) {
  const { pinned, broken, done } = marked;
  return stopsOf(lane).map((visit) => ({
    ...visit,
    marks: {
      pinned: pinned.has(visit.name),
      broken: broken.has(visit.name),
      done: done.has(visit.name),
      failed: stateOf(visit.name)?.[0] === "failed",
    },
  }));
}
