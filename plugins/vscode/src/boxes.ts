// The boxes that text is typed in. Each is begun as it opens, and its text outlasts the window.

import { existsSync } from "node:fs";
import * as vscode from "vscode";
import type { Folder, Lines, Manner, Target, Thread } from "./answers";
import { Inputs, isEditBox, isThreadBox } from "./inputs";
import { documentOf, heightOf, Pin, rangeOfLines } from "./pin";
import type { Server } from "./server";
import { type Threads, versions } from "./threads";
import { type Kept, Unsent } from "./unsent";
import { type Note, SCHEME } from "./widget";
import * as words from "./words";

const KEY = "unsent";

/** A thread, for a new comment or a reply, or a comment that is being edited. */
export type Owner = vscode.CommentThread | vscode.Comment;

interface Box {
  unsent: Unsent;
  view: vscode.CommentThread;
  /** Only a box that stands alone has one. The others are in a widget, which has its own. */
  pin?: Pin;
  /** VS Code makes a new one whenever the box comes back into sight. */
  input?: vscode.TextDocument;
  /** The version of the file that it was last placed in. */
  version?: number;
  /** What an edit began with. */
  original?: string;
}

/** What was on show as a box opened. Much can change before we learn which box it is. */
interface Shown {
  folders: Folder[];
  texts: Map<vscode.TextDocument, string>;
}

export class Boxes implements vscode.Disposable {
  private readonly boxes = new Map<Owner, Box>();
  private readonly inputs = new Inputs();
  private readonly views = new WeakMap<object, Promise<vscode.CommentThread | undefined>>();
  private readonly subscriptions = [
    this.inputs,
    vscode.workspace.onDidOpenTextDocument((input) => this.opened(input)),
    vscode.workspace.onDidChangeTextDocument((event) => this.changed(event)),
    vscode.window.onDidChangeVisibleTextEditors(() => this.dropClosed()),
  ];
  private saving: Promise<void> = Promise.resolve();
  private isSaveDue = false;

  constructor(
    private readonly server: Server,
    private readonly threads: Threads,
    private readonly folders: () => Folder[],
    private readonly memory: vscode.Memento,
  ) {
    threads.isTypedIn = (view) => [...this.boxes.values()].some((box) => box.view === view);
    memory.get<Kept[]>(KEY, []).forEach((kept) => this.restore(kept));
  }

  dispose(): void {
    this.subscriptions.forEach((subscription) => subscription.dispose());
  }

  beginEdit(note: Note): void {
    const { folder, view } = note.parent;
    const { id, body } = note.data;
    const title = `Unsent edit of "${words.summary(body)}"`;
    this.begin(note, view, { uri: folder, comment: id }, title, note.data.private);
    const box = this.boxes.get(note)!;
    box.original = box.unsent.kept.body = body;
  }

  async send(owner: Owner, body: string, manner: Manner): Promise<Thread> {
    const box = "uri" in owner ? this.boxIn(owner) : this.boxes.get(owner);
    if (!box) throw new vscode.CancellationError();
    const thread = await box.unsent.send(body, manner);
    this.drop(owner);
    return thread;
  }

  drop(owner: Owner): void {
    const box = this.boxes.get(owner);
    this.boxes.delete(owner);
    if (box?.pin) box.view.dispose();
    this.threads.sweep();
    this.save();
  }

  areIn(uri: vscode.Uri): boolean {
    return [...this.boxes.values()].some(({ view }) => view.uri.toString() === uri.toString());
  }

  /** Put each new comment's box under the code that it was begun on. */
  async place(): Promise<void> {
    for (const box of [...this.boxes.values()]) {
      const { uri, text, range } = box.unsent.kept.target;
      const document = documentOf(box.view.uri);
      if (!box.pin || !document || !range || text === undefined) continue;
      const { version } = document;
      if (version === box.version) continue;
      const now = await this.server.follow({ uri, text, range }).catch(() => undefined);
      if (now === undefined || version !== document.version) continue;
      box.version = version;
      box.pin.place(rangeOfLines(now ?? range, document.uri));
    }
  }

  private opened(input: vscode.TextDocument): void {
    if (!isThreadBox(input)) return;
    const documents = vscode.window.visibleTextEditors.map(({ document }) => document);
    const texts = new Map(documents.map((document) => [document, document.getText()]));
    const shown = { folders: this.folders(), texts };
    const found = this.inputs.threadOf(input);
    this.views.set(input, found);
    void found.then((view) => {
      const box = view && !view.comments.length && this.boxIn(view, shown);
      if (box) box.input ??= input;
    });
  }

  private async changed(event: vscode.TextDocumentChangeEvent): Promise<void> {
    this.boxes.forEach(({ pin }) => pin?.notice(event));
    const input = event.document;
    if (!event.contentChanges.length || input.uri.scheme !== "comment") return;
    const view = await this.views.get(input);
    const body = plain(input.getText());
    const box = view ? (body ? this.boxIn(view) : this.boxes.get(view)) : this.edited(input, body);
    // The same thread in a second editor has a box of its own, which begins empty.
    if (!box || (!body && box.input !== input)) return;
    box.input = input;
    box.unsent.kept.body = body;
    if (view && !body && !box.pin) this.drop(view);
    else this.save();
  }

  /** VS Code closes a new comment's box without a word, as it does on Escape. */
  private async dropClosed(): Promise<void> {
    for (const [owner, { view, input }] of [...this.boxes]) {
      if (owner === view && input && !(await this.inputs.threadOf(input))) this.drop(view);
    }
  }

