// Keep a thread or a box under its lines, whatever an edit does to VS Code's own idea of them.

import * as vscode from "vscode";
import type { Lines } from "./answers";

/** Changes to a thread reach the editor as one, 100 ms after the last. */
const SENT_MILLISECONDS = 110;
const PAUSE_MILLISECONDS = 1000;

export class Pin {
  private version: number | undefined;
  private isAdrift = false;
  private next: NodeJS.Timeout | undefined;
  private typedAt = 0;

  constructor(private readonly view: vscode.CommentThread) {
    this.version = documentOf(view.uri)?.version;
  }

  /**
   * A file that changed on disk is reloaded as one edit, from its first change to its last. That
   * sends the gutter's mark to the start of the edit, and the widget to its end.
   */
  notice({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    if (document.uri.scheme === "comment") this.typedAt = Date.now();
    const line = this.view.range?.end.line;
    if (line === undefined || document.uri.toString() !== this.view.uri.toString()) return;
    const isKnown = document.version - 1 === this.version;
    this.isAdrift ||= contentChanges.some(
      ({ range: { start, end } }) =>
        start.line < end.line && (!isKnown || (start.line <= line && line <= end.line)),
    );
  }

  place(range: vscode.Range | undefined): void {
    clearTimeout(this.next);
    if (range && this.isAdrift) return this.fetchBack(range);
    const version = documentOf(this.view.uri)?.version;
    // VS Code has shifted its copy of the range, and is not told of one that we think it has.
    if (version !== this.version) this.view.range = undefined;
    this.version = version;
    this.view.range = range;
  }

  /** The widget is moved only when the mark is, so both go by way of another line. */
  private fetchBack(range: vscode.Range): void {
    const wait = this.typedAt + PAUSE_MILLISECONDS - Date.now();
    if (wait > 0) {
      this.next = setTimeout(() => this.fetchBack(range), wait);
      return;
    }
    const aside = range.end.line ? range.end.line - 1 : 1;
    const version = documentOf(this.view.uri)?.version;
    this.move(new vscode.Range(aside, 0, aside, 0));
    this.next = setTimeout(() => {
      this.version = version;
      this.isAdrift = version !== documentOf(this.view.uri)?.version;
      this.move(range);
    }, 2 * SENT_MILLISECONDS);
  }

  private move(range: vscode.Range): void {
    this.view.range = range;
    // With its comments, the change is drawn at once, and not when the editor is next idle.
    this.view.comments = [...this.view.comments];
    const editor = vscode.window.activeTextEditor;
    if (editor?.document.uri.scheme === "comment") {
      setTimeout(() => refocus(editor).catch(() => undefined), SENT_MILLISECONDS);
    }
  }
}

/** A box that is moved loses the keyboard. Inserting a snippet is the one way to give it back. */
async function refocus(editor: vscode.TextEditor): Promise<void> {
  const { selection, selections } = editor;
  const options = { undoStopBefore: false, undoStopAfter: false };
  await editor.insertSnippet(new vscode.SnippetString(), selection.active, options);
  if (!selection.isEmpty) editor.selections = selections;
}

export function documentOf(uri: vscode.Uri): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find((open) => open.uri.toString() === uri.toString());
}

export function rangeOfLines({ startLine, endLine }: Lines, uri: vscode.Uri): vscode.Range {
  const whole = new vscode.Range(startLine - 1, 0, endLine - 1, 100_000);
  return documentOf(uri)?.validateRange(whole) ?? whole;
}

/** How many lines git counts. An editor shows one more after a final line end. */
export function heightOf(document: vscode.TextDocument): number {
  return document.lineCount - Number(!document.lineAt(document.lineCount - 1).text);
}
