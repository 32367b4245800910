"""The real Claude Code, talking to a model that reads from a script."""

import json
import os
import shlex
import signal
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

ROOT = Path(__file__).parents[2]
PROGRAM = ROOT / ".tools/claude/node_modules/.bin/claude"
TOOLS = "mcp__plugin_review_gitreview"


def use(name, /, **arguments):
    """A step that calls a tool. A step that is a string ends the model's turn with that text."""
    return {"type": "tool_use", "name": name, "input": arguments}


def bash(command):
    return use("Bash", command=command)


def mcp(name, **arguments):
    return use(f"{TOOLS}__{name}", **arguments)


def _stream(step, number):
    if isinstance(step, str):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}
    else:
        block = step | {"id": f"toolu_{number}", "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step["input"])}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "scripted"}
    reason = "end_turn" if isinstance(step, str) else "tool_use"
    events = {
        "message_start": {"message": message | {"content": [], "usage": usage}},
        "content_block_start": {"index": 0, "content_block": block},
        "content_block_delta": {"index": 0, "delta": delta},
        "content_block_stop": {"index": 0},
        "message_delta": {"delta": {"stop_reason": reason}, "usage": usage},
        "message_stop": {},
    }
    return "".join(
        f"event: {name}\ndata: {json.dumps({'type': name} | data)}\n\n"
        for name, data in events.items()
    )


@contextmanager
def scripted_model(steps):
    """Yields the client's environment, and the list of what the model is told at each turn."""
    told = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if self.path.partition("?")[0] != "/v1/messages":
                self.send_error(404)
                return
            # The conversation itself says how far it is, so a repeated request does no harm.
            turn = sum(message["role"] == "assistant" for message in request["messages"])
            step = "Done."
            if request.get("tools"):
                told[turn:] = [request["messages"]]
                step = steps[turn] if turn < len(steps) else step
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            self.wfile.write(_stream(step, turn).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        env = {
            "ANTHROPIC_API_KEY": "dummy",
            "ANTHROPIC_BASE_URL": address,
            # A request for any other host comes here too, and is turned away.
            "HTTPS_PROXY": address,
            "NO_PROXY": "127.0.0.1",
            "CLAUDE_CODE_TMPDIR": os.environ["HOME"],
            "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            # Otherwise the model is offered no MCP tool until it searches for one.
            "ENABLE_TOOL_SEARCH": "false",
            # On a slow machine, the conversation must not start without the MCP server.
            "MCP_CONNECTION_NONBLOCKING": "false",
            "MCP_CONNECT_TIMEOUT_MS": "120000",
            "MCP_TIMEOUT": "120000",
        }
        try:
            yield env, told
        finally:
            server.shutdown()


class Conversation:
    def __init__(self, output, told):
        events = [json.loads(line) for line in output.splitlines()]
        self.told = [json.dumps(messages) for messages in told]
        end = next(event for event in events if event["type"] == "result")
        self.answer = end["result"]
        self.refused = [
            use(denial["tool_name"], **denial["tool_input"]) for denial in end["permission_denials"]
        ]
        blocks = [
            block
            for event in events
            if event["type"] == "user"
            for block in event["message"]["content"]
            if block["type"] == "tool_result"
        ]
        self.results = [_text(block["content"]) for block in blocks]
        self.errors = [_text(block["content"]) for block in blocks if block.get("is_error")]


def _text(content):
    return content if isinstance(content, str) else "".join(part["text"] for part in content)


def _options(plugin):
    return ["--plugin-dir", str(ROOT / "plugins" / plugin), "--permission-mode", "default"]


def converse(repo, plugin, steps, *, prompt="Go on.", allow=(), env=None):
    """Nobody is there to approve a call, so one that `allow` or a skill lacks is refused."""
    options = [*_options(plugin), "--output-format", "stream-json", "--verbose"]
    options += [f"--allowedTools={tool}" for tool in allow]
    with scripted_model(steps) as (model, told):
        done = repo.run(str(PROGRAM), "-p", prompt, *options, env=model | (env or {}))
    assert done.returncode == 0, done.stdout + done.stderr
    return Conversation(done.stdout, told)


def converse_on_screen(repo, plugin, steps, *, until):
    """As a person runs it, in a terminal. Gives the screen, and what the model was told."""
    home = Path(os.environ["HOME"])
    answered = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": ["dummy"]},
        "projects": {str(repo.path): {"hasTrustDialogAccepted": True}},
    }
    (home / ".claude.json").write_text(json.dumps(answered))
    tmux = ["tmux", "-S", "../tmux", "-f", os.devnull]
    command = shlex.join([str(PROGRAM), "Go on.", *_options(plugin)])
    with scripted_model(steps) as (model, told):
        window = ["new-session", "-d", "-x", "200", "-y", "80", "-P", "-F", "#{pane_pid}"]
        started = repo.run(*tmux, *window, command, env=model)
        assert started.returncode == 0, started.stderr
        try:
            deadline = time.monotonic() + 180
            while not until(screen := repo.run(*tmux, "capture-pane", "-p").stdout):
                assert time.monotonic() < deadline, screen
                time.sleep(0.2)
        finally:
            # Left to hang up, it would still be writing while its home is removed.
            with suppress(ProcessLookupError):
                os.killpg(int(started.stdout), signal.SIGKILL)
            repo.run(*tmux, "kill-server")
    return screen, [json.dumps(messages) for messages in told]
