"""Keeps a wheel's own records true: its tags in WHEEL, and its list of files in RECORD."""

import base64
import csv
import hashlib
import io
import re
from typing import cast

from packaging.tags import parse_tag

from mac_artifact_check._remedy.archives.draft import ArchiveDraft
from mac_artifact_check._remedy.refusal import RefusedError

_RECORD_SIGNATURES = ("RECORD.jws", "RECORD.p7s")


def retag(wheel: ArchiveDraft, tag: str) -> None:
    name = f"{_info_folder(wheel)}WHEEL"
    new = [f"Tag: {each}".encode() for each in sorted(map(str, parse_tag(tag)))]
    if "-none-" not in tag:  # it holds a compiled module
        new.insert(0, b"Root-Is-Purelib: false")
    replaced = tuple(line.partition(b" ")[0].lower() for line in new)
    lines = wheel.read(name).splitlines()
    kept = [line for line in lines if line.strip() and not line.lower().startswith(replaced)]
    wheel.replace(name, b"\n".join([*kept, *new, b""]))


def rewrite_record(wheel: ArchiveDraft) -> list[str]:
    """List every member with its hash. Returns the signatures of the old list, now deleted."""
    folder = _info_folder(wheel)
    record = f"{folder}RECORD"
    signatures = [folder + name for name in _RECORD_SIGNATURES if folder + name in wheel.names()]
    for name in signatures:
        wheel.delete(name)
    # The old hashes are not reused: what broke a wheel has often left them stale too.
    rows = [_row(wheel, name) for name in wheel.names() if name != record]
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([*rows, (record, "", "")])
    if record not in wheel.names():
        wheel.copy(f"{folder}WHEEL", record)
    wheel.replace(record, text.getvalue().encode())
    return signatures


def _info_folder(wheel: ArchiveDraft) -> str:
    for name in wheel.names():
        if match := re.fullmatch(r"([^/]+\.dist-info/)WHEEL", name):
            return match[1]
    raise RefusedError("it has no .dist-info/WHEEL file, so no installer accepts it")


def _row(wheel: ArchiveDraft, name: str) -> tuple[str, str, int]:
    with wheel.open(name) as stream:
        digest = hashlib.file_digest(cast("io.BufferedReader", stream), "sha256").digest()
        size = stream.tell()
    return name, f"sha256={base64.urlsafe_b64encode(digest).decode().rstrip('=')}", size
