// The tree of calls. A call leads to its first line, and its result to the line after its return.

import { send } from "./connection.js";
import { bringIntoView, button, byId, keyedList, make, setAttributes, setOptionalText, setText } from "./dom.js";
import { RovingFocus } from "./keyboard.js";
import { counted, placeName } from "./words.js";

/** @import {CallRow, State} from "./protocol.js" */

const focus = new RovingFocus(byId("call-list"), "button:not([hidden])");

/**
 * @param {CallRow} row
 * @returns {import("./dom.js").Row<CallRow>}
 */
function makeCall(row) {
  const call = button({ class: "call", tabindex: "-1" }, () => send("go", { moment: row.start }));
  const result = button({ class: "result", tabindex: "-1", title: "Go to its return" }, () => send("go", { moment: row.end }));
  const notes = make("span", { class: "notes" });
  const element = make("li", {}, call, result, notes);
  return {
    element,
    update(next) {
      row = next;
      setText(call, row.call);
      setAttributes(call, { title: row.place ? `Go to this call, from ${placeName(row.place)}` : "Go to the first of these" });
      setOptionalText(result, row.end === null ? "" : row.result === null ? "returns" : `= ${row.result}`);
      setAttributes(result, { "data-void": row.result === null });
      setOptionalText(notes, row.notes);
      setAttributes(element, { "aria-level": row.depth + 1, "aria-current": row.isRunning, "data-ahead": row.isAhead });
      element.style.setProperty("--depth", String(row.depth));
    },
  };
}

const drawRows = keyedList(byId("call-list"), (row) => `${row.number}${row.place ? "" : "..."}`, makeCall);

/** @param {State} state */
export function drawCalls({ calls }) {
  if (!calls) return;
  // Once it has been shown it stays, so that an edit does not move the other panels.
  if (calls.count) byId("calls").hidden = false;
  setText(byId("call-count"), counted(calls.count, "call") + (calls.isWhole ? "" : " so far"));
  focus.across(() => drawRows(calls.rows));
}

export function followCalls() {
  bringIntoView(byId("call-list").querySelector("[aria-current=true]"));
}
