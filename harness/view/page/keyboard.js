// Keys that work anywhere on the page, and arrow keys inside a panel.

/** @type {Map<string, () => void>} */
const shortcuts = new Map();

/**
 * @param {string} key Such as "S", "Shift+S", "?" or "ArrowLeft".
 * @param {() => void} action
 */
export function onKey(key, action) {
  shortcuts.set(key, action);
}

/**
 * Gives a button its action, and shows and binds the key in its `data-key`.
 * @param {HTMLElement} control
 * @param {() => void} action
 */
export function bindButton(control, action) {
  const key = String(control.dataset.key);
  const label = document.createElement("kbd");
  label.textContent = key.replace("Shift+", "⇧");
  label.ariaHidden = "true";
  control.append(label);
  control.ariaKeyShortcuts = key;
  control.title += ` (${key})`;
  control.addEventListener("click", action);
  onKey(key, () => control.click());
}

/**
 * @param {KeyboardEvent} event
 * @returns {string} The key's name, whatever Caps Lock says; "" for the browser's own shortcuts.
 */
export function keyName(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return "";
  if (!/^[a-z]$/i.test(event.key)) return event.key;
  return (event.shiftKey ? "Shift+" : "") + event.key.toUpperCase();
}

/**
 * @param {EventTarget | null} target
 * @returns {boolean} Whether it needs the keys for itself.
 */
export function isTextField(target) {
  return target instanceof Element && target.matches("input:not([type=range], [type=checkbox]), dialog[open] *");
}

document.addEventListener("keydown", (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  const key = keyName(event);
  const isTyping = isTextField(target);
  if (key === "Escape" && target.matches("main :focus")) target.blur();
  const isChoosing = target.matches("select") && key.startsWith("Arrow");
  const action = shortcuts.get(key);
  if (!action || isTyping || isChoosing || event.defaultPrevented) return;
  event.preventDefault();
  action();
});

/**
 * The item nearest to `items[start]` in the next row up or down the screen.
 * @param {HTMLElement[]} items
 * @param {number} start
 * @param {1 | -1} direction
 * @returns {HTMLElement | undefined}
 */
function inNextRow(items, start, direction) {
  const from = items[start].getBoundingClientRect();
  let best;
  for (let index = start + direction; items[index]; index += direction) {
    const { top, left } = items[index].getBoundingClientRect();
    if (Math.abs(top - from.top) < from.height / 2) continue;
    const distance = Math.abs(left - from.left);
    if (best && (top !== best.top || distance >= best.distance)) break;
    best = { item: items[index], top, distance };
  }
  return best?.item;
}

/** Makes the items of a panel one stop of the Tab key, with the arrow keys to move among them. */
export class RovingFocus {
  /** @type {HTMLElement | null} */
  #stop = null;
  #container;
  #selector;

  /**
   * @param {HTMLElement} container
   * @param {string} selector Matches the items, which start with a tabindex of -1.
   */
  constructor(container, selector) {
    this.#container = container;
    this.#selector = selector;
    container.addEventListener("focusin", ({ target }) => {
      if (this.#isItem(target)) this.moveStop(target);
    });
    container.addEventListener("keydown", (event) => this.#onKey(event));
  }

  /** @param {HTMLElement | null} item Where the Tab key is to land. */
  moveStop(item) {
    if (this.#stop) this.#stop.tabIndex = -1;
    this.#stop = item;
    if (item) item.tabIndex = 0;
  }

  /**
   * Redraws the panel. If that removes the item with the focus, the first item takes it.
   * @param {() => void} draw
   */
  across(draw) {
    const focused = /** @type {HTMLElement} */ (document.activeElement);
    const hadFocus = this.#container.contains(focused);
    draw();
    if (!this.#stop?.isConnected) this.moveStop(this.#container.querySelector(this.#selector));
    if (hadFocus && document.activeElement !== focused) {
      (focused.isConnected ? focused : this.#stop)?.focus({ preventScroll: true });
    }
  }

  /**
   * @param {EventTarget | null} target
   * @returns {target is HTMLElement}
   */
  #isItem(target) {
    return target instanceof HTMLElement && target.matches(this.#selector);
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (!this.#isItem(event.target)) return;
    const items = /** @type {HTMLElement[]} */ ([...this.#container.querySelectorAll(this.#selector)]);
    const index = items.indexOf(event.target);
    /** @type {Record<string, () => HTMLElement | undefined>} */
    const moves = {
      ArrowLeft: () => items[index - 1],
      ArrowRight: () => items[index + 1],
      ArrowUp: () => inNextRow(items, index, -1),
      ArrowDown: () => inNextRow(items, index, 1),
      Home: () => items[0],
      End: () => items.at(-1),
    };
    const move = moves[keyName(event)];
    if (!move) return;
    event.preventDefault();
    move()?.focus();
  }
}
