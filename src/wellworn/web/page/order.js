// The form for a late order. Its fields are the columns of the planner's own sheets.

import { choose } from "./choice.js";
import { $, fill, h } from "./dom.js";
import { edit } from "./server.js";
import { onChange, state, words } from "./state.js";

onChange(() => {
  $("#add").textContent = $("#order h2").textContent = words().add;
  $("#add").hidden = !state.outline.day?.form.length;
});

function field({ title, like, suggested }) {
  const list = suggested?.length ? `suggested ${title}`.replaceAll(/\s/g, "-") : null;
  return h(
    "label",
    {},
    title,
    h("input", {
      "data-title": title,
      placeholder: like && `Such as ${like}`,
      autocomplete: "off",
      list,
    }),
    list &&
      h(
        "datalist",
        { id: list },
        suggested.map((value) => h("option", { value })),
      ),
  );
}

$("#add").onclick = () => {
  const { form } = state.outline.day;
  const ofSite = form.filter(({ known }) => known);
  fill(
    $("#order .fields"),
    form.filter(({ known }) => !known).map(field),
    ofSite.length > 0 &&
      h("p", { class: "note" }, "Only for a new customer, or where today differs:"),
    ofSite.map(field),
  );
  $("#order .problem").textContent = "";
  $("#order").showModal();
};

$("#order form").onsubmit = async (event) => {
  event.preventDefault();
  const inputs = [...event.target.querySelectorAll("input")];
  const cells = Object.fromEntries(inputs.map(({ dataset, value }) => [dataset.title, value]));
  const before = state.places;
  const refused = (message) => ($("#order .problem").textContent = message);
  event.submitter.disabled = true;
  const isAdded = await edit({ action: "add", cells }, refused);
  event.submitter.disabled = false;
  if (!isAdded) return;
  $("#order").close();
  choose([...state.places.keys()].find((name) => !before.has(name)) ?? inputs[0].value.trim());
};
