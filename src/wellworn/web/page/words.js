// Figures, times and colours as the page shows them.

export const WORDS = {
  deliveries: {
    drop: "Drop today's orders here",
    needs:
      "An Excel workbook or a CSV file, with a name and an address or coordinates for each order.",
    add: "Add an order",
    order: "order",
    stop: "order",
    lane: "vehicle",
    window: "Window",
    legend: { stop: "Stop", window: "Window", break: "Break", load: "Load" },
  },
  production: {
    drop: "Drop today's jobs here",
    needs: "An Excel workbook or a CSV file, with each job's name, family, duration and due time.",
    add: "Add a job",
    order: "job",
    stop: "job",
    lane: "line",
    window: "Wanted",
    legend: { setup: "Changeover", late: "Late", window: "In time", closed: "Closed" },
  },
};

/** Where jobs have several steps, those are what a planner moves. */
export const WITH_STEPS = { ...WORDS.production, stop: "operation" };

// Each is dark enough for white figures, and far in hue or lightness from those before it.
const COLOURS = [
  "#1868c9",
  "#d9640a",
  "#158348",
  "#9340bf",
  "#0b8fa3",
  "#c2307f",
  "#8a5a2b",
  "#27356e",
  "#7f8a00",
  "#5f6b78",
  "#7a1f3d",
  "#6a6ff0",
  "#0d4f45",
  "#b08400",
  "#4a9a1c",
  "#52247f",
  "#c96a6a",
  "#3f8fd6",
  "#4d4413",
  "#b765c9",
];

/** Past the list, hues go on by the golden angle, and the map dashes those routes. */
export const colour = (number) => COLOURS[number] ?? `hsl(${(137.5 * number) % 360} 60% 38%)`;

export const isDashed = (number) => number >= COLOURS.length;

const FORMATS = [0, 1, 2].map(
  (digits) => new Intl.NumberFormat("en", { maximumFractionDigits: digits }),
);

export const figure = (value, digits = Math.abs(value) < 10_000 ? 1 : 0) =>
  FORMATS[digits].format(value);

export const percent = (share, digits = 0) => `${figure(100 * share, digits)}%`;

export const counted = (count, noun) => `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** From so many minutes on, hours are easier to read. */
const LONG = 600;

/** An amount with its unit, such as "min late". */
export function amountText(amount, unit, digits) {
  const [minutes, [first, ...rest]] = [Math.round(amount), unit.split(" ")];
  if (first !== "min" || minutes < LONG) return `${figure(amount, digits)} ${unit}`.trim();
  const odd = minutes % 60 ? [minutes % 60, "min"] : [];
  return [figure(Math.floor(minutes / 60)), "h", ...odd, ...rest].join(" ");
}

export const costText = ({ cost, unit }) =>
  cost === null ? "No way through" : unit ? amountText(cost, unit) : `Cost ${figure(cost)}`;

const DAY = 1440;
const WEEKDAY = new Intl.DateTimeFormat("en-GB", {
  weekday: "short",
  day: "numeric",
  timeZone: "UTC",
});

/** The minutes that a zone's clocks have moved on by, after so many true minutes. */
function onTheWall(minutes, firstDay, { name, midnight }) {
  const moment = new Date(Date.parse(midnight) + 60_000 * minutes);
  // Swedish dates are written as in ISO 8601.
  const shown = moment.toLocaleString("sv-SE", { timeZone: name }).replace(" ", "T");
  return (Date.parse(`${shown}Z`) - Date.parse(firstDay)) / 60_000;
}

/** On a `clock`, times are minutes. With a `first_day`, they count from its start. */
export function timeText(time, { clock, first_day, zone }) {
  if (!clock) return figure(time);
  const whole = zone ? onTheWall(Math.round(time), first_day, zone) : Math.round(time);
  const minutes = first_day ? whole % DAY : whole;
  const text = [Math.floor(minutes / 60), minutes % 60]
    .map((part) => `${part}`.padStart(2, "0"))
    .join(":");
  return first_day ? `${WEEKDAY.format(Date.parse(first_day) + 60_000 * whole)} ${text}` : text;
}

/** A time as a planner would type it. */
export function typedTime(time, day) {
  const { first_day, zone } = day;
  if (!first_day) return timeText(time, day);
  const whole = zone ? onTheWall(Math.round(time), first_day, zone) : Math.round(time);
  return new Date(Date.parse(first_day) + 60_000 * whole).toISOString().slice(0, 16).replace("T", " ");
}

/** A stop's state, as the server gives it: what it is, and the lane that it is tied to. */
export function stateText([state, lane]) {
  const links = { "on board": "of", delivered: "by", collected: "by", failed: "and still on board of" };
  return sentence(lane ? `${state} ${links[state] ?? "on"} ${lane}` : state);
}

export function windowsText(windows, day) {
  const text = ([opens, closes]) => {
    const [from, to] = [opens, closes ?? 0].map((time) => timeText(time, day));
    return closes === null ? `from ${from}` : opens ? `${from}–${to}` : `by ${to}`;
  };
  return windows.map(text).join(", ");
}
