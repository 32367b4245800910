/** Rows of code and parts of a rendered document, as lines of a file. */

import { above, all } from "./dom.js";

/**
 * @typedef {"old" | "new"} Side
 * @typedef {{path: string, side: Side, lines: [number, number]}} Place
 * @typedef {{side: Side, line: number, text: string}} Mark A line, to be found after an edit.
 */

export const LINE = ".block > .row, .document [data-start]";

/** @param {Element | null} element */
export const pathOf = (element) => decodeURIComponent(above(".file", element)?.dataset.path ?? "");

/** @param {string | undefined} path */
export const fileOf = (path) => all(".file").find((file) => pathOf(file) === path);

/** @type {(line: HTMLElement, side: Side) => [number, number] | null} */
export function spanOf(line, side) {
  const { start, end, [side]: number } = line.dataset;
  if (start && side === "new") return [Number(start), Number(end)];
  return number ? [Number(number), Number(number)] : null;
}

/** @type {(line: HTMLElement, side: Side) => string} */
function textOf(line, side) {
  const cells = all(":scope > .code", line);
  return cells.at(side === "old" ? 0 : -1)?.textContent ?? line.textContent.slice(0, 24);
}

/** @type {(file: ParentNode, side: Side, number: number) => HTMLElement | undefined} */
export function lineAt(file, side, number) {
  const lines = all(LINE, file);
  const exact = lines.find((line) => spanOf(line, side)?.[1] === number);
  // A blank line of a document is in no part of it.
  return exact ?? lines.findLast((line) => side === "new" && Number(line.dataset.start) <= number);
}

/** @type {(line: HTMLElement, side?: Side) => Mark} */
export function markOf(line, side = spanOf(line, "new") ? "new" : "old") {
  // An unchanged line is known best by its old number, which an edit does not shift.
  if (line.matches(".context")) side = "old";
  return { side, line: spanOf(line, side)?.[1] ?? 0, text: textOf(line, side) };
}

/** The nearest line that reads the same. @type {(file: ParentNode, mark: Mark) => HTMLElement | undefined} */
export function findMark(file, { side, line, text }) {
  /** @param {HTMLElement} each */
  const distance = (each) => Math.abs((spanOf(each, side)?.[1] ?? 0) - line);
  const alike = all(LINE, file).filter((each) => spanOf(each, side) && textOf(each, side) === text);
  return alike.sort((a, b) => distance(a) - distance(b))[0];
}
