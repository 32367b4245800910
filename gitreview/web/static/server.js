/** Requests to our own server. */

import { page } from "./dom.js";

export class Failure extends Error {
  /** @param {{code: string, text: string, message?: string}} reply */
  constructor({ code, text, message = "" }) {
    super(text);
    this.code = code;
    /** The server's own words, by which it is told that a refusal has been read. */
    this.refusal = message;
  }
}

/** @type {(address: string, options?: RequestInit) => Promise<Response>} */
export async function get(address, options) {
  const response = await fetch(address, options).catch(() => {
    const text = "The server does not answer.\nRun `git review web` again, and then try once more.";
    throw new Failure({ code: "offline", text });
  });
  if (response.ok) return response;
  throw new Failure(await response.json().catch(() => ({ code: "", text: response.statusText })));
}

/** @type {(action: string, body?: object, view?: string) => Promise<any>} */
export async function post(action, body = {}, view = page.dataset.view ?? "") {
  const headers = { "Content-Type": "application/json" };
  const options = { method: "POST", headers, body: JSON.stringify(body) };
  return (await get(`/api/${action}?${view}`, options)).json();
}

/** @type {(name: string, query: Record<string, unknown>) => string} */
export function part(name, query) {
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  const rest = new URLSearchParams(given.map(([key, value]) => [key, String(value)]));
  return `/parts/${name}?${page.dataset.view}&${rest}`;
}
