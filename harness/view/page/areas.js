// Memory in boxes: arrays as cells or rows, a page at a time, strings as text, and structures as fields.

import { send } from "./connection.js";
import { bringIntoView, button, keyedList, make, setAttributes, setOptionalText, setText } from "./dom.js";
import { setOpen } from "./panels.js";
import { revealPlace } from "./source.js";
import { cellValue, makeValue } from "./values.js";
import { counted, escaped, grouped, placeName } from "./words.js";

/** @import {Area, Cell, Member, Target} from "./protocol.js" */

const TYPES = ["int8", "uint8", "int16", "uint16", "int32", "int64", "hex8", "hex32", "float", "double", "text"];
const LONG_NAME = 14; // characters; a longer one stands above its text

/** @returns {import("./dom.js").Row<{area: Area, cell: Cell}>} */
function makeCell() {
  const { element, update } = makeValue();
  return {
    element,
    update({ area, cell }) {
      const indexes = indexesOf(cell, area);
      const value = cellValue(area.length === 1 ? area.name : `${area.name}[${indexes.join("][")}]`, cell);
      value.where = { ...value.where, area: area.id };
      if (area.type === "text") {
        value.text = escaped(cell.value);
        value.literal = value.text.startsWith("\\x") ? value.text.replace("\\", "0") : `'${value.text}'`;
      }
      setAttributes(element, { "data-index": indexes.join(), "data-escape": value.text !== cell.value });
      locate(element, cell);
      update(value);
    },
  };
}

/**
 * @param {Cell} cell
 * @param {Area} area
 * @returns {number[]} In a table, its row and column. A character's index is that of its first byte.
 */
function indexesOf(cell, { address, type, columns }) {
  const index = (Number(cell.address) - Number(address)) / (type === "text" ? 1 : cell.size);
  return columns ? [Math.floor(index / columns), index % columns] : [index];
}

/**
 * Notes the memory that an element shows, so that a pointer can lead to it.
 * @param {HTMLElement} element
 * @param {{address: string, size: number}} memory
 */
function locate(element, { address, size }) {
  setAttributes(element, { "data-address": address, "data-size": size });
}

/**
 * Brings the cell that holds an address into view, and gives it the focus. An address in the code has a line.
 * @param {Target} target
 */
export function showTarget({ address, place }) {
  if (place) return revealPlace(place);
  const cells = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".cell[data-address]"));
  const target = [...cells].find(({ dataset }) => {
    const offset = BigInt(address) - BigInt(String(dataset.address));
    return offset >= 0 && offset < Number(dataset.size);
  });
  if (!target) return;
  setOpen(String(target.closest(".panel")?.id), true);
  bringIntoView(target.closest(".area, .frame"));
  /** @type {HTMLElement} */ (target.querySelector(".value")).focus();
}

/**
 * @param {Record<string, string>} attributes
 * @param {(number: number) => void} onChange
 */
export function numberField(attributes, onChange) {
  const field = /** @type {HTMLInputElement} */ (make("input", { type: "number", min: "0", ...attributes }));
  field.addEventListener("change", () => onChange(Math.trunc(Number(field.value))));
  return field;
}

/** @returns {{element: HTMLElement, update: (area: Area) => void}} */
function makePager() {
  /** @type {Area} */
  let area;
  const turnTo = (/** @type {number} */ index) => {
    send("show", { area: area.id, first: Math.max(0, Math.min(index, area.length - 1)) });
  };
  const earlier = button({ "aria-label": "Earlier elements" }, () => turnTo(area.first - area.pageLength), "‹");
  const later = button({ "aria-label": "Later elements" }, () => {
    if (later.ariaDisabled !== "true") turnTo(area.end);
  }, "›");
  const first = numberField({ "aria-label": "First index" }, turnTo);
  const range = make("span");
  const element = make("div", { class: "pager" }, earlier, first, range, later);
  return {
    element,
    update(next) {
      if (next.first !== area?.first) first.value = String(next.first);
      area = next;
      const { end } = area;
      element.hidden = area.type === "fields" || (area.first === 0 && end === area.length);
      setText(range, `to ${grouped(end - 1)} of ${grouped(area.length)}`);
      setAttributes(earlier, { "aria-disabled": area.first === 0 });
      setAttributes(later, { "aria-disabled": end === area.length });
    },
  };
}

/**
 * A field of a structure, or a slot of a frame.
 * @param {Member} first
 * @returns {import("./dom.js").Row<Member>}
 */
