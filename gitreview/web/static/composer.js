/** The box in which a comment, a reply or an edit is written. */

import { above, all, field, make, on, one, page, parse, tell, withCommands } from "./dom.js";
import { begunOn, send, showTab } from "./editor.js";
import { choose, isFolded, needs } from "./files.js";
import { fileOf, LINE, lineAt, markOf, pathOf } from "./lines.js";
import { refresh } from "./live.js";
import { highlights, paint } from "./selection.js";
import { get, part, post } from "./server.js";
import { restorers, steadily } from "./steady.js";
import { blobOf, placeNow, seat, unsent } from "./unsent.js";

/** @import {Place} from "./lines.js" */
/** @import {Unsent} from "./unsent.js" */

/** @type {Map<HTMLElement, Unsent>} */
const boxes = new Map();
/** The server's answer to each beginning. @type {WeakMap<HTMLElement, Promise<any>>} */
const beginnings = new WeakMap();
/** As the writer last chose. @type {string | undefined} */
let lastMode;

/** @type {(form: HTMLElement, entry: Unsent) => void} */
function describe(form, { kind, shown, title }) {
  const isNew = kind === "comment" || kind === "commit";
  const usual = lastMode ?? (Number(page.dataset.drafts) ? "draft" : "now");
  const only = kind === "edit" ? "now" : shown.draft ? "draft" : null;
  for (const button of all("button[value]", form)) {
    const mode = button.getAttribute("value");
    button.hidden = only !== null && mode !== only;
    button.classList.toggle("primary", mode === (only ?? usual));
    if (kind === "edit") button.textContent = "Save";
  }
  const sent = shown.private
    ? "This is private: it stays in this clone."
    : "Agents here see a sent comment at once, and others after a push.";
  const draft = "A draft is yours alone until you submit.";
  const edited = shown.private ? sent : "The earlier wording stays in git.";
  const readers = shown.draft ? draft : kind === "edit" ? edited : `${sent} ${draft}`;
  Object.assign(one("[data-readers]", form) ?? {}, { textContent: readers });
  Object.assign(one("[data-title]", form) ?? {}, { textContent: title });
  one("[data-nit]", form)?.toggleAttribute("hidden", !isNew);
  one("[data-suggest]", form)?.toggleAttribute("hidden", !shown.lines || shown.side === "old");
  form.ariaLabel = title;
  form.dataset.side = shown.side ?? "new";
  begunOn.set(form, shown);
}

/** @param {Unsent} entry */
function build(entry) {
  const form = parse(one("#composer")?.innerHTML ?? "");
  field("textarea", form).removeAttribute("autofocus");
  field("textarea", form).value = entry.text;
  field("[name=nit]", form).checked = Boolean(entry.nit);
  describe(form, entry);
  boxes.set(form, entry);
  return form;
}

/** @type {(fresh: Omit<Unsent, "view" | "text">) => Promise<HTMLElement>} */
async function open(fresh) {
  let [form] = [...boxes].find(([, each]) => each.key === fresh.key) ?? [];
  if (!form) {
    const kept = unsent.get(fresh.key);
    const entry = kept ?? { ...fresh, view: page.dataset.view ?? "", text: "" };
    // An empty box that is left for another was opened by mistake, or to be widened.
    const unused = [...boxes].filter(([, each]) => !each.text && !each.id);
    steadily(() => unused.forEach(([each]) => close(each)));
    form = build(Object.assign(entry, { closed: false }));
    if (kept) unsent.set(entry.key, entry);
    beginnings.set(form, kept ? Promise.resolve() : begin(form, entry));
  }
  const entry = /** @type {Unsent} */ (boxes.get(form));
  const file = fileOf(entry.home);
  if (file && isFolded(file)) await choose(file, { folded: false });
  seat(form, entry);
  paint();
  above("details", form)?.setAttribute("open", "");
  field("textarea", form).focus({ preventScroll: true });
  form.scrollIntoView({ block: "nearest" });
  return form;
}

/** Have the server hold on to the code, and learn who will read the text. @type {(form: HTMLElement, entry: Unsent) => Promise<any>} */
async function begin(form, entry) {
  const { kind, id, shown } = entry;
  try {
    const reply = await post("begin", { kind, id, shown }, entry.view);
    Object.assign(entry.shown, reply.shown);
    if (reply.text) field("textarea", form).value ||= reply.text;
    describe(form, entry);
    if (entry.text) unsent.set(entry.key, entry);
    if (shown.lines && shown.side === "new") showPast(form, shown).catch(() => {});
    return reply;
  } catch (error) {
    one(".failure", form)?.replaceChildren(...withCommands(/** @type {Error} */ (error).message));
  }
}

/** @type {(form: HTMLElement, shown: Unsent["shown"]) => Promise<void>} */
async function showPast(form, { path, lines = [0, 0] }) {
  const address = part("past", { file: path, first: lines[0], last: lines[1] });
  const found = parse(await (await get(address)).text());
  const count = Number(found.dataset.count);
  const textContent = `${count} past discussion${count > 1 ? "s" : ""} of these lines`;
  const details = make("details", {});
  details.append(make("summary", { textContent }), found);
  one("[data-past]", form)?.replaceChildren(details);
  one("[data-past]", form)?.toggleAttribute("hidden", !count);
}

/** On lines, on a file, or with neither on the whole review. @param {Partial<Place>} place */
export function comment({ path, side = "new", lines } = {}) {
  if (page.dataset.closed) return tell(page.dataset.closed);
  const file = fileOf(path);
  if (file && !blobOf(file, side)) side = "old";
  const blob = file && blobOf(file, side);
  const last = file && lines && lineAt(file, side, lines[1]);
  const span = lines ? `:${[...new Set(lines)].join("-")}` : "";
  const title = `Comment on ${path ?? "the whole review"}${span}${side === "old" ? " (old side)" : ""}`;
  const isPrivate = "private" in page.dataset || Boolean(file && one("[data-private]", file));
  const shown = { private: isPrivate, path, side, blob, lines };
  const where = { home: path, mark: last ? markOf(last, side) : undefined, line: lines?.[1] };
  return open({ key: `${title} ${lines ? blob : ""}`, kind: "comment", title, shown, ...where });
}

