// Threads in the editor, on the Comments API.

import { basename } from "node:path";
import * as vscode from "vscode";
import type { Lines, Side, Thread } from "./server";
import { rangeOf, SCHEME, Widget } from "./widget";

const REPLY_BOX = /commentinput-.*gitreview\.\d+\.md/;

export interface Placed {
  folder: string;
  thread: Thread;
}

export class Threads implements vscode.Disposable {
  private readonly controller = vscode.comments.createCommentController(SCHEME, "Git Review");
  private readonly drawn = new Map<string, Widget>();
  private readonly subscriptions: vscode.Disposable[];
  private readonly typedIn = new Set<vscode.TextDocument>();
  private wanted = new Map<string, Placed>();
  private enabled = false;

  constructor() {
    this.controller.options = { prompt: "Reply…", placeHolder: "Write a comment, in Markdown" };
    this.subscriptions = [
      this.controller,
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
        provideTextDocumentContent: (uri) => this.find(uri.query)?.thread.snapshot ?? "",
      }),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (document.uri.scheme !== "comment" || !REPLY_BOX.test(document.uri.path)) return;
        if (document.getText().trim()) this.typedIn.add(document);
        else if (this.typedIn.delete(document)) this.sweep();
      }),
      // A box keeps its document after its editor has gone, and is given a new one on return.
      vscode.window.onDidChangeVisibleTextEditors(() => this.typedIn.clear()),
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
      provideCommentingRanges: ({ uri, lineCount }) =>
        enabled && ["file", "git"].includes(uri.scheme)
          ? { enableFileComments: true, ranges: [new vscode.Range(0, 0, lineCount - 1, 0)] }
          : [],
    };
  }

  /** Show the open threads, given where they are in the work tree and in the versions on show. */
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

  /** Remove threads that have gone. VS Code does not say which is typed in, so any in sight wait. */
  private sweep(): void {
    const inSight = vscode.window.visibleTextEditors.map(({ document }) => document.uri.toString());
    for (const [key, { view, notes }] of this.drawn) {
      if (this.wanted.has(key)) continue;
      const isTyping =
        this.typedIn.size > 0 || notes.some(({ mode }) => mode === vscode.CommentMode.Editing);
      const isExpanded = view.collapsibleState === vscode.CommentThreadCollapsibleState.Expanded;
      if (isTyping && isExpanded && inSight.includes(view.uri.toString())) {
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

  /** Go to a thread. One that is not drawn, being resolved, leads to its lines. */
  async reveal(listed: Thread): Promise<void> {
    const thread = this.find(listed.id)?.thread ?? listed;
    if (thread.uri === null || (thread === listed && thread.side === "old")) return;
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
  const path = thread.file === null ? "/Whole review" : `/(as it was) ${basename(thread.file)}`;
  const uri = vscode.Uri.from({ scheme: SCHEME, path, query: thread.id }).toString();
  return {
    ...thread,
    uri,
    range: { startLine: 1, endLine: thread.snapshot?.split("\n").length ?? 1 },
  };
}

export function linesOf(range: vscode.Range | undefined): Lines | null {
  if (!range) return null;
  // A selection of whole lines ends at the start of the next.
  const isPastEnd = !range.isSingleLine && range.end.character === 0;
  return { startLine: range.start.line + 1, endLine: range.end.line + (isPastEnd ? 0 : 1) };
}

/** The stored versions on show, each with the side of a diff that it is on. */
export function versions(): Map<string, Side> {
  const inputs = vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs.map(({ input }) => input));
  const diffs = inputs.filter((input) => input instanceof vscode.TabInputTextDiff);
  const sides: [vscode.Uri, Side][] = [
    ...vscode.window.visibleTextEditors.map(({ document }): [vscode.Uri, Side] => [
      document.uri,
      "new",
    ]),
    ...diffs.map(({ modified }): [vscode.Uri, Side] => [modified, "new"]),
    ...diffs.map(({ original }): [vscode.Uri, Side] => [original, "old"]),
  ];
  return new Map(sides.filter(([uri]) => uri.scheme === "git").map(([u, s]) => [u.toString(), s]));
}
