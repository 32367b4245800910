/** Change the page without moving what the reader is looking at, or taking away their focus. */

import { above, all, one } from "./dom.js";
import { findMark, LINE, markOf } from "./lines.js";

const LANDMARKS = `${LINE}, .file:empty, .block:empty, [data-thread], .timeline > li, #gate, .listed`;
const UNDER_THE_BARS = 96;

/** Run after each change, to put back what the script had added. @type {(() => void)[]} */
export const restorers = [];

/** @param {Element} element */
const topOf = (element) => element.getBoundingClientRect().top;

/** @param {Element} element */
export function isInSight(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > UNDER_THE_BARS && top < innerHeight;
}

/** How to find an element again, though a row may be given another line's text. @param {HTMLElement} element */
function tracker(element) {
  const file = above(".file", element);
  const mark = element.matches(LINE) && markOf(element);
  if (file && mark) return () => findMark(file, mark);
  return () => (element.isConnected ? element : document.getElementById(element.id));
}

/** What may stand still, best first. */
function anchors() {
  const typing = above(".composer", document.activeElement);
  if (typing && isInSight(typing)) return [typing];
  if (scrollY === 0) return [];
  const file = all(".file").find(isInSight);
  const seen = all(LANDMARKS, file ?? document).filter(isInSight);
  if (file && topOf(file) > 0) return [file];
  // A blank line or a lone bracket is too easily mistaken for another.
  const telling = seen.filter((each) => !each.matches(LINE) || markOf(each).text.trim().length > 5);
  return [...telling.slice(0, 8), ...(file ? [file] : [])];
}

/** @param {() => void} change */
export function steadily(change) {
  const focused = document.activeElement;
  const findFocus = focused instanceof HTMLElement && focused.matches(LINE) && tracker(focused);
  const thread = above("[data-thread]", focused)?.id;
  const before = anchors().map((each) => ({ find: tracker(each), top: topOf(each) }));
  change();
  for (const restore of restorers) restore();
  const successor = findFocus ? findFocus() : focused?.isConnected ? focused : null;
  if (successor instanceof HTMLElement && successor !== document.activeElement) {
    successor.focus({ preventScroll: true });
  }
  // The button that had the focus may be gone or folded away, as after Resolve.
  if (thread && !(successor?.checkVisibility() && document.activeElement === successor)) {
    one("summary", document.getElementById(thread))?.focus({ preventScroll: true });
  }
  for (const { find, top } of before) {
    const found = find();
    if (!found) continue;
    if (Math.abs(topOf(found) - top) >= 1) scrollBy(0, topOf(found) - top);
    break;
  }
}
