// The buttons, the speed and the status.

import { keptMenu } from "./choices.js";
import { send } from "./connection.js";
import { byId, setAttributes, setText } from "./dom.js";
import { bindButton, onKey } from "./keyboard.js";
import { isWatching, isWatchingBackward, move, startWatching } from "./player.js";

/** @import {State} from "./protocol.js" */

const MOVES = ["step", "over", "out", "run"];

let isRunning = false;
let isRunningBackward = false;
let lastMove = "run";

const speed = keptMenu("speed", "full", () => {
  if (isWatching()) run(isWatchingBackward());
  else if (isRunning) {
    move("pause");
    run(isRunningBackward);
  }
});

/** @param {boolean} backward */
function run(backward) {
  isRunningBackward = backward;
  if (speed.value() === "full") move("run", { backward });
  else startWatching(backward, Number(speed.value()));
}

/**
 * Gives the program input. It goes on as it last moved, which may be slowly.
 * @param {string} text
 * @returns {Promise<string>} Why it was not taken, or "".
 */
export function sendInput(text) {
  const slow = lastMove === "run" && speed.value() !== "full";
  if (slow) startWatching(false, Number(speed.value()), true);
  return send("input", { text, slow });
}

for (const name of MOVES) {
  const go = (/** @type {boolean} */ backward) => {
    lastMove = name;
    if (name === "run") run(backward);
    else move(name, { backward });
  };
  bindButton(byId(name), () => go(false));
  bindButton(byId(`${name}-back`), () => go(true));
}
bindButton(byId("pause"), () => move("pause"));
bindButton(byId("restart"), () => move("restart"));
// These serve the slider too, whose own unit may be finer than a step.
onKey("ArrowRight", () => byId("step").click());
onKey("ArrowLeft", () => byId("step-back").click());
onKey("-", () => speed.choose(speed.menu.selectedIndex - 1));
for (const key of "+=") onKey(key, () => speed.choose(speed.menu.selectedIndex + 1));

/**
 * @param {State} state
 * @returns {string}
 */
function statusText(state) {
  switch (state.status) {
    case "running":
      return "Running";
    case "waiting":
      return "Waiting for input";
    case "ended":
      return state.exitStatus === null ? "Ended" : `Ended with status ${state.exitStatus}`;
    case "crashed":
      return "Crashed";
    case "stuck":
      return "Cannot go on";
    default:
      if (isWatching()) return "Running slowly";
      if (state.atBreakpoint) return "At a breakpoint";
      return state.isAtStart ? "Ready to start" : "Paused";
  }
}

/** @param {State} state */
function drawButtons(state) {
  const isAtEnd = ["ended", "crashed", "stuck"].includes(state.status);
  const isAtStart = state.isAtStart && !isRunning;
  for (const name of MOVES) {
    setAttributes(byId(name), { "aria-disabled": isAtEnd });
    setAttributes(byId(`${name}-back`), { "aria-disabled": isAtStart });
  }
  setAttributes(byId("pause"), { "aria-disabled": !isRunning && !isWatching() });
}

/** @param {State} state */
export function drawControls(state) {
  isRunning = state.status === "running";
  drawStatus(isWatching() && state.status === "paused" ? "running" : state.status, statusText(state));
  drawButtons(state);
}

/**
 * @param {string} kind
 * @param {string} text
 */
export function drawStatus(kind, text) {
  setAttributes(document.body, { "data-status": kind });
  setText(byId("status"), text);
}
