/** Buttons that write, dialogs and their forms. */

import { above, all, copy, field, on, one, page, parse, tell } from "./dom.js";
import { send } from "./editor.js";
import { fold } from "./files.js";
import { pathOf } from "./lines.js";
import { refresh } from "./live.js";
import { get, post } from "./server.js";
import { stored } from "./storage.js";

/** @type {ReturnType<typeof stored<Record<string, string>>>} */
const typed = stored(localStorage, `form ${page.dataset.review}`);
/** The code and the readers that the open dialog was begun for. */
let begun = {};

/** @param {HTMLElement} form */
const valuesOf = (form) =>
  /** @type {Record<string, string>} */ (
    Object.fromEntries(new FormData(/** @type {HTMLFormElement} */ (form)))
  );

/** @param {string | undefined} id */
export function openDialog(id) {
  const dialog = one(`dialog#${id}`);
  if (!(dialog instanceof HTMLDialogElement)) return;
  const form = one("form[data-remember]", dialog);
  const kept = form && typed.get(form.dataset.action ?? "");
  for (const [name, value] of Object.entries(kept ?? {})) {
    const control = /** @type {HTMLFormElement} */ (form).elements.namedItem(name);
    if (control && "value" in control) control.value = value;
  }
  one(".failure", dialog)?.replaceChildren();
  begun = { tree: page.dataset.tree, shown: { private: "private" in page.dataset } };
  dialog.showModal();
}

export function closeOverlays() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  for (const menu of all(".menu[open]")) menu.removeAttribute("open");
}

/** @param {{message?: string, unpushed?: boolean}} reply */
async function done({ message, unpushed }) {
  const push = unpushed ? one("#push") : null;
  if (message) tell(message, push ? { offers: { "Push it": () => push.click() } } : {});
  await refresh();
}

/** @param {HTMLElement} button */
async function press(button) {
  const { thread, seen } = above("[data-thread]", button)?.dataset ?? {};
  if ("isBusy" in button.dataset) return;
  button.dataset.isBusy = "";
  try {
    await done(await post(button.dataset.post ?? "", { thread, seen }));
  } finally {
    delete button.dataset.isBusy;
  }
}

/** @type {(file: HTMLElement, viewed: boolean) => Promise<void>} */
export async function markViewed(file, viewed) {
  const box = field("[data-viewed]", file);
  const blob = viewed ? one(".file-head", file)?.dataset.newBlob : null;
  box.checked = viewed;
  await post("viewed", { path: pathOf(file), blob }).catch((error) => {
    box.checked = !viewed;
    throw error;
  });
  await refresh();
  await fold(file, undefined);
}

export function start() {
  if (/^#then-\w+$/.test(location.hash)) {
    const button = one(`[data-open=${location.hash.slice("#then-".length)}]:enabled`);
    history.replaceState(null, "", location.pathname + location.search);
    if (button) openDialog(button.dataset.open);
  }
  on("click", "[data-open]", (button) => openDialog(button.dataset.open));
  on("click", "[data-close]", closeOverlays);
  on("mousedown", "dialog", (dialog, event) => event.target === dialog && closeOverlays());
  on("click", "body", (_, { target }) => {
    const inside = above(".item", target) ? null : above(".menu", target);
    for (const menu of all(".menu[open]")) if (menu !== inside) menu.removeAttribute("open");
  });
  on("click", "[data-post]", press);
  on("click", "[data-copy]", ({ dataset }) =>
    copy(decodeURIComponent(dataset.copy ?? ""), "the command"),
  );
  on("click", "[data-link]", ({ dataset }) => copy(location.origin + dataset.link, "the link"));
  on("click", "[data-delete]", (button) => {
    field("#confirm [name=comment]").value = above("[data-comment]", button)?.id ?? "";
    openDialog("confirm");
  });
  on("click", "[data-sheet]", async (button) => {
    const content = parse(await (await get(button.dataset.sheet ?? "")).text());
    one("#sheet-title")?.replaceChildren(content.dataset.title ?? "");
    one("#sheet .dialog-body")?.replaceChildren(content);
    openDialog("sheet");
  });
  on("change", "[data-viewed]", (box) => {
    const file = /** @type {HTMLElement} */ (above(".file", box));
    if (file.getBoundingClientRect().top < 0) file.scrollIntoView();
    return markViewed(file, box.matches(":checked"));
  });
  on("input", "form[data-remember]", (form) =>
    typed.set(form.dataset.action ?? "", valuesOf(form)),
  );
  on("submit", "form[data-action]", async (form, event) => {
    event.preventDefault();
    const action = form.dataset.action ?? "";
    const reply = await send(form, action, { ...valuesOf(form), ...begun });
    if (!reply) return;
    typed.remove(action);
    closeOverlays();
    if (action === "submit") /** @type {HTMLFormElement} */ (form).reset();
    await done(reply);
  });
}
