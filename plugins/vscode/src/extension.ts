import * as vscode from "vscode";
import { commands } from "./commands";
import { Model, report } from "./model";
import { versions } from "./threads";

const TYPING_MILLISECONDS = 500;

let running: Model | undefined;

export function activate({ subscriptions }: vscode.ExtensionContext): void {
  const model = (running = new Model());
  const ready = model.restart();

  const busy = new Set<vscode.CommentThread>();
  for (const [name, command] of Object.entries(commands(model))) {
    const guarded = async (argument: never) => {
      // A box keeps its text until the answer comes, so a second click would send it twice.
      const box = name.endsWith("Submit") ? (argument as vscode.CommentReply).thread : undefined;
      if (box && busy.has(box)) throw new vscode.CancellationError();
      try {
        if (box) busy.add(box);
        await ready;
        await command(argument);
      } catch (error) {
        report(error);
        // VS Code empties the box unless its command fails.
        if (box) throw error;
      } finally {
        if (box) busy.delete(box);
      }
    };
    subscriptions.push(vscode.commands.registerCommand(`gitReview.${name}`, guarded));
  }

  let onShow = "";
  const followDiffs = () => {
    const before = onShow;
    onShow = JSON.stringify([...versions()]);
    if (onShow !== before) void model.update();
  };
  let typing: NodeJS.Timeout | undefined;
  subscriptions.push(
    model,
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (!model.threads.areIn(document.uri)) return;
      clearTimeout(typing);
      typing = setTimeout(() => void model.update(), TYPING_MILLISECONDS);
    }),
    vscode.window.tabGroups.onDidChangeTabs(followDiffs),
    vscode.window.onDidChangeVisibleTextEditors(followDiffs),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration("gitReview.path")) void model.restart();
    }),
  );
}

export async function deactivate(): Promise<void> {
  await running?.server.stop();
}
