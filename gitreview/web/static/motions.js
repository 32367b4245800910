/** Move the cursor, which is the browser's focus, by lines, changes, files and threads. */

import { above, all, one, tell } from "./dom.js";
import { load } from "./files.js";
import { focusOn, go, targetOf } from "./going.js";
import { fileOf, LINE, pathOf, spanOf } from "./lines.js";
import { extendTo } from "./selection.js";
import { isInSight } from "./steady.js";

const UNLOADED = ".file:empty, .block:empty";
export const STOP = `${LINE}, .gap > :last-of-type[data-reveal], .file-head, [data-thread] > summary, [data-comment], [data-stop]`;

/** @param {string} selector */
const shown = (selector) => all(selector).filter((each) => each.checkVisibility());

/** What has the focus, unless the reader has scrolled away from it. */
export function cursor() {
  const focused = above(`${STOP}, .gap, .thread`, document.activeElement);
  return focused && isInSight(focused) ? focused : null;
}

export const currentFile = () => above(".file", cursor()) ?? all(".file").find(isInSight);

/** @type {(from: Node, other: Node, step: number) => boolean} */
function isBeyond(from, other, step) {
  const way = step > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  return Boolean(from.compareDocumentPosition(other) & way);
}

/** To the next thing of a kind, loading what lies between. @type {(selector: string, step: number) => Promise<void>} */
export async function move(selector, step) {
  const from = cursor();
  /** @type {Node | null | undefined} */
  let origin = from ?? shown(STOP).find(isInSight);
  if (!from && selector === STOP && origin) return arriveAt(/** @type {HTMLElement} */ (origin));
  /** @type {Set<Element>} */
  const tried = new Set();
  for (;;) {
    const candidates = shown(`${selector}, ${UNLOADED}`).filter(
      (each) => !tried.has(each) && (!origin?.isConnected || isBeyond(origin, each, step)),
    );
    const next = candidates.at(step > 0 ? 0 : -1);
    if (!next) return;
    if (!next.matches(UNLOADED)) return arriveAt(next);
    tried.add(next);
    next.scrollIntoView({ block: step > 0 ? "start" : "end" });
    await load(/** @type {HTMLElement} */ (above(".file", next)));
    origin = step > 0 ? next : (next.nextSibling ?? next);
  }
}

/** @param {HTMLElement} element */
function arriveAt(element) {
  focusOn(element);
  if (element.matches(LINE)) extendTo(element);
}

/** @param {number} step */
export function toFile(step) {
  const [files, current] = [shown(".file"), currentFile()];
  const next = files[(current ? files.indexOf(current) : -1) + step];
  return next && go({ path: pathOf(next) });
}

/** @param {number} step */
export async function toEnd(step) {
  const file = shown(".file").at(step > 0 ? -1 : 0);
  if (file) await go({ path: pathOf(file) });
  scrollTo(0, step > 0 ? document.body.scrollHeight : 0);
  if (file) await load(file);
  const stop = shown(STOP).at(step > 0 ? -1 : 0);
  if (stop) focusOn(stop);
}

/** @type {(step: number, onlyMine?: boolean) => unknown} */
export function toThread(step, onlyMine = false) {
  if (!one("#thread-list")) return move(`[data-thread]${onlyMine ? ".yours" : ""} > summary`, step);
  const listed = all("#thread-list a");
  const turn = one("#thread-list [data-turn=review]") ? "review" : "answer";
  /** @param {HTMLElement} each */
  const fits = (each) => !onlyMine || each.dataset.turn === turn;
  const own = listed.findIndex((each) => each.dataset.id === above(".thread", cursor())?.id);
  const after = own >= 0 ? own + 1 : firstAhead(listed);
  const round = [...listed.slice(after), ...listed.slice(0, after)];
  if (step < 0 && own >= 0) round.unshift(...round.splice(-1));
  const next = step > 0 ? round.find(fits) : round.findLast(fits);
  if (!next) return tell(onlyMine ? "No thread waits on you." : "There are no threads.");
  return go(targetOf(next.dataset.id));
}

/** @param {HTMLElement[]} listed */
function firstAhead(listed) {
  const [file, row] = [currentFile(), cursor()];
  const line = row ? ((spanOf(row, "new") ?? spanOf(row, "old"))?.[0] ?? 0) : 0;
  if (!file || (!row && scrollY === 0)) return 0;
  const index = listed.findIndex((each) => {
    const target = targetOf(each.dataset.id);
    const home = fileOf(target.path);
    return home && (home === file ? target.line >= line : isBeyond(file, home, 1));
  });
  return Math.max(index, 0);
}
