// A game's keys. From Run until Esc, Tab or a click that stops the game, no key is a shortcut.

import { send } from "./connection.js";
import { byId } from "./dom.js";
import { isTextField } from "./keyboard.js";
import { showNotice } from "./notice.js";
import { setOpen } from "./panels.js";
import { isWatching } from "./player.js";

/** @import {State} from "./protocol.js" */

const BROWSER_KEYS = /^(Shift|Control|Alt|AltGraph|Meta|CapsLock|Dead|F\d+)$/;

/** @type {HTMLElement} */
const canvas = byId("picture");
/** @type {HTMLElement} It sends keys even to a paused program. */
const field = byId("keys");
/** @type {Map<string, string>} What each key that is down was sent as, by its place on the keyboard. */
const held = new Map();
let isLive = false;
let isPlaying = false;
let hasClickedSinceKey = false;

/** @param {State} state */
export function followPlay({ status, devices }) {
  const wasLive = isLive;
  isLive = devices.usesKeyboard && (status === "running" || isWatching() || (status === "waiting" && wasLive));
  if (wasLive && !isLive && hasClickedSinceKey) isPlaying = false;
  if (wasLive || status !== "running" || !isLive) return;
  isPlaying = true;
  hasClickedSinceKey = false;
  if (isTextField(document.activeElement)) return;
  setOpen("display", true);
  (devices.display ? canvas : field).focus();
}

/** @param {string} code */
function release(code) {
  const key = held.get(code);
  if (held.delete(code)) send("release", { key });
}

/** @param {KeyboardEvent} event */
function onKeyDown(event) {
  const { key, code, target, repeat } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || BROWSER_KEYS.test(key)) return;
  if (target !== field && isTextField(target)) return;
  if (!isPlaying && target !== field && !(isLive && target === canvas)) return;
  if (key === "Escape" || key === "Tab") {
    isPlaying = false;
    if (key === "Escape") byId("pause").focus();
    return;
  }
  event.preventDefault();
  event.stopPropagation();
  hasClickedSinceKey = false;
  // A key that was down before play, or stays down after it, is not pressed anew.
  if (repeat && !(isLive && held.has(code))) return;
  if (!isLive && target !== field) {
    showNotice("The game has stopped, and takes no keys. Press Esc to use them as shortcuts.");
    return;
  }
  isPlaying ||= isLive;
  if (!held.has(code)) held.set(code, key);
  send("press", { key: held.get(code) });
}

addEventListener("keydown", onKeyDown, { capture: true });
addEventListener("keyup", ({ code }) => release(code), { capture: true });
addEventListener("blur", () => [...held.keys()].forEach(release));
addEventListener("pointerdown", () => {
  hasClickedSinceKey = true;
  isPlaying &&= isLive;
});
