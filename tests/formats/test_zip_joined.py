"""Reading many zip members at once gives what reading each of them does."""

import gzip
import tracemalloc
import zipfile
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mac_artifact_check._errors import LimitError, UnreadableError
from mac_artifact_check._formats import zip_joined
from mac_artifact_check._formats.context import Context
from mac_artifact_check._formats.package import Origin
from mac_artifact_check._formats.workers import Workers
from mac_artifact_check._formats.zip import read_zip
from mac_artifact_check._formats.zip_stream import METHODS, ZipMember
from mac_artifact_check._limits import Limits

CLASSES = {f"{name}.class": name.encode() * 50 for name in "ABC"}


def joined(path, names, **limits):
    context = Context(Limits(**limits), path.parent, Workers(2))
    return list(read_zip(Origin(path, path.name), context).join_members(names))


def jar(folder, members=CLASSES, *, method=zipfile.ZIP_DEFLATED, changed="", **fields):
    """`fields` are what the directory falsely says of the member `changed`."""
    with zipfile.ZipFile(folder / "a.jar", "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
        for field, value in fields.items():
            setattr(archive.getinfo(changed), field, value)
    return folder / "a.jar"


@given(st.lists(st.tuples(st.binary(max_size=20), st.sampled_from(METHODS)), max_size=30))
def test_the_pieces_hold_every_member_whole_and_in_order(tmp_path_factory, members):
    path = tmp_path_factory.mktemp("joined") / "a.jar"
    with zipfile.ZipFile(path, "w") as archive:
        for number, (data, method) in enumerate(members):
            archive.writestr(f"{number}.class", data, method)
        names = archive.namelist()[::-1]
    contents = [data for data, _ in reversed(members)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(zip_joined, "_RUN_BYTES", 16)
        pieces = joined(path, names)
    assert b"".join(pieces) == b"".join(contents)
    assert ends(pieces) <= ends(contents)


def ends(parts):
    return {sum(map(len, parts[: count + 1])) for count in range(len(parts))}


def test_sound_members_are_not_read_one_by_one(tmp_path, monkeypatch):
    monkeypatch.delattr(ZipMember, "read")
    assert joined(jar(tmp_path), CLASSES) == [b"".join(CLASSES.values())]


@pytest.mark.parametrize("name", CLASSES)
@pytest.mark.parametrize("lie", [{"CRC": 1}, {"file_size": 51}, {"compress_size": 2}], ids=str)
def test_a_damaged_member_is_named(tmp_path, name, lie):
    with pytest.raises(UnreadableError, match=f"member {name} is corrupt"):
        joined(jar(tmp_path, changed=name, **lie), CLASSES)


def test_a_member_past_the_limit_is_refused(tmp_path):
    with pytest.raises(LimitError, match=r"B\.class"):
        joined(jar(tmp_path, CLASSES | {"B.class": bytes(200)}), CLASSES, read_bytes=100)


def test_a_bomb_behind_the_end_of_a_member_is_not_inflated(tmp_path):
    text = b"class"
    packed = gzip.compress(text)[10:] + gzip.compress(bytes(64 << 20))[:-8]
    told = {"compress_type": zipfile.ZIP_DEFLATED, "file_size": len(text), "CRC": zlib.crc32(text)}
    path = jar(tmp_path, {"A.class": packed}, method=zipfile.ZIP_STORED, changed="A.class", **told)
    tracemalloc.start()
    try:
        assert joined(path, ["A.class"]) == [text]
        assert tracemalloc.get_traced_memory()[1] < 8 << 20
    finally:
        tracemalloc.stop()
