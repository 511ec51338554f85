// What the program has printed and read so far, and the field in which it is answered.

import { isAnswered } from "./connection.js";
import { sendInput } from "./controls.js";
import { button, byId, keyedList, make, setAttributes, setOptionalText, setText } from "./dom.js";
import { onKey, RovingFocus } from "./keyboard.js";
import { setOpen } from "./panels.js";
import { move } from "./player.js";
import { counted } from "./words.js";

/** @import {Piece, State} from "./protocol.js" */
/** @typedef {Piece & {index: number}} Line A line of a piece, from its code point `index`. */

const MAX_SHOWN = 12; // of one list of answers that were set aside

/** @type {HTMLInputElement} */
const input = byId("input");
const focus = new RovingFocus(byId("transcript"), "span");
let drawn = "";
let wasWaiting = false;
let hasAnswered = false;
let isKeyHeldOver = false;

onKey("I", takeFocus);
byId("prompt").addEventListener("submit", (/** @type {Event} */ event) => {
  event.preventDefault();
  answer(`${input.value}\n`);
});
byId("end-input").addEventListener("click", endInput);
input.addEventListener("keydown", (event) => {
  // A key that was held down to step must not be typed when a prompt takes the focus.
  isKeyHeldOver &&= event.repeat;
  if (isKeyHeldOver) event.preventDefault();
  if (event.ctrlKey && event.key === "d") {
    event.preventDefault();
    endInput();
  }
});

function takeFocus() {
  setOpen("console", true);
  isKeyHeldOver = true;
  input.focus();
}

/** @param {string} text If the program does not get it, it goes back into the field. */
async function answer(text) {
  const typed = input.value;
  input.value = "";
  hasAnswered = true;
  if (await sendInput(text)) input.value = typed + input.value;
}

/** As in a terminal, text that has been typed is sent first, without a newline. */
function endInput() {
  answer(input.value);
}

/**
 * @param {HTMLElement} line
 * @param {MouseEvent} event
 * @returns {number} Which of the line's code points is under the pointer.
 */
function codePointAt(line, { clientX, clientY }) {
  const text = /** @type {Text} */ (line.firstChild);
  const range = new Range();
  let end = 0;
  const index = [...text.data].findIndex((character) => {
    range.setStart(text, end);
    end += character.length;
    range.setEnd(text, end);
    const { right, bottom } = range.getBoundingClientRect();
    return clientX <= right && clientY <= bottom;
  });
  return Math.max(0, index);
}

/**
 * @param {Line} line
 * @returns {import("./dom.js").Row<Line>}
 */
function makeLine({ stream, offset, index }) {
  const title = `Go to the step that ${stream === "input" ? "read" : "printed"} this`;
  const element = make("span", { class: stream, role: "link", tabindex: "-1", title });
  const goTo = (/** @type {number} */ within) => {
    move("printer", { offset, index: index + within });
    if (stream !== "input") return;
    wasWaiting = hasAnswered = false;
    takeFocus();
  };
  element.addEventListener("click", (event) => {
    const isSelecting = getSelection()?.isCollapsed === false;
    if (!isSelecting) goTo(stream === "input" ? 0 : codePointAt(element, event));
  });
  element.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    goTo(0);
  });
  return { element, update: ({ text }) => setText(element, text) };
}

const drawLines = keyedList(byId("transcript"), ({ stream, offset, index }) => `${stream} ${offset} ${index}`, makeLine);

/**
 * @param {Piece} piece
 * @returns {Line[]}
 */
function linesOf(piece) {
  let end = 0;
  return piece.text.split(/(?<=\n)/).map((text) => {
    const index = end;
    end += [...text].length;
    return { ...piece, text, index };
  });
}

/** @param {State} state */
function drawPrompt({ status }) {
  const isWaiting = status === "waiting";
  setAttributes(input, { placeholder: isWaiting ? "Type here, then press Enter" : "Input for the program (I)" });
  const isBusyElsewhere = document.activeElement?.matches("#slider:active, dialog *");
  if (status === "running" || !isAnswered()) return;
  if (isWaiting && (hasAnswered || !wasWaiting) && !isBusyElsewhere) takeFocus();
  // Once the program has stopped asking, the keys go back to the controls.
  if ((wasWaiting || hasAnswered) && !isWaiting && input.value === "") input.blur();
  wasWaiting = isWaiting;
  hasAnswered = false;
}

const drawSetAside = keyedList(
  byId("set-aside"),
  (/** @type {{answers: string[], index: number}} */ earlier) => JSON.stringify(earlier),
  ({ answers, index }) => {
    const shown = answers.slice(0, MAX_SHOWN).map((text) => {
      const label = text === "" ? "end of input" : text.trim() || "empty line";
      return button({ class: "answer", title: "Give this answer now" }, () => sendInput(text), label);
    });
    const more = answers.length > MAX_SHOWN ? `and ${answers.length - MAX_SHOWN} more` : "";
    const restore = button({ class: "link", title: "Put these back where they were" }, () => move("restore", { index }), "Put back");
    return { element: make("li", {}, "Set aside:", ...shown, more, restore) };
  },
);

/** @param {State} state */
export function drawConsole(state) {
  drawPrompt(state);
  drawSetAside(state.setAside.map((answers, index) => ({ answers, index })));
  const contents = JSON.stringify(state.console);
  if (contents === drawn) return;
  drawn = contents;
  const { hidden, pieces } = state.console;
  setOptionalText(byId("hidden-output"), hidden ? `${counted(hidden, "earlier byte")} not shown` : "");
  focus.across(() => drawLines(pieces.flatMap(linesOf)));
  requestAnimationFrame(showEnd);
}

function showEnd() {
  byId("screen").scrollTop = byId("screen").scrollHeight;
}

new ResizeObserver(showEnd).observe(byId("screen"));
