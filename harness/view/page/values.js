// A value of the machine: a click goes to the step that wrote it, its pencil edits it, and a pointer's arrow leads to its target.

import { currentBuild } from "./connection.js";
import { send } from "./connection.js";
import { button, byId, make, setAttributes, setText } from "./dom.js";
import { keyName } from "./keyboard.js";
import { move } from "./player.js";

/**
 * @typedef {object} Value
 * @property {string} name Such as `x0` or `deck[2]`.
 * @property {string} text
 * @property {string} mark "read", "written" or "".
 * @property {boolean} isPointer
 * @property {string} detail What else there is to say of it, in its tooltip.
 * @property {object} where How the server knows it.
 * @property {string} [literal] What to type for it, if that is not its text.
 */

const EDITOR_GAP_PIXELS = 6;

/** @type {HTMLDialogElement} */
const editor = byId("editor");
/** @type {HTMLInputElement} */
const field = byId("editor-value");
/** @type {object} */
let edited = {};

byId("editor-form").addEventListener("submit", () => move("set", { ...edited, value: field.value }));
byId("editor-cancel").addEventListener("click", () => editor.close());
editor.addEventListener("mousedown", ({ target }) => {
  if (target === editor) editor.close();
});

/**
 * @param {Value} value
 * @param {HTMLElement} anchor The editor opens beside it, and gives it the focus on closing.
 */
function edit(value, anchor) {
  if (document.body.dataset.status === "running") move("pause");
  edited = { ...value.where, build: currentBuild() };
  setText(byId("editor-label"), `New value for ${value.name}`);
  field.value = value.literal ?? value.text;
  anchor.focus();
  editor.showModal();
  field.select();
  const { left, top, bottom } = anchor.getBoundingClientRect();
  const width = editor.offsetWidth + EDITOR_GAP_PIXELS;
  const height = editor.offsetHeight + EDITOR_GAP_PIXELS;
  editor.style.left = `${Math.min(left, innerWidth - width)}px`;
  editor.style.top = `${bottom + height < innerHeight ? bottom + EDITOR_GAP_PIXELS : top - height}px`;
}

/**
 * There may be thousands, so a tooltip is written only when it is pointed at.
 * @returns {{element: HTMLElement, update: (value: Value) => void}}
 */
export function makeValue() {
  /** @type {Value} */
  let value;
  // Unlike a button, a span lets a string's characters wrap as words.
  const text = make("span", { class: "value", role: "button", tabindex: "-1" });
  const pencil = button({ class: "edit pencil", tabindex: "-1", title: "Edit (E)" }, () => edit(value, text));
  /** @type {HTMLElement | undefined} */
  let arrow;
  const follow = () => send("follow", value.where);
  text.addEventListener("click", () => move("origin", value.where));
  text.addEventListener("keydown", (event) => {
    const key = keyName(event);
    if (key === "Enter" || key === " ") text.click();
    else if (key === "E" || key === "F2") edit(value, text);
    else if (key === "G" && value.isPointer) follow();
    else return;
    event.preventDefault();
  });
  text.addEventListener("pointermove", () => {
    setAttributes(text, { title: `${value.name} = ${value.detail}\nClick or Enter: go to the step that wrote it\nE: edit it` });
  });
  const element = make("span", { class: "cell" }, text, pencil);
  return {
    element,
    update(next) {
      const shown = value;
      value = next;
      const { name, mark, isPointer } = value;
      if (shown?.name !== name) {
        element.dataset.name = name;
        pencil.ariaLabel = `Edit ${name}`;
      } else if (shown.text === value.text && shown.mark === mark && shown.isPointer === isPointer) return;
      setText(text, value.text);
      if (!isPointer) arrow?.remove();
      else text.after(arrow ??= button({ class: "follow", tabindex: "-1", title: "Show what it points at (G)" }, follow, "↗"));
      if (arrow) arrow.ariaLabel = `Follow ${name}`;
      setAttributes(element, { "data-mark": mark, "data-pointer": isPointer });
      text.ariaLabel = `${name} = ${value.text}${mark ? `, just ${mark}` : ""}`;
    },
  };
}

/**
 * @param {string} name
 * @param {import("./protocol.js").Cell} cell
 * @returns {Value}
 */
export function cellValue(name, { value, mark, pointer, address, size }) {
  return { name, text: value, mark, isPointer: pointer, detail: `${value}, at address ${address}`, where: { address, size } };
}
