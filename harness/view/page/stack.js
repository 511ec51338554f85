// The stack, as a box for each call that is under way.

import { memberList, numberField } from "./areas.js";
import { send } from "./connection.js";
import { bringIntoView, button, byId, keyedList, make, setAttributes, setOptionalText, setText } from "./dom.js";
import { RovingFocus } from "./keyboard.js";
import { move } from "./player.js";
import { revealPlace } from "./source.js";
import { grouped, placeName } from "./words.js";

/** @import {Frame, Note, State} from "./protocol.js" */

const PAGE_LENGTH = 50;

const focus = new RovingFocus(byId("frames"), ".value, .place, .damage");

/**
 * @param {Note} note
 * @returns {import("./dom.js").Row<Note>}
 */
function makeDamage(note) {
  const element = button({ class: "damage", tabindex: "-1", title: "Go to that step" }, () => move("go", { moment: note.moment }));
  return {
    element,
    update(next) {
      note = next;
      setText(element, `Damaged: ${note.message}${note.place ? ` by ${placeName(note.place)}` : ""}`);
    },
  };
}

/**
 * @param {Frame} frame
 * @returns {import("./dom.js").Row<Frame>}
 */
function makeFrame(frame) {
  const name = make("span", { class: "name" });
  const place = button({ class: "place", tabindex: "-1", title: "Show this line" }, () => frame.place && revealPlace(frame.place));
  const [damage, slots] = [make("div"), make("div")];
  const [drawDamage, drawSlots] = [keyedList(damage, (note) => note.message, makeDamage), memberList(slots)];
  const returns = make("p", { class: "returns" });
  const element = make("div", { class: "frame", role: "group" }, make("div", { class: "heading" }, name, place), damage, slots, returns);
  return {
    element,
    update(next) {
      frame = next;
      setText(name, frame.function);
      setText(place, frame.place ? placeName(frame.place) : "no source");
      setAttributes(element, { "aria-label": frame.function, "data-damaged": frame.damage.length > 0 });
      setOptionalText(returns, frame.returnsTo ? `returns to ${placeName(frame.returnsTo)}` : "");
      drawDamage(frame.damage);
      drawSlots(frame.slots);
    },
  };
}

let depth = 0;
let first = 0;
// A frame is known by its distance from the outermost, which a call or a return does not change.
const drawFrames = keyedList(byId("frames"), (_, index) => depth - index, makeFrame);

const turnTo = (/** @type {number} */ level) => send("show", { level });
const newer = button({ "aria-label": "Newer calls" }, () => turnTo(first - PAGE_LENGTH), "‹");
const older = button({ "aria-label": "Older calls" }, () => older.ariaDisabled === "true" || turnTo(first + PAGE_LENGTH), "›");
const oldest = button({ "aria-label": "Oldest calls" }, () => turnTo(Number.MAX_SAFE_INTEGER), "»");
const level = numberField({ "aria-label": "First call, from the newest" }, turnTo);
const range = make("span");
const search = /** @type {HTMLInputElement} */ (make("input", { type: "search", placeholder: "Find a call", "aria-label": "Find a call" }));
search.addEventListener("keydown", ({ key }) => key === "Enter" && send("show", { findCall: search.value.trim() }));
byId("frame-pager").append(newer, level, range, older, oldest, search);

/** @param {State} state */
export function drawStack({ frames, firstFrame, hasOlderFrames }) {
  const hasTurned = firstFrame !== first;
  [depth, first] = [frames.length, firstFrame];
  byId("frame-pager").hidden = first === 0 && !hasOlderFrames;
  if (hasTurned || level.value === "") level.value = String(first);
  setText(range, `to ${grouped(first + depth - 1)}`);
  setAttributes(byId("frames"), { "data-is-newest": first === 0 });
  setAttributes(newer, { "aria-disabled": first === 0 });
  setAttributes(older, { "aria-disabled": !hasOlderFrames });
  focus.across(() => drawFrames(frames));
  if (hasTurned) bringIntoView(byId("frames").querySelector(".heading"));
}

export function followStack() {
  bringIntoView(byId("frames").querySelector("[data-mark=written], [data-mark=read]") ?? byId("frames").querySelector(".heading"));
}
