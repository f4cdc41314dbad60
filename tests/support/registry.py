"""A loopback web server that stands in for PyPI, Maven, npm and conda, and fails on request."""

import base64
import hashlib
import json
import sys
import threading
from collections import defaultdict
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import unquote

from packaging.utils import canonicalize_name

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


class Reply(NamedTuple):
    body: bytes = b""
    status: int = 200
    headers: tuple = ()
    drop: bool = False  # hang up halfway through the body
    sized: bool = True  # send Content-Length


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        reply = self.server.registry.answer(unquote(self.path.partition("?")[0]), self.headers)
        self.send_response(reply.status)
        for name, value in dict(reply.headers).items():
            self.send_header(name, value)
        if reply.sized:
            self.send_header("Content-Length", str(len(reply.body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(reply.body[: len(reply.body) // 2] if reply.drop else reply.body)

    def do_HEAD(self):
        self.do_GET()

    def log_message(self, *arguments):
        pass


class Registry:
    """Use as a context manager, with `settings()` as keywords for Settings."""

    def __init__(self):
        self.replies = {}
        self.requests = []  # (path, Authorization header)
        self.authorization = None  # once set, any other gets 401
        self._mishaps = defaultdict(list)
        self._pypi = defaultdict(list)
        self._maven = defaultdict(dict)
        self._npm = defaultdict(dict)
        self._conda = defaultdict(lambda: {"packages": {}, "packages.conda": {}})
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.registry = self
        self._server.handle_error = lambda *arguments: None  # clients may hang up early
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *failure):
        self._server.shutdown()
        self._server.server_close()

    def settings(self):
        return {f"{kind}_url": f"{self.url}/{kind}" for kind in ("pypi", "maven", "npm", "conda")}

    def answer(self, path, headers):
        self.requests.append((path, headers["Authorization"]))
        if self.authorization not in (None, headers["Authorization"]):
            return Reply(status=401)
        if self._mishaps[path]:
            return self._mishaps[path].pop(0)
        return self.replies.get(path, Reply(status=404))

    def serve(self, path, body, headers=None, **options):
        body = body.encode() if isinstance(body, str) else body
        self.replies[path] = Reply(body, headers=headers or {}, **options)
        return self.url + path

    def fail(self, path, *mishaps):
        """Spoil the next requests for a path, each with a status, a Reply or "drop"."""
        for mishap in mishaps:
            if mishap == "drop":
                mishap = self.replies[path]._replace(drop=True)
            self._mishaps[path].append(Reply(status=mishap) if isinstance(mishap, int) else mishap)

    def hits(self, path):
        return sum(asked == path for asked, _ in self.requests)

    def add_pypi(self, name, body=b"wheel", *, html=False, **fields):
        """`fields` are those of a PEP 691 file entry, with `_` for `-`."""
        self.serve(f"/files/{name}", body)
        project = canonicalize_name(name.split("-")[0])
        files = self._pypi[project]
        files.append(
            {"filename": name, "url": f"../../files/{name}", "hashes": {"sha256": _hex(body)}}
            | {key.replace("_", "-"): value for key, value in fields.items()}
        )
        document = {"meta": {"api-version": "1.1"}, "name": project, "files": files}
        page = "".join(map(_anchor, files)) if html else json.dumps(document)
        kind = "text/html" if html else "application/vnd.pypi.simple.v1+json"
        self.serve(f"/pypi/{project}/", page, {"Content-Type": kind})

    def add_maven(self, project, version, body=b"jar", *, suffix=".jar", stamp="", sums=("sha1",)):
        """`project` is group:artifact; `suffix` holds any classifier; `stamp` is a snapshot's."""
        group, artifact = project.split(":")
        folder = f"/maven/{group.replace('.', '/')}/{artifact}"
        deployed = version.replace("SNAPSHOT", stamp or "SNAPSHOT")
        path = f"{folder}/{version}/{artifact}-{deployed}{suffix}"
        self.serve(path, body)
        for algorithm in sums:
            self.serve(f"{path}.{algorithm}", _hex(body, algorithm))
        self._maven[project][version] = f"<version>{version}</version>"
        self.serve(
            f"{folder}/maven-metadata.xml",
            f'<metadata xmlns="urn:maven"><versioning><release>{version}</release><versions>'
            f"{''.join(self._maven[project].values())}</versions></versioning></metadata>",
        )
        return path

    def add_npm(self, name, version, body=b"tgz", *, optional=None, latest=True, **dist):
        path = f"/npm/{name}/-/{name.rpartition('/')[2]}-{version}.tgz"
        integrity = "sha512-" + base64.b64encode(hashlib.sha512(body).digest()).decode()
        document = self._npm[name]
        document.setdefault("versions", {})[version] = {
            "dist": {"tarball": self.serve(path, body), "integrity": integrity} | dist,
            "optionalDependencies": optional or {},
        }
        document.setdefault("dist-tags", {})["latest" if latest else "next"] = version
        self.serve(f"/npm/{name}", json.dumps(document))
        return path

    def add_conda(
        self, name, body=b"conda", *, subdir="osx-arm64", channel="conda-forge", zst=True
    ):
        folder = f"/conda/{channel}/{subdir}"
        self.serve(f"{folder}/{name}", body)
        number = name.removesuffix(".conda").removesuffix(".tar.bz2").replace("-", "_")
        section = "packages.conda" if name.endswith(".conda") else "packages"
        record = {"build_number": int(number.rpartition("_")[2]), "sha256": _hex(body)}
        self._conda[folder][section][name] = record
        index = json.dumps(self._conda[folder], indent=1).encode()
        self.serve(f"{folder}/repodata.json{'.zst' * zst}", zstd.compress(index) if zst else index)
        return f"{folder}/{name}"


def _hex(body, algorithm="sha256"):
    return hashlib.new(algorithm, body).hexdigest()


def _anchor(file):
    digest = "".join(f"#{name}={value}" for name, value in file["hashes"].items())
    attributes = "".join(
        f' data-{key}="{"" if file[key] is True else escape(file[key])}"'
        for key in ("yanked", "requires-python")
        if file.get(key)
    )
    return f'<a href="{file["url"]}{digest}"{attributes}>{file["filename"]}</a>\n'
