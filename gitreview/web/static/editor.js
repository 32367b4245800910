/** A text box with a preview, and the sending of a form that may be refused. */

import { above, all, field, on, one, withCommands } from "./dom.js";
import { Failure, post } from "./server.js";

/** What a form was begun on, for its preview. @type {WeakMap<Element, object>} */
export const begunOn = new WeakMap();
/** The refusals that its writer has read. @type {WeakMap<Element, string[]>} */
const refusals = new WeakMap();

/** @type {(form: HTMLElement, tab: string | undefined) => Promise<void>} */
export async function showTab(form, tab) {
  const [box, preview] = [field("textarea", form), one(".preview", form)];
  if (!preview) return;
  if (tab === "preview") {
    const reply = await post("preview", { body: box.value, shown: begunOn.get(form) });
    preview.innerHTML = reply.html;
  }
  for (const each of all("[data-tab]", form)) each.ariaPressed = String(each.dataset.tab === tab);
  box.hidden = tab === "preview";
  preview.hidden = !box.hidden;
  if (!box.hidden) box.focus();
}

/**
 * Gives the server's reply, or else shows the cause in the form and leaves its text alone.
 * @type {(form: HTMLElement, action: string, body: object, view?: string) => Promise<any>}
 */
export async function send(form, action, body, view) {
  const failure = /** @type {HTMLElement} */ (one(".failure", form));
  const overruled = refusals.get(form) ?? [];
  if ("isBusy" in form.dataset) return null;
  form.dataset.isBusy = failure.textContent = "";
  try {
    const reply = await post(action, { ...body, overruled }, view);
    refusals.delete(form);
    return reply;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    refusals.set(form, [...overruled, error.refusal]);
    failure.replaceChildren(...withCommands(error.message));
    failure.scrollIntoView({ block: "nearest" });
    return null;
  } finally {
    delete form.dataset.isBusy;
  }
}

export function start() {
  on("click", "[data-tab]", (button) =>
    showTab(/** @type {HTMLElement} */ (above("form", button)), button.dataset.tab),
  );
  on("keydown", "form:has(.editor)", (form, event) => {
    if (!(event.ctrlKey || event.metaKey) || !["Enter", "s"].includes(event.key)) return;
    event.preventDefault();
    one(".primary", form)?.click();
  });
}
