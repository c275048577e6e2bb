// The page starts here. Each module draws its part whenever the state changes.

import "./header.js";
import "./accepting.js";
import "./sheets.js";
import "./learned.js";
import "./days.js";
import "./timeline.js";
import "./map.js";
import "./tiles.js";
import "./stop.js";
import "./lists.js";
import "./habits.js";
import "./order.js";
import "./addresses.js";
import "./reports.js";
import "./drag.js";
import "./keys.js";
import { camera } from "./camera.js";
import { showChoice } from "./choice.js";
import { $ } from "./dom.js";
import { plan } from "./planning.js";
import { act, refresh, watch } from "./server.js";
import { onChange, state, update } from "./state.js";
import { hush } from "./toast.js";
import { WORDS } from "./words.js";

const EXAMPLE = "example-";
const LAST_KIND = "kind of work";

const kindOf = (desk) => desk.replace(EXAMPLE, "");

/** The address names the desk, so that a reload comes back to it. */
async function openDesk() {
  const named = location.hash.slice(1);
  const desk = Object.hasOwn(WORDS, kindOf(named))
    ? named
    : (localStorage.getItem(LAST_KIND) ?? "deliveries");
  const kind = kindOf(desk);
  localStorage.setItem(LAST_KIND, kind);
  for (const link of $("#kinds").children)
    link.setAttribute("aria-current", link.hash === `#${kind}`);
  $("#example").hidden = desk === kind;
  $("#leave-example").hash = kind;
  camera.isMoved = false;
  hush();
  for (const main of document.querySelectorAll("main")) main.hidden = true;
  update({ desk, view: null, outline: null, chosen: null, day: null, wanted: "plan" });
  watch();
  const isEmpty = (await refresh()) && state.desk === desk && !state.outline.sheets[0].name;
  if (isEmpty && desk !== kind) await nextExample();
}

async function nextExample() {
  if (await act({ action: "example" })) await plan();
}

onChange(showChoice);
$("#try-example").onclick = () => {
  if (state.desk.startsWith(EXAMPLE)) nextExample();
  else location.hash = EXAMPLE + state.desk;
};
$("#next-day").onclick = nextExample;
addEventListener("hashchange", openDesk);
openDesk();
