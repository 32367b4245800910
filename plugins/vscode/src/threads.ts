// Threads in the editor, on the Comments API.

import { basename } from "node:path";
import * as vscode from "vscode";
import { OLD_SCHEME, type Side, type Thread } from "./answers";
import { heightOf } from "./pin";
import { rangeOf, SCHEME, Widget } from "./widget";
import * as words from "./words";

export interface Placed {
  folder: string;
  thread: Thread;
}

export class Threads implements vscode.Disposable {
  readonly controller = vscode.comments.createCommentController(SCHEME, "Git Review");
  private readonly drawn = new Map<string, Widget>();
  private readonly subscriptions: vscode.Disposable[];
  private wanted = new Map<string, Placed>();
  private enabled = false;
  isTypedIn: (view: vscode.CommentThread) => boolean = () => false;

  constructor() {
    this.controller.options = { prompt: "Reply…", placeHolder: "Write a comment, in Markdown" };
    this.subscriptions = [
      this.controller,
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
        provideTextDocumentContent: (uri) => this.find(uri.query)?.thread.snapshot ?? "",
      }),
      vscode.workspace.onDidChangeTextDocument((event) =>
        this.drawn.forEach(({ pin }) => pin.notice(event)),
      ),
    ];
  }

  dispose(): void {
    this.subscriptions.forEach((subscription) => subscription.dispose());
  }

  /** Whether the gutter offers to comment. */
  enable(enabled: boolean): void {
    if (enabled === this.enabled) return;
    this.enabled = enabled;
    this.controller.commentingRangeProvider = {
      provideCommentingRanges(document) {
        if (!enabled || !["file", "git", OLD_SCHEME].includes(document.uri.scheme)) return [];
        const height = heightOf(document);
        const ranges = height ? [new vscode.Range(0, 0, height - 1, 0)] : [];
        return { enableFileComments: true, ranges };
      },
    };
  }

  /** Show these threads, given where they are in the work tree and in the versions on show. */
  draw(inFiles: Placed[], inVersions: Placed[]): void {
    const elsewhere = new Set(inVersions.map(({ thread }) => thread.id));
    const placed = inFiles
      .filter(({ thread }) => thread.side === "new" || !elsewhere.has(thread.id))
      .map(({ folder, thread }) => ({ folder, thread: withPage(thread) }));
    const keyOf = ({ thread }: Placed) => `${thread.id} ${thread.uri}`;
    this.wanted = new Map([...placed, ...inVersions].map((one) => [keyOf(one), one]));
    for (const [key, { folder, thread }] of this.wanted) {
      const drawn = this.drawn.get(key) ?? new Widget(this.controller, folder, thread);
      this.drawn.set(key, drawn.update(thread));
    }
    this.sweep();
  }

  /** Remove the threads that have gone, except those that are being typed in. */
  sweep(): void {
    for (const [key, { view }] of this.drawn) {
      if (this.wanted.has(key)) continue;
      if (this.isTypedIn(view)) {
        view.label = "no longer open here · kept while you type";
        view.contextValue = "";
      } else {
        view.dispose();
        this.drawn.delete(key);
      }
    }
  }

  areIn(uri: vscode.Uri): boolean {
    return [...this.drawn.values()].some(({ view }) => view.uri.toString() === uri.toString());
  }

  of(view: vscode.CommentThread): Placed | undefined {
    return [...this.drawn.values()].find((drawn) => drawn.view === view);
  }

  private find(id: string): Placed | undefined {
    return [...this.wanted.values()].find(({ thread }) => thread.id === id);
  }

  /** Such a comment has no file for its box, so it gets an empty page. */
  async beginOnReview(folder: string): Promise<void> {
    const uri = vscode.Uri.from({ scheme: SCHEME, path: "/Whole review", query: folder });
    await vscode.window.showTextDocument(uri);
    const view = this.controller.createCommentThread(uri, new vscode.Range(0, 0, 0, 0), []);
    view.label = "Comment on the whole review";
    view.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
  }

  async reveal(id: string): Promise<void> {
    const thread = this.find(id)?.thread;
    if (!thread?.uri) return;
    const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(thread.uri));
    const start = rangeOf(thread, document.uri)?.start ?? new vscode.Position(0, 0);
    await vscode.window.showTextDocument(document, { selection: new vscode.Range(start, start) });
    const view = this.drawn.get(`${thread.id} ${thread.uri}`)?.view;
    if (view) view.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
  }
}

/** A thread whose code is in no file gets a read-only page, which holds what the code was. */
function withPage(thread: Thread): Thread {
  if (thread.uri !== null && thread.side === "new") return thread;
  const path = thread.file ? `/(as it was) ${basename(thread.file)}` : `/${words.subject(thread)}`;
  const uri = vscode.Uri.from({ scheme: SCHEME, path, query: thread.id }).toString();
  return {
    ...thread,
    uri,
    range: { startLine: 1, endLine: thread.snapshot?.split("\n").length ?? 1 },
  };
}

/** The stored versions on show, each with the side of a diff that it is on. */
export function versions(): Map<string, Side> {
  const inputs = vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs.map(({ input }) => input));
  const diffs = inputs.filter((input) => input instanceof vscode.TabInputTextDiff);
  const sides: [vscode.Uri, Side][] = [
    ...vscode.window.visibleTextEditors.map(({ document }): [vscode.Uri, Side] => [
      document.uri,
      document.uri.scheme === OLD_SCHEME ? "old" : "new",
    ]),
    ...diffs.map(({ modified }): [vscode.Uri, Side] => [modified, "new"]),
    ...diffs.map(({ original }): [vscode.Uri, Side] => [original, "old"]),
  ];
  const stored = sides.filter(([uri]) => ["git", OLD_SCHEME].includes(uri.scheme));
  return new Map(stored.map(([u, s]) => [u.toString(), s]));
}
