"""A model on loopback that makes the tool calls it is given, in three vendors' protocols."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def responses(call, n):
    item = {"type": "message", "role": "assistant"}
    item["content"] = [{"type": "output_text", "text": "Done."}]
    if call:
        item = {"type": "function_call", "call_id": f"c{n}", "arguments": json.dumps(call[1])}
        namespace, _, item["name"] = call[0].rpartition(".")
        item |= {"namespace": namespace} if namespace else {}
    yield {"type": "response.created", "response": {"id": f"r{n}"}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": f"r{n}"}}


def completions(call, n):
    delta = {"role": "assistant", "content": "Done."}
    if call:
        function = {"name": call[0], "arguments": json.dumps(call[1])}
        made = {"index": 0, "id": f"c{n}", "type": "function", "function": function}
        delta = {"role": "assistant", "tool_calls": [made]}
    chunk = {"id": f"r{n}", "object": "chat.completion.chunk", "created": 1, "model": "script"}
    for part, end in ((delta, None), ({}, "tool_calls" if call else "stop")):
        yield {**chunk, "choices": [{"index": 0, "delta": part, "finish_reason": end}]}


def generate_content(call, n):
    part = {"functionCall": {"name": call[0], "args": call[1]}} if call else {"text": "Done."}
    yield {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}


PROTOCOLS = {
    "/responses": responses,
    "/chat/completions": completions,
    ":streamGenerateContent": generate_content,
}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        protocol = next((each for end, each in PROTOCOLS.items() if end in self.path), None)
        if not protocol:
            return self.send_error(404)
        call, server = None, self.server
        # A request without tools is an aside, as for the conversation's title.
        if json.loads(body).get("tools"):
            server.heard.append(body)
            call = next(server.calls, None)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in protocol(call, len(server.heard)):
            self.wfile.write(f"data: {json.dumps(event)}\n\n".encode())
        if protocol is completions:
            self.wfile.write(b"data: [DONE]\n\n")
        return None

    def do_CONNECT(self):
        """It is also the client's proxy, and passes nothing on."""
        self.server.refused.append(self.path)
        self.send_error(403)

    def log_message(self, *args):
        pass


@contextmanager
def scripted_model(calls):
    """`heard` has each request: the first before any call, and then one after each."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.calls, server.heard, server.refused = iter(calls), [], []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
