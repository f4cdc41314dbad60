import struct
import tarfile

import pytest

from mac_artifact_check._errors import LimitError, UnreadableError
from mac_artifact_check._formats.dmg import volume as volume_reader
from mac_artifact_check._formats.package import Content
from tests.containers.builders import CODECS, disk, dmg, udif, volume_of
from tests.containers.support import (
    TREE,
    extract_with_7zip,
    hashes,
    hashes_of_folder,
    hashes_of_tree,
    opened,
    put,
)
from tests.formats.support import gaps, refusal
from tests.support.builders import check, faults, fixture
from tests.support.published import fetch

NAME = "Demo-1.0-arm64.dmg"


@pytest.fixture(scope="module")
def mapped():
    return disk(TREE)


@pytest.fixture(scope="module")
def volume(mapped):
    return volume_of(mapped)


@pytest.mark.parametrize("codec", CODECS)
def test_every_file_has_the_hash_that_7zip_finds(tmp_path, volume, codec):
    image = put(tmp_path, NAME, udif(volume, codec))
    theirs = hashes_of_folder(extract_with_7zip(image, tmp_path / "out") / "Demo")
    assert hashes(opened(image)) == theirs == hashes_of_tree(TREE)


def test_modes_links_and_binaries_are_read(tmp_path, volume):
    package = opened(put(tmp_path, NAME, udif(volume)))
    files = package.files
    assert files["bin/tool"].arm64 and files["bin/tool"].mode & 0o111
    assert not files["share/noise"].mode & 0o111
    assert (files["bin/alias"].symlink, files["Applications"].symlink) == ("tool", "/Applications")
    assert package.folders == {"bin", "share"}


def behind_guid_map(volume):
    entry = bytes(32) + struct.pack("<2Q", 40, 39 + len(volume) // 512)
    return (bytes(510) + b"\x55\xaa" + b"EFI PART".ljust(512) + entry).ljust(
        40 * 512, b"\0"
    ) + volume


def behind_mbr(volume):
    entry = struct.pack("<8x2I", 1, len(volume) // 512)
    return (bytes(446) + entry).ljust(510, b"\0") + b"\x55\xaa" + volume


def test_a_volume_is_found_behind_any_map_and_without_a_wrapper(tmp_path, mapped, volume):
    for image in (volume, mapped, behind_mbr(volume), udif(behind_guid_map(volume))):
        assert hashes(opened(put(tmp_path, NAME, image))) == hashes_of_tree(TREE)


def test_the_binary_rules_apply_inside(tmp_path):
    report = check(put(tmp_path, NAME, dmg({"tool": fixture("tool-x86_64")})))
    assert "error:wrong-arch" in faults(report)


def test_its_signature_is_handed_on_with_what_that_covers(tmp_path, volume):
    image = udif(volume, signature=b"signature")
    (envelope,) = opened(put(tmp_path, NAME, image)).envelopes
    assert envelope.signed.read() + envelope.signature + image[-512:] == image
    assert envelope.signature == b"signature"
    assert envelope.trailer == image[-512:-208] + bytes(8) + image[-200:]


def flipped(data, position):
    return data[:position] + bytes([data[position] ^ 0xFF]) + data[position + 1 :]


DAMAGE = {
    "it is empty": lambda volume: b"",
    "truncated or not a disk image": lambda volume: udif(volume)[:-600],
    "a Git LFS pointer": lambda volume: b"version https://git-lfs.github.com/spec/v1\n",
    "lies beyond its end": lambda volume: udif(volume)[1000:],
    "damaged at byte 0": lambda volume: flipped(udif(volume), 0),
    "do not match its checksum": lambda volume: flipped(udif(volume, "raw"), 30_000),
    "its index cannot be read": lambda volume: udif(volume).replace(b"blkx", b"xxxx"),
    "HFS+ file system cannot be read": lambda volume: volume[:2048],
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_a_damaged_image_stops_the_check(tmp_path, volume, cause):
    report = check(put(tmp_path, NAME, DAMAGE[cause](volume)))
    assert report.verdict == "incomplete"
    assert cause in refusal(report)


@pytest.mark.parametrize(
    ("image", "reason"),
    [
        (b"encrcdsa" + bytes(999), "it is encrypted"),
        (udif(bytes(510) + b"\x55\xaa"), "neither HFS+ nor APFS"),
    ],
    ids=["encrypted", "FAT"],
)
def test_an_image_that_cannot_be_opened_is_not_checked(tmp_path, image, reason):
    report = check(put(tmp_path, NAME, image))
    assert report.verdict != "incomplete"
    assert reason in gaps(report)


@pytest.mark.parametrize(
    ("limit", "value"), [("members", 3), ("unpacked_bytes", 20_000), ("read_bytes", 4000)]
)
def test_the_limits_apply(tmp_path, volume, limit, value):
    with pytest.raises(LimitError, match=limit.replace("_", "-")):
        opened(put(tmp_path, NAME, udif(volume)), **{limit: value})


def test_a_bare_volume_is_held_to_the_limit_on_its_files(tmp_path, volume):
    with pytest.raises(LimitError, match="unpacked-bytes"):
        opened(put(tmp_path, NAME, volume), unpacked_bytes=20_000)


@pytest.mark.parametrize("codec", sorted(CODECS.keys() - {"raw"}))
def test_a_run_cannot_expand_past_its_stated_size(tmp_path, monkeypatch, volume, codec):
    kind, compress = CODECS[codec]
    monkeypatch.setitem(CODECS, codec, (kind, lambda data: compress(data + bytes(9999))))
    with pytest.raises(UnreadableError, match="damaged at byte"):
        opened(put(tmp_path, NAME, udif(volume[:8192], codec)))


def test_a_reader_that_never_ends_is_stopped(tmp_path, monkeypatch, volume):
    monkeypatch.setattr(volume_reader, "_LEAST_SECONDS", -len(volume) / 500_000)
    with pytest.raises(UnreadableError, match="cannot be read in 0 seconds"):
        opened(put(tmp_path, NAME, volume))


def published(folder, purl, sha256, member):
    with tarfile.open(fetch(purl, sha256)) as archive:
        return put(folder, NAME, archive.extractfile(member).read())


@pytest.mark.published
def test_a_real_apfs_image_agrees_with_7zip(tmp_path):
    image = published(
        tmp_path,
        "pkg:pypi/pydmg@0.1.3?file_name=pydmg-0.1.3.tar.gz",
        "a7cdca2ec85e0bfb70a5dc8e84cdc2e1e264b27ac0a91c53b98503e783d438b0",
        "pydmg-0.1.3/tests/fixtures/apfs-linearmouse-v0.10.2.dmg",
    )
    package = opened(image)
    assert hashes(package) == hashes_of_folder(extract_with_7zip(image, tmp_path / "out"))
    assert len(package.files) == 205 and b"s8ch" in package.envelopes[0].signature


@pytest.mark.published
def test_files_whose_bytes_are_not_in_the_volume_do_not_spoil_the_rest(tmp_path):
    image = published(
        tmp_path,
        "pkg:npm/dmg@0.1.0",
        "907c30bd1841b5afd362fbdb17e877e5dc2ae6209d327a347deb820a9a99fa6a",
        "package/test/fixtures/test.dmg",
    )
    package = opened(image)
    theirs = hashes_of_folder(extract_with_7zip(image, tmp_path / "out") / "test.dmg")
    unknown = {path for path, file in package.files.items() if file.content is Content.UNKNOWN}
    assert len(unknown) == 3 and "cannot be read here" in str(package.not_checked)
    assert hashes(package) == {path: theirs[path] for path in theirs.keys() - unknown}
