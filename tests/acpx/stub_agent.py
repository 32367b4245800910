"""An agent that speaks the Agent Client Protocol, and does what the file that it is given says.

The file has `say`, and may have `write`: a path and a text, for which the agent asks permission.
The prompt and the model that it got are left beside that file.
"""

import json
import sys
from pathlib import Path

SCRIPT = Path(sys.argv[1])
SESSION = {"sessionId": "stub"}
MODELS = [{"modelId": name, "name": name} for name in ("small", "large[high]")]
heard = {"model": "small"}


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def may_edit():
    call = {"toolCallId": "1", "title": "Edit a file", "kind": "edit"}
    options = [{"optionId": k, "name": k, "kind": k} for k in ("allow_once", "reject_once")]
    params = SESSION | {"toolCall": call, "options": options}
    send(id="ask", method="session/request_permission", params=params)
    return json.loads(sys.stdin.readline())["result"]["outcome"].get("optionId") == "allow_once"


def answer(method, params):
    if method == "initialize":
        return {"protocolVersion": 1, "agentCapabilities": {}}
    if method == "session/new":
        return SESSION | {"models": {"currentModelId": "small", "availableModels": MODELS}}
    if method == "session/set_model":
        heard["model"] = params["modelId"]
    if method != "session/prompt":
        return {}
    heard["prompt"] = "".join(part["text"] for part in params["prompt"])
    SCRIPT.with_suffix(".heard").write_text(json.dumps(heard))
    script = json.loads(SCRIPT.read_text())
    if "write" in script and may_edit():
        Path(script["write"][0]).write_text(script["write"][1])
    content = {"type": "text", "text": script["say"]}
    update = {"sessionUpdate": "agent_message_chunk", "content": content}
    send(method="session/update", params=SESSION | {"update": update})
    return {"stopReason": "end_turn"}


while line := sys.stdin.readline():
    request = json.loads(line)
    if "id" in request:
        send(id=request["id"], result=answer(request["method"], request.get("params")))
