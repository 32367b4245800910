/** Choose lines: by a click or a drag on their numbers, or with the keys. */

import { above, all, on, page } from "./dom.js";
import { LINE, pathOf, spanOf } from "./lines.js";
import { restorers } from "./steady.js";

/** @import {Place, Side} from "./lines.js" */

/** Where the selection began, and how far it reaches. @type {{from: Place, place: Place} | null} */
let selection = null;
let isDragging = false;

/** Each gives more places to show as selected. @type {(() => Place[])[]} */
export const highlights = [];

export const selected = () => selection?.place ?? null;

/** The half of a split diff that the keys act on. @param {Side} side */
export function useSide(side) {
  page.dataset.isSide = side;
}

/** @type {(line: HTMLElement, wanted?: string) => Place} */
export function placeOf(line, wanted = page.dataset.isSide) {
  // In a unified diff, an unchanged line is one line, and comments follow it best as a new one.
  const isOld = wanted === "old" && above(".split", line) && spanOf(line, "old");
  const side = isOld || !spanOf(line, "new") ? "old" : "new";
  return { path: pathOf(line), side, lines: spanOf(line, side) ?? [1, 1] };
}

/** @param {Place | null} place */
export function select(place) {
  selection = place && { from: place, place };
  paint();
}

/** @param {HTMLElement} line */
export function extendTo(line) {
  const span = selection && spanOf(line, selection.from.side);
  if (!selection || !span || pathOf(line) !== selection.from.path) return;
  const ends = [...span, ...selection.from.lines];
  selection.place = { ...selection.from, lines: [Math.min(...ends), Math.max(...ends)] };
  paint();
}

export function paint() {
  for (const each of all("[data-is-selected]")) delete each.dataset.isSelected;
  for (const place of [selected() ?? [], ...highlights.map((more) => more())].flat()) {
    const file = all(".file:not(:empty)").find((each) => pathOf(each) === place.path) ?? null;
    for (const line of all(LINE, file)) {
      const span = spanOf(line, place.side);
      if (!span || span[1] < place.lines[0] || span[0] > place.lines[1]) continue;
      const cells = above(".split", line) ? `[data-side=${place.side}]` : ".number";
      for (const each of line.dataset.start ? [line] : all(cells, line))
        each.dataset.isSelected = "";
    }
  }
}

/** @param {(place: Place) => unknown} chosen */
export function start(chosen) {
  const HANDLE = "button.number, .pin";
  /** @type {Place | null} */
  let last = null;
  /** @param {HTMLElement} handle */
  const lineOf = (handle) => /** @type {HTMLElement} */ (above(LINE, handle));
  const finish = () => {
    const place = selected();
    isDragging = false;
    select(null);
    if (place) chosen((last = place));
  };
  useSide("new");
  restorers.push(paint);
  on("mousedown", HANDLE, (handle, event) => {
    if (event.button !== 0) return;
    event.preventDefault();
    const place = placeOf(lineOf(handle), handle.dataset.side);
    select(event.shiftKey && last?.path === place.path ? last : place);
    extendTo(lineOf(handle));
    isDragging = true;
  });
  on("mouseover", LINE, (line) => isDragging && extendTo(line));
  addEventListener("mouseup", () => isDragging && finish());
  // A screen reader presses a button without the mouse.
  on("click", HANDLE, (handle, event) => {
    if (event.detail) return;
    select(placeOf(lineOf(handle), handle.dataset.side));
    finish();
  });
  on("mousedown", ".split .row > .code", (cell) => {
    const side = cell.nextElementSibling ? "old" : "new";
    page.dataset.isCopying = side;
    useSide(side);
  });
}
