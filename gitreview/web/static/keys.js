/** The keys of the terminal UI. */

import { closeOverlays, markViewed, openDialog } from "./actions.js";
import { comment, resume, suggest } from "./composer.js";
import { above, all, complain, copy, one, page, tell } from "./dom.js";
import { layout } from "./files.js";
import { go } from "./going.js";
import { LINE, pathOf } from "./lines.js";
import { currentFile, cursor, move, STOP, toEnd, toFile, toThread } from "./motions.js";
import { clear, toMatch } from "./search.js";
import { placeOf, select, selected, useSide } from "./selection.js";
import { post } from "./server.js";
import { toggleTree, useLayout } from "./sidebar.js";
import { prefer } from "./storage.js";
import { blobOf } from "./unsent.js";

/** @type {(selector: string, within: ParentNode | null | undefined, otherwise: string) => void} */
function press(selector, within, otherwise) {
  const button = one(selector, within ?? null);
  if (button) button.click();
  else tell(otherwise);
}

/** @type {(selector: string, lack: string) => () => void} */
const inThread = (selector, lack) => () => {
  const thread = above("[data-thread]", cursor());
  const own = above("[data-comment]", cursor());
  const within = own && one(selector, own) ? own : thread;
  press(selector, within, thread ? lack : "Move to a thread first: m goes to the next.");
};

/** @param {string} selector */
const inFile = (selector) => () => press(selector, currentFile(), "That does not apply here.");

/** The selection, or else the cursor's line. */
function takePlace() {
  const line = cursor();
  const place = selected() ?? (line?.matches(LINE) ? placeOf(line) : null);
  select(null);
  return place;
}

function commentHere() {
  const place = takePlace();
  if (place) return comment(place);
  if (above("[data-thread]", cursor())) return inThread("[data-compose=reply]", "")();
  return currentFile() ? inFile("[data-compose=file]")() : comment();
}

async function suggestHere() {
  const place = takePlace();
  if (place?.side !== "new") return tell("A suggestion replaces present lines. Move to one first.");
  const form = await comment(place);
  if (form) await suggest(form);
}

async function copyHere() {
  const [place, file, prose] = [
    takePlace(),
    currentFile(),
    one(".prose", above(".thread", cursor())),
  ];
  if (prose) return copy((one(".prose", cursor()) ?? prose).innerText, "the comment");
  if (!place || !file) return file && copy(pathOf(file), "the path");
  const shown = { ...place, blob: blobOf(file, place.side) };
  const reply = await post("begin", { kind: "comment", shown });
  return copy(reply.shown.quote.join("\n"), "the lines");
}

async function toggleViewed() {
  const file = currentFile();
  const box = one("[data-viewed]", file ?? null);
  if (!file || !box) return tell("Only a changed file can be marked as viewed.");
  const viewed = !box.matches(":checked");
  const later = all(".file").slice(all(".file").indexOf(file) + 1);
  const due = later.find((each) => !one(`#to-${each.id}.viewed`)) ?? file;
  await Promise.all([markViewed(file, viewed), viewed && go({ path: pathOf(due) })]);
}

/** All the changes come before the first commit, and after the last. @param {number} step */
function stepCommit(step) {
  const links = [one("#compare a"), ...all("#commits a")];
  const at = Math.max(
    0,
    links.findLastIndex((link) => link?.ariaCurrent),
  );
  links.at((at + step) % links.length)?.click();
}

/** @type {(dialog: string, otherwise: string) => void} */
function inOverview(dialog, otherwise) {
  if (page.dataset.screen === "overview") press(`[data-open=${dialog}]:enabled`, page, otherwise);
  else location.assign(`${one("#overview")?.getAttribute("href")}#then-${dialog}`);
}

export function toggleTheme() {
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (dataset.theme || system) === "dark" ? "light" : "dark";
  // Going back to the system's theme is going back to following it.
  prefer("theme", (dataset.theme = next === system ? "" : next));
}

