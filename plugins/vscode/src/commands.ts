// What menus, buttons and the command palette do. Each asks the server, and decides nothing.

import * as vscode from "vscode";
import type { Manner } from "./answers";
import type { Owner } from "./boxes";
import type { Model } from "./model";
import { activeFirst, describe, nameOf, type Row } from "./sidebar";
import { type Note, SCHEME } from "./widget";
import { confirm, inert, summary } from "./words";

const NOTICE_MILLISECONDS = 5000;

export function commands(model: Model): Record<string, (argument: never) => unknown> {
  const { boxes, server, threads } = model;

  async function run(...call: Parameters<typeof server.run>): Promise<void> {
    await server.run(...call);
    await model.update();
  }

  function threadOf(from: Row | vscode.CommentThread) {
    return "folder" in from ? { folder: from.folder.uri, thread: from.thread } : threads.of(from);
  }

  async function onThread(name: string, from: Row | vscode.CommentThread) {
    const found = threadOf(from);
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

  async function send(owner: Owner, body: string, manner: Manner = {}): Promise<void> {
    // A box keeps its text until the answer comes, so a second click would send it twice.
    if (sending.has(owner)) throw new vscode.CancellationError();
    sending.add(owner);
    try {
      if (!server.running) await model.restart();
      const page = "uri" in owner && !owner.comments.length ? owner.uri : undefined;
      const { id, review } = await boxes.send(owner, body, manner);
      await (page?.scheme === SCHEME ? model.reveal(page.query, id) : model.update());
      if (!model.folders.some(({ name }) => name === review)) sayWhere(review);
    } finally {
      sending.delete(owner);
    }
  }

  function button(manner: Manner) {
    return ({ thread, text }: vscode.CommentReply) => send(thread, text, manner);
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

    addReviewComment: async () => threads.beginOnReview((await model.repository()).uri),

    commentSubmit: button({}),
    replySubmit: button({}),
    draftSubmit: button({ draft: true }),
    nitSubmit: button({ nit: true }),
    draftNitSubmit: button({ draft: true, nit: true }),
    unsentSend: (note: vscode.Comment) => send(note, bodyOf(note)),
    unsentDiscard: (note: vscode.Comment) => boxes.drop(note),

    commentCancel({ thread }: vscode.CommentReply) {
      boxes.drop(thread);
      thread.dispose();
    },

    resolve: (from: Row | vscode.CommentThread) => onThread("resolve", from),
    reopen: (from: Row | vscode.CommentThread) => onThread("reopen", from),

    async copyId(from: Row | vscode.CommentThread) {
      const id = threadOf(from)?.thread?.id;
      if (!id) return;
      await vscode.env.clipboard.writeText(id);
      vscode.window.setStatusBarMessage(`Copied ${id}`, NOTICE_MILLISECONDS);
    },

    async deleteComment({ data, parent }: Note) {
      const detail = "It is hidden, and its text stays in git.";
      if (await confirm(`Delete "${summary(data.body)}"?`, detail, "Delete")) {
        await run("delete", { uri: parent.folder, comment: data.id });
      }
    },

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
      const folder = await model.repository();
      const stem = `review-${new Date().toISOString().slice(0, 10)}`;
      let value = stem;
      for (let n = 2; folder.reviews.some(({ name }) => name === value); n++)
        value = `${stem}-${n}`;
      // A thread that is still opening takes the focus, which would close the box.
      const options = { prompt: "Name the review", value, ignoreFocusOut: true };
      const name = await vscode.window.showInputBox(options);
      if (name?.trim()) await run("startReview", { uri: folder.uri, name });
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
