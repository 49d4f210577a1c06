"""A loopback server that speaks the chat completions API and answers as a test tells it to.

with ScriptedServer(lambda request: "Score: 1") as server:
    ...  # the endpoint is server.url, and server.requests holds what arrived
"""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def system(self):
        return self.body["messages"][0]["content"]

    @property
    def user(self):
        return self.body["messages"][-1]["content"]


@dataclass
class Response:
    """Anything other than a finished reply, which a script gives as plain text."""

    body: bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


HANG = object()
HANG_UP = object()


def completion(text, finish_reason="stop"):
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}
    return Response(json.dumps({"object": "chat.completion", "model": "m-1", "choices": [choice]}).encode())


def refusal(status, message="no"):
    return Response(json.dumps({"error": {"message": message}}).encode(), status, {"retry-after-ms": "1"})


def in_turn(*answers):
    """A script that gives these answers in order, and then the last one for ever."""
    left = list(answers)
    return lambda request: left.pop(0) if len(left) > 1 else left[0]


class ScriptedServer(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, script):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = script
        self.requests = []
        self.closing = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        request = Request(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        self.server.requests.append(request)
        answer = self.server.script(request)
        if answer is HANG:
            self.server.closing.wait()
        elif answer is not HANG_UP:
            self._send(completion(answer) if isinstance(answer, str) else answer)

    def _send(self, response):
        self.send_response(response.status)
        headers = {"content-type": "application/json", "content-length": len(response.body)}
        for name, value in (headers | response.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(response.body)

    def log_message(self, *_):
        pass
