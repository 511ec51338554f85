// Hands what the server sends to the panels.

import { drawCalls, followCalls } from "./calls.js";
import { showTarget } from "./areas.js";
import { startTheme } from "./choices.js";
import { connect } from "./connection.js";
import { drawConsole } from "./console.js";
import { drawControls, drawStatus } from "./controls.js";
import { drawData, followData } from "./data.js";
import { drawDevices, drawScreen } from "./display.js";
import { byId, setAttributes, setOptionalText, setText } from "./dom.js";
import { bindButton } from "./keyboard.js";
import { showNotice } from "./notice.js";
import { followPlay } from "./play.js";
import { keepWatching, stopWatching } from "./player.js";
import { drawProblems } from "./problems.js";
import { drawRegisters, followRegisters } from "./registers.js";
import { drawSlider } from "./slider.js";
import { drawSource, followSource, loadSource, revealPlace } from "./source.js";
import { drawStack, followStack } from "./stack.js";
import { drawWhy } from "./why.js";
import { counted, nameFiles } from "./words.js";

/** @import {Diagnostic, Program, State} from "./protocol.js" */

/** @type {Program} */
let program;
/** @type {State | undefined} */
let state;

function drawDiagnostics() {
  // The run's problems belong to the last good build, so their lines may have moved.
  const problems = program.errors.length ? program.errors : (state?.problems ?? []);
  // A finding that caused the crash is among the problems already.
  const identity = (/** @type {Diagnostic} */ { code, place }) => JSON.stringify([code, place]);
  const shown = new Set(problems.map(identity));
  const all = [...problems, ...program.findings.filter((finding) => !shown.has(identity(finding)))];
  drawSource(state, all);
  drawProblems(all);
}

/** @param {Program} next */
function onProgram(next) {
  program = next;
  const { name, machine, errors } = program;
  nameFiles(program.files);
  document.title = `${name} · asmlab`;
  setText(byId("name"), name);
  setText(byId("machine"), machine);
  const failure = `${name} does not build: ${counted(errors.length, "error")}. Fix it and save, and this page will follow.`;
  setOptionalText(byId("unbuilt"), errors.length ? failure : "");
  if (errors.length && !state) drawStatus("unbuilt", "Not built");
  loadSource(program);
  drawDiagnostics();
  const firstError = errors.find((error) => error.place)?.place;
  if (firstError) revealPlace(firstError);
}

/** @param {State} next */
function onState(next) {
  const whereabouts = (/** @type {State} */ { moment, place, status, problems }) => JSON.stringify([moment, place, status === "running", status === "crashed" && problems.length]);
  const hasMoved = state ? whereabouts(state) !== whereabouts(next) : program.errors.length === 0;
  state = next;
  keepWatching(state);
  drawControls(state);
  drawSlider(state);
  drawDiagnostics();
  drawRegisters(state);
  drawStack(state);
  drawCalls(state);
  drawData(state);
  drawWhy(state);
  drawConsole(state);
  drawDevices(state);
  followPlay(state);
  setAttributes(document.body, { "data-moment": state.moment, "data-serial": state.serial });
  // Scrolling comes last, so that the page is laid out once. A panel stays put until the run stops elsewhere.
  if (state.target) showTarget(state.target);
  if (!hasMoved || state.status === "running") return;
  followSource();
  followRegisters();
  followStack();
  followCalls();
  followData();
}

/** @param {boolean} isConnected */
function onLink(isConnected) {
  byId("gone").hidden = isConnected;
  for (const id of ["controls", "slider", "prompt"]) byId(id).inert = !isConnected;
  if (isConnected) return;
  stopWatching();
  drawStatus("gone", "Disconnected");
}

startTheme();
bindButton(byId("show-help"), () => byId("help").showModal());
connect({
  program: onProgram,
  state: onState,
  screen: drawScreen,
  notice: ({ text }) => showNotice(text),
  onLink,
  onSilence: (isSilent) => (byId("silent").hidden = !isSilent),
});
