// The page of `asmlab view`, in a side panel.
//
// A panel may be on another machine than the server, which lets no other page frame it. So the
// panel gets a copy of the page's files, and its socket is relayed from here.

import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdir, rm, writeFile } from "node:fs/promises";
import * as path from "node:path";
import { createInterface } from "node:readline";
import * as vscode from "vscode";

const INDEX = "index.html";
const FILE_NAME = /(?<=["'(](?:\.\/)?)[\w-]+\.(?:js|css|svg)(?=["')])/g;
const MAX_COMPLAINT = 2000; // characters

const panels = new Map<string, vscode.WebviewPanel>();

export async function openPage(command: string, file: vscode.Uri, context: vscode.ExtensionContext): Promise<void> {
  const program = file.fsPath;
  if (panels.has(program)) return panels.get(program)?.reveal();
  const copy = vscode.Uri.joinPath(context.globalStorageUri, randomUUID());
  const media = vscode.Uri.joinPath(context.extensionUri, "media");
  const panel = vscode.window.createWebviewPanel("asmlab.page", `asmlab: ${path.basename(program)}`, vscode.ViewColumn.Beside, {
    enableScripts: true,
    enableForms: true,
    retainContextWhenHidden: true,
    localResourceRoots: [copy, media],
  });
  const { webview } = panel;
  const server = startServer(command, program);
  panels.set(program, panel);
  panel.onDidDispose(() => {
    panels.delete(program);
    server.stop();
    rm(copy.fsPath, { recursive: true, force: true });
  });
  try {
    const address = await server.address;
    relay(webview, address);
    const index = await download(address, copy.fsPath);
    webview.html = index.replace("<head>", () => `<head>${preamble(webview, copy, media)}`);
    // The page has a console of its own, so the display gets the terminal's room.
    vscode.commands.executeCommand("workbench.action.closePanel");
  } catch (error) {
    if (panels.get(program) === panel) vscode.window.showErrorMessage((error as Error).message);
    panel.dispose();
  }
}

export function closePages(): void {
  for (const panel of panels.values()) panel.dispose();
}

function startServer(command: string, program: string): { address: Promise<string>; stop: () => void } {
  const child = spawn(command, ["view", program, "--no-browser"], {
    cwd: path.dirname(program),
    stdio: ["ignore", "pipe", "pipe"],
    windowsHide: true,
  });
  let complaint = "";
  child.stderr.on("data", (chunk) => complaint = `${complaint}${chunk}`.slice(0, MAX_COMPLAINT));
  const address = new Promise<string>((resolve, reject) => {
    createInterface({ input: child.stdout }).once("line", resolve);
    child.on("error", reject);
    child.on("close", () => reject(new Error(complaint)));
  });
  return { address, stop: () => child.kill() };
}

/** The page and every file that it names, directly or not. It gives the page's text. */
async function download(address: string, folder: string): Promise<string> {
  await mkdir(folder, { recursive: true });
  const names = new Set([INDEX]);
  let index = "";
  for (const name of names) {
    const text = await (await fetch(new URL(name, address))).text();
    for (const [named] of text.matchAll(FILE_NAME)) names.add(named);
    await writeFile(path.join(folder, name), text);
    index ||= text;
  }
  return index;
}

function preamble(webview: vscode.Webview, copy: vscode.Uri, media: vscode.Uri): string {
  const inMedia = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(media, name));
  return `<meta http-equiv="Content-Security-Policy" content="default-src ${webview.cspSource}">
    <base href="${webview.asWebviewUri(copy)}/">
    <script src="${inMedia("socket.js")}"></script>`;
}

/** The other end is media/socket.js. */
function relay(webview: vscode.Webview, address: string): void {
  let socket: WebSocket | undefined;
  webview.onDidReceiveMessage(({ type, data }: { type: "connect" | "send"; data: string }) => {
    if (type === "send") return socket?.send(data);
    socket?.close();
    const own = socket = new WebSocket(new URL("socket", address.replace("http", "ws")));
    for (const type of ["open", "message", "close"]) {
      own.addEventListener(type, (event) => {
        if (own === socket) webview.postMessage({ type, data: (event as MessageEvent).data });
      });
    }
  });
}
