// Fetch what the server knows, and hand it to the editor and the sidebar.

import * as vscode from "vscode";
import type { Folder } from "./answers";
import { Boxes } from "./boxes";
import { Changes } from "./changes";
import { Forms } from "./forms";
import { Inbox, isCountedByThreads } from "./inbox";
import { Server } from "./server";
import { nameOf, Sidebar } from "./sidebar";
import { type Placed, Threads, versions } from "./threads";
import { inert } from "./words";

export class Model implements vscode.Disposable {
  readonly server = new Server(() => void this.update());
  readonly threads = new Threads();
  private readonly sidebar = new Sidebar(this.server);
  private readonly tree = vscode.window.createTreeView("gitReview.reviews", {
    treeDataProvider: this.sidebar,
  });
  readonly inbox = new Inbox(this.server, () => this.sound());
  readonly changes = new Changes(
    this.server,
    () => this.sound(),
    () => this.tree.visible,
    () => this.last,
    report,
  );
  readonly boxes: Boxes;
  readonly forms: Forms;
  folders: Folder[] = [];
  /** The thread that was last chosen in the sidebar, if it is resolved. It is drawn all the same. */
  private guest: { folder: string; id: string } | undefined;
  private last: Promise<void> = Promise.resolve();
  private next: Promise<void> | undefined;
  private explained = false;

  constructor(memory: vscode.Memento) {
    this.boxes = new Boxes(this.server, this.threads, () => this.folders, memory);
    this.forms = new Forms(memory);
    this.tree.onDidChangeVisibility(() => this.changes.update());
  }

  dispose(): void {
    this.boxes.dispose();
    this.forms.dispose();
    this.threads.dispose();
    this.tree.dispose();
    this.inbox.dispose();
    this.changes.dispose();
  }

  restart(): Promise<void> {
    const start = async () => {
      this.explained = false;
      await this.server.start();
    };
    this.last = this.last.then(start).catch(report);
    this.next = undefined;
    return this.update();
  }

  /** Loads take turns, and all who ask while one waits share it. */
  update(): Promise<void> {
    this.next ??= this.last = this.last.then(() => {
      this.next = undefined;
      return this.load().catch((error) => (this.server.running ? report(error) : undefined));
    });
    return this.next;
  }

  async reveal(folder: string, id: string): Promise<void> {
    this.guest = { folder, id };
    await this.update();
    await this.threads.reveal(id);
  }

  private async guestBeside(open: Placed[]): Promise<Placed[]> {
    const { guest } = this;
    const folder = this.folders.find(({ uri }) => uri === guest?.folder);
    const review = folder?.reviews.find(({ active }) => active)?.id;
    if (folder && review && !open.some(({ thread }) => thread.id === guest?.id)) {
      const all = await this.server.threads({ uri: folder.uri, review }).catch(() => []);
      const thread = all.find(({ id }) => id === guest?.id);
      if (thread) return [{ folder: folder.uri, thread }];
    }
    if (this.guest === guest) this.guest = undefined;
    return [];
  }

  private async load(): Promise<void> {
    const { server } = this;
    this.folders = server.running ? await server.folders() : [];
    const sound = this.sound();
    const placed = async (uri: string, side?: "old" | "new"): Promise<Placed[]> => {
      const threads = await server.threads({ uri, side }).catch(() => []);
      return threads.map((thread) => ({ folder: uri, thread }));
    };
    const inFiles = (await Promise.all(sound.map(({ uri }) => placed(uri)))).flat();
    const inVersions = (await Promise.all([...versions()].map((one) => placed(...one)))).flat();
    const guests = await this.guestBeside(inFiles);

    this.threads.enable(sound.length > 0);
    this.threads.draw([...inFiles, ...guests], inVersions);
    await this.boxes.place();
    this.sidebar.show(this.folders);
    // Threads must not wait for these, which may be slow in a large repository.
    void this.inbox.update();
    void this.changes.update();
    const counted = new Set(sound.filter(isCountedByThreads).map(({ uri }) => uri));
    const value = inFiles.filter(
      ({ folder, thread }) => counted.has(folder) && thread.waitingOn === "reviewer",
    ).length;
    this.tree.badge = value ? { value, tooltip: `${value} waiting on the reviewer` } : undefined;
    const trouble = server.isMissing ? "missing" : "stopped";
    const state = !server.running ? trouble : sound.length ? "ready" : "noRepository";
    await vscode.commands.executeCommand("setContext", "gitReview.state", state);
    if (!server.running && !this.explained) {
      this.explained = true;
      const cause = await server.cause();
      server.log.error(cause);
      report(new Error(cause));
    }
  }

  private sound(): Folder[] {
    return this.folders.filter(({ error }) => !error);
  }

  /** The one that is named or the only one, and else the user's choice. */
  async repository(uri?: string): Promise<Folder> {
    const all = this.repositories().filter((folder) => folder.uri === (uri ?? folder.uri));
    const items = all.map((folder) => ({ label: nameOf(folder), folder }));
    const placeHolder = "The repository";
    const picked =
      items.length > 1 ? await vscode.window.showQuickPick(items, { placeHolder }) : items[0];
    if (!picked) throw new vscode.CancellationError();
    return picked.folder;
  }

  /** The repositories to work in. Without one, it fails and says why. */
  repositories(): Folder[] {
    const sound = this.sound();
    if (sound.length) return sound;
    if (!this.server.running) throw new Error(this.server.problem);
    const error = this.folders[0]?.error;
    throw new Error(error ? `${error.message}. ${error.hint}` : "open a git checkout first.");
  }
}

export function report(error: unknown): void {
  if (error instanceof vscode.CancellationError) return;
  const message = error instanceof Error ? error.message : String(error);
  // Without a button, all but the first line is folded away, and the hint with it.
  void vscode.window.showErrorMessage(`Git Review: ${inert(message)}`, "Dismiss");
}
