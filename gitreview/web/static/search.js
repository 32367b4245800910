/** Search all of the change. The browser's own search sees only what is loaded. */

import { all, field, on, tell } from "./dom.js";
import { go, targetOf } from "./going.js";
import { get, part } from "./server.js";
import { restorers } from "./steady.js";

/** @type {import("./going.js").Target[]} */
let matches = [];
let [text, at] = ["", -1];

function highlight() {
  const pattern = new RegExp(text.replace(/[^\w\s]/g, "\\$&"), /\p{Lu}/u.test(text) ? "g" : "gi");
  const ranges = (text ? all(".block .code, .file .prose p") : []).flatMap((cell) =>
    [...cell.textContent.matchAll(pattern)].map(({ index, 0: found }) => {
      const range = new Range();
      range.setStart(...pointIn(cell, index));
      range.setEnd(...pointIn(cell, index + found.length));
      return range;
    }),
  );
  CSS.highlights?.set("match", new Highlight(...ranges));
}

/** @type {(cell: HTMLElement, offset: number) => [Node, number]} */
function pointIn(cell, offset) {
  const walker = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT);
  for (let node; (node = walker.nextNode()); offset -= node.nodeValue?.length ?? 0) {
    if (offset <= (node.nodeValue?.length ?? 0)) return [node, offset];
  }
  return [cell, 0];
}

/** @param {number} step */
export async function toMatch(step) {
  if (!text) return tell("Press / to search.");
  matches = await (await get(part("matches", { q: text }))).json();
  at = (Math.max(at, step < 0 ? 0 : -1) + step + matches.length) % (matches.length || 1);
  const match = matches[at];
  if (!match) return tell(`Nothing in the changes or comments matches “${text}”.`);
  tell(`Match ${at + 1} of ${matches.length}. Press n for the next, and N for the previous.`);
  await go(match.thread ? targetOf(match.thread) : match);
}

export function clear() {
  text = field("#find input").value = "";
  highlight();
}

export function start() {
  restorers.push(() => text && highlight());
  on("submit", "#find", (form, event) => {
    event.preventDefault();
    if (text !== field("input", form).value) [text, at] = [field("input", form).value, -1];
    highlight();
    return text && toMatch(1);
  });
}
