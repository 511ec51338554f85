// The search for the `asmlab` command.

import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import process from "node:process";
import * as vscode from "vscode";

const IS_WINDOWS = process.platform === "win32";
const NAME = IS_WINDOWS ? "asmlab.exe" : "asmlab";
const SCRIPTS = IS_WINDOWS ? "Scripts" : "bin";
const INSTALL = IS_WINDOWS
  ? "`py -m venv $HOME\\asmlab-env`, then `& $HOME\\asmlab-env\\Scripts\\pip install`"
  : "`python3 -m venv ~/asmlab-env`, then `~/asmlab-env/bin/pip install`";

/** The command's path. With none, the user is told why. Nothing is started without this. */
export function requireAsmlab(): string | undefined {
  if (!vscode.workspace.isTrusted) {
    vscode.window.showErrorMessage("asmlab starts nothing until you trust this folder.");
    return undefined;
  }
  const chosen = vscode.workspace.getConfiguration("asmlab").get("path", "").trim();
  const found = candidates(chosen).find(isProgram);
  if (!found) explainAbsence(chosen);
  return found;
}

function candidates(chosen: string): string[] {
  const folders = (vscode.workspace.workspaceFolders ?? []).map((each) => each.uri.fsPath);
  const onPath = (process.env.PATH ?? "").split(path.delimiter).filter((each) => path.isAbsolute(each));
  if (chosen) {
    const expanded = chosen.replace(/^~(?=[\\/])/, homedir());
    return [...folders, ...onPath].map((each) => path.resolve(each, expanded));
  }
  return [
    ...folders.map((each) => path.join(each, ".venv", SCRIPTS)),
    ...onPath,
    path.join(homedir(), ".local", "bin"),
    path.join(homedir(), "asmlab-env", SCRIPTS),
  ].map((each) => path.join(each, NAME));
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

async function explainAbsence(chosen: string): Promise<void> {
  const message = chosen
    ? "The setting asmlab.path names no program. Correct it, or empty it."
    : `asmlab is not installed. In a terminal, run ${INSTALL} with its wheels or its folder.`;
  const answer = await vscode.window.showErrorMessage(message, "Look Again", "Set Its Path");
  if (answer === "Look Again") vscode.commands.executeCommand("workbench.action.reloadWindow");
  if (answer === "Set Its Path") vscode.commands.executeCommand("workbench.action.openSettings", "asmlab.path");
}