/** @type {Record<string, () => unknown>} */
const EVERYWHERE = {
  j: () => move(STOP, 1),
  k: () => move(STOP, -1),
  g: () => toEnd(-1),
  G: () => toEnd(1),
  b: () => one("#inbox")?.click(),
  B: () => one("#inbox")?.click(),
  P: () => press("#push", document, "There is no remote to push to."),
  D: toggleTheme,
  "/": () => one("[role=search] input")?.focus(),
  "?": () => openDialog("help"),
};

/** @type {Record<string, () => unknown>} */
const IN_A_REVIEW = {
  m: () => toThread(1),
  M: () => toThread(-1),
  w: () => toThread(1, true),
  W: () => toThread(-1, true),
  t: inThread("[data-then]", "This thread has no code of its own."),
  a: inThread("[data-post=apply]", "This thread has no suggestion that can be applied here."),
  x: inThread("[data-post=resolve]", "There is nothing to resolve."),
  X: inThread("[data-post=reopen]", "It is open, and waits on the author."),
  i: inThread("[data-compose=edit]", "No comment here is yours."),
  d: inThread("[data-delete]", "No comment here is yours."),
  c: commentHere,
  O: () => comment(),
  u: resume,
  y: copyHere,
  S: () => openDialog("submit"),
  A: () => one("#overview")?.click(),
  R: () => inOverview("request", "Only the author of an open, shared review requests it."),
  E: () => inOverview("merge", "It cannot be merged from here yet."),
};

/** @type {Record<string, () => unknown>} */
const IN_THE_DIFF = {
  "]": () => move("[data-hunk]", 1),
  "[": () => move("[data-hunk]", -1),
  "}": () => toFile(1),
  "{": () => toFile(-1),
  n: () => toMatch(1),
  N: () => toMatch(-1),
  h: () => useSide("old"),
  l: () => useSide("new"),
  z: inFile("[data-fold]"),
  Z: inFile("[data-whole]"),
  C: inFile("[data-compose=file]"),
  T: () => openDialog("threads"),
  L: () => one("#since-last")?.click(),
  ")": () => stepCommit(1),
  "(": () => stepCommit(-1),
  p: () => (one("#compare summary")?.click(), one("#compare a")?.focus()),
  I: () => one("#whitespace")?.click(),
  o: () => openDialog("picker"),
  "|": () => useLayout(layout() === "split" ? "unified" : "split"),
  f: toggleTree,
  v: () => select(selected() ? null : takePlace()),
  s: suggestHere,
  r: toggleViewed,
};

/** Keys that the browser has a use for act only on the cursor. @param {KeyboardEvent} event */
function onCursor({ key, target }) {
  if (!(target instanceof Element) || !target.matches(STOP)) return undefined;
  if (key === "Enter" && target.matches(".file-head")) return IN_THE_DIFF.z;
  if (key === "Enter" && target.matches(LINE)) return commentHere;
  return { ArrowDown: EVERYWHERE.j, ArrowUp: EVERYWHERE.k }[key];
}

export function start() {
  const { screen, review } = page.dataset;
  const keys = {
    ...EVERYWHERE,
    ...(review && IN_A_REVIEW),
    ...(screen === "changes" && IN_THE_DIFF),
  };
  // One at a time, so that a quick second key acts where the first one leads.
  let queue = Promise.resolve();
  document.addEventListener("keydown", (event) => {
    // For a moment after a dialog has closed, the focus is still in it.
    const target = above("dialog:not([open])", event.target) ? null : event.target;
    const typing = above("textarea, select, input:not([type=checkbox]), .composer", target);
    if (event.key === "Escape" && !above(".composer, dialog", event.target)) {
      one(".menu[open] > summary")?.focus();
      closeOverlays();
      typing?.blur();
      select(null);
      if (screen === "changes") clear();
    }
    const isChord =
      (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
    const act = onCursor(event) ?? keys[event.key];
    if (!act || typing || isChord || one("dialog[open]")) return;
    event.preventDefault();
    queue = queue.then(async () => void (await act())).catch(complain);
  });
}
