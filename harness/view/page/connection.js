// The socket to the server, which holds all the state.

const RETRY_MILLISECONDS = 2000;
const PATIENCE_MILLISECONDS = 2500;

/**
 * @typedef {object} Handlers One for each type of message, and two for the link itself.
 * @property {(program: import("./protocol.js").Program) => void} program
 * @property {(state: import("./protocol.js").State) => void} state
 * @property {(screen: import("./protocol.js").Screen) => void} screen
 * @property {(notice: import("./protocol.js").Notice) => void} notice
 * @property {(isConnected: boolean) => void} onLink
 * @property {(isSilent: boolean) => void} onSilence
 */

/** @type {WebSocket} */
let socket;
/** @type {Handlers} */
let handlers;
let sent = 0;
let answered = 0;
/** @type {number | undefined} That of the last state. Until there is one, there is nothing to command. */
let build;
/** @type {number | undefined} */
let silenceTimer;
/** @type {Map<number, (failure: string) => void>} By serial. */
const awaited = new Map();

/**
 * Connects, and keeps trying after a loss: an SSH tunnel may come back.
 * @param {Handlers} given
 */
export function connect(given) {
  handlers = given;
  const address = new URL("socket", location.href);
  address.protocol = address.protocol.replace("http", "ws");
  socket = new WebSocket(address);
  socket.addEventListener("open", () => handlers.onLink(true));
  socket.addEventListener("close", () => {
    answered = sent;
    conclude("The connection was lost.");
    handlers.onLink(false);
    setTimeout(connect, RETRY_MILLISECONDS, handlers);
  });
  socket.addEventListener("message", ({ data }) => {
    const message = JSON.parse(data);
    if (message.type === "notice") awaited.get(message.refused)?.(message.text);
    if (message.type === "state") {
      // Another tab, or this one before a reload, may have counted further.
      answered = Math.max(answered, message.serial);
      sent = Math.max(sent, answered);
      build = message.build;
    }
    handlers[message.type](message);
    if (message.type === "state") conclude("");
  });
}

/** @param {string} failure That of the commands that are no longer awaited, if any. */
function conclude(failure) {
  for (const [serial, resolve] of awaited) {
    if (serial > answered) break;
    awaited.delete(serial);
    resolve(failure);
  }
  clearTimeout(silenceTimer);
  silenceTimer = undefined;
  handlers.onSilence(false);
  noteWaiting();
}

function noteWaiting() {
  document.body.ariaBusy = String(!isAnswered());
  if (!isAnswered()) silenceTimer ??= setTimeout(handlers.onSilence, PATIENCE_MILLISECONDS, true);
}

/**
 * @param {string} command
 * @param {object} [details]
 * @returns {Promise<string>} Why it was not done, or "" once it has been.
 */
export function send(command, details = {}) {
  if (socket.readyState !== WebSocket.OPEN || build === undefined) return Promise.resolve("There is no run.");
  sent += 1;
  socket.send(JSON.stringify({ do: command, serial: sent, ...details }));
  noteWaiting();
  return new Promise((resolve) => awaited.set(sent, resolve));
}

/** @returns {boolean} Whether the server has answered every command so far. */
export function isAnswered() {
  return answered >= sent;
}

/** @returns {number | undefined} Sent with a command, it has the server refuse it after a rebuild. */
export function currentBuild() {
  return build;
}
