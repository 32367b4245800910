import * as vscode from "vscode";
import { commands } from "./commands";
import { Model, report } from "./model";
import { versions } from "./threads";

let running: Model | undefined;

export function activate({ subscriptions }: vscode.ExtensionContext): void {
  const model = (running = new Model());
  const ready = model.restart();

  for (const [name, command] of Object.entries(commands(model))) {
    const guarded = async (argument: never) => {
      try {
        await ready;
        await command(argument);
      } catch (error) {
        report(error);
        // VS Code empties the box unless its command fails.
        if (name.endsWith("Submit")) throw error;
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
  subscriptions.push(
    model,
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
