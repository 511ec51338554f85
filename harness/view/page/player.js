// Moves through the run. Running at a speed that can be watched is a step on a timer.

import { isAnswered, send } from "./connection.js";

const MILLISECONDS_PER_SECOND = 1000;

/** @type {{backward: boolean, interval: number, steppedAt: number, timer?: number} | null} */
let watch = null;

/** @returns {boolean} */
export function isWatching() {
  return watch !== null;
}

/** @returns {boolean} */
export function isWatchingBackward() {
  return watch?.backward === true;
}

export function stopWatching() {
  clearTimeout(watch?.timer);
  watch = null;
}

/**
 * Sends a command that moves the run or stops it, and so ends any watching.
 * @param {string} command
 * @param {object} [details]
 */
export function move(command, details) {
  stopWatching();
  send(command, details);
}

/**
 * @param {boolean} backward
 * @param {number} stepsPerSecond
 * @param {boolean} [isUnderWay] Whether another command is taking the first step.
 */
export function startWatching(backward, stepsPerSecond, isUnderWay = false) {
  stopWatching();
  watch = { backward, interval: MILLISECONDS_PER_SECOND / stepsPerSecond, steppedAt: performance.now() };
  if (!isUnderWay) takeStep();
}

function takeStep() {
  if (!watch) return;
  watch.steppedAt = performance.now();
  watch.timer = undefined;
  send("step", { backward: watch.backward, slow: true });
}

/**
 * Plans the next step once the last has been answered. A wait for input only holds the watching up.
 * @param {import("./protocol.js").State} state
 */
export function keepWatching(state) {
  if (!watch || watch.timer !== undefined || !isAnswered()) return;
  if (state.status === "running" || state.status === "waiting") return;
  if (state.status !== "paused" || state.atBreakpoint || (watch.backward && state.isAtStart)) stopWatching();
  else watch.timer = setTimeout(takeStep, watch.steppedAt + watch.interval - performance.now());
}
