"""The `gitreview-hook` program. It never exits with 2, which would block the agent."""

import sys

_AGENTS = ("codex", "cursor", "gemini", "copilot", "opencode")
_MODULES = {
    "guard": "guard",
    "rules": "rules",
    "prompt": "conversation",
    "start": "conversation",
    "notify": "notify",
    "stop": "conversation",
    "folder": "folder",
}
_USAGE = """\
usage: gitreview-hook guard|rules|prompt|start|notify|stop|folder

A coding agent runs these, with a JSON payload on standard input.

  guard   Keep a shell command from harming the repository.
  rules   Hold a shell command to your own rules.
  prompt  Add the threads that await the agent to your prompt.
  start   Report missing tools and the open review.
  notify  Show a notification on the desktop.
  stop    Send the agent back once while threads await it.
  folder  Tell the MCP server where the agent is. Only the review plugin runs this.

Set them up with `git review hooks install`.
`guard --for AGENT` answers codex, cursor, gemini, copilot or opencode.

On a server, git runs `gitreview-hook pre-receive` to hold each push to the policy.
"""


def main() -> int:
    name = " ".join(sys.argv[1:])
    if name in ("-h", "--help"):
        sys.stdout.write(_USAGE)
        return 0
    if name == "pre-receive":
        from gitreview.hooks.receive import pre_receive

        return pre_receive()
    agent = name.removeprefix("guard --for ")
    name, arguments = ("guard", [agent]) if agent != name and agent in _AGENTS else (name, [])
    if name not in _MODULES or (sys.stdin and sys.stdin.isatty()):
        sys.stderr.write(_USAGE)
        return 1
    try:
        module = __import__(f"gitreview.hooks.{_MODULES[name]}", fromlist=[name])
        return getattr(module, name)(*arguments) or 0
    except Exception as error:
        # These fail open. The guard answers for its own errors.
        sys.stderr.write(f"gitreview-hook {name}: {ascii(str(error))[1:-1]}\n")
        return int(name in ("guard", "notify"))
