// Shows each shell command to gitreview's guard, which may stop it.
import { spawnSync } from "node:child_process";
import { homedir } from "node:os";
import { delimiter, resolve } from "node:path";

const PATH = [process.env.PATH, resolve(homedir(), $FOLDER)].join(delimiter);

export const Gitreview = async ({ directory }) => ({
  "tool.execute.before": async ({ tool }, { args }) => {
    if (tool !== "bash") return;
    const input = JSON.stringify({ cwd: directory, tool_name: tool, tool_input: args });
    const options = { input, env: { ...process.env, PATH }, encoding: "utf8", timeout: 20000 };
    const guard = spawnSync("gitreview-hook", ["guard", "--for", "opencode"], options);
    if (guard.status !== 0) {
      if (/$MENTIONS_GIT/.test(input)) throw new Error($GUARD_IS_OFF);
    } else if (guard.stdout) {
      throw new Error(JSON.parse(guard.stdout).reason);
    }
  },
});
