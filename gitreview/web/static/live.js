/** Keep the page up to date, and say when the server is gone. */

import { all, coalesced, complain, one, page } from "./dom.js";
import { settled } from "./files.js";
import { morph } from "./morph.js";
import { Failure, get } from "./server.js";
import { steadily } from "./steady.js";

const MINUTE = 60_000;
/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const UNITS = [
  ["day", 1440],
  ["hour", 60],
  ["minute", 1],
];

/** @type {EventSource | undefined} */
let source;
let hasFailed = false;

export const refresh = coalesced(async () => {
  try {
    const response = await get(location.href, { headers: { "X-Refresh": "1" } });
    const drawn = new DOMParser().parseFromString(await response.text(), "text/html");
    document.title = drawn.title;
    steadily(() => morph(page, /** @type {HTMLElement} */ (one("#page", drawn))));
    if (hasFailed) one(".toast.failed")?.remove();
    hasFailed = false;
    await settled();
  } catch (error) {
    hasFailed = true;
    if (!(error instanceof Failure && error.code === "offline")) complain(error);
  }
});

/** A hidden tab does not listen: a browser allows only six connections to one server. */
function listen() {
  source?.close();
  if (document.hidden) return;
  const own = (source = new EventSource("/events"));
  own.onmessage = ({ data }) => {
    one("#offline")?.setAttribute("hidden", "");
    if (data !== page.dataset.live) refresh();
  };
  own.onerror = () => {
    // Leaving the page ends the stream too, which is no cause for alarm.
    setTimeout(() => {
      if (source === own && own.readyState !== own.OPEN) one("#offline")?.removeAttribute("hidden");
    }, 300);
    if (own.readyState === own.CLOSED) setTimeout(listen, 2000);
  };
}

function tellTimes() {
  const format = new Intl.RelativeTimeFormat("en");
  for (const time of all("time")) {
    const at = new Date(time.getAttribute("datetime") ?? "");
    const minutes = (Date.now() - at.getTime()) / MINUTE;
    const [unit, length] = UNITS.find(([, each]) => minutes >= each) ?? [];
    time.title = at.toLocaleString();
    if (unit && length && minutes < 30 * 1440) {
      time.textContent = format.format(-Math.floor(minutes / length), unit);
    }
  }
}

export function start() {
  document.addEventListener("visibilitychange", listen);
  listen();
  tellTimes();
  setInterval(tellTimes, MINUTE);
}
