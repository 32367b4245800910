// How threads are worded, and how other people's text is kept from acting.

import * as vscode from "vscode";
import type { Comment, Thread } from "./answers";

const SUGGESTION = /^( {0,3}(?:`{3,}|~{3,})) *suggestion *$/gm;
const CODE_OR_TAG_OR_BREAK =
  /^ {0,3}(`{3,}|~{3,})[^]*?(?:^ {0,3}\1|(?![^]))|^ {4}.*|`+[^`]*`+|\\.|<(?!https?:)|(?<=[^\s\\] ?)\n/gm;

// VS Code drops whatever looks like a tag, which would leave half of `List<String>`, and shows
// a single line break as a space.
const ESCAPES = new Map([
  ["<", "\\<"],
  ["\n", "  \n"],
]);

/** No HTML, no command links, and no images: one would tell its host who is reading, and when. */
export function markdown(body: string): vscode.MarkdownString {
  const mayHoldImage = /\][(:]/.test(body);
  const text = (mayHoldImage ? body.replaceAll("![", "! [") : body)
    .replace(CODE_OR_TAG_OR_BREAK, (found) => ESCAPES.get(found) ?? found)
    .replace(SUGGESTION, "**Suggested change**\n$1");
  const result = new vscode.MarkdownString(text);
  result.isTrusted = false;
  result.supportHtml = false;
  return result;
}

/** A link in a notification may run a command. */
export function inert(text: string): string {
  return text.replaceAll("](", "] (");
}

export async function confirm(question: string, detail: string, answer: string): Promise<boolean> {
  const options = { modal: true, detail };
  return (await vscode.window.showWarningMessage(question, options, answer)) === answer;
}

export function summary(body: string): string {
  const [first = ""] = body.split("\n", 1);
  return /^[`~]{3,} *suggestion/.test(first)
    ? "Suggested change"
    : first.slice(0, 200).replace(/\*\*(\w[^*]*\S)\*\*/g, "$1");
}

/** What a thread was left on, if that can no longer be seen above it. */
export function formerCode({ anchor, snapshot, uri }: Thread): string {
  const isGone = anchor === "outdated" || anchor === "edited";
  if (!isGone || !snapshot?.trim() || uri?.startsWith("gitreview:")) return "";
  const fence = "`".repeat(Math.max(2, ...(snapshot.match(/`+/g) ?? []).map((s) => s.length)) + 1);
  return `\n\n*It was left on:*\n${fence}\n${snapshot}\n${fence}`;
}

export function who(comment: Comment): string {
  return comment.agent ? `${comment.agent} (for ${comment.author})` : comment.author;
}

export function marks(comment: Comment, thread: Thread): string {
  return joined(
    comment.outcome?.replace("_", " "),
    comment.editedBy ? `(edited by ${comment.editedBy})` : comment.editedAt && "(edited)",
    comment.private && !thread.private && (comment.draft ? "draft" : "private"),
  );
}

/** What a thread is about: a file's path, a commit or the review. */
export function subject({ file, commit }: Thread): string {
  return file ?? (commit ? `Commit ${commit.slice(0, 7)}` : "Whole review");
}

export function folder(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

export function outdated(thread: Thread): string {
  return thread.anchor === "outdated" ? "[outdated] " : "";
}

export function status(thread: Thread): string {
  return joined(
    thread.status === "resolved" && (thread.waitingOn ? "new since it was resolved" : "resolved"),
    thread.addressedWithoutChange
      ? thread.nearby
        ? "addressed by a change nearby"
        : "addressed, but the code has not changed"
      : thread.outcome?.replace("_", " "),
    thread.draft ? "draft" : thread.waitingOn && `waits on the ${thread.waitingOn}`,
    thread.private && !thread.draft && "private",
    !thread.blocking && "nit",
    thread.side === "old" && "old side",
  );
}

/** The commands that fit a thread. Menus in package.json match on their names. */
export function offers(thread: Thread): string {
  return joined(
    "copyId",
    thread.waitingOn && "resolve",
    (thread.status === "resolved" || thread.waitingOn === "reviewer") && "reopen",
    thread.suggestion !== null && thread.outcome !== "addressed" && "apply",
  );
}

export function joined(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}
