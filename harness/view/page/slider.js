// The slider over the whole run, with a mark for each problem.

import { isAnswered } from "./connection.js";
import { button, byId, keyedList, setAttributes, setText } from "./dom.js";
import { move } from "./player.js";
import { grouped } from "./words.js";

/** @import {Diagnostic, State} from "./protocol.js" */

/** @type {HTMLInputElement} */
const slider = byId("slider");
let isDragging = false;

slider.addEventListener("input", () => {
  move("go", { [String(slider.dataset.unit)]: slider.valueAsNumber });
  placeOnTrack(slider, slider.valueAsNumber);
});
slider.addEventListener("pointerdown", () => (isDragging = true));
for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => (isDragging = false));

/**
 * Tells the style sheet how far along the track a position is.
 * @param {HTMLElement} element
 * @param {number} position
 */
function placeOnTrack(element, position) {
  const first = Number(slider.min);
  const length = Math.max(1, Number(slider.max) - first);
  element.style.setProperty("--along", String(Math.min(1, (position - first) / length)));
}

const drawMarks = keyedList(
  byId("marks"),
  (/** @type {Diagnostic & {position: number}} */ problem) => `${problem.moment} ${problem.message}`,
  ({ message, moment, severity }) => {
    const attributes = { class: `mark sign ${severity}`, title: message, "aria-label": `Go to: ${message}`, tabindex: "-1" };
    const element = button(attributes, () => move("go", { moment }));
    return { element, update: ({ position }) => placeOnTrack(element, position) };
  },
);

/**
 * @param {State} state
 * @returns {string}
 */
function positionText({ moment, step, slider: { unit, last, isWhole } }) {
  // Steps take long to count, but the machine's instructions are always known.
  if (step === null) return `instruction ${grouped(moment)}`;
  return unit === "step" && isWhole ? `step ${grouped(step)} of ${grouped(last)}` : `step ${grouped(step)}`;
}

/** @param {State} state */
export function drawSlider(state) {
  const { unit, first, now, last, isWhole, marks } = state.slider;
  const text = positionText(state);
  setText(byId("position"), text);
  setAttributes(slider, { "aria-valuetext": text, "data-whole": isWhole });
  // The thumb stays under the user's hand until the server has caught up with it.
  if (isDragging || !isAnswered()) return;
  // The track must not change its length as the step's number grows.
  byId("position").style.setProperty("--digits", String(grouped(last).length));
  setAttributes(slider, { min: first, max: last, "data-unit": unit });
  slider.valueAsNumber = now;
  placeOnTrack(slider, now);
  drawMarks(state.problems.flatMap((problem) => (problem.moment === null ? [] : { ...problem, position: marks[problem.moment] })));
}
