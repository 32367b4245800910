/** Text that is being written: what it was begun on, and where its box sits in the page. */

import { above, one, page } from "./dom.js";
import { fileOf, findMark, lineAt, spanOf } from "./lines.js";
import { stored } from "./storage.js";

/**
 * @typedef {object} Shown What the writer saw when they began.
 * @property {boolean} private
 * @property {boolean} [draft]
 * @property {string} [path]
 * @property {import("./lines.js").Side} [side]
 * @property {string} [blob]
 * @property {[number, number]} [lines]
 * @property {string[]} [quote]
 *
 * @typedef {object} Unsent
 * @property {string} key
 * @property {"comment" | "commit" | "reply" | "edit"} kind
 * @property {string} title
 * @property {string} view The review and comparison in which it was begun.
 * @property {Shown} shown
 * @property {string} text
 * @property {string} [id] The thread that is answered, or the comment that is edited.
 * @property {string} [home] The file in which it was begun.
 * @property {import("./lines.js").Mark} [mark] Its last line.
 * @property {number} [line] Where that line was last seen.
 * @property {boolean} [nit]
 * @property {boolean} [closed] Put away with Esc.
 */

/** @type {ReturnType<typeof stored<Unsent>>} */
export const unsent = stored(localStorage, `unsent ${page.dataset.review}`);

/** @type {(file: ParentNode, side: string | undefined) => string | undefined} */
export const blobOf = (file, side) =>
  one(".file-head", file)?.dataset[side === "old" ? "oldBlob" : "newBlob"];

/** Where its lines are now, for as far as the page can tell. @param {Unsent} entry */
export function placeNow({ shown: { path, side, lines }, line }) {
  if (!path || !side || !lines || !line) return null;
  /** @type {[number, number]} */
  const span = [line - lines[1] + lines[0], line];
  return { path, side, lines: span };
}

/** Put a box where it belongs, unless that part of the page has yet to load. @type {(form: HTMLElement, entry: Unsent) => void} */
export function seat(form, entry) {
  const { path, side = "new", lines, blob } = entry.shown;
  const file = entry.home ? fileOf(entry.home) : undefined;
  if (file && !one(".file-body", file)) return;
  if (entry.id) {
    const slot = one(":scope > .slot, [data-reply]", document.getElementById(entry.id));
    if (slot || !one(".block:empty", file ?? null)) put(form, slot);
  } else if (!file) {
    put(form, path ? null : one("#new-thread"));
  } else if (lines && entry.mark) {
    const isSame = blobOf(file, side) === blob;
    const found = isSame ? lineAt(file, side, lines[1]) : findMark(file, entry.mark);
    const line = found ?? lineAt(file, side, entry.line ?? lines[1]);
    entry.line = isSame ? lines[1] : ((line && spanOf(line, side)?.[1]) ?? entry.line);
    one("[data-moved]", form)?.toggleAttribute("hidden", isSame || Boolean(found));
    if (line) putAfter(form, line);
    else put(form, one(".loose", file));
  } else put(form, one(".loose", file));
}

/** With no place of its own, it goes to the top of the page. @type {(form: HTMLElement, slot: HTMLElement | null) => void} */
function put(form, slot) {
  const parent = slot ?? one("#tray");
  if (form.parentNode !== parent) parent?.append(form);
}

/** @type {(form: HTMLElement, line: HTMLElement) => void} */
function putAfter(form, line) {
  if (line.matches("li")) {
    if (form.parentNode !== line) line.insertBefore(form, one(":scope > :is(ul, ol)", line));
    return;
  }
  /** @type {Element} */
  let last = above(".table", line) ?? line;
  while (last.nextElementSibling?.matches(".thread, .composer")) {
    last = last.nextElementSibling;
    if (last === form) return;
  }
  last.after(form);
}
