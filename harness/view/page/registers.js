// The registers and flags. Those that the program never mentions are folded away.

import { keptMenu } from "./choices.js";
import { bringIntoView, byId, keyedList, make, setAttributes, setText } from "./dom.js";
import { onKey, RovingFocus } from "./keyboard.js";
import { makeValue } from "./values.js";

/** @import {Flag, Register, State} from "./protocol.js" */

/** @type {Register[]} */
let registers = [];

const format = keptMenu("format", "signed", drawValues);
onKey("F", () => format.choose((format.menu.selectedIndex + 1) % format.menu.length));

/**
 * @param {Register} register
 * @returns {{text: string, isPointer: boolean}}
 */
function formatted({ signed, hex, char, pointer }) {
  if (format.value() === "hex") return { text: hex, isPointer: false };
  if (format.value() === "char" && char) return { text: char, isPointer: false };
  return { text: pointer ?? signed, isPointer: pointer !== null };
}

/** @returns {import("./dom.js").Row<Register>} */
function makeRegister() {
  const name = make("span", { class: "name" });
  const home = make("span", { class: "home" });
  const value = makeValue();
  const element = make("div", { class: "register" }, name, home, value.element);
  return {
    element,
    update(register) {
      const mark = register.changed ? "written" : "";
      setText(name, register.name);
      setText(home, register.home === register.name ? "" : register.home);
      setAttributes(element, { "data-register": register.home, "data-mark": mark });
      const detail = [...new Set([register.signed, register.hex, register.char])].filter(Boolean).join(" = ");
      const where = { register: register.id, isHex: format.value() === "hex" };
      value.update({ name: register.name, mark, detail, where, ...formatted(register) });
    },
  };
}

/** @param {string} id */
function registerList(id) {
  const focus = new RovingFocus(byId(id), ".value");
  const draw = keyedList(byId(id), (/** @type {Register} */ register) => register.id, makeRegister);
  return (/** @type {Register[]} */ some) => focus.across(() => draw(some));
}

const drawUsed = registerList("used-registers");
const drawUnused = registerList("unused-registers");

const drawFlags = keyedList(
  byId("flags"),
  (/** @type {Flag} */ flag) => flag.name,
  () => {
    const element = make("span", { class: "flag" });
    return {
      element,
      update({ name, set, changed }) {
        setText(element, `${name} ${Number(set)}`);
        setAttributes(element, { "data-set": set, "data-mark": changed ? "written" : "" });
      },
    };
  },
);

function drawValues() {
  const unused = registers.filter((register) => !register.used);
  drawUsed(registers.filter((register) => register.used));
  drawUnused(unused);
  setText(byId("unused-count"), `${unused.length} not used`);
  byId("unused").hidden = unused.length === 0;
}

/** @param {State} state */
export function drawRegisters(state) {
  registers = state.registers;
  drawValues();
  drawFlags(state.flags);
  byId("flags").hidden = state.flags.length === 0;
}

export function followRegisters() {
  bringIntoView(byId("used-registers").querySelector("[data-mark=written]"));
}
