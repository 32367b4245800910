// Fetch what the server knows, and hand it to the editor and the sidebar.

import * as vscode from "vscode";
import { type Folder, Server } from "./server";
import { Sidebar } from "./sidebar";
import { type Placed, Threads, versions } from "./threads";
import { inert } from "./words";

export class Model implements vscode.Disposable {
  readonly server = new Server(() => void this.update());
  readonly threads = new Threads();
  private readonly sidebar = new Sidebar(this.server);
  private readonly tree = vscode.window.createTreeView("gitReview.reviews", {
    treeDataProvider: this.sidebar,
  });
  folders: Folder[] = [];
  private last: Promise<void> = Promise.resolve();
  private next: Promise<void> | undefined;
  private explained = false;

  dispose(): void {
    this.threads.dispose();
    this.tree.dispose();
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

  private async load(): Promise<void> {
    const { server } = this;
    this.folders = server.running ? await server.folders() : [];
    const sound = this.folders.filter(({ error }) => !error);
    const placed = async (uri: string, side?: "old" | "new"): Promise<Placed[]> => {
      const threads = await server.threads({ uri, side }).catch(() => []);
      return threads.map((thread) => ({ folder: uri, thread }));
    };
    const inFiles = (await Promise.all(sound.map(({ uri }) => placed(uri)))).flat();
    const inVersions = (await Promise.all([...versions()].map((one) => placed(...one)))).flat();

    this.threads.enable(sound.length > 0);
    this.threads.draw(inFiles, inVersions);
    this.sidebar.show(this.folders);
    const value = inFiles.filter(({ thread }) => thread.waitingOn === "reviewer").length;
    this.tree.badge = value ? { value, tooltip: `${value} waiting on the reviewer` } : undefined;
    const state = !server.running ? "stopped" : sound.length ? "ready" : "noRepository";
    await vscode.commands.executeCommand("setContext", "gitReview.state", state);
    if (!server.running && !this.explained) {
      this.explained = true;
      report(new Error(server.problem));
    }
  }

  /** The repositories to work in. Without one, it fails and says why. */
  repositories(): Folder[] {
    const sound = this.folders.filter(({ error }) => !error);
    if (sound.length) return sound;
    if (!this.server.running) throw new Error(this.server.problem);
    const error = this.folders[0]?.error;
    throw new Error(error ? `${error.message}. ${error.hint}` : "open a git checkout first.");
  }
}

export function report(error: unknown): void {
  const message = error instanceof Error ? error.message : String(error);
  // Without a button, all but the first line is folded away, and the hint with it.
  void vscode.window.showErrorMessage(`Git Review: ${inert(message)}`, "Dismiss");
}
