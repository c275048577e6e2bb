// The card of the chosen stop: what is known of it, and what can be done with it.

import { addressOf, choosePlace } from "./addresses.js";
import { choose } from "./choice.js";
import { $, fill, h } from "./dom.js";
import { cancel, moveTo, release, shift, takeOut, togglePin } from "./moves.js";
import { eventsOf, report } from "./reports.js";
import {
  daysOf,
  isPlanShown,
  onChange,
  state,
  stateOf,
  stopsOf,
  titleOf,
  windowsOf,
  words,
} from "./state.js";
import { amountText, colour, sentence, stateText, timeText, windowsText } from "./words.js";

onChange(() => {
  const name = state.chosen;
  $("#chosen").hidden = name === null;
  if (name === null || !isPlanShown()) return;
  const { lanes, pinned, placed, taken_out, locked, done } = state.view.plan;
  const { lane, visit, number } = state.planned.get(name) ?? {};
  const isLocked = locked.includes(lane?.name) || done.includes(name);
  const isOver = ["delivered", "collected", "failed", "done"].includes(stateOf(name)?.[0]);
  const isClosed = ({ name, day }) => locked.includes(name) || Boolean(daysOf()[day]?.is_over);
  const button = (key, text, onclick, disabled = false) =>
    h("button", { onclick, disabled: disabled || isLocked, "data-focus": key }, text);
  fill(
    $("#chosen"),
    h(
      "div",
      { class: "row" },
      h(
        "h2",
        { class: "gap" },
        lane && h("i", { class: "dot", style: { "--colour": colour(lane.number) } }),
        titleOf(name),
      ),
      h("button", { class: "quiet", "aria-label": "Close", onclick: () => choose(null) }, "×"),
    ),
    stateOf(name) && h("p", { id: "state" }, stateText(stateOf(name))),
    h(
      "select",
      {
        "aria-label": sentence(words().lane),
        disabled: isLocked,
        onchange: ({ target }) => {
          target.blur(); // With the focus here, the next key would choose another lane.
          moveTo(target.value);
        },
        "data-focus": "lane",
      },
      !lane && h("option", {}, "Give it to…"),
      lanes.map((other) =>
        h(
          "option",
          { value: other.name, selected: other === lane, disabled: isClosed(other) },
          other.name,
        ),
      ),
    ),
    h(
      "p",
      { class: "actions" },
      lane && [
        button("earlier", "Earlier", () => shift(-1), number === 1),
        button("later", "Later", () => shift(1), number === stopsOf(lane).length),
        button("pin", pinned.includes(name) ? "Unpin" : "Pin", togglePin),
        button("out", "Leave out", takeOut),
      ],
      !lane && button("cancel", `Cancel the ${words().order}`, cancel),
    ),
    lane &&
      !isOver &&
      h(
        "p",
        { class: "actions" },
        eventsOf("stop").map(({ key, label }) =>
          h("button", { onclick: () => report(name, key), "data-focus": key }, `${label}…`),
        ),
      ),
    [...placed, ...taken_out].includes(name) &&
      h(
        "p",
        { class: "row" },
        h("span", { class: "note gap" }, lane ? "It keeps its place." : "It stays out."),
        button("release", "Release", release),
      ),
    h(
      "dl",
      {},
      facts(state.places.get(name), visit).map(([title, text]) => [
        h("dt", {}, title),
        h("dd", {}, text),
      ]),
    ),
  );
});

function facts({ name, site, facts }, visit) {
  const [{ day }, windows] = [state.outline, windowsOf(name)];
  const time = (minutes) => timeText(minutes, day);
  const others = day.places.filter((own) => site && own.site === site && own.name !== name);
  return [
    visit && [
      "Planned",
      visit.end > visit.start ? `${time(visit.start)}–${time(visit.end)}` : time(visit.start),
    ],
    visit && !visit.setup && visit.start - visit.arrive >= 1 && ["Waits from", time(visit.arrive)],
    visit?.by && ["Arrival by", time(visit.by)],
    ...(state.view.plan.times?.differences ?? [])
      .filter(({ stop }) => stop === name)
      .map(({ what, figures }) => [`Learned ${what}`, figures]),
    windows.length > 0 && [words().window, windowsText(windows, day)],
    visit?.late > 0 && ["Late by", amountText(visit.late, day.clock ? "min" : "")],
    ...facts,
    addressOf(site) && [
      "Place",
      h("button", { class: "link", onclick: () => choosePlace(addressOf(site)) }, "Check or move it…"),
    ],
    others.length > 0 && [
      "Also here",
      others.map(({ name }) => [h("button", { class: "link", "data-names": name }, name), " "]),
    ],
  ].filter(Boolean);
}
