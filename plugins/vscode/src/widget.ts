// One thread in the editor. A refresh changes it in place, so that what is being typed stays.

import * as vscode from "vscode";
import type { Comment, Thread } from "./answers";
import { Pin, rangeOfLines } from "./pin";
import * as words from "./words";

export const SCHEME = "gitreview";

export class Widget {
  readonly view: vscode.CommentThread;
  notes: Note[];
  readonly pin: Pin;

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
    this.pin = new Pin(this.view);
  }

  update(thread: Thread): this {
    const said = (t: Thread) => JSON.stringify([t.comments, t.mine, t.status, words.formerCode(t)]);
    const isSame = said(this.thread) === said(thread);
    this.thread = thread;
    this.pin.place(rangeOf(thread, this.view.uri));
    const { Resolved, Unresolved } = vscode.CommentThreadState;
    this.view.state = thread.waitingOn || thread.status === "open" ? Unresolved : Resolved;
    this.view.label = words.outdated(thread) + words.status(thread);
    this.view.contextValue = words.offers(thread);
    if (!isSame) {
      const known = new Map(this.notes.map((note) => [note.data.id, note]));
      this.notes = thread.comments.map((c) => (known.get(c.id) ?? new Note(this, c)).update(c));
      // A comment that was deleted under an edit stays, or the typed text would go with it.
      const isEdited = (note: Note) => note.mode === vscode.CommentMode.Editing;
      this.notes = [...new Set([...this.notes, ...[...known.values()].filter(isEdited)])];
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
    this.contextValue = thread.mine.includes(data.id)
      ? words.joined(thread.status === "open" && "editable", "deletable")
      : "";
    this.timestamp = isNaN(Date.parse(data.createdAt)) ? undefined : new Date(data.createdAt);
    if (this.mode === vscode.CommentMode.Preview) {
      const isFirst = data.id === thread.comments[0]?.id;
      // The comment comes first, as the Comments panel shows only how the text begins.
      this.body = words.markdown(data.body + (isFirst ? words.formerCode(thread) : ""));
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
  if (anchor !== "outdated" || uri.scheme === SCHEME) return rangeOfLines(range, uri);
  const start = rangeOfLines(range, uri).start.with({ character: 0 });
  return new vscode.Range(start, start);
}
