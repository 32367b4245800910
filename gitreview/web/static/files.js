/** Load files, and the blocks of a long one, as they come into view. Unload them as they leave. */

import { above, all, coalesced, make, narrow, on, one, page, parse } from "./dom.js";
import { pathOf } from "./lines.js";
import { morph } from "./morph.js";
import { Failure, get, part } from "./server.js";
import { restorers, steadily } from "./steady.js";
import { preference, stored } from "./storage.js";

/**
 * @typedef {{folded?: boolean, whole?: boolean, rendered?: boolean, in_full?: boolean, reveal?: string}} Choices
 * @typedef {{side: import("./lines.js").Side, line: number}} Pin A line that must be drawn.
 */

const ROW = 20;
const NEAR = 900;
const FAR = 2400;

/** @type {ReturnType<typeof stored<Choices>>} */
const choices = stored(sessionStorage, `file ${page.dataset.review}`);
/** What each file was last drawn with. @type {WeakMap<HTMLElement, string>} */
const drawnWith = new WeakMap();
/** @type {WeakMap<HTMLElement, () => Promise<void>>} */
const loaders = new WeakMap();
/** Each gives the lines that it needs of a file, or null if it needs nothing of it. @type {((path: string) => Pin[] | null)[]} */
export const needs = [];

export const layout = () => (narrow.matches ? "unified" : (preference("layout") ?? "unified"));

/** @type {(element: Element, margin: number) => boolean} */
function isWithin(element, margin) {
  const { top, bottom, width } = element.getBoundingClientRect();
  return width > 0 && bottom > -margin && top < innerHeight + margin;
}

/** @param {HTMLElement} file */
const isNeeded = (file) => needs.some((need) => need(pathOf(file)));

/** @param {HTMLElement} file */
function request(file) {
  const path = pathOf(file);
  const pins = needs.flatMap((need) => need(path) ?? []);
  /** @type {(numbers: number[]) => string} */
  const listed = (numbers) => numbers.map((number) => `${number},`).join("");
  /** @param {string} side */
  const lines = (side) => listed(pins.filter((pin) => pin.side === side).map((pin) => pin.line));
  const blocks = all(".block", file);
  const near = blocks.flatMap((each, n) => (isWithin(each, each.firstChild ? FAR : NEAR) ? n : []));
  const first = Math.max(0, Math.floor((-NEAR - file.getBoundingClientRect().top) / (100 * ROW)));
  const query = { ...choices.get(path), layout: layout(), old: lines("old"), new: lines("new") };
  return part("file", { file: path, ...query, blocks: listed(blocks.length ? near : [first]) });
}

/** @param {HTMLElement} file */
const basis = (file) => `${request(file)} ${file.dataset.stamp}`;

/** Bring a file up to date with what is wanted of it. @param {HTMLElement} file */
export function load(file) {
  const loader = loaders.get(file) ?? coalesced(() => draw(file));
  loaders.set(file, loader);
  return loader();
}

/** @param {HTMLElement} file */
async function draw(file) {
  const wanted = basis(file);
  if (!file.isConnected || drawnWith.get(file) === wanted) return;
  const fresh = await get(request(file)).then(
    async (response) => parse(await response.text()),
    (/** @type {Failure} */ failure) => failure,
  );
  if (fresh instanceof Failure && fresh.code === "offline") return;
  drawnWith.set(file, wanted);
  steadily(() => {
    const heights = new Map(all(".block", file).map((each) => [each, each.offsetHeight]));
    if (fresh instanceof Failure) {
      file.replaceChildren(make("p", { className: "fact", textContent: fresh.message }));
    } else morph(file, fresh);
    for (const each of [file, ...all(".block", file)]) holdPlace(each, heights.get(each));
  });
  schedule();
}

/** @type {(element: HTMLElement, height?: number) => void} */
function holdPlace(element, height = Number(element.dataset.rows) * ROW) {
  element.style.height = element.firstChild ? "" : `${height}px`;
}

function survey() {
  const files = all(".file");
  const far = files.filter((each) => each.firstChild && !isWithin(each, FAR) && !isNeeded(each));
  const near = files.filter((each) => isWithin(each, each.firstChild ? FAR : NEAR));
  for (const [file, height] of far.map(
    (each) => /** @type {const} */ ([each, each.offsetHeight]),
  )) {
    file.replaceChildren();
    holdPlace(file, height);
    drawnWith.delete(file);
  }
  // What is in sight is asked for first.
  near.sort((a, b) => Number(isWithin(b, 0)) - Number(isWithin(a, 0)));
  for (const file of new Set([...near, ...all(".file:not(:empty)")])) load(file);
}

let timer = 0;
export function schedule() {
  timer ||= setTimeout(() => {
    timer = 0;
    survey();
  }, 40);
}

/** Resolves when every file that is drawn is as the server now has it. */
export const settled = () => Promise.all(all(".file:not(:empty)").map(load));

/** @type {(file: HTMLElement, change: Choices) => Promise<void>} */
export async function choose(file, change) {
  choices.set(pathOf(file), { ...choices.get(pathOf(file)), ...change });
  await load(file);
}

/** Folding a file from within it should leave its heading in sight. @type {(file: HTMLElement, folded?: boolean) => Promise<void>} */
export function fold(file, folded) {
  if (file.getBoundingClientRect().top < 0) file.scrollIntoView();
  return choose(file, { folded });
}

/** @param {HTMLElement} file */
export const isFolded = (file) => !one(".file-body", file);

export function start() {
  for (const file of all(".file:not(:empty)")) {
    const isAsDrawn =
      !choices.get(pathOf(file)) && one(`[data-layout=${layout()}][aria-pressed=true]`);
    if (isAsDrawn && all(".block", file).length < 2) drawnWith.set(file, basis(file));
  }
  const holdPlaces = () => {
    for (const each of all(":is(.file, .block):empty:not([style])")) holdPlace(each);
  };
  holdPlaces();
  restorers.push(holdPlaces, schedule);
  addEventListener("scroll", schedule, { passive: true });
  addEventListener("resize", schedule);
  schedule();

  /** @type {(selector: string, act: (file: HTMLElement, data: DOMStringMap) => unknown) => void} */
  const onPress = (selector, act) =>
    on("click", `.file ${selector}`, (button) => {
      act(/** @type {HTMLElement} */ (above(".file", button)), button.dataset);
    });
  onPress("[data-fold]", (file) => fold(file, !isFolded(file)));
  onPress("[data-set]", (file, { set = "" }) => choose(file, { [set]: true }));
  onPress("[data-unset]", (file, { unset = "" }) => choose(file, { [unset]: false }));
  onPress("[data-reveal]", (file, { reveal }) =>
    choose(file, { reveal: `${choices.get(pathOf(file))?.reveal ?? ""}${reveal},` }),
  );
}
