// The extension's entry points, and the buttons above a file.

import * as path from "node:path";
import * as vscode from "vscode";
import { debugFromStart, registerDebugger } from "./debugging.ts";
import { requireAsmlab } from "./installation.ts";
import { followCommentSign, restartServer, stopServer } from "./language.ts";
import { closePages, openPage } from "./page.ts";

export function activate(context: vscode.ExtensionContext): void {
  context.subscriptions.push(
    ...registerDebugger(),
    followCommentSign(),
    onSavedFile("asmlab.run", run),
    onSavedFile("asmlab.debug", (_, file) => debugFromStart(file)),
    onSavedFile("asmlab.view", (command, file) => openPage(command, file, context)),
    vscode.workspace.onDidGrantWorkspaceTrust(restartServer),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("asmlab.path") && restartServer()),
  );
  restartServer();
}

export function deactivate(): Promise<void> {
  closePages();
  return stopServer();
}

/** A command on the file in the editor. Every file is saved first, since it may include others. */
function onSavedFile(name: string, action: (command: string, file: vscode.Uri) => unknown): vscode.Disposable {
  return vscode.commands.registerCommand(name, async (clicked?: vscode.Uri) => {
    const file = clicked ?? vscode.window.activeTextEditor?.document.uri;
    if (file?.scheme !== "file") {
      vscode.window.showErrorMessage("Save the program to a file first.");
      return;
    }
    const command = requireAsmlab();
    if (command && await vscode.workspace.saveAll()) await action(command, file);
  });
}

/** In a terminal, with no shell. An earlier run of the file is ended first. */
async function run(command: string, file: vscode.Uri): Promise<void> {
  const program = file.fsPath;
  const earlier = vscode.tasks.taskExecutions.find((each) => each.task.definition.program === program);
  if (earlier) await end(earlier);
  const execution = new vscode.ProcessExecution(command, ["run", program], { cwd: path.dirname(program) });
  const scope = vscode.workspace.getWorkspaceFolder(file) ?? vscode.TaskScope.Workspace;
  const task = new vscode.Task({ type: "asmlab", program }, scope, `Run ${path.basename(program)}`, "asmlab", execution);
  task.presentationOptions = { focus: true, clear: true, echo: false, showReuseMessage: false };
  await vscode.tasks.executeTask(task);
}

function end(execution: vscode.TaskExecution): Promise<void> {
  return new Promise((resolve) => {
    const listener = vscode.tasks.onDidEndTask((event) => {
      if (event.execution !== execution) return;
      listener.dispose();
      resolve();
    });
    execution.terminate();
  });
}
