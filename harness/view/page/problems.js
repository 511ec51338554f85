// The list of build errors, errors of the run and findings. Each leads to its line, where it is explained.

import { makeCard, prose, severitySign, visit } from "./diagnostics.js";
import { button, byId, keyedList, make, setText } from "./dom.js";
import { RovingFocus } from "./keyboard.js";
import { suggestOpen } from "./panels.js";
import { hasPlace, revealPlace } from "./source.js";
import { counted, placeName } from "./words.js";

/** @import {Diagnostic} from "./protocol.js" */

const SEVERITIES = ["error", "warning", "note"];

const focus = new RovingFocus(byId("problem-list"), ".problem");

/**
 * @param {Diagnostic} diagnostic
 * @returns {import("./dom.js").Row<Diagnostic>}
 */
function makeProblem(diagnostic) {
  const { place, severity, message, code } = diagnostic;
  if (!place || !hasPlace(place)) return { element: make("li", {}, makeCard(diagnostic, true, revealPlace)) };
  const row = button(
    { class: "problem", tabindex: "-1", title: message, "data-code": code },
    () => visit(diagnostic, revealPlace),
    severitySign(severity),
    make("span", { class: "message" }, ...prose(message)),
    make("span", { class: "place" }, placeName(place)),
  );
  return { element: make("li", {}, row) };
}

const drawList = keyedList(byId("problem-list"), (diagnostic) => JSON.stringify(diagnostic), makeProblem);

/** @param {Diagnostic[]} diagnostics */
export function drawProblems(diagnostics) {
  const groups = SEVERITIES.map((severity) => diagnostics.filter((each) => each.severity === severity));
  focus.across(() => drawList(groups.flat()));
  const counts = groups.filter((group) => group.length).map((group) => counted(group.length, group[0].severity));
  setText(byId("problem-count"), counts.join(", "));
  // Notes alone leave the room to the source.
  suggestOpen("problems", diagnostics.some(({ severity }) => severity !== "note"));
  byId("problems").hidden = diagnostics.length === 0;
}
