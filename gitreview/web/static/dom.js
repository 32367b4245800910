/** Small helpers for finding elements, hearing events and telling the reader things. */

/** @type {(selector: string, within?: ParentNode | null) => HTMLElement | null} */
export const one = (selector, within = document) => within?.querySelector(selector) ?? null;

/** @type {(selector: string, within?: ParentNode | null) => HTMLElement[]} */
export const all = (selector, within = document) =>
  /** @type {HTMLElement[]} */ ([...(within?.querySelectorAll(selector) ?? [])]);

/** @type {(selector: string, from: EventTarget | null | undefined) => HTMLElement | null} */
export const above = (selector, from) => (from instanceof Element ? from.closest(selector) : null);

/** @type {(selector: string, within?: ParentNode | null) => HTMLInputElement} */
export const field = (selector, within = document) =>
  /** @type {HTMLInputElement} */ (one(selector, within));

/** What the server drew. Its data attributes say which review and which moment that was. */
export const page = /** @type {HTMLElement} */ (one("#page"));

export const narrow = matchMedia("(width < 900px)");

/**
 * Hear an event on whatever matches, now or after the page has changed.
 * @template {keyof DocumentEventMap} K
 * @param {K} type
 * @param {string} selector
 * @param {(element: HTMLElement, event: DocumentEventMap[K]) => unknown} handle
 */
export function on(type, selector, handle) {
  document.addEventListener(type, async (event) => {
    const element = above(selector, event.target);
    try {
      if (element) await handle(element, event);
    } catch (error) {
      complain(error);
    }
  });
}

/** @type {(tag: string, properties: object) => HTMLElement} */
export const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

/** Our own messages put what is to be typed between backticks. @param {string} text */
export const withCommands = (text) =>
  text.split(/`([^`]+)`/).map((part, n) => (n % 2 ? make("code", { textContent: part }) : part));

/** @param {string} html Drawn by our server, which has escaped what people wrote. */
export function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return /** @type {HTMLElement} */ (template.content.firstElementChild);
}

/**
 * @param {string} text
 * @param {{failed?: boolean, offers?: Record<string, () => unknown>}} options Offers are buttons.
 */
export function tell(text, { failed = false, offers = failed ? { Dismiss() {} } : {} } = {}) {
  for (const earlier of all(".toast")) earlier.remove();
  const toast = make("p", { className: failed ? "toast failed" : "toast" });
  toast.append(...withCommands(text));
  for (const [textContent, act] of Object.entries(offers)) {
    toast.append(make("button", { textContent, onclick: () => (toast.remove(), act()) }));
  }
  one("#toasts")?.append(toast);
  const stay = (one("button", toast) ? 8000 : 2500) + 40 * text.length;
  if (!failed) setTimeout(() => toast.remove(), stay);
}

/** @param {unknown} error */
export function complain(error) {
  tell(error instanceof Error ? error.message : String(error), { failed: true });
}

/** @type {(text: string, what: string) => Promise<void>} */
export async function copy(text, what) {
  await navigator.clipboard.writeText(text);
  tell(`Copied ${what}.`);
}

/**
 * Calls that come while `work` runs share one more run after it.
 * @param {() => Promise<void>} work
 */
export function coalesced(work) {
  let running = Promise.resolve();
  /** @type {Promise<void> | null} */
  let next = null;
  return () => {
    const start = () => {
      next = null;
      return work();
    };
    if (!next) running = next = running.then(start, start);
    return next ?? running;
  };
}
