// A view of the sidebar whose rows are all known at once.

import * as vscode from "vscode";
import type { Folder } from "./answers";
import { nameOf } from "./sidebar";

const { Expanded, None } = vscode.TreeItemCollapsibleState;
/** What fits in a row under another, at the sidebar's default width. */
const COLUMNS = 38;
const MOST_LINES = 12;
const LINE = new RegExp(`\\S.{0,${COLUMNS - 1}}(?=\\s|$)|\\S{${COLUMNS}}`, "gmu");

export interface Entry extends vscode.TreeItem {
  children?: Entry[];
}

export class Outline<E extends Entry = Entry> implements vscode.TreeDataProvider<Entry> {
  private readonly changes = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changes.event;
  readonly view: vscode.TreeView<E>;
  private entries: Entry[] = [];
  private drawn = "";

  constructor(id: string) {
    const options = { treeDataProvider: this, manageCheckboxStateManually: true };
    this.view = vscode.window.createTreeView<Entry>(id, options) as vscode.TreeView<E>;
  }

  /** Rows lie under their repository only if there are several. */
  show(parts: [Folder, Entry[]][]): void {
    const some = parts.filter(([, entries]) => entries.length);
    const entries = some.flatMap(([folder, children]): Entry[] =>
      parts.length > 1
        ? [{ label: nameOf(folder), iconPath: new vscode.ThemeIcon("repo"), children }]
        : children,
    );
    const drawn = JSON.stringify(entries);
    if (drawn === this.drawn) return;
    [this.entries, this.drawn] = [entries, drawn];
    this.changes.fire(undefined);
  }

  /** VS Code keeps a box as it was clicked, even if that did not take. */
  forget(): void {
    this.drawn = "";
  }

  getChildren(entry?: Entry): Entry[] {
    return entry ? (entry.children ?? []) : this.entries;
  }

  getTreeItem(entry: Entry): vscode.TreeItem {
    return { collapsibleState: entry.children?.length ? Expanded : None, ...entry };
  }
}

/** A row cannot wrap, so a paragraph becomes several. */
export function wrapped(text: string): Entry[] {
  const lines = text.match(LINE) ?? [];
  const shown = lines.length > MOST_LINES ? [...lines.slice(0, MOST_LINES - 1), "…"] : lines;
  return shown.map((description) => ({ label: "", description, tooltip: text }));
}

export function icon(name: string, colour = "icon.foreground"): vscode.ThemeIcon {
  return new vscode.ThemeIcon(name, new vscode.ThemeColor(colour));
}

export function running(name: string, argument: unknown): vscode.Command {
  return { command: `gitReview.${name}`, title: name, arguments: [argument] };
}
