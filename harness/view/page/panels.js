// The panels, which can be folded, resized and reached by a digit. The browser keeps the layout.
//
// A panel is a `.panel` in a `.column` of index.html, which starts with a `.bar` that has an `h2`.
// With `data-folded` it starts folded. It gets a `fold` event when it is folded or opened.

import { button, byId, make, setAttributes } from "./dom.js";
import { onKey } from "./keyboard.js";

const KEY_STEP_PIXELS = 24;
const SMALLEST_PIXELS = 80;
const PERCENT = 100;
const ARROWS = { vertical: ["ArrowLeft", "ArrowRight"], horizontal: ["ArrowUp", "ArrowDown"] };

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
/** @type {HTMLElement[]} */
const panels = [...main.querySelectorAll(".panel")];
/** @type {{folded: Record<string, boolean>, shares: Record<string, number>, dividers: Record<string, number>}} */
const chosen = { folded: {}, shares: {}, dividers: {}, ...JSON.parse(localStorage.getItem("layout") ?? "{}") };

function keep() {
  localStorage.setItem("layout", JSON.stringify(chosen));
}

/**
 * @param {string} id
 * @returns {boolean} Whether the panel's contents can be seen.
 */
export function isOpen(id) {
  return !byId(id).hidden && !byId(id).hasAttribute("data-folded");
}

/**
 * @param {HTMLElement} panel
 * @param {boolean} isFolded
 */
function fold(panel, isFolded) {
  setAttributes(panel.querySelector(".fold"), { "aria-expanded": !isFolded });
  if (panel.hasAttribute("data-folded") === isFolded) return;
  panel.toggleAttribute("data-folded", isFolded);
  panel.dispatchEvent(new Event("fold"));
}

/**
 * Opens or folds a panel, as the user would.
 * @param {string} id
 * @param {boolean} isWanted
 */
export function setOpen(id, isWanted) {
  chosen.folded[id] = !isWanted;
  fold(byId(id), !isWanted);
  keep();
}

/**
 * Opens or folds a panel, unless the user has chosen.
 * @param {string} id
 * @param {boolean} isWanted
 */
export function suggestOpen(id, isWanted) {
  fold(byId(id), chosen.folded[id] ?? !isWanted);
}

/**
 * Lets a divider be dragged, or moved with the arrow keys.
 * @param {HTMLElement} divider
 * @param {(pixels: number) => void} moveBy
 */
function bindDivider(divider, moveBy) {
  const isVertical = divider.ariaOrientation === "vertical";
  divider.addEventListener("pointerdown", (event) => {
    event.preventDefault();
    divider.setPointerCapture(event.pointerId);
  });
  divider.addEventListener("pointermove", ({ pointerId, clientX, clientY }) => {
    if (!divider.hasPointerCapture(pointerId)) return;
    const { left, top, width, height } = divider.getBoundingClientRect();
    moveBy(isVertical ? clientX - left - width / 2 : clientY - top - height / 2);
    keep();
  });
  divider.addEventListener("keydown", (event) => {
    const index = ARROWS[isVertical ? "vertical" : "horizontal"].indexOf(event.key);
    if (index < 0) return;
    event.preventDefault();
    moveBy(index ? KEY_STEP_PIXELS : -KEY_STEP_PIXELS);
    keep();
  });
}

/** @param {HTMLElement} panel */
function applyShare(panel) {
  const share = chosen.shares[panel.id];
  if (share === undefined) return;
  Object.assign(panel.style, { flex: `${share} 1 0`, maxHeight: "none" });
  setAttributes(panel.previousElementSibling, { "aria-valuenow": Math.round(share) });
}

/**
 * Moves a panel's top edge down, and gives the room to the open panel above it.
 * @param {HTMLElement} panel
 * @param {number} pixels
 */
function moveTop(panel, pixels) {
  const open = panels.filter((each) => each.parentElement === panel.parentElement && isOpen(each.id));
  const heights = open.map((each) => each.offsetHeight);
  const index = open.indexOf(panel);
  const shift = Math.max(SMALLEST_PIXELS - heights[index - 1], Math.min(pixels, heights[index] - SMALLEST_PIXELS));
  heights[index - 1] += shift;
  heights[index] -= shift;
  const total = heights.reduce((sum, height) => sum + height);
  open.forEach((each, position) => (chosen.shares[each.id] = PERCENT * heights[position] / total));
  open.forEach(applyShare);
}

/**
 * @param {HTMLElement} panel
 * @param {number} digit
 */
function startPanel(panel, digit) {
  const heading = /** @type {HTMLElement} */ (panel.querySelector(".bar h2"));
  const name = String(heading.textContent);
  const attributes = { class: "fold", title: `Fold or open; ${digit} comes here`, "aria-keyshortcuts": String(digit) };
  const toggle = button(attributes, () => setOpen(panel.id, !isOpen(panel.id)), ...heading.childNodes);
  heading.append(toggle);
  const divider = make("div", { class: "divider", role: "separator", tabindex: "0", "aria-label": `Height of ${name}`, "aria-valuenow": "50" });
  panel.before(divider);
  bindDivider(divider, (pixels) => moveTop(panel, pixels));
  applyShare(panel);
  suggestOpen(panel.id, !panel.hasAttribute("data-folded"));
  onKey(String(digit), () => {
    if (panel.hidden) return;
    setOpen(panel.id, true);
    const stops = /** @type {HTMLElement[]} */ ([...panel.querySelectorAll(":scope > :not(.bar) [tabindex='0']")]);
    (stops.find((each) => each.checkVisibility({ visibilityProperty: true })) ?? toggle).focus();
  });
}

/** @param {HTMLElement} divider One between columns. Its id names its place in panels.css, a percentage. */
function startColumnDivider(divider) {
  const property = `--${divider.id}`;
  const now = () => parseFloat(getComputedStyle(main).getPropertyValue(property));
  const apply = () => {
    if (divider.id in chosen.dividers) main.style.setProperty(property, `${chosen.dividers[divider.id]}%`);
    setAttributes(divider, { "aria-valuenow": Math.round(now()) });
  };
  bindDivider(divider, (pixels) => {
    const wanted = now() + PERCENT * pixels / (divider.ariaOrientation === "vertical" ? main.clientWidth : main.clientHeight);
    chosen.dividers[divider.id] = Math.max(Number(divider.ariaValueMin), Math.min(wanted, Number(divider.ariaValueMax)));
    apply();
  });
  apply();
}

main.querySelectorAll(":scope > .divider").forEach(startColumnDivider);
panels.forEach((panel, index) => startPanel(panel, index + 1));
byId("reset-layout").addEventListener("click", () => {
  localStorage.removeItem("layout");
  location.reload();
});
