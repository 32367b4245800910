// The connection to `gitreview lsp`.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { homedir } from "node:os";
import * as vscode from "vscode";
import { setTimeout } from "node:timers/promises";
import { CloseAction, ErrorAction, LanguageClient, State } from "vscode-languageclient/node";
import type {
  Begun,
  Changed,
  Folder,
  Inboxed,
  Lines,
  Manner,
  Side,
  Target,
  Thread,
} from "./answers";
import { OLD_SCHEME } from "./answers";

const LAST_WORDS_CHARS = 2000;

export class Server {
  private client: LanguageClient | undefined;
  readonly log = vscode.window.createOutputChannel("Git Review", { log: true });
  /** Why it is not running. */
  problem = "the program has not started yet.";
  isMissing = false;
  private ended: Promise<void> = Promise.resolve();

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
      const { code, message } = error as NodeJS.ErrnoException;
      this.isMissing = code === "ENOENT";
      this.problem = this.isMissing
        ? `the program "${program}" was not found. ` +
          'Install it with "pipx install ." in a clone of gitreview, or set gitReview.path.'
        : `the program "${program}" could not be run (${message}). Check gitReview.path.`;
      return;
    }
    this.isMissing = false;
    this.problem = `"${program} lsp" does not answer. Check gitReview.path.`;
    let said = "";
    child.stderr.on("data", (more) => (said = (said + more).slice(-LAST_WORDS_CHARS)));
    const client = new QuietClient("gitReview", "Git Review", async () => child, {
      documentSelector: [{ scheme: "file" }, { scheme: "git" }, { scheme: OLD_SCHEME }],
      initializationOptions: { drawsThreads: true },
      outputChannel: this.log,
      initializationFailedHandler: () => false,
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue }),
        closed: () => ({ action: CloseAction.DoNotRestart }),
      },
    });
    this.client = client;
    this.ended = once(child, "close").then(([code, signal]) => {
      if (this.client !== client || (signal && child.killed)) return;
      const words = said.trim().split("\n").at(-1);
      const cause = signal ? `was ended by ${signal}` : `stopped with exit code ${code}`;
      this.problem = `"${program} lsp" ${cause}${words && !signal ? `: ${words}` : ""}. Run Git Review: Refresh to start it again.`;
    });
    client.onNotification("gitreview/changed", this.changed);
    client.onDidChangeState(this.changed);
    await Promise.race([client.start().catch(() => child.kill()), this.ended]);
    const offered = client.initializeResult?.capabilities.executeCommandProvider?.commands;
    if (offered && !offered.includes("gitreview.beginVerdict")) {
      await this.stop();
      this.problem = `the program "${program}" is older than this extension. Update it.`;
    }
  }

  /** The connection is lost a moment before the process says how it ended. */
  async cause(): Promise<string> {
    await Promise.race([this.ended, setTimeout(1000)]);
    return this.problem;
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

  /** Where lines of a document's earlier text are now. */
  async follow(query: { uri: string; text: string; range: Lines }): Promise<Lines | null> {
    return (await this.ask<{ range: Lines | null }>("gitreview/follow", query)).range;
  }

  inbox(uri: string, fetch: boolean): Promise<Inboxed> {
    return this.ask("gitreview/inbox", { uri, fetch });
  }

  changes(uri: string, sinceLast: boolean): Promise<Changed> {
    return this.ask("gitreview/changes", { uri, sinceLast });
  }

  async text(uri: string): Promise<string> {
    return (await this.ask<{ text: string }>("gitreview/text", { uri })).text;
  }

  begin(target: Target): Promise<Begun> {
    return this.run("begin", { ...target });
  }

  finish(
    text: { uri: string; id: string; body: string; insist?: boolean } & Manner,
  ): Promise<Thread> {
    return this.run("finish", { ...text });
  }

  run<T>(name: string, argument: { uri: string } & Record<string, unknown>): Promise<T> {
    const command = `gitreview.${name}`;
    return this.ask("workspace/executeCommand", { command, arguments: [argument] });
  }

  private async ask<T>(method: string, params: object): Promise<T> {
    if (!this.client || !this.running) throw new Error(this.problem);
    return this.client.sendRequest<T>(method, params);
  }
}

export function codeOf(error: unknown): string | undefined {
  return (error as { data?: { code?: string } }).data?.code;
}

/** A failure is logged, and explained once by the extension instead of thrice by the library. */
class QuietClient extends LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}
