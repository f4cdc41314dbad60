"""Reports, wheels and event payloads for the tests in this folder."""

import hashlib
import io
import zipfile

from mac_artifact_check._model import Artifact, Finding, Report
from tests.support.builders import fixture, make_wheel

WHEEL = "demo-1.0-cp312-cp312-macosx_11_0_arm64.whl"
FILES = {WHEEL: b"wheel", "demo-1.0.tar.gz": b"sdist"}


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def report(*, errors=0, warnings=0, files=FILES, message="cannot find its library", **fields):
    artifacts = [
        Artifact(id=name, name=name, sha256=sha256(content), format="wheel")
        for name, content in files.items()
    ]
    findings = [
        Finding(
            rule="unresolved-library",
            severity=severity,
            artifact=WHEEL,
            message=f"module {number} {message}",
            fingerprint=f"{severity}{number}",
            paths=(f"demo/é{number}.so",),
        )
        for severity, total in (("error", errors), ("warning", warnings))
        for number in range(total)
    ]
    return Report(artifacts=tuple(artifacts), findings=tuple(findings), **fields)


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def wheel(folder, *, broken=False, **details):
    extension = fixture("ext-homebrew.so" if broken else "ext.so")
    files = {"demo/__init__.py": "from . import ext", "demo/ext.so": extension}
    return make_wheel(folder, files, **details)


def pull_request_event(sha="aaa", *, fork=False):
    head = {"sha": sha, "ref": "topic", "repo": {"id": 2 if fork else 1}}
    return {"pull_request": {"number": 7, "head": head, "base": {"repo": {"id": 1}}}}


def workflow_run_event(sha="aaa"):
    run = {"id": 41, "event": "pull_request", "head_sha": sha, "head_branch": "topic"}
    source = {"id": 2, "owner": {"login": "stranger"}}
    return {"workflow_run": {**run, "head_repository": source, "pull_requests": []}}
