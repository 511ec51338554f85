// The editor's side of `asmlab dap`.

import * as path from "node:path";
import * as vscode from "vscode";
import { requireAsmlab } from "./installation.ts";
import { LANGUAGE } from "./language.ts";
import { ProgramTerminal } from "./terminal.ts";

const TYPE = "asmlab";
// In turn: `8($t0)` or `[x29, 16]` as a whole, and a name with any index.
const MEMORY_OPERAND = /-?[\w.]*\(\$\w+\)|(?<!\w)\[[^\]]*\]/;
const NAME = /[A-Za-z_.$][\w.$]*(?:\[[^\]]*\])?/;

/** What a command gets from the menu of a variable. */
interface VariableContext {
  container?: { variablesReference?: number };
  variable?: { name: string; evaluateName?: string };
}

interface AdapterMessage {
  event?: string;
  command?: string;
  success?: boolean;
  body: { text: string; clear: boolean; exitCode: number; category: string; output: string };
}

let terminal: ProgramTerminal | undefined;
let isHex = false;

export function registerDebugger(): vscode.Disposable[] {
  const { commands, debug, languages } = vscode;
  return [
    debug.registerDebugConfigurationProvider(TYPE, {
      resolveDebugConfiguration: withProgram,
      resolveDebugConfigurationWithSubstitutedVariables: withSurroundings,
    }),
    debug.registerDebugAdapterDescriptorFactory(TYPE, {
      createDebugAdapterDescriptor() {
        const command = requireAsmlab();
        return command ? new vscode.DebugAdapterExecutable(command, ["dap"]) : undefined;
      },
    }),
    debug.registerDebugAdapterTrackerFactory(TYPE, { createDebugAdapterTracker: followInTerminal }),
    languages.registerEvaluatableExpressionProvider(LANGUAGE, { provideEvaluatableExpression: expressionAt }),
    commands.registerCommand("asmlab.stepBackOver", () => commands.executeCommand("workbench.action.debug.stepBack")),
    commands.registerCommand("asmlab.stepBackInto", () => request("asmlab/stepBackInto")),
    commands.registerCommand("asmlab.stepBackOut", () => request("asmlab/stepBackOut")),
    commands.registerCommand("asmlab.toggleHex", () => request("asmlab/hex", { hex: isHex = !isHex })),
    commands.registerCommand("asmlab.origin", goToOrigin),
  ];
}

export function debugFromStart(file: vscode.Uri): void {
  const configuration = { ...launchOf(file.fsPath), stopOnEntry: true };
  vscode.debug.startDebugging(vscode.workspace.getWorkspaceFolder(file), configuration);
}

function launchOf(program: string): vscode.DebugConfiguration {
  return { type: TYPE, request: "launch", name: path.basename(program), program, cwd: path.dirname(program) };
}

/** With no launch.json, the configuration is empty. */
function withProgram(_: unknown, given: vscode.DebugConfiguration): vscode.DebugConfiguration | undefined {
  if (!requireAsmlab()) return undefined;
  if (given.request) return given;
  const document = vscode.window.activeTextEditor?.document;
  if (document?.languageId === LANGUAGE && !document.isUntitled) return { ...given, ...launchOf(document.fileName) };
  vscode.window.showErrorMessage("Open a saved assembly file to debug it.");
  return undefined;
}

function withSurroundings(folder: vscode.WorkspaceFolder | undefined, given: vscode.DebugConfiguration) {
  return { cwd: folder?.uri.fsPath, internalConsoleOptions: "neverOpen", ...given, asmlabTerminal: true };
}

function followInTerminal(session: vscode.DebugSession): vscode.DebugAdapterTracker {
  // A session that is still running keeps its terminal.
  const own = terminal = terminal && !terminal.isClosed && !terminal.session ? terminal : new ProgramTerminal();
  let tookFocus = false;
  let hasStopped = false;
  let hasCrashWidget = false;
  own.attach(session);
  isHex = false;
  return {
    onDidSendMessage({ event, command, success, body }: AdapterMessage) {
      if (command === "launch") hasCrashWidget = Boolean(success) && !session.configuration.noDebug;
      else if (event === "output" && body.category === "stderr" && !hasCrashWidget) own.complain(body.output);
      else if (event === "asmlab/console" && body.clear) own.clear();
      else if (event === "asmlab/console") own.print(body.text);
      else if (event === "exited") own.remark(`The program ended with status ${body.exitCode}.`);
      else if (event === "asmlab/waiting") {
        own.focus();
        tookFocus = true;
      } else if (event === "stopped") {
        // By itself, the editor shows the values only at a breakpoint.
        if (!hasStopped) vscode.commands.executeCommand("workbench.view.debug").then(focusEditor);
        else if (tookFocus) focusEditor();
        hasStopped = true;
        tookFocus = false;
      }
    },
    onWillStopSession() {
      own.session = undefined;
    },
  };
}

function focusEditor(): void {
  vscode.commands.executeCommand("workbench.action.focusActiveEditorGroup");
}

function expressionAt(document: vscode.TextDocument, at: vscode.Position): vscode.EvaluatableExpression | undefined {
  const range = document.getWordRangeAtPosition(at, NAME) ?? document.getWordRangeAtPosition(at, MEMORY_OPERAND);
  return range && new vscode.EvaluatableExpression(range);
}

async function goToOrigin(context?: VariableContext): Promise<void> {
  const subject = context?.variable ? variableIn(context) : expressionInEditor();
  if (!subject) {
    vscode.window.showInformationMessage("Put the cursor on a register or a label first.");
    return;
  }
  const answer = await request<{ sentence: string }>("asmlab/origin", subject);
  // With no button, a message is cut to one line.
  if (answer) vscode.window.showInformationMessage(answer.sentence.replaceAll("`", ""), "OK");
}

function variableIn({ container, variable }: VariableContext): object {
  const variablesReference = container?.variablesReference;
  return variablesReference ? { variablesReference, name: variable?.name } : { expression: variable?.evaluateName };
}

function expressionInEditor(): object | undefined {
  const editor = vscode.window.activeTextEditor;
  if (!editor) return undefined;
  const { document, selection } = editor;
  const range = selection.isEmpty ? expressionAt(document, selection.active)?.range : selection;
  const frame = vscode.debug.activeStackItem;
  return range && { expression: document.getText(range), frameId: frame && "frameId" in frame ? frame.frameId : 1 };
}

/** A refusal is shown to the user. */
async function request<Answer>(command: string, details: object = {}): Promise<Answer | undefined> {
  try {
    return await vscode.debug.activeDebugSession?.customRequest(command, details);
  } catch (error) {
    vscode.window.showWarningMessage((error as Error).message);
    return undefined;
  }
}
