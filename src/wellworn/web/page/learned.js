// The screen of all that is learned: the corrections, the habits, the times, and what was said of sheets.

import { $, fill, h } from "./dom.js";
import { act, address, call } from "./server.js";
import { onChange, screen, state, words } from "./state.js";
import { tell } from "./toast.js";
import { counted, figure } from "./words.js";

const MOST_LISTED = 100;

let asked = null;
let corrections = [];

onChange(async () => {
  const key = screen() === "learned" ? `${state.desk} ${state.view.revision}` : null;
  const wasHidden = asked === null;
  if (key === asked || !(asked = key)) return;
  if (wasHidden) clear("Reading the memory…");
  try {
    const learned = await call(address("/learned"));
    if (key === asked) show(learned);
  } catch (error) {
    if (key === asked) clear(error.message);
  }
});

function clear(note) {
  corrections = [];
  $("#find-correction").value = "";
  $("#stamps-note").textContent = note;
  for (const list of ["#corrections", "#habits", "#answers"]) {
    fill($(list));
    $(`${list}-note`).textContent = note;
  }
}

function show({ corrections: all, habits, older_series, times, answers }) {
  corrections = all;
  showCorrections();
  $("#habits-note").textContent = [
    habits.length
      ? "They come from earlier plans, and hold as far as “Keep to habits” lets them."
      : "No habit can be put into words yet. Habits grow as you accept plans.",
    older_series ? `Those of ${counted(older_series, "older kind")} of day are not shown.` : "",
  ].join(" ");
  fill($("#habits"), habits.map(group));
  $("#stamps-note").textContent = times
    ? `${times} Each plan shows where they differ from yours.`
    : "Nothing yet. The times that you report during a day are learned from once it is over.";
  $("#answers-note").textContent = answers.length
    ? "What you said about a sheet holds for all with the same titles. Load one to change it."
    : "Nothing yet. If you choose a column's use, that is kept for sheets with the same titles.";
  fill($("#answers"), answers.map(group));
}

const group = ({ title, remark, lines }) => [
  h("h3", {}, title, h("span", { class: "note" }, remark)),
  h("ul", {}, lines.map((line) => h("li", {}, line))),
];

function showCorrections() {
  const wanted = $("#find-correction").value.toLowerCase().split(/\s+/);
  const found = corrections.filter(({ text, made }) =>
    wanted.every((word) => `${text} ${made}`.toLowerCase().includes(word)),
  );
  const listed = found.slice(0, MOST_LISTED);
  const all = counted(corrections.length, "correction");
  $("#corrections-note").textContent = !corrections.length
    ? `There are none. Move any ${words().stop} and accept the plan, and later plans keep to that.`
    : listed.length < corrections.length
      ? `${figure(listed.length)} of ${all}, the latest first. Search to find others.`
      : `${all}, the latest first. Plans keep to each until you drop it.`;
  fill($("#corrections"), listed.map(row));
}

function row({ id, text, previous, made }) {
  const drop = async () => {
    if (!(await act({ action: "drop", correction: id }))) return;
    corrections = corrections.filter((own) => own.id !== id);
    showCorrections();
    tell(`Dropped “${text}”. The open plan stays as it is.`);
  };
  return h(
    "li",
    { class: "row" },
    h(
      "span",
      { class: "gap" },
      h("b", {}, text),
      h("span", { class: "note" }, `Made ${made}`, previous && `, in place of ${previous}`),
    ),
    h("button", { onclick: drop, "aria-label": `Drop: ${text}`, "data-focus": `drop ${id}` }, "Drop"),
  );
}

$("#find-correction").oninput = showCorrections;
