// Text that is being typed: what it was begun for, and how it is sent there.

import * as vscode from "vscode";
import type { Begun, Manner, Target, Thread } from "./answers";
import { codeOf, type Server } from "./server";
import { confirm } from "./words";

/** All that a later window needs in order to go on with it. */
export interface Kept {
  target: Target;
  begun: Begun;
  title: string;
  /** The document and the line that the box is at. */
  uri: string;
  line: number | undefined;
  body: string;
}

export class Unsent {
  private begun: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly server: Server,
    readonly kept: Kept,
  ) {}

  /** If the server cannot begin now, or only for other readers, that is taken up on sending. */
  begin(): Promise<unknown> {
    const shown = this.kept.begun;
    const adopt = (begun: Begun) => {
      if (!isElsewhere(shown, begun) && (begun.private || !shown.private)) this.kept.begun = begun;
    };
    return (this.begun = this.server.begin(this.kept.target).then(adopt, () => undefined));
  }

  async send(body: string, manner: Manner): Promise<Thread> {
    await this.begun;
    return this.finish(body, manner).catch(async (error) => {
      if (codeOf(error) !== "not_begun") throw error;
      await this.beginAgain();
      return this.finish(body, manner);
    });
  }

  private async finish(body: string, manner: Manner): Promise<Thread> {
    const text = { uri: this.kept.target.uri, id: this.kept.begun.id, body, ...manner };
    return this.server.finish(text).catch(async (error) => {
      if (codeOf(error) !== "published") throw error;
      await askToShare();
      return this.server.finish({ ...text, insist: true });
    });
  }

  /** The server has no record of the beginning, so it cannot tell what has changed since. */
  private async beginAgain(): Promise<void> {
    const [then, now] = [this.kept.begun, await this.server.begin(this.kept.target)];
    if (isElsewhere(then, now)) {
      const question = `Send it to the ${now.private ? "private" : "shared"} review "${now.review}"?`;
      const detail = `You began it in "${then.review}", which is gone. Cancel keeps your text.`;
      if (!(await confirm(question, detail, "Send"))) throw new vscode.CancellationError();
    } else if (then.private && !now.private) {
      await askToShare();
    }
    this.kept.begun = now;
  }
}

function isElsewhere(then: Begun, now: Begun): boolean {
  return then.review !== null && then.review !== now.review;
}

async function askToShare(): Promise<void> {
  const detail = "You began it in private, but it would now be shared. Cancel keeps your text.";
  if (!(await confirm("Share this text?", detail, "Share"))) throw new vscode.CancellationError();
}
