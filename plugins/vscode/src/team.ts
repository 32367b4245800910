// Ask for a review, check one out, give a verdict and merge. Each says what it will push.

import { basename, dirname, join } from "node:path";
import * as vscode from "vscode";
import type { Begun, Plan, PlannedRequest, Said } from "./answers";
import type { Change } from "./changes";
import type { Waiting } from "./inbox";
import type { Model } from "./model";
import { codeOf } from "./server";
import { confirm, inert } from "./words";

/** A view's button passes nothing, or whichever row has the focus. */
type From = { uri?: string } | undefined;

const VERDICTS = [
  { verdict: "comment", label: "Comment", description: "Neither approve nor object" },
  { verdict: "approve", label: "Approve", description: "The code may be merged as it is" },
  { verdict: "request_changes", label: "Request Changes", description: "Hold up the merge" },
];

export function teamCommands(model: Model): Record<string, (argument: never) => unknown> {
  const { server, changes, forms, inbox } = model;

  async function slowly<T>(title: string, ...call: Parameters<typeof server.run>): Promise<T> {
    const options = { location: vscode.ProgressLocation.Window, title };
    try {
      return await vscode.window.withProgress(options, () => server.run<T>(...call));
    } finally {
      await model.update();
    }
  }

  function tell({ says }: Said): void {
    // Without a button, all but the first line is folded away.
    void vscode.window.showInformationMessage(inert(`Git Review: ${says}`), "Dismiss");
  }

  async function checkOut({
    uri,
    name,
    here,
  }: {
    uri: string;
    name: string;
    here: boolean;
  }): Promise<void> {
    try {
      // Git cannot see these, and saving one afterwards would put it on the other branch.
      const root = `${vscode.Uri.parse(uri).path}/`;
      const unsaved = vscode.workspace.textDocuments.filter(({ isDirty }) => isDirty);
      if (unsaved.some(({ uri }) => uri.scheme === "file" && uri.path.startsWith(root))) {
        throw Object.assign(new Error("you have unsaved files. Save or close them."), {
          data: { code: "local_work" },
        });
      }
      await slowly("Checking out", "checkout", { uri, name });
    } catch (error) {
      if (here || codeOf(error) !== "local_work") throw error;
      const detail = `It cannot be checked out here: ${(error as Error).message}`;
      if (await confirm("Check it out in a new worktree?", detail, "New Worktree")) {
        await inWorktree(uri, name);
      }
    }
  }

  async function inWorktree(uri: string, id: string): Promise<void> {
    const root = vscode.Uri.parse(uri).fsPath;
    const review = model.folders.flatMap(({ reviews }) => reviews).find((one) => one.id === id);
    const name = `${basename(root)}-${(review?.name ?? id).replace(/[^\p{L}\p{N}_.]+/gu, "-")}`;
    const prompt = "The folder for the new worktree";
    const options = { prompt, value: join(dirname(root), name), ignoreFocusOut: true };
    const worktree = given((await vscode.window.showInputBox(options)) || undefined);
    const call = { uri, name: id, worktree };
    await offerFolder((await slowly<typeof call>("Checking out", "checkout", call)).worktree);
  }

  async function openInboxItem({ uri, item }: Waiting): Promise<void> {
    const isAgain = item.mine && item.reason === "rereview";
    if (item.worktree && !item.here) return offerFolder(item.worktree);
    if (item.branch && !item.here) {
      const detail = `${item.title}\n\nThis switches to branch "${item.branch}". A worktree is a second folder, and leaves this one as it is.`;
      const question = `Check out review "${item.review}"?`;
      const ways = ["Check Out", "New Worktree"];
      const way = await vscode.window.showInformationMessage(
        question,
        { modal: true, detail },
        ...ways,
      );
      if (given(way) === "New Worktree") return inWorktree(uri, item.id);
    }
    const active = () =>
      model.folders.find((folder) => folder.uri === uri)?.reviews.find((one) => one.active)?.id;
    if (item.branch && (isAgain || !item.here))
      await checkOut({ uri, name: item.id, here: item.here });
    else if (active() !== item.id)
      await slowly("Switching", "switchReview", { uri, name: item.id });
    if (active() !== item.id) return;
    await changes.compare(isAgain);
    if (item.threads[0] && !isAgain) await model.reveal(uri, item.threads[0]);
  }

  async function request(from: From): Promise<void> {
    const { uri } = await model.repository(from?.uri);
    const planned = await server.run<PlannedRequest>("planRequest", { uri });
    const { plan, says, targets, usualReviewers } = planned;
    const [title, ignoreFocusOut] = [`Request a review of ${plan.branch}`, true];
    let [names, target] = ["", plan.target];

    async function send(message: () => string) {
      const prompt = "Reviewers: emails or names, with commas between.";
      const options = { title, prompt, value: names, placeHolder: usualReviewers, ignoreFocusOut };
      names = given(await vscode.window.showInputBox(options)).trim();
      while (!(await agrees())) {
        const placeHolder = `The branch to merge ${plan.branch} into`;
        target = given(await vscode.window.showQuickPick(targets, { placeHolder, ignoreFocusOut }));
      }
      const call = { uri, plan, who: names ? [names] : [], message: message(), target };
      const said = await slowly<Said>("Requesting", "request", call);
      return () => tell(said);
    }

    async function agrees(): Promise<boolean> {
      if (!target) return false;
      const detail = `Reviewers: ${names || usualReviewers}\nTarget: ${target}\n\n${says}`;
      const [options, ways] = [{ modal: true, detail }, ["Request", "Another Target"]];
      const way = await vscode.window.showWarningMessage(`${title}?`, options, ...ways);
      return given(way) === "Request";
    }

    const text = planned.message;
    const hint = `A title, then a description.${text ? "" : " With none, they come from the commits."}`;
    const name = `Request for ${plan.review}`;
    await forms.open({ command: "Request a Review", folder: uri, name, text, hint, send });
  }

  async function submit(from: From): Promise<void> {
    const { uri, remote } = await model.repository(from?.uri);
    const begun = await server.run<Begun>("beginVerdict", { uri });

    async function send(body: () => string) {
      const options = { title: `Submit your drafts and a verdict on ${begun.review}` };
      const picked = await vscode.window.showQuickPick(VERDICTS, {
        ...options,
        ignoreFocusOut: true,
      });
      const call = { uri, id: begun.id, verdict: given(picked).verdict, body: body() };
      const finish = (insist: boolean) => slowly<Said>("Submitting", "submit", { ...call, insist });
      const said = await finish(false).catch(async (error: Error) => {
        if (!["code_changed", "published"].includes(codeOf(error) ?? "")) throw error;
        given(await confirm("Submit it all the same?", error.message, "Submit"));
        return finish(true);
      });
      return () => offerToPush(said);
    }

    async function offerToPush({ says }: Said): Promise<void> {
      const offers = remote && !begun.private ? [`Push to ${remote}`] : [];
      if (await vscode.window.showInformationMessage(inert(`Git Review: ${says}`), ...offers)) {
        tell(await slowly("Pushing", "push", { uri, remote }));
      }
    }

    const [name, hint] = [
      `Verdict on ${begun.review}`,
      "A summary, if you like. The verdict comes next.",
    ];
    await forms.open({ command: "Submit a Verdict", folder: uri, name, text: "", hint, send });
  }

  async function merge(from: From): Promise<void> {
    const { uri } = await model.repository(from?.uri);
    type Methods = { methods: (vscode.QuickPickItem & { method: string | null })[] };
    const planned = await server.run<Said & Methods & { plan: Plan }>("planMerge", { uri });
    const { plan, says, methods } = planned;
    const title = `Merge ${plan.review} into ${plan.target}`;
    const options = { title, ignoreFocusOut: true };
    const { method, label } = given(await vscode.window.showQuickPick(methods, options));
    given(await confirm(`${title}?`, says, label));
    tell(await slowly("Merging", "merge", { uri, plan, method }));
  }

  async function push(from: From): Promise<void> {
    const { uri, remote } = await model.repository(from?.uri);
    const detail = "This sends what is shared in every review. Drafts and private text stay here.";
    if (remote) given(await confirm(`Push the reviews to ${remote}?`, detail, "Push"));
    tell(await slowly("Pushing", "push", { uri, remote }));
  }

  return {
    ...{ checkOut, openInboxItem, request, submit, merge, push },
    sendForm: (from: unknown) => forms.send(from),
    fetch: () => inbox.fetch(),
    openChange: (change: Change) => changes.open(change),
    compareSinceLast: () => changes.compare(true),
    compareWithBase: () => changes.compare(false),
  };
}

async function offerFolder(folder: string): Promise<void> {
  const question = "Open its worktree in a new window?";
  if (await confirm(question, `The review is checked out in ${folder}.`, "Open")) {
    const options = { forceNewWindow: true };
    await vscode.commands.executeCommand("vscode.openFolder", vscode.Uri.file(folder), options);
  }
}

/** An answer. With none, the command ends. */
function given<T>(answer: T | undefined | false): T {
  if (answer === undefined || answer === false) throw new vscode.CancellationError();
  return answer;
}
