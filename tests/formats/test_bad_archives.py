import gzip
import random
import subprocess
import sys
import tarfile
import zipfile

import pytest

from mac_artifact_check._errors import UnreadableError
from mac_artifact_check._formats.context import Context
from mac_artifact_check._formats.detect import open_file
from mac_artifact_check._formats.package import Origin
from mac_artifact_check._limits import Limits
from tests.formats.support import Link, make_conda, make_npm, make_tar, refusal
from tests.support.builders import check, faults, fixture, make_zip

NAME = "tool-darwin-arm64"
LAYOUTS = [
    ([("../x", "")], "leads out"),
    ([("/x", "")], "leads out"),
    ([("x", Link("/nowhere/x"))], "leads out"),
    ([("a/x", Link("../../x"))], "leads out"),
    ([("a/up", Link("..")), ("x", Link("a/up/.."))], "leads out"),
    ([("a", Link("b")), ("b", Link("a"))], "loop"),
    ([("a", "1"), ("./a", "2")], "two different members"),
    ([("a", Link("b")), ("a/x", "")], "both a file and a folder"),
    ([], "empty"),
]


@pytest.mark.parametrize(
    ("members", "reason"), [*LAYOUTS, ([("a", Link("b", tarfile.LNKTYPE))], "hard link")]
)
def test_a_tar_with_a_bad_layout_is_unreadable(tmp_path, members, reason):
    assert reason in refusal(check(make_tar(tmp_path / f"{NAME}.tar.gz", members)))


@pytest.mark.parametrize(("members", "reason"), LAYOUTS)
def test_a_zip_with_a_bad_layout_is_unreadable(tmp_path, members, reason):
    files = {name: data.target if isinstance(data, Link) else data for name, data in members}
    modes = {name: 0o120777 for name, data in members if isinstance(data, Link)}
    assert reason in refusal(check(make_zip(tmp_path / f"{NAME}.zip", files, modes)))


def test_overlapping_zip_members_are_refused(tmp_path):
    with zipfile.ZipFile(path := tmp_path / f"{NAME}.zip", "w") as archive:
        archive.writestr("a", "1")
        archive.writestr("b", "2")
        archive.getinfo("a").compress_size += 10
    assert "overlaps" in refusal(check(path))


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2])
def test_zip64_and_each_method_are_read(tmp_path, monkeypatch, method):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 1)
    with zipfile.ZipFile(path := tmp_path / f"{NAME}.ZIP", "w", method) as archive:
        archive.writestr("é/liba.dylib", fixture("liba-unsigned.dylib"))
    assert faults(check(path)) == ["error:bad-signature"]


@pytest.mark.parametrize("suffix", [".tar", ".tar.gz", ".tar.bz2", ".tar.xz", ".tar.zst", ".zip"])
@pytest.mark.parametrize("kept", [0, 0.02, 0.5])
def test_a_truncated_archive_is_unreadable(tmp_path, suffix, kept):
    make = make_zip if suffix == ".zip" else make_tar
    path = make(tmp_path / (NAME + suffix), {"tool": fixture("tool"), "b": fixture("liba.dylib")})
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * kept)])
    assert refusal(check(path))


def test_a_tar_cut_between_members_is_unreadable(tmp_path):
    path = make_tar(tmp_path / f"{NAME}.tar", {"a": "1", "b": "2"})
    path.write_bytes(path.read_bytes()[:1024])
    assert "truncated" in refusal(check(path))


def test_random_damage_raises_nothing_else(tmp_path):
    files, chance, refused = (
        {"bin/a": Link("b"), "bin/b": "text", "é" * 60: ""},
        random.Random(0),
        0,
    )
    paths = [make_tar(tmp_path / f"{NAME}.tar{end}", files) for end in ("", ".gz", ".xz", ".zst")]
    for path in [*paths, make_conda(tmp_path, files), make_npm(tmp_path, {"index.js": ""})]:
        sound = path.read_bytes()
        for _ in range(100):
            data = bytearray(sound)
            data[chance.randrange(min(len(data), 3072))] = chance.randrange(256)
            path.write_bytes(data)
            try:
                open_file(Origin(path, path.name), Context(Limits(), tmp_path))
            except UnreadableError:
                refused += 1
    assert refused > 300


def header(size, kind=tarfile.REGTYPE):
    entry = tarfile.TarInfo("x")
    entry.size, entry.type = size, kind
    return gzip.compress(entry.tobuf(tarfile.GNU_FORMAT))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on address space")
@pytest.mark.parametrize(
    ("suffix", "start", "expected"),
    [
        (".tar.gz", header(1 << 32), "--limit expansion"),
        (".tar.gz", header(1 << 40), "--limit unpacked-bytes"),
        (".tar.gz", header(0), "--limit expansion"),
        (".tar.gz", header(1 << 31, tarfile.XHDTYPE), "header is larger"),
        (".tar.gz", header(0, tarfile.DIRTYPE) * 2000, "--limit members"),
        (".gz", gzip.compress(b"\xcf\xfa\xed\xfe"), "--limit expansion"),
    ],
    ids=["member", "declared", "padding", "header", "count", "bare"],
)
def test_a_bomb_is_refused_under_a_cap(tmp_path, suffix, start, expected):
    import resource

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (512 << 20, 512 << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    path = tmp_path / (NAME + suffix)
    path.write_bytes(start + gzip.compress(bytes(1 << 23)) * 64)
    command = [sys.executable, "-m", "mac_artifact_check", "check", path, "--limit", "members=1000"]
    result = subprocess.run(command, capture_output=True, text=True, preexec_fn=cap, check=False)
    assert result.returncode == 2
    assert expected in " ".join((result.stdout + result.stderr).split())
