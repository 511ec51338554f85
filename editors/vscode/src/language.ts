// The client of `asmlab lsp`, and the comment sign of the file in the editor.

import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import { requireAsmlab } from "./installation.ts";

export const LANGUAGE = "asmlab";

let client: LanguageClient | undefined;

export async function restartServer(): Promise<void> {
  await stopServer();
  const command = vscode.workspace.isTrusted ? requireAsmlab() : undefined;
  if (!command) return;
  const documentSelector = [{ scheme: "file", language: LANGUAGE }];
  client = new LanguageClient(LANGUAGE, "asmlab", { command, args: ["lsp", "--stdio"] }, { documentSelector });
  await client.start();
}

export async function stopServer(): Promise<void> {
  const old = client;
  client = undefined;
  if (old?.isRunning()) await old.dispose();
}

/** A line that starts with `#` is a comment everywhere, but each of ARM's two has its own custom. */
function commentSign(text: string): string {
  if (/\$[a-z]\d/.test(text)) return "#";
  if (/^[ \t]*(?:\w+:[ \t]*)?(?:[a-z.]+[ \t]+\{?r\d+\b|bx\s|(?:push|pop)[ \t]*\{|\.(?:syntax|fpu)\s)/im.test(text)) return "@";
  return /\s[xw]\d+,/i.test(text) ? "//" : "#";
}

export function followCommentSign(): vscode.Disposable {
  let configuration: vscode.Disposable | undefined;
  const follow = (editor: vscode.TextEditor | undefined) => {
    if (editor?.document.languageId !== LANGUAGE) return;
    configuration?.dispose();
    configuration = vscode.languages.setLanguageConfiguration(LANGUAGE, {
      comments: { lineComment: commentSign(editor.document.getText()) },
    });
  };
  follow(vscode.window.activeTextEditor);
  return vscode.window.onDidChangeActiveTextEditor(follow);
}
