"""The loopback server under the GitHub stand-in: it records requests and can be told to fail."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit


class Request(NamedTuple):
    verb: str
    path: str
    query: dict
    headers: dict
    json: dict | None

    @property
    def token(self):
        return self.headers.get("authorization", "").partition(" ")[2] or None


class Reply(NamedTuple):
    status: int
    body: object  # bytes, or else something to send as JSON
    headers: dict | None = None
    cut: bool = False  # hang up halfway through the body


class Server:
    def __init__(self, route):
        self.route, self.requests, self._faults = route, [], []
        self._lock = threading.Lock()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.answer = self._answer
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._http.shutdown()
        self._http.server_close()

    def intercept(self, pattern, answer, times=1):
        """Have `answer(request)` reply to the next requests whose "VERB /path" matches."""
        self._faults += [(pattern, answer)] * times

    def fail(self, pattern, status, *, headers=None, message="Oops", times=1, after_acting=False):
        def answer(request):
            if after_acting:
                self.route(request)
            return Reply(status, {"message": message}, headers)

        self.intercept(pattern, answer, times)

    def drop(self, pattern, times=1):
        self.intercept(pattern, lambda request: self.route(request)._replace(cut=True), times)

    def seen(self, pattern):
        return [r for r in self.requests if re.search(pattern, f"{r.verb} {r.path}")]

    def _answer(self, request):
        with self._lock:
            self.requests.append(request)
            for index, (pattern, answer) in enumerate(self._faults):
                if re.search(pattern, f"{request.verb} {request.path}"):
                    del self._faults[index]
                    return answer(request)
            return self.route(request)


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        url = urlsplit(self.path)
        headers = {name.lower(): value for name, value in self.headers.items()}
        sent = json.loads(self.rfile.read(int(headers.get("content-length", 0))) or "null")
        request = Request(
            self.command, unquote(url.path), dict(parse_qsl(url.query)), headers, sent
        )
        reply = self.server.answer(request)
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        for name, value in {"content-length": len(body), **(reply.headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if reply.cut else body)

    do_GET = do_POST = do_PATCH = do_DELETE = _serve  # noqa: N815

    def log_message(self, *_):
        pass
