// The active review's changed files, its request and its verdicts.

import { posix } from "node:path";
import * as vscode from "vscode";
import { type Changed, type ChangedFile, type Folder, OLD_SCHEME } from "./answers";
import { type Entry, icon, Outline, running, wrapped } from "./outline";
import type { Server } from "./server";
import * as words from "./words";

const { Checked, Unchecked } = vscode.TreeItemCheckboxState;
const POLL_MILLISECONDS = 2000;
const STATUS_ICONS = {
  added: ["diff-added", "gitDecoration.addedResourceForeground"],
  deleted: ["diff-removed", "gitDecoration.deletedResourceForeground"],
  modified: ["diff-modified", "gitDecoration.modifiedResourceForeground"],
  renamed: ["diff-renamed", "gitDecoration.renamedResourceForeground"],
} as const;
const VERDICT_ICONS: Record<string, [string, string?]> = {
  approve: ["pass-filled", "testing.iconPassed"],
  stale: ["history", "notificationsWarningIcon.foreground"],
  request_changes: ["request-changes", "testing.iconFailed"],
  pending: ["circle-large-outline"],
};

export interface Change {
  uri: string;
  file: ChangedFile;
  compared: string;
}

interface FileEntry extends Entry {
  change?: Change;
}

export class Changes implements vscode.Disposable {
  private readonly files = new Outline<FileEntry>("gitReview.changes");
  private readonly verdicts = new Outline("gitReview.verdicts");
  private readonly subscriptions: vscode.Disposable[];
  private sinceLast = false;
  private latest: Change[] = [];
  private timer: NodeJS.Timeout | undefined;
  private last: Promise<void> = Promise.resolve();
  private next: Promise<void> | undefined;

  constructor(
    private readonly server: Server,
    private readonly folders: () => Folder[],
    private readonly isOnShow: () => boolean,
    started: () => Promise<void>,
    report: (error: unknown) => void,
  ) {
    this.subscriptions = [
      this.files.view,
      this.verdicts.view,
      this.files.view.onDidChangeVisibility(() => this.update()),
      this.files.view.onDidChangeCheckboxState((event) => this.mark(event.items).catch(report)),
      vscode.workspace.registerTextDocumentContentProvider(OLD_SCHEME, {
        // A window that is opened again asks for its tabs at once.
        provideTextDocumentContent: (uri) => started().then(() => server.text(uri.toString())),
      }),
    ];
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.subscriptions.forEach((subscription) => subscription.dispose());
  }

  async compare(sinceLast: boolean): Promise<void> {
    this.sinceLast = sinceLast;
    await vscode.commands.executeCommand("setContext", "gitReview.sinceLast", sinceLast);
    await this.update();
  }

  async open(clicked: Change): Promise<void> {
    // VS Code redraws rows a moment after their heading, so a click may bring an older comparison.
    const isSame = (one: Change) => one.uri === clicked.uri && one.file.file === clicked.file.file;
    const { uri, file, compared } = this.latest.find(isSame) ?? clicked;
    const [left, right] = [file.oldUri, file.uri].map((one) => one && vscode.Uri.parse(one));
    if (file.form === "submodule") throw new Error(`${file.file} is a submodule.`);
    if (left && right && file.form !== "binary") {
      const title = `${posix.basename(file.file)} (${compared})`;
      await vscode.commands.executeCommand("vscode.diff", left, right, title);
    } else if (right || (left && file.status === "deleted" && file.form !== "binary")) {
      await vscode.commands.executeCommand("vscode.open", right || left);
    } else {
      throw new Error(`${file.file} has no text to show here. See it with "git review diff".`);
    }
    await this.server.run("look", { uri });
  }

  /** Git is asked about the files only while the sidebar is on show. */
  update(): Promise<void> {
    return (this.next ??= this.last =
      this.last.then(async () => {
        this.next = undefined;
        clearTimeout(this.timer);
        if (!(this.files.view.visible || this.verdicts.view.visible || this.isOnShow())) return;
        await this.load();
        this.timer = setTimeout(() => this.update(), POLL_MILLISECONDS);
      }));
  }

