import * as vscode from "vscode";
import { commands } from "./commands";
import { Model, report } from "./model";
import { teamCommands } from "./team";
import { versions } from "./threads";

const TYPING_MILLISECONDS = 500;

let running: Model | undefined;

export function activate({ subscriptions, workspaceState }: vscode.ExtensionContext): void {
  const model = (running = new Model(workspaceState));
  const ready = model.restart();

  for (const [name, command] of Object.entries({ ...commands(model), ...teamCommands(model) })) {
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
  let typing: NodeJS.Timeout | undefined;
  subscriptions.push(
    model,
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (!model.threads.areIn(document.uri) && !model.boxes.areIn(document.uri)) return;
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