  /** The box of an edit is known by the text that it is first given. */
  private edited(input: vscode.TextDocument, body: string): Box | undefined {
    if (!isEditBox(input)) return undefined;
    const edits = [...this.boxes].filter(([owner]) => !("uri" in owner)).map(([, box]) => box);
    const alike = edits.filter((box) => body && box.unsent.kept.body === body);
    return edits.find((box) => box.input === input) ?? alike.find((box) => !box.input) ?? alike[0];
  }

  private boxIn(view: vscode.CommentThread, shown?: Shown): Box | undefined {
    if (this.boxes.has(view)) return this.boxes.get(view);
    const placed = this.threads.of(view);
    if (placed) {
      const { id, body } = placed.thread;
      const title = `Unsent reply to "${words.summary(body)}"`;
      this.begin(view, view, { uri: placed.folder, thread: id }, title, placed.thread.private);
    } else if (!view.comments.length) {
      this.beginComment(view, shown);
    }
    return this.boxes.get(view);
  }

  private beginComment(view: vscode.CommentThread, shown?: Shown): void {
    const isOnReview = view.uri.scheme === SCHEME;
    const [uri, document] = [
      isOnReview ? view.uri.query : view.uri.toString(),
      documentOf(view.uri),
    ];
    const range = view.range && document && !isOnReview ? linesOf(view.range, document) : null;
    // A comment on a whole file quotes none of it, and the file may not be text.
    const text = range && document ? (shown?.texts.get(document) ?? document.getText()) : undefined;
    const folder = folderOf(vscode.Uri.parse(uri), shown?.folders ?? this.folders());
    const isPrivate = !!folder?.reviews.find(({ active }) => active)?.private;
    const target = { uri, range, side: versions().get(uri), text, review: folder?.name };
    this.begin(view, view, target, "Unsent comment", isPrivate);
    const version = text === document?.getText() ? document?.version : undefined;
    Object.assign(this.boxes.get(view)!, { pin: new Pin(view), version });
  }

  /** `isPrivate` is what was on show, and the server is held to it. */
  private begin(
    owner: Owner,
    view: vscode.CommentThread,
    target: Target,
    title: string,
    isPrivate: boolean,
  ): void {
    const begun = { id: "", review: target.review ?? null, private: isPrivate };
    const at = { uri: view.uri.toString(), line: view.range?.end.line };
    const unsent = new Unsent(this.server, { target, begun, title, ...at, body: "" });
    this.boxes.set(owner, { unsent, view });
    void unsent.begin().then(() => this.save());
  }

  /** No box can be given text, except that of a comment being edited. So it comes back as one. */
  private restore(kept: Kept): void {
    const note: vscode.Comment = {
      author: { name: "You" },
      body: kept.body,
      mode: vscode.CommentMode.Editing,
      contextValue: "unsent",
    };
    const range =
      kept.line === undefined ? undefined : new vscode.Range(kept.line, 0, kept.line, 0);
    let uri = vscode.Uri.parse(kept.uri);
    if (uri.scheme === "file" && !existsSync(uri.fsPath)) {
      uri = vscode.Uri.from({ scheme: SCHEME, path: "/Unsent text" });
    }
    const view = this.threads.controller.createCommentThread(uri, range!, [note]);
    view.label = kept.title;
    view.canReply = false;
    view.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
    this.boxes.set(note, { unsent: new Unsent(this.server, kept), view, pin: new Pin(view) });
    if (!documentOf(uri)) void offer(view);
  }

  /** A window gives no notice that it is closing, so this is done at every key, one at a time. */
  private save(): void {
    if (this.isSaveDue) return;
    this.isSaveDue = true;
    const write = async () => {
      this.isSaveDue = false;
      const typed = [...this.boxes.values()].flatMap(({ unsent: { kept }, original }) =>
        kept.body.trim() && kept.body !== original ? [kept] : [],
      );
      await this.memory.update(KEY, typed);
    };
    this.saving = this.saving.then(write, write);
  }
}

async function offer({ uri, range, label }: vscode.CommentThread): Promise<void> {
  const message = words.inert(`Git Review: ${label} was kept.`);
  if (await vscode.window.showInformationMessage(message, "Show")) {
    await vscode.window.showTextDocument(uri, { selection: range });
  }
}

function folderOf({ path }: vscode.Uri, folders: Folder[]): Folder | undefined {
  const around = folders.filter(({ uri }) =>
    `${path}/`.startsWith(`${vscode.Uri.parse(uri).path}/`),
  );
  const innermost = around.sort((a, b) => b.uri.length - a.uri.length)[0];
  return innermost?.error ? undefined : innermost;
}

function plain(text: string): string {
  return text.replaceAll("\r\n", "\n");
}

function linesOf(range: vscode.Range, document: vscode.TextDocument): Lines {
  // A selection of whole lines ends at the start of the next. So does a drag to a blank line.
  const editors = vscode.window.visibleTextEditors.filter((one) => one.document === document);
  const isSelection = editors.some(({ selection }) => selection.isEqual(range));
  const isBlank = !document.lineAt(document.validatePosition(range.end)).text;
  const isPastEnd = !range.isSingleLine && !range.end.character && (isSelection || !isBlank);
  const endLine = Math.min(range.end.line + Number(!isPastEnd), heightOf(document));
  return { startLine: Math.min(range.start.line + 1, endLine), endLine };
}
