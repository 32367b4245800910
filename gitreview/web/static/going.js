/** Go to a file, a line or a thread, by its address too. Back returns to where the reader was. */

import { closeOverlays } from "./actions.js";
import { above, all, on, one, page } from "./dom.js";
import { choose, isFolded, load, needs } from "./files.js";
import { fileOf, lineAt, pathOf } from "./lines.js";
import { isInSight } from "./steady.js";

/** @typedef {{path?: string, side?: string, line?: number, thread?: string}} Target */

const PLACE = ["file", "line", "side", "thread"];

/** It stays loaded until the reader has gone elsewhere. @type {Target} */
let target = {};

/** @param {HTMLElement} element */
export function focusOn(element) {
  const stop = element.matches("details") ? one("summary", element) : element;
  stop?.focus({ preventScroll: true, focusVisible: true });
  if (!element.matches(".file-head") || !isInSight(above(".file", element) ?? element)) {
    element.scrollIntoView({ block: "nearest" });
  }
}

/** @param {string | undefined} thread */
export function targetOf(thread) {
  const listed = all("#thread-list a").find((each) => each.dataset.id === thread);
  const { path = "", side, line } = listed?.dataset ?? {};
  return { path: decodeURIComponent(path), side, line: Number(line), thread };
}

/** @param {Target} wanted */
export async function go(wanted) {
  const { path, side, line, thread } = (target = wanted);
  const file = fileOf(path);
  if (file) {
    delete file.dataset.isFiltered;
    if (!(line || thread) || !file.firstChild) file.scrollIntoView();
    await load(file);
    if ((line || thread) && isFolded(file)) await choose(file, { folded: false });
  }
  const row = file && line ? lineAt(file, side === "old" ? "old" : "new", line) : undefined;
  const found = document.getElementById(thread ?? "") ?? row;
  if (target !== wanted) return;
  if (found) {
    if (thread) found.setAttribute("open", "");
    found.scrollIntoView({ block: found.offsetHeight > innerHeight / 2 ? "start" : "center" });
    focusOn(found);
  } else if (file) {
    file.scrollIntoView();
    one(".file-head", file)?.focus({ preventScroll: true });
  }
}

/** @param {URLSearchParams} query */
function follow(query) {
  const [file, line, side, thread] = PLACE.map((name) => query.get(name) ?? undefined);
  if (thread) return go(targetOf(thread));
  return file ? go({ path: file, side, line: Number.parseInt(line ?? "0", 10) }) : scrollTo(0, 0);
}

/** The heights of files are guesses until they load, so a position is kept as one within a file. */
function remember() {
  const file = all(".file").find(isInSight);
  const top = file?.getBoundingClientRect().top;
  history.replaceState(file && scrollY ? { path: pathOf(file), top } : null, "");
}

async function arrive() {
  const { path, top } = history.state ?? {};
  const file = fileOf(path);
  if (!file) return follow(new URLSearchParams(location.search));
  const settle = () => scrollBy(0, file.getBoundingClientRect().top - top);
  target = { path };
  settle();
  await load(file);
  settle();
}

export function start() {
  let timer = 0;
  history.scrollRestoration = "manual";
  needs.push((path) => {
    const { side, line } = target;
    if (path !== target.path) return null;
    return line ? [{ side: side === "old" ? "old" : "new", line }] : [];
  });
  addEventListener("popstate", arrive);
  addEventListener("pagehide", remember);
  addEventListener("scroll", () => {
    clearTimeout(timer);
    timer = setTimeout(remember, 200);
  });
  on("click", "a[data-go]", (link, event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const address = new URL(link.getAttribute("href") ?? "", location.href);
    closeOverlays();
    delete page.dataset.isDrawer;
    remember();
    history.pushState(null, "", address);
    return follow(address.searchParams);
  });
  return arrive();
}
