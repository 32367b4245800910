// The reviews that wait on the user.

import * as vscode from "vscode";
import type { Folder, InboxItem } from "./answers";
import { type Entry, icon, Outline, running } from "./outline";
import type { Server } from "./server";
import * as words from "./words";

const MINUTE = 60_000;
const ICONS: Record<string, [string, string?]> = {
  review_requested: ["git-pull-request", "notificationsInfoIcon.foreground"],
  rereview: ["history", "notificationsWarningIcon.foreground"],
  replies: ["comment-discussion"],
  changes_requested: ["request-changes", "testing.iconFailed"],
  ready_to_merge: ["git-merge", "testing.iconPassed"],
};

export interface Waiting {
  uri: string;
  item: InboxItem;
}

export class Inbox implements vscode.Disposable {
  private readonly outline = new Outline("gitReview.inbox");
  private readonly timer = setInterval(() => void this.update(), MINUTE / 2);
  private readonly reminder = vscode.window.createStatusBarItem(vscode.StatusBarAlignment.Left);
  private updates = 0;
  private fetchedAt = 0;
  private fetching: Promise<void> | undefined;

  constructor(
    private readonly server: Server,
    private readonly folders: () => Folder[],
  ) {
    this.outline.view.onDidChangeVisibility(() => this.fetchIfDue());
  }

  dispose(): void {
    clearInterval(this.timer);
    this.reminder.dispose();
    this.outline.view.dispose();
  }

  /** From what the clone has. */
  async update(): Promise<void> {
    const [folders, turn] = [this.shared(), ++this.updates];
    await vscode.commands.executeCommand("setContext", "gitReview.hasRemote", folders.length > 0);
    const read = (folder: Folder) => this.server.inbox(folder.uri, false).catch(() => undefined);
    const inboxes = await Promise.all(folders.map(read));
    const items = inboxes.map((inbox) => inbox?.items ?? []);
    if (turn !== this.updates) return;
    this.outline.show(folders.map((folder, n) => [folder, entries(folder, items[n]!)]));
    this.remind(folders.find((_, n) => inboxes[n]?.unpushed));
    const value = folders.flatMap((folder, n) => {
      const counted = isCountedByThreads(folder) && folder.reviews.find(({ active }) => active);
      return items[n]!.filter(({ mine, id }) => mine && !(counted && counted.id === id));
    }).length;
    this.outline.view.badge = value ? { value, tooltip: `${value} in the inbox` } : undefined;
    this.fetchIfDue();
  }

  fetch(): Promise<void> {
    const one = ({ uri }: Folder) =>
      this.server.inbox(uri, true).then(
        ({ notes }) => notes,
        (error: Error) => [error.message],
      );
    const all = async () => {
      const notes = (await Promise.all(this.shared().map(one))).flat();
      this.outline.view.message = words.inert(notes.join("\n"));
      [this.fetchedAt, this.fetching] = [Date.now(), undefined];
      await this.update();
    };
    const location = { viewId: "gitReview.inbox" };
    return (this.fetching ??= Promise.resolve(vscode.window.withProgress({ location }, all)));
  }

  /** A comment looks sent once it is in its thread, but the team has yet to get it. */
  private remind(folder: Folder | undefined): void {
    if (!folder) return this.reminder.hide();
    this.reminder.text = "$(cloud-upload) Push your review";
    this.reminder.tooltip = "Others have not seen all that you wrote.";
    this.reminder.backgroundColor = new vscode.ThemeColor("statusBarItem.warningBackground");
    this.reminder.command = running("push", { uri: folder.uri });
    this.reminder.show();
  }

  /** The network is used only for someone who is looking. */
  private fetchIfDue(): void {
    const minutes = vscode.workspace.getConfiguration("gitReview").get("fetchMinutes", 0);
    const isDue = minutes > 0 && Date.now() - this.fetchedAt >= minutes * MINUTE;
    if (isDue && this.outline.view.visible && this.shared().length) void this.fetch();
  }

  private shared(): Folder[] {
    return this.folders().filter(({ remote }) => remote);
  }
}

/** With a request, only the inbox knows on whom the active review's threads wait. */
export function isCountedByThreads({ reviews, remote }: Folder): boolean {
  return !(remote && reviews.find(({ active }) => active)?.request);
}

function entries(folder: Folder, items: InboxItem[]): Entry[] {
  const [mine, others] = [true, false].map((is) =>
    items.filter((item) => item.mine === is).map((item) => entry({ uri: folder.uri, item })),
  );
  const collapsibleState = vscode.TreeItemCollapsibleState.Collapsed;
  const rest = { label: "Waiting on others", children: others, collapsibleState };
  return [...mine!, ...(others!.length ? [{ ...rest, description: `${others!.length}` }] : [])];
}

function entry(waiting: Waiting): Entry {
  const { review, says, title, author, stack, worktree, reason } = waiting.item;
  const details = [
    title,
    words.joined(says, author),
    stack.length > 0 && `stack: ${stack.join(" → ")}`,
    worktree && `in ${worktree}`,
  ];
  return {
    label: review,
    description: words.joined(says, author, title !== review && title),
    tooltip: details.filter(Boolean).join("\n"),
    iconPath: icon(...(ICONS[reason] ?? ["git-pull-request"])),
    command: running("openInboxItem", waiting),
  };
}
