// The sentence on where a value came from, with a button for each value that it came from.

import { prose } from "./diagnostics.js";
import { button, byId } from "./dom.js";
import { move } from "./player.js";

/** @import {State} from "./protocol.js" */

const bar = byId("why");
let drawn = "";

/** @param {State} state */
export function drawWhy({ why }) {
  if (JSON.stringify(why) === drawn) return;
  drawn = JSON.stringify(why);
  const hadFocus = bar.contains(document.activeElement);
  const buttons = (why?.sources ?? []).map(({ name, where }) => button({}, () => move("origin", where), `Why ${name}?`));
  bar.replaceChildren(...prose(why?.sentence ?? ""), ...buttons);
  bar.hidden = why === null;
  if (hadFocus) (buttons[0] ?? bar).focus();
}
