// What menus, buttons and the command palette do. Each asks the server, and decides nothing.

import * as vscode from "vscode";
import type { Owner } from "./boxes";
import type { Model } from "./model";
import { activeFirst, describe, nameOf, type Row } from "./sidebar";
import type { Note } from "./widget";
import { confirm, inert } from "./words";

export function commands(model: Model): Record<string, (argument: never) => unknown> {
  const { boxes, server, threads } = model;

  async function run(...call: Parameters<typeof server.run>): Promise<void> {
    await server.run(...call);
    await model.update();
  }

  async function onThread(name: string, from: Row | vscode.CommentThread) {
    const isRow = "folder" in from;
    const found = isRow ? { folder: from.folder.uri, thread: from.thread } : threads.of(from);
    if (found?.thread) await run(name, { uri: found.folder, thread: found.thread.id });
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

  const sending = new Set<Owner>();

  async function send(owner: Owner, body: string): Promise<void> {
    // A box keeps its text until the answer comes, so a second click would send it twice.
    if (sending.has(owner)) throw new vscode.CancellationError();
    sending.add(owner);
    try {
      if (!server.running) await model.restart();
      const { review } = await boxes.send(owner, body);
      await model.update();
      if (!model.folders.some(({ name }) => name === review)) sayWhere(review);
    } finally {
      sending.delete(owner);
    }
  }

  function sayWhere(review: string): void {
    const message = `Git Review: it went to "${review}", the review that you began it in.`;
    void vscode.window.showInformationMessage(inert(message));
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

    commentSubmit: ({ thread, text }: vscode.CommentReply) => send(thread, text),
    replySubmit: ({ thread, text }: vscode.CommentReply) => send(thread, text),
    unsentSend: (note: vscode.Comment) => send(note, bodyOf(note)),
    unsentDiscard: (note: vscode.Comment) => boxes.drop(note),

    commentCancel({ thread }: vscode.CommentReply) {
      boxes.drop(thread);
      thread.dispose();
    },

    resolve: (from: Row | vscode.CommentThread) => onThread("resolve", from),
    reopen: (from: Row | vscode.CommentThread) => onThread("reopen", from),

    async apply(view: vscode.CommentThread) {
      const document = await vscode.workspace.openTextDocument(view.uri);
      const wasSaved = !document.isDirty;
      await onThread("apply", view);
      // Agents read the disk. But whether to save their other changes is for the user to say.
      if (wasSaved && document.isDirty) await document.save();
    },

    editComment(note: Note) {
      boxes.beginEdit(note);
      note.setEditing(true);
    },

    editCommentCancel(note: Note) {
      note.setEditing(false);
      boxes.drop(note);
      return model.update();
    },

    async editCommentSave(note: Note) {
      if (bodyOf(note).trim()) await send(note, bodyOf(note));
      note.setEditing(false);
      boxes.drop(note);
    },

    async openComment(row: Row) {
      if (!row.review || !row.thread) return;
      if (!row.review.active) {
        const detail = "The editor shows the threads of the active review only.";
        if (!(await confirm(`Switch to review "${row.review.name}"?`, detail, "Switch"))) return;
        await makeActive(row);
      }
      await model.reveal(row.folder.uri, row.thread.id);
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

    showLog: () => server.log.show(),

    setPath() {
      // The setting belongs to the machine that has the files, and is on that machine's tab alone.
      const page = vscode.env.remoteName ? "openRemoteSettings" : "openSettings";
      return vscode.commands.executeCommand(`workbench.action.${page}`, {
        query: "gitReview.path",
      });
    },

    async refresh() {
      if (!server.running) return model.restart();
      const sound = model.folders.filter(({ error }) => error?.code !== "not_a_repository");
      await Promise.all(sound.map(({ uri }) => server.run("refresh", { uri })));
      await model.update();
    },
  };
}

function bodyOf({ body }: vscode.Comment): string {
  return typeof body === "string" ? body : body.value;
}
