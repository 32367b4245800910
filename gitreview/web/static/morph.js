/**
 * Make an element like a newly drawn one while keeping it, and so its focus and typed text.
 *
 * What is marked `data-keep` is the script's own, as are `style` and attributes named `data-is-*`.
 */

/** @param {Node} node */
const isKept = (node) => node instanceof Element && node.hasAttribute("data-keep");
/** @param {Node} node */
const isAdded = (node) => node instanceof Element && node.matches(".composer");
/** If it vanished, the rest of a sentence would be taken for shortcuts. @param {Node} node */
const isTypedIn = (node) => node instanceof Element && node.matches("dialog[open]:has(.editor)");
/** @param {Node} node */
const idOf = (node) => (node instanceof Element ? node.id : "");

/** @type {(old: Element, fresh: Element) => void} */
export function morph(old, fresh) {
  if (isKept(old) || old.isEqualNode(fresh)) return;
  copyAttributes(old, fresh);
  // The page holds only a place for each file, whose content is fetched apart.
  if (!old.matches(".file") || fresh.firstChild) morphChildren(old, fresh);
}

/** @type {(old: Element, fresh: Element) => void} */
function copyAttributes(old, fresh) {
  // What the reader opened or closed stays so, until the thing itself changes state.
  const keepsOpen = old.getAttribute("data-state") === fresh.getAttribute("data-state");
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    const isOurs =
      name === "style" || name.startsWith("data-is-") || (name === "open" && keepsOpen);
    if (isOurs || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
    if (name === "checked" && old instanceof HTMLInputElement) old.checked = value !== null;
  }
}

/** @type {(old: Element, fresh: Element) => void} */
function morphChildren(old, fresh) {
  const wanted = new Set([...fresh.childNodes].map(idOf));
  /** @param {Node} node */
  const isGone = (node) => idOf(node) && !wanted.has(idOf(node));
  for (const node of Array.from(old.childNodes)) {
    if (isGone(node) && !isTypedIn(node)) node.remove();
  }
  const spare = [...old.childNodes].filter((node) => !isAdded(node) && !isGone(node));
  let at = 0;
  for (const node of Array.from(fresh.childNodes)) {
    const id = idOf(node);
    const index = id ? spare.findIndex((each, n) => n >= at && idOf(each) === id) : at;
    const match = spare[index];
    const isAlike = match?.nodeName === node.nodeName && idOf(match) === id;
    if (!match || !isAlike || isKept(match) !== isKept(node)) {
      old.insertBefore(node, spare[at] ?? null);
      continue;
    }
    for (const passed of spare.slice(at, index)) passed.remove();
    at = index + 1;
    if (match instanceof Element && node instanceof Element) morph(match, node);
    else if (match.nodeValue !== node.nodeValue) match.nodeValue = node.nodeValue;
  }
  for (const left of spare.slice(at)) left.remove();
}
