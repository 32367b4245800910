// What menus, buttons and the command palette do. Each asks the server, and decides nothing.

import * as vscode from "vscode";
import type { Model } from "./model";
import { activeFirst, describe, nameOf, type Row } from "./sidebar";
import { linesOf, versions } from "./threads";
import type { Note } from "./widget";

export function commands(model: Model): Record<string, (argument: never) => unknown> {
  const { server, threads } = model;

  async function run(...call: Parameters<typeof server.run>): Promise<void> {
    await server.run(...call);
    await model.update();
  }

  async function onThread(name: string, from: Row | vscode.CommentThread, more = {}) {
    const isRow = "folder" in from;
    const found = isRow ? { folder: from.folder.uri, thread: from.thread } : threads.of(from);
    if (found?.thread) await run(name, { uri: found.folder, thread: found.thread.id, ...more });
  }

  async function pickReview(placeHolder: string): Promise<Row | undefined> {
    const folders = model.repositories();
    const items = folders.flatMap((folder) =>
      activeFirst(folder.reviews).map((review) => ({
        label: review.name,
        description: describe(review),
        detail: folders.length > 1 ? nameOf(folder) : undefined,
        row: { folder, review },
      })),
    );
    if (!items.length) throw new Error("there are no reviews yet. The first comment begins one.");
    return (await vscode.window.showQuickPick(items, { placeHolder }))?.row;
  }

  async function makeActive(row: Row | undefined): Promise<void> {
    if (row?.review) await run("switchReview", { uri: row.folder.uri, name: row.review.id });
  }

  async function confirm(question: string, detail: string, answer: string): Promise<boolean> {
    return (
      (await vscode.window.showWarningMessage(question, { modal: true, detail }, answer)) === answer
    );
  }

  return {
    async addComment() {
      model.repositories();
      await vscode.commands.executeCommand("workbench.action.addComment");
    },

    async addFileComment() {
      model.repositories();
      await vscode.commands.executeCommand("workbench.action.addComment", { fileComment: true });
    },

    async commentSubmit({ thread: view, text }: vscode.CommentReply) {
      const uri = view.uri.toString();
      await run("comment", {
        uri,
        range: linesOf(view.range),
        side: versions().get(uri),
        body: text,
      });
      view.dispose();
    },

    commentCancel: ({ thread }: vscode.CommentReply) => thread.dispose(),
    replySubmit: ({ thread, text }: vscode.CommentReply) =>
      onThread("reply", thread, { body: text }),
    resolve: (from: Row | vscode.CommentThread) => onThread("resolve", from),
    reopen: (from: Row | vscode.CommentThread) => onThread("reopen", from),

    async apply(view: vscode.CommentThread) {
      const document = await vscode.workspace.openTextDocument(view.uri);
      const wasSaved = !document.isDirty;
      await onThread("apply", view);
      // Agents read the disk. But whether to save their other changes is for the user to say.
      if (wasSaved && document.isDirty) await document.save();
    },

    editComment: (note: Note) => note.setEditing(true),

    editCommentCancel(note: Note) {
      note.setEditing(false);
      return model.update();
    },

    async editCommentSave(note: Note) {
      const body = typeof note.body === "string" ? note.body : note.body.value;
      const uri = note.parent.folder;
      if (body.trim()) await server.run("edit", { uri, comment: note.data.id, body });
      note.setEditing(false);
      await model.update();
    },

    async openComment(row: Row) {
      if (!row.review || !row.thread) return;
      if (!row.review.active) {
        const detail = "The editor shows the threads of the active review only.";
        if (!(await confirm(`Switch to review "${row.review.name}"?`, detail, "Switch"))) return;
        await makeActive(row);
      }
      await threads.reveal(row.thread);
    },

    async newReview() {
      const items = model.repositories().map((folder) => ({ label: nameOf(folder), folder }));
      const placeHolder = "The repository to review";
      const picked =
        items.length > 1 ? await vscode.window.showQuickPick(items, { placeHolder }) : items[0];
      if (!picked) return;
      const stem = `review-${new Date().toISOString().slice(0, 10)}`;
      let value = stem;
      for (let n = 2; picked.folder.reviews.some(({ name }) => name === value); n++)
        value = `${stem}-${n}`;
      // A thread that is still opening takes the focus, which would close the box.
      const options = { prompt: "Name the review", value, ignoreFocusOut: true };
      const name = await vscode.window.showInputBox(options);
      if (name?.trim()) await run("startReview", { uri: picked.folder.uri, name });
    },

    makeActive,
    switchActive: async () => makeActive(await pickReview("The review to work on")),

    async deleteReview(from: Row | undefined) {
      const row = from?.review ? from : await pickReview("The review to delete");
      if (!row?.review) return;
      const detail =
        "Its threads are hidden, in other clones too once you push. Their text stays in git.";
      if (await confirm(`Delete review "${row.review.name}"?`, detail, "Delete")) {
        await run("deleteReview", { uri: row.folder.uri, name: row.review.id });
      }
    },

    async refresh() {
      if (!server.running) return model.restart();
      const sound = model.folders.filter(({ error }) => error?.code !== "not_a_repository");
      await Promise.all(sound.map(({ uri }) => server.run("refresh", { uri })));
      await model.update();
    },
  };
}
