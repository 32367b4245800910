// One thread in the editor. A refresh changes it in place, so that what is being typed stays.

import * as vscode from "vscode";
import type { Comment, Thread } from "./server";
import * as words from "./words";

export const SCHEME = "gitreview";

export class Widget {
  readonly view: vscode.CommentThread;
  notes: Note[];
  private version: number | undefined;

  constructor(
    controller: vscode.CommentController,
    readonly folder: string,
    public thread: Thread,
  ) {
    const uri = vscode.Uri.parse(thread.uri ?? "");
    // Made without its comments, a thread would open its reply box and take the keyboard.
    this.notes = thread.comments.map((comment) => new Note(this, comment).update(comment));
    // The API takes no range for a thread on a file, though its typings do not say so.
    this.view = controller.createCommentThread(uri, rangeOf(thread, uri)!, this.notes);
    this.view.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
    this.view.state = vscode.CommentThreadState.Unresolved;
  }

  update(thread: Thread): this {
    const said = (t: Thread) => JSON.stringify([t.comments, t.mine, t.status, words.formerCode(t)]);
    const isSame = said(this.thread) === said(thread);
    this.thread = thread;
    // An edit can shift the widget though its code stays, and only a new range puts it back.
    const version = documentOf(this.view.uri)?.version;
    if (version !== this.version) this.view.range = undefined;
    this.version = version;
    this.view.range = rangeOf(thread, this.view.uri);
    this.view.label = words.outdated(thread) + words.status(thread);
    this.view.contextValue = words.offers(thread);
    if (!isSame) {
      const known = new Map(this.notes.map((note) => [note.data.id, note]));
      this.notes = thread.comments.map((c) => (known.get(c.id) ?? new Note(this, c)).update(c));
      this.view.comments = this.notes;
    }
    return this;
  }
}

/** One comment. VS Code knows it by identity. */
export class Note implements vscode.Comment {
  mode = vscode.CommentMode.Preview;
  body: string | vscode.MarkdownString = "";
  author = { name: "" };
  label?: string;
  contextValue?: string;
  timestamp?: Date;

  constructor(
    readonly parent: Widget,
    public data: Comment,
  ) {}

  update(data: Comment): this {
    const thread = this.parent.thread;
    this.data = data;
    this.author = { name: words.who(data) };
    this.label = words.marks(data, thread);
    this.contextValue = thread.status === "open" && thread.mine.includes(data.id) ? "editable" : "";
    this.timestamp = isNaN(Date.parse(data.createdAt)) ? undefined : new Date(data.createdAt);
    if (this.mode === vscode.CommentMode.Preview) {
      const isFirst = data.id === thread.comments[0]?.id;
      this.body = words.markdown((isFirst ? words.formerCode(thread) : "") + data.body);
    }
    return this;
  }

  setEditing(editing: boolean): void {
    this.mode = editing ? vscode.CommentMode.Editing : vscode.CommentMode.Preview;
    this.body = this.data.body;
    this.update(this.data);
    this.parent.view.comments = this.parent.notes;
  }
}

export function rangeOf({ range, anchor }: Thread, uri: vscode.Uri): vscode.Range | undefined {
  if (range === null) return undefined;
  // Other code has taken an outdated thread's place, and must not be lit up as its own.
  const whole =
    anchor === "outdated" && uri.scheme !== SCHEME
      ? new vscode.Range(range.startLine - 1, 0, range.startLine - 1, 0)
      : new vscode.Range(range.startLine - 1, 0, range.endLine - 1, 100_000);
  return documentOf(uri)?.validateRange(whole) ?? whole;
}

function documentOf(uri: vscode.Uri): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find((open) => open.uri.toString() === uri.toString());
}
