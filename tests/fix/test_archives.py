"""Rewriting zip and tar archives."""

import io
import subprocess
import sys
import tarfile
import zipfile

import pytest

from mac_artifact_check._formats.compression import unpacked
from mac_artifact_check._formats.context import Context
from mac_artifact_check._limits import Limits
from mac_artifact_check._remedy.archives import wheel
from mac_artifact_check._remedy.archives.rewrite import rewriting
from mac_artifact_check._remedy.refusal import RefusedError
from tests.support.builders import make_wheel, make_zip
from tests.support.tools import need

TEXT = bytes(range(256)) * 40
LONG = "top/" + "long-" * 30


@pytest.fixture
def rewrite(tmp_path):
    def rewrite(source, change, name="new"):
        with rewriting(source, source.name, tmp_path / name, Context(Limits(), tmp_path)) as draft:
            change(draft)
        return tmp_path / name

    return rewrite


class Pipe(io.BytesIO):
    """Makes zipfile write sizes after the data, as Java's jar tool does."""

    def seek(self, *_):
        raise OSError


def described(path):
    with zipfile.ZipFile(path) as archive:
        fields = ("date_time", "compress_type", "compress_size", "external_attr", "comment")
        return {
            entry.filename: (archive.read(entry), *(getattr(entry, field) for field in fields))
            for entry in archive.infolist()
        }


def test_a_zip_keeps_its_order_dates_packing_comment_and_leading_script(rewrite, tmp_path):
    with zipfile.ZipFile(pipe := Pipe(), "w") as archive:
        archive.comment = b"built today"
        for day, (name, method) in enumerate((("z", 8), ("dir/", 0), ("m", 0), ("a", 12)), 1):
            entry = zipfile.ZipInfo(name, (2020, 1, day, 0, 0, 0))
            archive.writestr(entry, b"" if name == "dir/" else TEXT, method, compresslevel=1)
    (old := tmp_path / "old").write_bytes(b"#!/bin/sh\n" + pipe.getvalue())
    new = rewrite(old, lambda draft: draft.replace("m", TEXT[::-1]))
    before = described(old)
    assert [*described(new).items()] == [*(before | {"m": (TEXT[::-1], *before["m"][1:])}).items()]
    moved = described(rewrite(old, lambda draft: draft.move("z", "dir/z"), "moved"))
    assert moved["dir/z"] == before["z"]
    assert new.read_bytes().startswith(b"#!/bin/sh\nPK")
    assert new.read_bytes().endswith(b"built today")


def test_names_keep_their_bytes_where_the_zip_does_not_say_that_they_are_utf8(rewrite, tmp_path):
    old = make_zip(tmp_path / "old", {"caf##/a": "1", "caf##/b": "2"})
    old.write_bytes(old.read_bytes().replace(b"caf##", "café".encode()))
    new = rewrite(old, lambda draft: draft.replace("café/a", b"3"))
    assert new.read_bytes().count("café/".encode()) == 4
    assert list(described(new)) == list(described(old))


@pytest.mark.parametrize(("mode", "expected"), [(0o100640, 0o100750), (0o755, 0o100755)])
def test_a_program_becomes_a_regular_file_with_exec_bits(mode, expected, rewrite, tmp_path):
    old = make_zip(tmp_path / "old", {"tool": "x"}, {"tool": mode})
    with zipfile.ZipFile(rewrite(old, lambda draft: draft.make_executable("tool"))) as archive:
        assert archive.getinfo("tool").external_attr >> 16 == expected


@pytest.mark.parametrize("path", ["a/../b", "./b"])
def test_a_copy_goes_only_to_a_plain_path(path, rewrite, tmp_path):
    with pytest.raises(RefusedError, match="no path"):
        rewrite(make_zip(tmp_path / "old", {"a": "x"}), lambda draft: draft.copy("a", path))