  private async load(): Promise<void> {
    const [folders, problems]: [Folder[], string[]] = [this.folders(), []];
    const read = async (folder: Folder): Promise<[Folder, Changed][]> => {
      try {
        return [[folder, await this.server.changes(folder.uri, this.sinceLast)]];
      } catch (error) {
        problems.push((error as Error).message);
        return [];
      }
    };
    const all = (await Promise.all(folders.map(read))).flat();
    this.latest = all.flatMap(([{ uri }, { files, compared }]) =>
      files.map((file) => ({ uri, file, compared })),
    );
    const files = this.latest.map(({ file }) => file);
    const viewed = files.length > 0 && `${files.filter((f) => f.viewed).length}/${files.length}`;
    const compared = all.length === 1 && all[0]![1].compared;
    const notes = [...problems, ...all.flatMap(([, changed]) => changed.notes)];
    this.files.view.description = words.joined(viewed, compared);
    this.files.view.message = words.inert(notes.join("\n"));
    this.files.show(all.map(([folder, changed]) => [folder, fileEntries(folder, changed)]));
    const said = all.map(([f, changed]): [Folder, Entry[]] => [f, verdictEntries(f, changed)]);
    this.verdicts.show(said);
    const hasVerdicts = said.some(([, entries]) => entries.length);
    await vscode.commands.executeCommand("setContext", "gitReview.hasVerdicts", hasVerdicts);
  }

  private async mark(clicks: readonly [FileEntry, vscode.TreeItemCheckboxState][]): Promise<void> {
    try {
      for (const [{ change }, state] of clicks) {
        if (!change) continue;
        const { file, blob } = change.file;
        const mark = { uri: change.uri, file, blob: state === Checked ? blob : null };
        await this.server.run("markViewed", mark);
      }
    } finally {
      this.files.forget();
      await this.update();
    }
  }
}

function fileEntries({ uri }: Folder, { files, compared }: Changed): Entry[] {
  const entry = (file: ChangedFile): FileEntry => {
    const change = { uri, file, compared };
    const from = file.status === "renamed" && `from ${file.oldFile}`;
    const [name, colour] = STATUS_ICONS[file.status];
    return {
      id: `${uri} ${file.file}`,
      label: posix.basename(file.file),
      description: words.joined(words.folder(file.file), from),
      tooltip: words.joined(file.file, file.status, from),
      iconPath: icon(name, colour),
      checkboxState: { state: file.viewed ? Checked : Unchecked, tooltip: "Viewed" },
      command: running("openChange", change),
      change,
    };
  };
  const children = files.filter(({ generated }) => generated).map(entry);
  const collapsibleState = vscode.TreeItemCollapsibleState.Collapsed;
  const noise = { label: "Generated", description: `${children.length}`, collapsibleState };
  const written = files.filter(({ generated }) => !generated).map(entry);
  return children.length ? [...written, { ...noise, children }] : written;
}

function verdictEntries({ uri, remote }: Folder, { status, drift, reviewers }: Changed): Entry[] {
  const entries: Entry[] = [];
  const { request, mergedAs } = status.review ?? {};
  const note = (name: string, label: string, command?: vscode.Command) =>
    entries.push({ label, tooltip: label, iconPath: icon(name), command });
  if (request) {
    const { title, author, branch, target, version, body } = request;
    const facts = `${author}: ${branch} → ${target} · version ${version}`;
    const children = [...wrapped(facts), ...wrapped(body)];
    entries.push({ label: title, tooltip: title, iconPath: icon("git-pull-request"), children });
  }
  if (status.stack.length) note("layers", status.stack.join(" → "));
  if (mergedAs) note("git-merge", `Merged as ${mergedAs.slice(0, 7)}`);
  const update = running("checkOut", { uri, name: status.review?.id, here: true });
  const askAgain = status.role === "author" ? running("request", { uri }) : undefined;
  if (drift) note("warning", drift, status.remoteHead ? update : askAgain);
  for (const { who, state, says, when, body } of reviewers) {
    entries.push({
      label: `${who} ${says}`,
      description: when,
      tooltip: `${who} ${says}\n\n${body}`.trim(),
      iconPath: icon(...(VERDICT_ICONS[state] ?? ["comment"])),
      children: wrapped(body),
    });
  }
  if (status.gate?.length) {
    const children = status.gate.flatMap(({ message }) => wrapped(`• ${message}`));
    entries.push({ label: "The policy is not met", iconPath: icon("shield"), children });
  }
  if (status.drafts) {
    const drafts = `${status.drafts} draft${status.drafts > 1 ? "s" : ""}`;
    note("edit", `Submit your ${drafts}…`, running("submit", { uri }));
  }
  if (request && remote && status.unpushed[remote]) {
    note("cloud-upload", `Push what you wrote to ${remote}…`, running("push", { uri }));
  }
  return entries;
}
