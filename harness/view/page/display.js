// The display that a program draws on, and its settings.

import { send } from "./connection.js";
import { byId, make, setAttributes, setText } from "./dom.js";
import { isWatching, move } from "./player.js";

/** @import {Devices, Screen, State} from "./protocol.js" */

const OPAQUE = 255;
/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const STRIDE = 8; // units, with Shift
const NUMBERS = ["width", "height", "unitWidth", "unitHeight", "base"];

/** @type {HTMLCanvasElement} */
const canvas = byId("picture");
/** @type {HTMLFormElement} */
const form = byId("display-form");
/** @type {Devices | undefined} */
let devices;
let isLive = false;
let nextPaint = 0;
let chosen = { column: 0, row: 0 };

const cursor = make("div", { id: "cursor" });
canvas.after(cursor);

/** @param {Screen} screen Of several that come between two paints, only the last is drawn. */
export function drawScreen(screen) {
  cancelAnimationFrame(nextPaint);
  nextPaint = requestAnimationFrame(() => paint(screen));
}

/** @param {Screen} screen */
function paint({ columns, rows, rgb }) {
  const bytes = atob(rgb);
  const image = new ImageData(columns, rows);
  const pixels = image.data;
  for (let from = 0, to = 0; from < bytes.length;) {
    pixels[to++] = bytes.charCodeAt(from++);
    pixels[to++] = bytes.charCodeAt(from++);
    pixels[to++] = bytes.charCodeAt(from++);
    pixels[to++] = OPAQUE;
  }
  setAttributes(canvas, { width: columns, height: rows, "data-frames": Number(canvas.dataset.frames ?? 0) + 1 });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
}

/** @param {State} state */
export function drawDevices(state) {
  devices = state.devices;
  const { display, usesKeyboard, canDraw, isPaced } = devices;
  isLive = state.status === "running" || isWatching();
  byId("add-display").hidden = !canDraw || display !== null;
  byId("display").hidden = !display && !usesKeyboard;
  byId("stage").hidden = byId("display-settings").hidden = !display;
  byId("keys").hidden = !usesKeyboard;
  byId("pace").checked = isPaced;
  setText(byId("display-name"), display ? "Display" : "Keyboard");
  setAttributes(document.body, { "data-draws": display !== null });
  if (display) {
    setText(byId("display-settings"), display.setting);
    byId("stage").style.setProperty("--shape", String(display.width / display.height));
  }
  canvas.title = isLive ? "" : "Click a pixel, or use the arrows and Enter, to go to the step that drew it";
  setAttributes(canvas, { "data-live": isLive });
}

canvas.addEventListener("click", ({ clientX, clientY }) => {
  if (isLive) return;
  const { left, top, width, height } = canvas.getBoundingClientRect();
  const column = Math.floor((clientX - left) / width * canvas.width);
  const row = Math.floor((clientY - top) / height * canvas.height);
  move("pixel", { column, row });
});

/**
 * Moves the cursor by which the keyboard chooses a unit.
 * @param {number} across
 * @param {number} down
 */
function moveCursor(across, down) {
  const column = Math.max(0, Math.min(chosen.column + across, canvas.width - 1));
  const row = Math.max(0, Math.min(chosen.row + down, canvas.height - 1));
  chosen = { column, row };
  for (const [name, value] of Object.entries({ ...chosen, columns: canvas.width, rows: canvas.height })) {
    cursor.style.setProperty(`--${name}-of-picture`, String(value));
  }
}

canvas.addEventListener("focus", () => moveCursor(0, 0));
canvas.addEventListener("keydown", (event) => {
  if (isLive || !(event.key in ARROWS || event.key === "Enter")) return;
  event.preventDefault();
  const stride = event.shiftKey ? STRIDE : 1;
  if (event.key === "Enter") move("pixel", chosen);
  else moveCursor(ARROWS[event.key][0] * stride, ARROWS[event.key][1] * stride);
});

byId("pace").addEventListener("change", () => send("pace", { held: byId("pace").checked }));

function showKind() {
  byId("bitmap-settings").disabled = form.kind.value !== "bitmap";
}

function openSettings() {
  const display = devices?.display;
  form.kind.value = display?.name || "bitmap";
  if (display && !display.name) {
    for (const name of NUMBERS) form[name].value = display[name];
  }
  showKind();
  setText(byId("display-error"), "");
  byId("display-dialog").showModal();
}

for (const id of ["add-display", "display-settings"]) byId(id).addEventListener("click", openSettings);
byId("display-cancel").addEventListener("click", () => byId("display-dialog").close());
form.addEventListener("change", showKind);
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const [width, height, unitWidth, unitHeight, base] = NUMBERS.map((name) => form[name].value.trim());
  const bitmap = `${width}x${height}/${unitWidth}x${unitHeight}@${base}`;
  const failure = await send("display", { setting: form.kind.value === "bitmap" ? bitmap : form.kind.value });
  setText(byId("display-error"), failure);
  if (!failure) byId("display-dialog").close();
});
