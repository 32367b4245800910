/** What the browser remembers. */

import { page } from "./dom.js";

const YEAR = 365 * 86400;

/**
 * Values by name, apart from those of any other clone that is served on this port.
 * @template T
 * @param {Storage} storage
 * @param {string} topic
 */
export function stored(storage, topic) {
  const prefix = `gitreview ${page.dataset.site} ${topic} `;
  return {
    /** @type {(name: string) => T | null} */
    get: (name) => JSON.parse(storage.getItem(prefix + name) ?? "null"),
    /** @type {(name: string, value: T) => void} */
    set: (name, value) => storage.setItem(prefix + name, JSON.stringify(value)),
    /** @param {string} name */
    remove: (name) => storage.removeItem(prefix + name),
    /** @returns {T[]} */
    values: () =>
      Object.entries(storage).flatMap(([key, text]) =>
        key.startsWith(prefix) ? [JSON.parse(text)] : [],
      ),
  };
}

/** Preferences are cookies, so that the server draws the first screen as it is wanted. @param {string} name */
export const preference = (name) => document.cookie.match(`(?:^|; )gitreview-${name}=(\\w+)`)?.[1];

/** @type {(name: string, value: string) => void} */
export function prefer(name, value) {
  document.cookie = `gitreview-${name}=${value}; path=/; max-age=${YEAR}; samesite=lax`;
}
