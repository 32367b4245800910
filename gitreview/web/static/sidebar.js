/** The file tree, the picker of other files, and how the diff is laid out. */

import { above, all, field, make, narrow, on, one, page } from "./dom.js";
import { layout, schedule } from "./files.js";
import { pathOf } from "./lines.js";
import { get, part } from "./server.js";
import { isInSight, restorers, steadily } from "./steady.js";
import { prefer } from "./storage.js";

/** Each file's content when the reader was last in it. @type {Map<string, string | undefined>} */
const seen = new Map();

/** @param {HTMLElement} file */
const entryOf = (file) => document.getElementById(`to-${file.id}`);

function filter() {
  const words = field("#filter").value.toLowerCase().split(/\s+/);
  for (const file of all(".file")) {
    const isOut = !words.every((word) => pathOf(file).toLowerCase().includes(word));
    for (const each of [file, entryOf(file)]) each?.toggleAttribute("data-is-filtered", isOut);
  }
  for (const each of all(".tree details")) {
    each.toggleAttribute("data-is-filtered", !one("a:not([data-is-filtered])", each));
  }
  const isEmpty = words[0] && !one(".tree a:not([data-is-filtered])");
  one("#unmatched")?.toggleAttribute("hidden", !isEmpty);
}

/** Show which file is being read, and which have changed since the reader was in them. */
function markTree() {
  const file = all(".file").find(isInSight);
  const [current, before] = [file && entryOf(file), one(".tree [data-is-current]")];
  if (current) seen.set(current.id, current.dataset.blob);
  for (const entry of all(".tree a")) {
    entry.toggleAttribute("data-is-fresh", seen.get(entry.id) !== entry.dataset.blob);
  }
  const tree = one(".tree");
  if (!current || !tree || current === before) return;
  before?.removeAttribute("data-is-current");
  current.dataset.isCurrent = "";
  const offset = current.getBoundingClientRect().top - tree.getBoundingClientRect().top;
  if (offset < 0 || offset > tree.clientHeight - 28)
    tree.scrollTop += offset - tree.clientHeight / 2;
}

export function toggleTree() {
  steadily(() => page.toggleAttribute(narrow.matches ? "data-is-drawer" : "data-is-treeless"));
}

/** @param {string} name */
export function useLayout(name) {
  prefer("layout", name);
  for (const each of all("[data-layout]"))
    each.ariaPressed = String(each.dataset.layout === layout());
  schedule();
}

async function offerPaths() {
  const text = field("#find-path").value;
  /** @type {{path: string, address: string}[]} */
  const found = await (await get(part("paths", { q: text }))).json();
  if (text !== field("#find-path").value) return;
  const links = found.map(({ path, address }) =>
    make("a", { className: "item", href: address, textContent: path }),
  );
  const none = make("p", { className: "dim", textContent: "No file matches. Try fewer letters." });
  one("#paths")?.replaceChildren(...(links.length ? links : [none]));
}

export function start() {
  for (const entry of all(".tree a")) seen.set(entry.id, entry.dataset.blob);
  let frame = 0;
  const markSoon = () => {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(markTree);
  };
  markSoon();
  addEventListener("scroll", markSoon, { passive: true });
  restorers.push(markSoon, () => field("#filter").value && filter());
  on("input", "#filter", () => {
    filter();
    schedule();
  });
  on("click", "#toggle-tree", toggleTree);
  on("click", "[data-layout]", (button) => useLayout(button.dataset.layout ?? ""));
  on("submit", "#versions", (form, event) => {
    event.preventDefault();
    const address = new URL(form.getAttribute("action") ?? "", location.href);
    for (const each of form.querySelectorAll("select"))
      address.searchParams.append(each.name, each.value);
    location.assign(address);
  });
  on("focusin", "#find-path", offerPaths);
  on("input", "#find-path", offerPaths);
  on("keydown", "#find-path", async (_, event) => {
    if (event.key !== "Enter") return;
    await offerPaths();
    one("#paths a")?.click();
  });
  on("keydown", "#picker, #threads", (dialog, event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const items = all("input, a", dialog);
    if (!step) return;
    event.preventDefault();
    items[
      items.indexOf(/** @type {HTMLElement} */ (above("input, a", event.target))) + step
    ]?.focus();
  });
}
