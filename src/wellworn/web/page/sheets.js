// The first screen: the sheets, what each column was taken for, and the settings.

import { wantedBy } from "./addresses.js";
import { $, classes, fill, h, sync } from "./dom.js";
import { act, edit, upload } from "./server.js";
import { onChange, screen, state, update, words } from "./state.js";
import { preview } from "./preview.js";
import { hush, tell } from "./toast.js";
import { counted } from "./words.js";

const ORDERS = "orders";

onChange(() => {
  if (screen() !== "sheets") return;
  const { sheets, settings, error, is_waiting, loaded: day } = state.outline;
  const hasOrders = Boolean(sheets[0].name);
  $("#welcome").hidden = hasOrders;
  $("#welcome h1").textContent = words().drop;
  $("#welcome p").textContent = words().needs;
  $("#verdict").hidden = !hasOrders;
  $("#verdict").classList.toggle("bad", !day);
  $("#verdict h1").textContent = day ? day.summary : "One thing needs settling first";
  $("#verdict p").textContent =
    error || "See below what each column was taken for. What you change is kept for next time.";
  fill(
    $("#verdict ul"),
    is_waiting && h("li", {}, "The open plan stays until you plan this day. Remove its sheet to go back."),
    day?.set_aside
      .filter((own) => !wantedBy(own))
      .map(({ name, reason }) => h("li", {}, `${name} is left out: ${reason}`)),
    day && (is_waiting || !state.view.has_plan) && startNotice(settings),
  );
  $("#first-plan").disabled = !day;
  const span = day?.is_week ? "week" : "day";
  $("#first-plan").textContent = state.view.plan && !is_waiting ? "Plan again" : `Plan the ${span}`;

  const isRare = (own) => own.is_rare && !own.name && !own.asked;
  const listed = sheets
    .filter(({ role }) => role !== ORDERS || hasOrders)
    .map((sheet) => ({ ...sheet, isPlanned: sheet.role === ORDERS && state.view.has_plan }));
  sync(
    $("#sheet-cards"),
    listed.filter((sheet) => !isRare(sheet)),
    card,
  );
  sync($("#rare-cards"), listed.filter(isRare), card);
  sync(
    $("#settings"),
    settings.filter((own) => !isRare(own)),
    setting,
  );
  sync($("#rare-settings"), settings.filter(isRare), setting);
});

/** A start with a date is kept for the next sheet too, which may be another day's. */
function startNotice(settings) {
  const { label, value = "" } = settings.find(({ key }) => key === "now") ?? {};
  const isDated = /\d[-./]\d+[-./]\d|[a-z]{3}/i.test(value);
  return isDated && h("li", {}, `${label} ${value}. For another day, change that under Settings.`);
}

function card(sheet) {
  const { role, label, hint, name, rows, notes, isPlanned } = sheet;
  const kept = role === ORDERS ? "" : " · kept for next time";
  const button = (text, onclick, look = "") =>
    h(
      "button",
      { onclick, class: look, "aria-label": `${text}: ${label}`, "data-focus": `${role} ${text}` },
      text,
    );
  return h(
    "section",
    { class: classes({ card: true, empty: !name }), "data-role": role },
    h(
      "div",
      { class: "row" },
      h("h2", {}, label),
      h(
        "span",
        { class: "note gap" },
        name ? `${name}${rows ? ` · ${counted(rows, "row")}` : ""}${kept}` : hint,
      ),
      name && button("Remove", () => edit({ action: "remove sheet", role }), "quiet"),
      isPlanned && button("Update, and keep the plan", () => choose(role, { same_day: true })),
      button(isPlanned ? "Start a new day" : name ? "Replace" : "Choose a file", () =>
        choose(role),
      ),
    ),
    name && preview(sheet),
    notes.length > 0 && h("p", { class: "note" }, `Read: ${notes.join("; ")}.`),
  );
}

function setting({ key, label, hint, choices, value, asked }) {
  const common = {
    "data-focus": key,
    onchange: ({ target }) => act({ action: "setting", key, value: target.value }),
  };
  const options = choices.map(([own, text]) =>
    h("option", { value: own, selected: own === value }, text),
  );
  return h(
    "label",
    { class: classes({ doubtful: asked }) },
    label,
    options.length
      ? h("select", common, options)
      : h("input", { ...common, value, placeholder: hint }),
  );
}

function choose(role, query) {
  const input = Object.assign($("#file"), { value: "" });
  input.onchange = () => load(role, input.files[0], query);
  input.click();
}

async function load(role, file, query) {
  if (!file) return;
  const hadPlan = state.view.has_plan;
  tell(`Reading ${file.name}…`);
  if (!(await upload(role, file, query))) return;
  update({ wanted: "sheets" });
  if (hadPlan && !state.view.has_plan) tell("A new day is begun. Undo brings the last plan back.");
  else hush();
}

function markDropPlace(event) {
  $(".receiving")?.classList.remove("receiving");
  if (!event) return;
  const place = event.target.closest("[data-role]") ?? $("#welcome:not([hidden])");
  place?.classList.add("receiving");
}

$("#choose-orders").onclick = () => choose(ORDERS);
addEventListener("dragover", (event) => {
  event.preventDefault();
  markDropPlace(event);
});
addEventListener("dragleave", () => markDropPlace());
addEventListener("drop", (event) => {
  event.preventDefault();
  markDropPlace();
  const { files } = event.dataTransfer;
  if (files.length > 1) tell("Drop one file at a time. A workbook may hold the whole day.", { isBad: true });
  else load(event.target.closest("[data-role]")?.dataset.role ?? ORDERS, files[0]);
});
