// The sentence that tells what a command could not do, or what it dropped.

import { prose } from "./diagnostics.js";
import { byId } from "./dom.js";

const SHORTEST_MILLISECONDS = 5000;
const MILLISECONDS_PER_CHARACTER = 70;

/** @type {number | undefined} */
let timer;

/** @param {string} text */
export function showNotice(text) {
  byId("notice").replaceChildren(...prose(text));
  clearTimeout(timer);
  timer = setTimeout(() => byId("notice").replaceChildren(), Math.max(SHORTEST_MILLISECONDS, text.length * MILLISECONDS_PER_CHARACTER));
}
