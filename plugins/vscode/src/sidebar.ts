// The tree of reviews, their threads by file, and their comments.

import { basename, posix } from "node:path";
import * as vscode from "vscode";
import type { Comment, Folder, Review, Thread } from "./answers";
import type { Server } from "./server";
import * as words from "./words";

const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;

/** A row, with what it is and everything that it lies under. */
export interface Row {
  folder: Folder;
  review?: Review;
  /** The threads of one file, of one commit or of the whole review. */
  group?: Thread[];
  thread?: Thread;
  comment?: Comment;
}

export class Sidebar implements vscode.TreeDataProvider<Row> {
  private readonly changes = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changes.event;
  private folders: Folder[] = [];

  constructor(private readonly server: Server) {}

  show(folders: Folder[]): void {
    this.folders = folders.filter(({ error }) => error?.code !== "not_a_repository");
    this.changes.fire(undefined);
  }

  async getChildren(row?: Row): Promise<Row[]> {
    if (!row) {
      const [only, ...others] = this.folders;
      if (only && !only.error && !others.length) return this.getChildren({ folder: only });
      return this.folders.map((folder) => ({ folder }));
    }
    const { folder, review, group, thread } = row;
    if (thread) return thread.comments.map((comment) => ({ ...row, comment }));
    if (group) return group.map((thread) => ({ ...row, thread }));
    if (!review) return activeFirst(folder.reviews).map((review) => ({ folder, review }));
    // The review may just have been deleted, in which case the tree is about to change.
    const threads = await this.server
      .threads({ uri: folder.uri, review: review.id })
      .catch(() => []);
    return grouped(threads).map((group) => ({ ...row, group }));
  }

  getTreeItem(row: Row): vscode.TreeItem {
    const { folder, review, group, thread, comment } = row;
    const subject = group && words.subject(group[0]!);
    const id = [folder.uri, review?.id, subject, thread?.id, comment?.id].join(" ");
    if (!review) return { id, ...folderItem(folder) };
    if (!group) return { id: `${id} ${review.active}`, ...reviewItem(review) };
    if (!thread) return { id, ...groupItem(group[0]!) };
    const command = { command: "gitReview.openComment", title: "Go to Thread", arguments: [row] };
    return { id, command, ...(comment ? commentItem(comment, thread) : threadItem(thread)) };
  }
}

export function activeFirst(reviews: Review[]): Review[] {
  const rank = (review: Review) => (review.active ? 0 : review.state === "open" ? 1 : 2);
  return [...reviews].sort((a, b) => rank(a) - rank(b) || a.name.localeCompare(b.name));
}

export function nameOf(folder: Folder): string {
  return basename(vscode.Uri.parse(folder.uri).fsPath);
}

export function describe(review: Review): string {
  const state = review.mergedAs
    ? "merged"
    : review.state === "closed"
      ? "closed"
      : `${review.open} open`;
  return words.joined(review.active && "active", state, review.private && "private");
}

/** The whole review comes first. In a file, open threads do, by line. */
function grouped(threads: Thread[]): Thread[][] {
  const groups = new Map<string, Thread[]>();
  const line = ({ range }: Thread) => range?.startLine ?? 0;
  const keyOf = ({ file, commit }: Thread) =>
    file ? `file ${file}` : commit ? `commit ${commit}` : "";
  threads.sort(
    (a, b) =>
      keyOf(a).localeCompare(keyOf(b)) ||
      Number(!a.waitingOn) - Number(!b.waitingOn) ||
      line(a) - line(b),
  );
  for (const thread of threads)
    groups.set(keyOf(thread), [...(groups.get(keyOf(thread)) ?? []), thread]);
  return [...groups.values()];
}

function groupItem(first: Thread): vscode.TreeItem {
  const subject = words.subject(first);
  return {
    label: posix.basename(subject),
    description: words.folder(subject),
    tooltip: subject,
    iconPath: new vscode.ThemeIcon(first.file ? "file" : first.commit ? "git-commit" : "note"),
    collapsibleState: Expanded,
  };
}

function folderItem(folder: Folder): vscode.TreeItem {
  const problem = folder.error ? `${folder.error.message}. ${folder.error.hint}` : undefined;
  return {
    label: nameOf(folder),
    description: problem,
    tooltip: problem,
    iconPath: new vscode.ThemeIcon(problem ? "warning" : "repo"),
    collapsibleState: problem ? None : Expanded,
  };
}

function reviewItem(review: Review): vscode.TreeItem {
  return {
    label: review.name,
    description: describe(review),
    iconPath: new vscode.ThemeIcon(review.active ? "target" : "git-pull-request"),
    contextValue: words.joined(!review.active && "makeActive", "deleteReview"),
    collapsibleState: review.active ? Expanded : Collapsed,
  };
}

function threadItem(thread: Thread): vscode.TreeItem {
  const description = words.status(thread);
  const line = thread.range ? `${thread.range.startLine}: ` : "";
  const [icon, colour] = !thread.waitingOn
    ? ["pass", "testing.iconPassed"]
    : thread.waitingOn === "reviewer"
      ? ["comment-unresolved", "notificationsInfoIcon.foreground"]
      : ["comment", "icon.foreground"];
  return {
    label: line + words.outdated(thread) + words.summary(thread.body),
    description,
    tooltip: `${description}\n\n${thread.body.slice(0, 1000)}`,
    iconPath: new vscode.ThemeIcon(icon, new vscode.ThemeColor(colour)),
    contextValue: words.offers(thread),
    collapsibleState: Collapsed,
  };
}

function commentItem(comment: Comment, thread: Thread): vscode.TreeItem {
  return {
    label: [words.who(comment), words.summary(comment.body)].filter(Boolean).join(": "),
    description: words.marks(comment, thread),
    tooltip: comment.body.slice(0, 1000),
    iconPath: new vscode.ThemeIcon(comment.agent ? "hubot" : "account"),
  };
}