def make_tar(path, compression):
    with tarfile.open(path, f"w:{compression}", pax_headers={"comment": "a commit"}) as archive:
        for name, kind in (("top/a", "0"), (LONG, "0"), ("top/hard", "1"), ("top/soft", "2")):
            entry = tarfile.TarInfo(f"./{name}")
            entry.type, entry.mtime, entry.uname = kind.encode(), 1234, "builder"
            entry.size, entry.linkname = (len(TEXT), "") if kind == "0" else (0, "./top/a")
            archive.addfile(entry, io.BytesIO(TEXT))
    return path


def change_tar(draft):
    draft.replace("top/a", b"new")
    draft.make_executable("top/a")
    draft.copy(LONG, "top/copy")


def test_a_tar_keeps_names_that_are_not_utf_8(rewrite, tmp_path):
    with tarfile.open(
        old := tmp_path / "old", "w", format=tarfile.GNU_FORMAT, encoding="latin-1"
    ) as archive:
        archive.addfile(tarfile.TarInfo("caf\xe9/a"))

    def change(draft):
        draft.replace("caf\ufffd/a", b"new")
        draft.copy("caf\ufffd/a", "caf\ufffd/b")

    with tarfile.open(rewrite(old, change), encoding="latin-1") as archive:
        assert sorted(archive.getnames()) == ["caf\xe9/a", "caf\xe9/b"]


@pytest.mark.parametrize("compression", ["", "gz", "bz2", "xz"])
def test_a_tar_keeps_its_form_and_a_hard_link_keeps_its_bytes(compression, rewrite, tmp_path):
    old = make_tar(tmp_path / "old", compression)
    new = rewrite(old, change_tar)
    with tarfile.open(new, f"r:{compression}") as archive:
        assert archive.pax_headers == {"comment": "a commit"}
        assert {(entry.mtime, entry.uname) for entry in archive} == {(1234, "builder")}
        found = [(e.name, e.mode, e.linkname or archive.extractfile(e).read()) for e in archive]
    assert found == [
        ("./top/a", 0o755, b"new"),
        (f"./{LONG}", 0o644, TEXT),
        ("./top/copy", 0o644, TEXT),
        ("./top/hard", 0o644, TEXT),
        ("./top/soft", 0o644, "./top/a"),
    ]
    assert rewrite(old, change_tar, "again").read_bytes() == new.read_bytes()


def test_a_tar_in_zstd_stays_in_zstd(rewrite, tmp_path):
    plain = make_tar(tmp_path / "old", "")
    subprocess.run([need("zstd"), "-q", plain], check=True)
    new = rewrite(tmp_path / "old.zst", change_tar)
    assert new.read_bytes().startswith(b"\x28\xb5\x2f\xfd")
    with unpacked(new, Context(Limits(), tmp_path)) as stream:
        assert stream.read(1 << 20) == rewrite(plain, change_tar, "plain").read_bytes()


def test_a_rewritten_wheel_unpacks_with_its_new_tags_and_no_old_signature(rewrite, tmp_path):
    files = {'demo/a,"b".txt': TEXT, "demo-1.0.dist-info/RECORD.jws": "{}"}
    old = make_wheel(tmp_path, files, tag="py3-none-any")
    tag = "cp312-cp312-macosx_10_9_x86_64.macosx_11_0_arm64"

    def change(draft):
        wheel.retag(draft, tag)
        assert wheel.rewrite_record(draft) == ["demo-1.0.dist-info/RECORD.jws"]

    new = rewrite(old, change, f"demo-1.0-{tag}.whl")
    subprocess.run([sys.executable, "-m", "wheel", "unpack", new], cwd=tmp_path, check=True)
    assert (tmp_path / "demo-1.0/demo-1.0.dist-info/WHEEL").read_text().splitlines()[1:] == [
        "Root-Is-Purelib: false",
        "Tag: cp312-cp312-macosx_10_9_x86_64",
        "Tag: cp312-cp312-macosx_11_0_arm64",
    ]