/** @param {HTMLElement} form */
export async function suggest(form) {
  await beginnings.get(form);
  const [box, quote] = [field("textarea", form), boxes.get(form)?.shown.quote];
  if (!quote) return;
  const code = quote.join("\n");
  const fence = "`".repeat(Math.max(3, ...(code.match(/`+/g) ?? []).map((run) => run.length + 1)));
  const before = `${box.value.trimEnd()}${box.value.trim() ? "\n\n" : ""}${fence}suggestion\n${code}`;
  await showTab(form, "write");
  box.value = `${before}\n${fence}`;
  box.setSelectionRange(before.length, before.length);
  box.dispatchEvent(new Event("input", { bubbles: true }));
}

/** @param {HTMLElement} form */
function close(form) {
  const thread = above(".thread", form);
  const before = [...all(LINE, above(".block", form)), one("summary", thread)].findLast(
    (each) => each && each.compareDocumentPosition(form) & Node.DOCUMENT_POSITION_FOLLOWING,
  );
  const hadFocus = form.contains(document.activeElement);
  const next = before ?? one(".file-head", above(".file", form));
  boxes.delete(form);
  form.remove();
  paint();
  if (hadFocus) next?.focus({ preventScroll: true });
}

/** @type {(form: HTMLElement, mode: string) => Promise<void>} */
async function finish(form, mode) {
  await beginnings.get(form);
  const entry = boxes.get(form);
  if (!entry) return;
  const { kind, id, shown, nit } = entry;
  const text = { body: field("textarea", form).value, draft: mode === "draft", nit };
  const reply = await send(form, "write", { kind, id, shown, ...text }, entry.view);
  if (!reply) return;
  if (kind !== "edit" && !shown.draft) lastMode = mode;
  unsent.remove(entry.key);
  // The thread is shown at once. The rest of the page follows.
  const [drawn, old] = [parse(reply.html), document.getElementById(reply.thread)];
  const isInDiff = above(".file", form);
  if (isInDiff && old) old.replaceWith(drawn);
  else if (isInDiff) form.before(drawn);
  close(form);
  if (reply.message) tell(reply.message);
  if (isInDiff) one("summary", drawn)?.focus({ preventScroll: true });
  await refresh();
}

/** Go back to text that was not sent. */
export async function resume() {
  const entry = unsent.values().find((each) => each.closed) ?? unsent.values()[0];
  if (!entry) return tell("There is no unsent text.");
  fileOf(entry.home)?.scrollIntoView();
  await open(entry);
}

export function start() {
  const entries = () => [...boxes.values()];
  for (const entry of unsent.values()) if (!entry.closed) build(entry);
  highlights.push(() => entries().flatMap((entry) => placeNow(entry) ?? []));
  restorers.unshift(() => boxes.forEach((entry, form) => seat(form, entry)));
  needs.push((path) => {
    const own = entries().filter((entry) => entry.home === path);
    const places = own.flatMap((entry) => placeNow(entry) ?? []);
    return own.length ? places.map(({ side, lines }) => ({ side, line: lines[1] })) : null;
  });
  steadily(() => {});
  if (unsent.values().length) tell("You have unsent text here.", { offers: { Show: resume } });

  on("click", "[data-compose]", (button) => {
    const kind = button.dataset.compose;
    const [thread, own] = [above("[data-thread]", button), above("[data-comment]", button)];
    const common = { shown: { private: "private" in page.dataset }, home: pathOf(button) };
    if (kind === "file") return comment({ path: pathOf(button) });
    if (kind === "review") return comment();
    if (kind === "commit") {
      const title = "Comment on the commit's message";
      return open({ key: `commit ${page.dataset.view}`, kind, title, ...common });
    }
    const id = (kind === "edit" ? own : thread)?.id;
    const title = kind === "edit" ? "Edit the comment" : "Reply";
    return open({
      key: `${kind} ${id}`,
      kind: kind === "edit" ? kind : "reply",
      title,
      id,
      ...common,
    });
  });
  on("input", ".composer", (form) => {
    const entry = /** @type {Unsent} */ (boxes.get(form));
    entry.text = field("textarea", form).value;
    entry.nit = field("[name=nit]", form).checked;
    if (entry.text) unsent.set(entry.key, entry);
    else unsent.remove(entry.key);
  });
  on("submit", ".composer", (form, event) => {
    event.preventDefault();
    return finish(form, event.submitter?.getAttribute("value") ?? "now");
  });
  on("click", "[data-suggest]", (button) =>
    suggest(/** @type {HTMLElement} */ (above("form", button))),
  );
  on("click", "[data-cancel]", (button) => {
    const form = /** @type {HTMLElement} */ (above("form", button));
    const entry = /** @type {Unsent} */ (boxes.get(form));
    const undo = () => (unsent.set(entry.key, entry), open(entry));
    unsent.remove(entry.key);
    close(form);
    if (entry.text) tell("Your text was discarded.", { offers: { Undo: undo } });
  });
  on("keydown", ".composer", (form, event) => {
    const entry = boxes.get(form);
    if (event.key !== "Escape" || event.isComposing || !entry) return;
    close(form);
    if (!entry.text) return;
    unsent.set(entry.key, { ...entry, closed: true });
    tell("Your text is kept. Press u to go back to it.", { offers: { "Go back": resume } });
  });
}
