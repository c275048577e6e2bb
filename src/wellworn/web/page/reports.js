// What happened: the form in which the planner reports it, and the list of all that is on record.

import { onDay } from "./days.js";
import { $, fill, h } from "./dom.js";
import { edit } from "./server.js";
import { isPlanShown, onChange, shownLanes, state, words } from "./state.js";
import { sentence, typedTime } from "./words.js";

const form = $("#report form");

/** What can happen to a "stop", or to a "lane". */
export const eventsOf = (subject) =>
  state.outline.day.clock ? state.outline.day.events.filter(({ of }) => of === subject) : [];

onChange(() => {
  if (isPlanShown()) $("#report-lane").textContent = `Report on a ${words().lane}…`;
});

/** Open the form for an event of a stop. With no stop, the planner chooses a lane. */
export function report(stop = null, event = null) {
  const { day, now } = state.outline;
  const { lane, visit } = state.planned.get(stop ?? state.chosen) ?? {};
  const events = eventsOf(stop === null ? "lane" : "stop");
  const option = (value, text, chosen) => h("option", { value, selected: value === chosen }, text);
  const subjects = stop === null ? shownLanes().map(({ name }) => name) : [stop];
  fill(
    form.subject,
    subjects.map((name) => option(name, name, state.highlighted ?? lane?.name)),
  );
  fill(
    form.event,
    events.map(({ key, label }) => option(key, label, event)),
  );
  $("#report-subject").textContent = sentence(stop === null ? words().lane : words().stop);
  const planned = { started: visit?.start, remaining: day.now };
  const time = stop === null ? null : event in planned ? planned[event] : visit?.end;
  form.time.value = time == null ? (day.days && day.today !== state.day ? "" : now) : typedTime(time, day);
  form.detail.value = $("#report .problem").textContent = "";
  showDetail();
  $("#report").showModal();
  form.time.select();
}

function showDetail() {
  const { detail } = state.outline.day.events.find(({ key }) => key === form.event.value);
  form.detail.parentElement.hidden = !detail;
  $("#report-detail").textContent = detail;
}

$("#report-lane").onclick = () => report();
form.event.onchange = showDetail;
form.onsubmit = async (submission) => {
  submission.preventDefault();
  const { as_planned, ...fields } = Object.fromEntries(new FormData(form));
  const request = { action: "report", ...fields, as_planned: Boolean(as_planned) };
  request.time = onDay(fields.time.trim());
  const refused = (message) => ($("#report .problem").textContent = sentence(message));
  submission.submitter.disabled = true;
  if (await edit(request, refused)) $("#report").close();
  submission.submitter.disabled = false;
};
