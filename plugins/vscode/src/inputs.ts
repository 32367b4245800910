// Which thread a box belongs to. The Comments API says so only when its text is sent, by which
// time an edit may have moved it. So this leans on two things that VS Code does not promise: the
// name of a box's document, and the form in which a thread is passed to a command.

import * as vscode from "vscode";
import { SCHEME } from "./widget";

const THREAD_BOX = new RegExp(`"commentThreadId":"${SCHEME}\\.(\\d+)"`);
const EDIT_BOX = /^\/commentinput-\d+-\d+\.md$/;
const MARSHALLED_THREAD = 7;
/** Every extension's controller gets the next number, and ours cannot ask for its own. */
const MOST_CONTROLLERS = 64;
const ECHO = "_gitReview.echo";

export class Inputs implements vscode.Disposable {
  private readonly found = new Map<number, vscode.CommentThread | undefined>();
  private readonly echo = vscode.commands.registerCommand(ECHO, (handle, ...tried) =>
    this.found.set(
      handle,
      tried.find((one) => "uri" in one),
    ),
  );

  dispose(): void {
    this.echo.dispose();
  }

  /** For the box of a new comment or a reply. Undefined if its thread has been closed. */
  async threadOf({ uri }: vscode.TextDocument): Promise<vscode.CommentThread | undefined> {
    const handle = Number(THREAD_BOX.exec(uri.path)?.[1]);
    const tried = Array.from({ length: MOST_CONTROLLERS }, (_, commentControlHandle) => ({
      $mid: MARSHALLED_THREAD,
      commentControlHandle,
      commentThreadHandle: handle,
    }));
    const commands = [{ command: ECHO, args: [handle, ...tried] }];
    await vscode.commands.executeCommand("runCommands", { commands });
    return this.found.get(handle);
  }
}

export function isThreadBox({ uri }: vscode.TextDocument): boolean {
  return uri.scheme === "comment" && THREAD_BOX.test(uri.path);
}

/** Its name says nothing of the comment, or even of the extension, that it is for. */
export function isEditBox({ uri }: vscode.TextDocument): boolean {
  return uri.scheme === "comment" && EDIT_BOX.test(uri.path);
}
