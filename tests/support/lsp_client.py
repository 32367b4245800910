"""Just enough of an editor to talk to the real server over its pipes."""

import json
import os
import queue
import threading
from itertools import count
from urllib.parse import quote

import pytest

import preloaded

PATIENCE = 60
CAPABILITIES = {
    "window": {"showDocument": {"support": True}},
    "workspace": {"applyEdit": True, "workspaceEdit": {"documentChanges": True}},
}


class Refusal(Exception):
    pass


class Editor:
    def __init__(self, *folders, args=(), env=None, encoding="utf-16", draws=False):
        self.server = preloaded.start(
            ["gitreview", "lsp", *args],
            stderr=None,
            cwd=os.environ["HOME"],
            env=os.environ | (env or {}),
        )
        self.texts, self.diagnostics, self.messages, self.shown = {}, {}, [], []
        self.changes = 0
        self.takes_edits = True
        self._ids, self._answers, self._inbox = count(1), {}, queue.Queue()
        self._reader = threading.Thread(target=self._listen, daemon=True)
        self._reader.start()
        self.capabilities = self.ask(
            "initialize",
            capabilities=CAPABILITIES | {"general": {"positionEncodings": [encoding]}},
            workspaceFolders=[{"uri": folder.as_uri(), "name": folder.name} for folder in folders],
            initializationOptions={"drawsThreads": draws},
        )["capabilities"]
        self.tell("initialized")

    def quit(self):
        self.server.stdin.close()
        assert self.server.wait(PATIENCE) == 0
        self._reader.join()
        self.server.stdout.close()

    def _listen(self):
        while header := self.server.stdout.readline():
            while self.server.stdout.readline().strip():
                pass
            self._inbox.put(json.loads(self.server.stdout.read(int(header.split(b":")[1]))))

    def _send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def tell(self, method, **params):
        self._send(method=method, params=params)

    def ask(self, method, **params):
        self._send(id=(id := next(self._ids)), method=method, params=params)
        answer = self.until(lambda: self._answers.get(id))
        if "error" in answer:
            raise Refusal(answer["error"].get("data") or answer["error"])
        return answer.get("result")

    def until(self, condition):
        for _ in range(PATIENCE * 20):
            if result := condition():
                return result
            try:
                self._take(self._inbox.get(timeout=0.05))
            except queue.Empty:
                continue
        raise AssertionError(f"gave up, with {self.messages} and {self.diagnostics}")

    def _take(self, message):
        params = message.get("params")
        match message.get("method"):
            case None:
                self._answers[message["id"]] = message
            case "textDocument/publishDiagnostics":
                self.diagnostics[params["uri"]] = params["diagnostics"]
            case "window/showMessage":
                self.messages.append(params["message"])
            case "gitreview/changed":
                self.changes += 1
            case "window/showDocument":
                self.shown.append(params["uri"])
                self._send(id=message["id"], result={"success": True})
            case "workspace/applyEdit":
                self._send(id=message["id"], result={"applied": self.takes_edits})
                if self.takes_edits:
                    self._edit(*params["edit"]["documentChanges"])

    def _edit(self, change):
        uri, (edit,) = change["textDocument"]["uri"], change["edits"]
        lines = [f"{line}\n".encode("utf-16-le") for line in self.texts[uri].split("\n")]
        start, end = (
            sum(map(len, lines[: at["line"]])) + 2 * at["character"]
            for at in (edit["range"]["start"], edit["range"]["end"])
        )
        old = self.texts[uri].encode("utf-16-le")
        new = old[:start] + edit["newText"].encode("utf-16-le") + old[end:]
        self.change(uri, new.decode("utf-16-le"))

    def open(self, file, text=None, ref=None):
        """With `ref`, open that version, named as VS Code's git extension does."""
        uri = file.as_uri()
        if ref is not None:
            uri = f"git:{quote(str(file))}?{quote(json.dumps({'path': str(file), 'ref': ref}))}"
        self.texts[uri] = file.read_bytes().decode() if text is None else text
        document = {"uri": uri, "languageId": "", "version": 0, "text": self.texts[uri]}
        self.tell("textDocument/didOpen", textDocument=document)
        return uri

    def change(self, uri, text):
        self.texts[uri] = text
        document = {"uri": uri, "version": next(self._ids)}
        self.tell("textDocument/didChange", textDocument=document, contentChanges=[{"text": text}])

    def close(self, uri):
        self.tell("textDocument/didClose", textDocument={"uri": uri})

    def run(self, name, /, **argument):
        command = f"gitreview.{name}"
        return self.ask("workspace/executeCommand", command=command, arguments=[argument])

    def refusal(self, name, /, **argument):
        """The code of the error that a command fails with."""
        with pytest.raises(Refusal) as caught:
            self.run(name, **argument)
        return caught.value.args[0]["code"]

    def comment(self, uri, line, body="Why?", **more):
        lines = {"startLine": line, "endLine": line}
        return self.run("comment", uri=uri, range=lines, body=body, **more)

    def actions(self, uri, start, end=None, **context):
        ends = [{"line": line, "character": 0} for line in (start, end or start)]
        found = self.ask(
            "textDocument/codeAction",
            textDocument={"uri": uri},
            range={"start": ends[0], "end": ends[1]},
            context={"diagnostics": [], **context},
        )
        return {action["title"]: action["command"] for action in found}

    def choose(self, action):
        return self.ask(
            "workspace/executeCommand", command=action["command"], arguments=action["arguments"]
        )

    def hover(self, uri, line):
        at = {"line": line, "character": 0}
        found = self.ask("textDocument/hover", textDocument={"uri": uri}, position=at)
        return found and found["contents"]["value"]

    def lines(self, uri):
        """The first line, from 0, of each diagnostic."""
        return [found["range"]["start"]["line"] for found in self.diagnostics.get(uri, [])]

    def said(self, uri):
        return "\n".join(found["message"] for found in self.diagnostics.get(uri, []))
