// Text of several lines that belongs to no thread: a request's description, or a verdict's summary.
// It is typed in an editor's tab, which stays open until the text has been sent.

import * as vscode from "vscode";
import { documentOf } from "./pin";

const SCHEME = "gitreview-form";

export interface Form {
  /** The title of the command that opens it. */
  command: string;
  /** With the name, what the text is about. Asking for the same again brings unsent text back. */
  folder: string;
  name: string;
  text: string;
  hint: string;
  /**
   * Gives what to do once the tab has closed. If it fails or is cancelled, the text stays.
   * The text can still be edited while this asks its questions, so it is read last.
   */
  send(text: () => string): Promise<() => unknown>;
}

export class Forms implements vscode.Disposable {
  private readonly forms = new Map<string, Form>();
  private readonly sending = new Set<string>();
  private readonly opened = new vscode.EventEmitter<void>();
  private readonly files: Files;
  private readonly subscriptions: vscode.Disposable[];

  constructor(memory: vscode.Memento) {
    this.files = new Files(memory);
    this.subscriptions = [
      vscode.workspace.registerFileSystemProvider(SCHEME, this.files, { isCaseSensitive: true }),
      vscode.languages.registerCodeLensProvider(
        { scheme: SCHEME },
        {
          onDidChangeCodeLenses: this.opened.event,
          provideCodeLenses: ({ uri }) => this.lenses(uri),
        },
      ),
    ];
  }

  dispose(): void {
    this.subscriptions.forEach((subscription) => subscription.dispose());
  }

  async open(form: Form): Promise<void> {
    // A slash in a branch's name would cut the tab's title short.
    const path = `/${form.name.replaceAll("/", "∕")}.md`;
    const query = JSON.stringify([form.command, form.folder]);
    const uri = vscode.Uri.from({ scheme: SCHEME, path, query });
    this.forms.set(uri.toString(), form);
    this.files.offer(uri, form.text);
    this.opened.fire();
    await vscode.window.showTextDocument(uri, { preview: false });
  }

  async send(from: unknown): Promise<void> {
    const uri = from instanceof vscode.Uri ? from : vscode.window.activeTextEditor?.document.uri;
    const document = uri?.scheme === SCHEME && documentOf(uri);
    if (!document || this.sending.has(uri.toString())) return;
    const key = uri.toString();
    const form = this.forms.get(key);
    this.sending.add(key);
    let then;
    try {
      await document.save();
      if (!form) {
        const [command] = JSON.parse(uri.query);
        throw new Error(`the window was reloaded. Run "${command}" again: your text is kept.`);
      }
      then = await form.send(() => document.getText());
      this.forms.delete(key);
      await document.save();
      const tabs = vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs);
      const isOwn = ({ input }: vscode.Tab) =>
        input instanceof vscode.TabInputText && input.uri.toString() === key;
      await vscode.window.tabGroups.close(tabs.filter(isOwn));
      await this.files.delete(uri);
    } finally {
      this.sending.delete(key);
    }
    await then();
  }

  private lenses(uri: vscode.Uri): vscode.CodeLens[] {
    const top = new vscode.Range(0, 0, 0, 0);
    const go = { title: "$(check) Continue", command: "gitReview.sendForm", arguments: [uri] };
    const hint = { title: this.forms.get(uri.toString())?.hint ?? "", command: "" };
    return [go, hint].flatMap((lens) => (lens.title ? [new vscode.CodeLens(top, lens)] : []));
  }
}

/** Saved text lies in VS Code's storage for the workspace. It keeps unsaved text by itself. */
class Files implements vscode.FileSystemProvider {
  private readonly changes = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  readonly onDidChangeFile = this.changes.event;
  private readonly blanks = new Map<string, string>();
  private readonly times = new Map<string, number>();

  constructor(private readonly memory: vscode.Memento) {}

  /** What it holds until something else is saved. */
  offer(uri: vscode.Uri, blank: string): void {
    const before = this.text(uri);
    this.blanks.set(uri.toString(), blank);
    if (this.text(uri) !== before) this.touch(uri);
  }

  stat(uri: vscode.Uri): vscode.FileStat {
    const mtime = this.times.get(uri.toString()) ?? 0;
    return { type: vscode.FileType.File, ctime: 0, mtime, size: this.readFile(uri).length };
  }

  readFile(uri: vscode.Uri): Uint8Array {
    return Buffer.from(this.text(uri));
  }

  async writeFile(uri: vscode.Uri, content: Uint8Array): Promise<void> {
    const text = Buffer.from(content).toString();
    if (text !== this.text(uri)) await this.memory.update(uri.toString(), text);
  }

  async delete(uri: vscode.Uri): Promise<void> {
    await this.memory.update(uri.toString(), undefined);
    this.touch(uri);
  }

  watch = () => new vscode.Disposable(() => undefined);
  readDirectory = () => [];
  createDirectory = () => undefined;

  rename(uri: vscode.Uri): void {
    throw vscode.FileSystemError.NoPermissions(uri);
  }

  private text(uri: vscode.Uri): string {
    return this.memory.get(uri.toString(), this.blanks.get(uri.toString()) ?? "");
  }

  private touch(uri: vscode.Uri): void {
    this.times.set(uri.toString(), Date.now());
    this.changes.fire([{ type: vscode.FileChangeType.Changed, uri }]);
  }
}