function makeMember(first) {
  if (first.array) {
    const { element, update } = makeArea(first.array);
    return {
      element,
      update({ array, name, offset, role }) {
        if (array) update?.({ ...array, name });
        setAttributes(/** @type {Element} */ (element.firstChild), { "data-offset": role && offset });
      },
    };
  }
  const offset = make("span", { class: "home" });
  const role = make("span", { class: "role" });
  const value = makeValue();
  const element = make("div", { class: "slot" }, offset, role, value.element);
  return {
    element,
    update({ id, name, cell, isDamaged = false, ...member }) {
      setText(offset, member.offset);
      setText(role, member.role);
      setAttributes(element, { "data-mark": cell?.mark ?? "", "data-damaged": isDamaged });
      value.element.hidden = !cell;
      if (!cell) return;
      const shown = cellValue(name, cell);
      locate(value.element, cell);
      value.update({ ...shown, where: { ...shown.where, area: id } });
    },
  };
}

/**
 * @param {HTMLElement} parent
 * @returns {(members: Member[]) => void}
 */
export function memberList(parent) {
  return keyedList(parent, (member) => `${member.id} ${Boolean(member.array)}`, makeMember);
}

/**
 * @param {Area} area
 * @returns {string}
 */
function shapeOf({ type, length, columns }) {
  if (type === "fields") return "fields";
  if (type === "text" && !columns) return "text";
  return length === 1 ? "single" : "array";
}

/**
 * @param {Area} area
 * @returns {import("./dom.js").Row<Area>}
 */
export function makeArea(area) {
  const name = button({ class: "name", tabindex: "-1" }, () => area.place && revealPlace(area.place));
  const asFields = make("option", {}, "fields");
  const type = /** @type {HTMLSelectElement} */ (make("select", {}, asFields, ...TYPES.map((each) => make("option", {}, each))));
  const columns = numberField({ class: "columns", placeholder: "per row" }, (number) => choose({ columns: number }));
  const cells = make("div", { class: "cells" });
  const fields = make("div", { class: "fields" });
  const freed = button({ class: "freed", tabindex: "-1" }, () => area.freedAt && revealPlace(area.freedAt));
  const [drawCells, drawFields, pager] = [keyedList(cells, (_, position) => position, makeCell), memberList(fields), makePager()];
  const choices = make("div", { class: "choices" }, columns, type);
  const element = make("div", { class: "area", role: "group" }, name, choices, cells, pager.element, fields, freed);
  let drawn = "";
  /** The next state is drawn even if it is the same, so that a choice which is refused is taken back. */
  function choose(/** @type {object} */ choice) {
    drawn = "";
    send("show", { area: area.id, ...choice });
  }
  type.addEventListener("change", () => choose({ type: type.value }));
  return {
    element,
    update(next) {
      const contents = JSON.stringify(next);
      if (contents === drawn) return;
      if (drawn === "" || next.columns !== area.columns) columns.value = String(next.columns || "");
      drawn = contents;
      area = next;
      const widest = Math.max(String(area.end - 1).length + Number(area.columns > 0), ...area.cells.map(widthOf));
      setText(name, area.name);
      setOptionalText(freed, area.isFreed ? `freed${area.freedAt ? ` at ${placeName(area.freedAt)}` : ""}` : "");
      setAttributes(name, { title: `${area.name}: ${counted(area.size, "byte")} at ${area.address}` });
      setAttributes(element, { "aria-label": area.name, "data-shape": shapeOf(area), "data-long-name": area.name.length > LONG_NAME });
      setAttributes(element, { "data-freed": area.isFreed ?? false, "data-has-rows": area.columns > 0 });
      setAttributes(type, { "aria-label": `Type of ${area.name}` });
      setAttributes(columns, { "aria-label": `Elements in a row of ${area.name}` });
      columns.hidden = shapeOf(area) !== "array";
      if (area.hasFields) type.prepend(asFields);
      else asFields.remove();
      type.value = area.type;
      cells.style.setProperty("--characters", String(widest));
      cells.style.setProperty("--columns", String(area.columns));
      drawCells(area.cells.map((cell) => ({ area, cell })));
      drawFields(area.fields ?? []);
      pager.update(area);
    },
  };
}

/**
 * @param {Cell} cell
 * @returns {number} In characters, with a pointer's arrow.
 */
function widthOf({ value, pointer }) {
  return (pointer ? `→ ${value} ` : value).length;
}
