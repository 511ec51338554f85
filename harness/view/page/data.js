// Labelled data and the heap, and the search among them.

import { makeArea } from "./areas.js";
import { send } from "./connection.js";
import { bringIntoView, byId, keyedList, setOptionalText } from "./dom.js";
import { RovingFocus } from "./keyboard.js";
import { grouped } from "./words.js";

/** @import {State} from "./protocol.js" */

const MANY = 12; // areas; fewer need no search

const focus = new RovingFocus(byId("data"), ".value");
const drawAreas = keyedList(byId("areas"), (area) => area.id, makeArea);
const drawBlocks = keyedList(byId("blocks"), (area) => area.id, makeArea);

/** @type {HTMLInputElement} */
const search = byId("find-area");
search.addEventListener("input", () => send("show", { findArea: search.value.trim() }));

/** @param {State} state */
export function drawData({ data, heap, hiddenAreas, query }) {
  focus.across(() => {
    drawAreas(data);
    drawBlocks(heap);
  });
  if (document.activeElement !== search) search.value = query;
  search.hidden = !query && data.length + heap.length + hiddenAreas < MANY;
  byId("areas").hidden = query !== "" && data.length === 0;
  byId("heap").hidden = heap.length === 0;
  const others = query ? "with other names, or longer ones" : "more, which a search will find";
  setOptionalText(byId("hidden-areas"), hiddenAreas ? `${grouped(hiddenAreas)} ${others}` : "");
}

export function followData() {
  bringIntoView(byId("data").querySelector("[data-mark=written], [data-mark=read]"));
}
