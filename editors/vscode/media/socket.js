// A WebSocket for the page in a panel. The extension relays it to the server (src/page.ts).

const editor = acquireVsCodeApi();

window.WebSocket = class extends EventTarget {
  static OPEN = 1;
  readyState = 0;

  constructor() {
    super();
    const listening = new AbortController();
    window.addEventListener("message", ({ data: { type, data } }) => {
      if (type === "open") this.readyState = WebSocket.OPEN;
      if (type === "close") {
        this.readyState = 0;
        listening.abort();
      }
      this.dispatchEvent(new MessageEvent(type, { data }));
    }, { signal: listening.signal });
    editor.postMessage({ type: "connect" });
  }

  /** @param {string} data */
  send(data) {
    editor.postMessage({ type: "send", data });
  }
};

// The editor's own styles for a panel would pad and recolour the page.
document.getElementById("_defaultStyles")?.remove();
