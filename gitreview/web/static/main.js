/** Start what this screen needs. */

import * as actions from "./actions.js";
import * as composer from "./composer.js";
import { field, on, page } from "./dom.js";
import * as editor from "./editor.js";
import * as files from "./files.js";
import * as going from "./going.js";
import * as keys from "./keys.js";
import * as live from "./live.js";
import * as search from "./search.js";
import * as selection from "./selection.js";
import { post } from "./server.js";
import * as sidebar from "./sidebar.js";
import { restorers } from "./steady.js";

/** Tell the server which code has been on the screen, since no GET may write. */
function reportLooks() {
  let reported = "";
  const report = () => {
    const { tree = "" } = page.dataset;
    if (tree !== reported) post("shown", { tree: (reported = tree) }).catch(() => (reported = ""));
  };
  restorers.push(report);
  report();
}

/** A review that git alone has merged is closed on our word, since no GET may write. */
function noticeMerges() {
  let asked = "";
  const ask = async () => {
    if (asked === page.dataset.live) return;
    asked = page.dataset.live ?? "";
    const reply = await post("notice-merges").catch(() => null);
    if (reply?.closed.length) await live.refresh();
  };
  restorers.push(ask);
  ask();
}

function searchReviews() {
  on("submit", "#find-review", (_, event) => event.preventDefault());
  on("input", "#find-review", (form) => {
    const address = new URL(location.href);
    address.searchParams.set("q", field("input", form).value);
    history.replaceState(null, "", address);
    return live.refresh();
  });
}

for (const module of [live, actions, editor, keys]) module.start();
on("click", "#toggle-theme", keys.toggleTheme);
if (page.dataset.screen === "inbox") searchReviews();
if (["inbox", "overview", "changes"].includes(page.dataset.screen ?? "")) noticeMerges();
if (page.dataset.screen === "changes") {
  for (const module of [files, sidebar, search, going]) module.start();
  selection.start(composer.comment);
  reportLooks();
}
if (page.dataset.review) composer.start();
