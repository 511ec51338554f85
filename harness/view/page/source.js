// The source: a tab for each file, the current line, breakpoints, counts, and diagnostics at their lines.

import { send } from "./connection.js";
import { makeCard, prose, severitySign } from "./diagnostics.js";
import { button, byId, keyedList, make, setAttributes, setText } from "./dom.js";
import { onKey, RovingFocus } from "./keyboard.js";
import { Listing } from "./listing.js";
import { placeName } from "./words.js";

/** @import {Diagnostic, Place, Program, SourceFile, State} from "./protocol.js" */

const FLASH_MILLISECONDS = 1200;

/** @type {Map<string, SourceFile>} */
let files = new Map();
/** @type {Map<string, Listing>} Those that have been looked at. */
const listings = new Map();
/** @type {Map<string, HTMLElement>} The cards among the lines, by what they say. */
const cards = new Map();
/** @type {Listing | undefined} */
let shown;
/** @type {State | undefined} */
let state;
/** @type {Diagnostic[]} */
let diagnostics = [];
/** @type {Diagnostic[]} */
let findings = [];

const VERDICTS = { taken: "will branch", "not taken": "will not branch", skipped: "will be skipped" };
const branch = make("span", { id: "branch" });
const tabFocus = new RovingFocus(byId("tabs"), "[role=tab]");

onKey("B", () => {
  const line = shown?.focusedLine();
  const place = shown && line ? { file: shown.file.path, line } : state?.place;
  if (place) send("breakpoint", place);
});

const drawTabs = keyedList(
  byId("tabs"),
  (/** @type {SourceFile} */ file) => file.path,
  ({ path, name }) => {
    const element = button({ role: "tab", tabindex: "-1", title: path }, () => showFile(path), name);
    const update = () => setAttributes(element, { "aria-selected": path === shown?.file.path, "data-current": path === state?.place?.file });
    return { element, update };
  },
);

/**
 * @param {Place} place
 * @returns {boolean} Whether the page has this line.
 */
export function hasPlace({ file, line }) {
  return files.get(file)?.lines[line - 1] !== undefined;
}

/** @param {string} path */
function showFile(path) {
  const file = files.get(path);
  if (!file || file === shown?.file) return;
  const hadFocus = shown?.element.contains(document.activeElement);
  shown?.element.classList.remove("shown");
  shown = listings.get(path) ?? new Listing(file);
  if (!listings.has(path)) byId("listings").append(shown.element);
  listings.set(path, shown);
  shown.element.classList.add("shown");
  if (hadFocus) byId("listings").focus();
  drawShown();
  byId("tabs").querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

/**
 * Shows a line without moving the run, and opens its cards.
 * @param {Place} place
 */
export function revealPlace(place) {
  if (!hasPlace(place)) return;
  showFile(place.file);
  const row = shown?.row(place.line);
  for (let card = row?.nextElementSibling; card?.matches(".card"); card = card.nextElementSibling) {
    card.toggleAttribute("open", true);
  }
  shown?.scrollTo(place.line);
  row?.animate({ boxShadow: ["inset 0 0 0 2px var(--accent)", "inset 0 0 0 2px transparent"] }, FLASH_MILLISECONDS);
}

/**
 * Puts each diagnostic below its line, and each note below its own while the run is at its moment.
 * @param {Listing} listing
 */
function drawCards(listing) {
  /** @type {Map<string, {line: number, makeIt: () => HTMLElement}>} */
  const wanted = new Map();
  for (const diagnostic of diagnostics) {
    if (diagnostic.place?.file === listing.file.path) {
      const makeIt = () => makeCard(diagnostic, !findings.includes(diagnostic), revealPlace);
      wanted.set(JSON.stringify(diagnostic), { line: diagnostic.place.line, makeIt });
    }
    for (const note of diagnostic.notes) {
      if (note.place?.file !== listing.file.path || note.moment !== state?.moment) continue;
      const makeIt = () => make("p", { class: "card note" }, severitySign("note"), make("span", {}, ...prose(note.message)));
      wanted.set(JSON.stringify(note), { line: note.place.line, makeIt });
    }
  }
  for (const [key, card] of cards) {
    if (wanted.has(key) && card.isConnected) continue;
    card.remove();
    cards.delete(key);
  }
  for (const [key, { line, makeIt }] of [...wanted].reverse()) {
    if (cards.has(key)) continue;
    const card = makeIt();
    cards.set(key, card);
    listing.row(line)?.after(card);
  }
}

/**
 * @param {Listing} listing
 * @param {State} now
 */
function drawMarks(listing, now) {
  const { path } = listing.file;
  const linesOf = (/** @type {(Place | null | undefined)[]} */ places) => places.flatMap((place) => (place?.file === path ? [place.line] : []));
  listing.mark("current", linesOf([now.place]));
  listing.mark("in-macro", linesOf(now.macros));
  listing.mark("previous", linesOf([now.previous?.place]));
  listing.mark("breakpoint", linesOf(now.breakpoints));
  listing.element.classList.toggle("counting", now.counts === null);
  if (now.counts) listing.drawCounts(now.counts[path] ?? {});
  if (now.verdict === null || now.place?.file !== path) {
    branch.remove();
    return;
  }
  setText(branch, VERDICTS[now.verdict]);
  setAttributes(branch, { "data-taken": now.verdict === "taken" });
  listing.row(now.place.line)?.append(branch);
}

function drawShown() {
  tabFocus.across(() => drawTabs([...files.values()]));
  if (!shown) return;
  drawCards(shown);
  if (state) drawMarks(shown, state);
}

/** @param {State} now */
function drawPrevious({ previous, isAtStart, status }) {
  const bar = byId("previous");
  if (!previous) {
    if (status === "ended" || status === "crashed") bar.replaceChildren("The run is over. Step back, or drag the slider, to see how it got here.");
    else if (isAtStart) bar.replaceChildren("The line with the arrow runs next. Press Step to run it, or Run to go on.");
    else bar.replaceChildren();
    return;
  }
  const changes = previous.changes.map((change) =>
    make("span", { class: "change" }, make("b", {}, change.what), ` ${change.old} → `, make("b", {}, String(change.new))),
  );
  const where = previous.place ? placeName(previous.place) : "the last step";
  bar.replaceChildren(`${where} ${changes.length ? "changed" : "has just run"} `, ...changes);
}

/**
 * Takes the text of a new build, and keeps the tab and its scrolling.
 * @param {Program} program
 */
export function loadSource(program) {
  const before = shown && { path: shown.file.path, top: shown.element.scrollTop };
  files = new Map(program.files.map((file) => [file.path, file]));
  findings = program.findings;
  listings.clear();
  byId("listings").replaceChildren();
  shown = undefined;
  if (before && files.has(before.path)) {
    showFile(before.path);
    listings.get(before.path)?.element.scrollTo({ top: before.top });
  } else if (program.files.length) showFile(program.files[0].path);
}

/**
 * @param {State | undefined} now Missing until there has been a good build.
 * @param {Diagnostic[]} all
 */
export function drawSource(now, all) {
  state = now;
  diagnostics = all;
  drawShown();
  if (now) drawPrevious(now);
}

export function followSource() {
  if (!state?.place || !hasPlace(state.place)) return;
  showFile(state.place.file);
  shown?.scrollTo(state.place.line);
}
