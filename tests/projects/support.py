"""Publishes small packages at a loopback registry, and writes locks that name them."""

import base64
import hashlib
import io
import json
import tarfile
from pathlib import Path

from tests.support.builders import check, fixture, make_wheel

MAC = "cp312-cp312-macosx_11_0_arm64"
LINUX = "cp312-cp312-manylinux_2_17_x86_64"
PURE = "py3-none-any"
SOURCE = "source"


def put(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(text if isinstance(text, bytes) else text.encode())
    return str(path)


def module(name, binary):
    return {f"{name}/__init__.py": "from . import ext", f"{name}/ext.so": fixture(binary)}


def problems(report):
    """Each finding as (severity, rule, package)."""
    names = {artifact.id: artifact.dependency.name for artifact in report.artifacts}
    return sorted((each.severity, each.rule, names[each.artifact]) for each in report.findings)


def packages(report):
    return {artifact.dependency.label: artifact.dependency for artifact in report.artifacts}


def gaps(report):
    return {gap.artifact: gap.reason for gap in report.not_checked}


class World:
    def __init__(self, registry, untrusted, folder):
        self.registry, self.untrusted, self._folder = registry, untrusted, folder
        self.files = {}  # by (name, version): the sha256 of each file name
        self.integrity = {}

    def check(self, *specs, **settings):
        return check(
            *specs, cache_dir=self._folder / "cache", **self.registry.settings(), **settings
        )

    def downloads(self):
        paths = (path for path, _ in self.registry.requests)
        return sorted(p.rpartition("/")[2] for p in paths if p.endswith((".whl", ".tgz", ".jar")))

    def python(self, name, version="1.0", tags=(PURE,), binary=None, requires=(), files=None):
        members = files or (module(name, binary) if binary else {f"{name}.py": ""})
        for tag in tags:
            file_name, body = f"{name}-{version}.tar.gz", b"source"
            if tag != SOURCE:
                options = {"name": name, "version": version, "tag": tag, "requires": requires}
                wheel = make_wheel(self._folder / "built", members, **options)
                file_name, body = wheel.name, wheel.read_bytes()
            self.registry.add_pypi(file_name, body)
            self.files.setdefault((name, version), {})[file_name] = hashlib.sha256(body).hexdigest()

    def npm(self, name, version="1.0.0", files=(), **fields):
        manifest = json.dumps({"name": name, "version": version} | fields).encode()
        out = io.BytesIO()
        with tarfile.open(fileobj=out, mode="w:gz") as archive:
            for member, body in {"package.json": manifest, **dict(files)}.items():
                entry = tarfile.TarInfo(f"package/{member}")
                entry.size, entry.mode = len(body), 0o755
                archive.addfile(entry, io.BytesIO(body))
        optional = fields.get("optionalDependencies")
        self.registry.add_npm(name, version, out.getvalue(), optional=optional)
        integrity = "sha512-" + base64.b64encode(hashlib.sha512(out.getvalue()).digest()).decode()
        self.integrity[name] = integrity
        resolved = f"{self.untrusted}/{name}/-/{name}-{version}.tgz"
        return {"version": version, "resolved": resolved, "integrity": integrity} | fields

    def uv_package(self, name, version="1.0", needs="", only=""):
        """`only` keeps the files whose name holds it."""
        entries = {
            file: f'{{ url = "{self.untrusted}/{file}", hash = "sha256:{digest}" }}'
            for file, digest in self.files[name, version].items()
            if only in file
        }
        wheels = ", ".join(entry for file, entry in entries.items() if file.endswith(".whl"))
        sdist = "".join(f"sdist = {e}\n" for file, e in entries.items() if file.endswith(".gz"))
        return (
            f'[[package]]\nname = "{name}"\nversion = "{version}"\n'
            f'source = {{ registry = "{self.registry.url}/pypi" }}\n'
            f"dependencies = [{needs}]\n{sdist}wheels = [{wheels}]\n\n"
        )

    def uv_lock(self, *pins, path="uv.lock", pythons="==3.12.*"):
        """A lock of direct dependencies, each a name or a (name, version)."""
        pins = [(pin, "1.0") if isinstance(pin, str) else pin for pin in pins]
        tables = "".join(self.uv_package(*pin) for pin in pins)
        return put(path, uv_header(edges(*(pin[0] for pin in pins)), pythons) + tables)


def edges(*names):
    return ", ".join(f'{{ name = "{name}" }}' for name in names)


def uv_header(needs, pythons="==3.12.*", top="", more=""):
    return (
        f'version = 1\nrevision = 3\nrequires-python = "{pythons}"\n{top}\n'
        '[[package]]\nname = "app"\nversion = "0"\nsource = { virtual = "." }\n'
        f"dependencies = [{needs}]\n{more}\n"
    )


def line_of(path, text):
    return next(n for n, line in enumerate(Path(path).read_text().split("\n"), 1) if text in line)
