// The terminal of a program that is being debugged.
//
// It shows the adapter's transcript, which has the input that was read, and then the line that is
// being typed. So a step back can take output away.

import * as vscode from "vscode";

const CLEAR = "\x1b[2J\x1b[3J\x1b[H";
const BACKSPACE_CROSSES_LINES = "\x1b[?45h";
const ERASE_BELOW = "\x1b[J";
const [DIM, RED, PLAIN] = ["\x1b[2m", "\x1b[31m", "\x1b[0m"];
const [INTERRUPT, END_OF_INPUT, ERASE_LINE, ESCAPE] = ["\x03", "\x04", "\x15", "\x1b"];

export class ProgramTerminal implements vscode.Pseudoterminal {
  readonly #writes = new vscode.EventEmitter<string>();
  readonly onDidWrite = this.#writes.event;
  readonly #terminal = vscode.window.createTerminal({ name: "asmlab", pty: this, isTransient: true });
  #unopened: string[] | undefined = [];
  #line: string[] = [];
  #isAtLineStart = true;
  isClosed = false;
  session: vscode.DebugSession | undefined;

  attach(session: vscode.DebugSession): void {
    this.session = session;
    this.#line = [];
    this.clear();
    this.#terminal.show(true);
  }

  focus(): void {
    this.#terminal.show();
  }

  clear(): void {
    this.#write(CLEAR + BACKSPACE_CROSSES_LINES + this.#line.join(""));
    this.#isAtLineStart = true;
  }

  print(text: string): void {
    this.#write(this.#erased() + text.replaceAll("\n", "\r\n") + this.#line.join(""));
    this.#isAtLineStart = text.endsWith("\n");
  }

  /** Words of our own, on a line of their own. */
  remark(text: string, style = DIM): void {
    this.print(`${this.#isAtLineStart ? "" : "\n"}${style}${text.trimEnd()}${PLAIN}\n`);
  }

  complain(text: string): void {
    this.remark(text, RED);
  }

  open(): void {
    const early = this.#unopened ?? [];
    this.#unopened = undefined;
    this.#write(early.join(""));
  }

  close(): void {
    this.isClosed = true;
    if (this.session) vscode.debug.stopDebugging(this.session);
  }

  handleInput(keys: string): void {
    if (!this.session || keys.startsWith(ESCAPE)) return;
    for (const key of keys.replace(/\r\n?/g, "\n")) {
      if (key === "\n") this.#send(`${this.#line.join("")}\n`);
      else if (key === END_OF_INPUT) this.#send(this.#line.join(""));
      else if (key === INTERRUPT) this.session.customRequest("pause", { threadId: 1 });
      else if (key === ERASE_LINE) this.#retype([]);
      else if (key === "\x7f" || key === "\b") this.#retype(this.#line.slice(0, -1));
      else if (key >= " ") this.#type(key);
    }
  }

  #send(text: string): void {
    this.#retype([]);
    this.session?.customRequest("asmlab/input", { text }).then(undefined, (error: Error) => {
      vscode.window.showWarningMessage(error.message);
    });
  }

  #type(key: string): void {
    this.#line.push(key);
    this.#write(key);
  }

  #retype(line: string[]): void {
    this.#write(this.#erased() + line.join(""));
    this.#line = line;
  }

  #erased(): string {
    return this.#line.length ? "\b".repeat(this.#line.length) + ERASE_BELOW : "";
  }

  #write(text: string): void {
    if (this.#unopened) this.#unopened.push(text);
    else this.#writes.fire(text);
  }
}
