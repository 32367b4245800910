// The connection to `gitreview lsp`, and the parts of its answers that are used here.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { homedir } from "node:os";
import * as vscode from "vscode";
import { CloseAction, ErrorAction, LanguageClient, State } from "vscode-languageclient/node";

export type Side = "old" | "new";

export interface Lines {
  startLine: number;
  endLine: number;
}

export interface Comment {
  id: string;
  author: string;
  agent: string | null;
  body: string;
  createdAt: string;
  editedAt: string | null;
  outcome: string | null;
  private: boolean;
  draft: boolean;
}

export interface Thread {
  id: string;
  uri: string | null;
  file: string | null;
  range: Lines | null;
  side: Side;
  anchor: "exact" | "moved" | "edited" | "outdated";
  snapshot: string | null;
  status: "open" | "resolved";
  outcome: string | null;
  waitingOn: "author" | "reviewer" | null;
  addressedWithoutChange: boolean;
  suggestion: string | null;
  private: boolean;
  draft: boolean;
  body: string;
  comments: Comment[];
  mine: string[];
}

export interface Review {
  id: string;
  name: string;
  state: "open" | "closed";
  open: number;
  private: boolean;
  active: boolean;
}

export interface Folder {
  uri: string;
  reviews: Review[];
  error: { code: string; message: string; hint: string } | null;
}

export class Server {
  private client: LanguageClient | undefined;
  private readonly log = vscode.window.createOutputChannel("Git Review", { log: true });
  /** Why it is not running. */
  problem = "the program has not started yet.";

  constructor(private readonly changed: () => void) {}

  get running(): boolean {
    return this.client?.state === State.Running;
  }

  async start(): Promise<void> {
    await this.stop();
    const program =
      vscode.workspace.getConfiguration("gitReview").get<string>("path") || "gitreview";
    // Windows looks for a program in the current folder first, so that is not the workspace.
    const child = spawn(program.replace(/^~(?=[/\\])/, homedir), ["lsp"], { cwd: homedir() });
    try {
      await once(child, "spawn");
    } catch (error) {
      const isMissing = (error as NodeJS.ErrnoException).code === "ENOENT";
      this.problem =
        `the program "${program}" ${isMissing ? "was not found" : "could not be run"}. ` +
        'Install it with "pipx install ." in a clone of gitreview, or set gitReview.path.';
      return;
    }
    this.problem =
      `"${program} lsp" stopped. The Git Review output may say why. ` +
      "Check gitReview.path, then run Git Review: Refresh.";
    this.client = new QuietClient("gitReview", "Git Review", async () => child, {
      documentSelector: [{ scheme: "file" }, { scheme: "git" }],
      initializationOptions: { drawsThreads: true },
      outputChannel: this.log,
      initializationFailedHandler: () => false,
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue }),
        closed: () => ({ action: CloseAction.DoNotRestart }),
      },
    });
    this.client.onNotification("gitreview/changed", this.changed);
    this.client.onDidChangeState(this.changed);
    await Promise.race([this.client.start().catch(() => child.kill()), once(child, "close")]);
  }

  async stop(): Promise<void> {
    if (this.running) await this.client?.stop().catch(() => undefined);
    this.client = undefined;
  }

  async folders(): Promise<Folder[]> {
    return (await this.ask<{ folders: Folder[] }>("gitreview/reviews", {})).folders;
  }

  async threads(query: { uri: string; review?: string; side?: Side }): Promise<Thread[]> {
    const { threads } = await this.ask<{ threads: Thread[] }>("gitreview/threads", query);
    // The server spells a closed file's URI its own way, and an open one's as VS Code does.
    return threads.map((t) => ({ ...t, uri: t.uri && vscode.Uri.parse(t.uri).toString() }));
  }

  run(name: string, argument: { uri: string } & Record<string, unknown>): Promise<unknown> {
    const command = `gitreview.${name}`;
    return this.ask("workspace/executeCommand", { command, arguments: [argument] });
  }

  private async ask<T>(method: string, params: object): Promise<T> {
    if (!this.client || !this.running) throw new Error(this.problem);
    return this.client.sendRequest<T>(method, params);
  }
}

/** A failure is logged, and explained once by the extension instead of thrice by the library. */
class QuietClient extends LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}
