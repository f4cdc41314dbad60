import bz2
import gzip
import hashlib
import lzma
import stat

import pytest

from mac_artifact_check._errors import LimitError
from tests.containers.builders import component, cpio, cpio_entry, pbzx, pkg, xar
from tests.containers.support import (
    TREE,
    extract_with_7zip,
    hashes,
    hashes_of_folder,
    hashes_of_tree,
    opened,
    put,
)
from tests.formats.support import Link, gaps, refusal
from tests.support.builders import check, faults, fixture

NAME = "Demo-1.0-arm64.pkg"
FILES = {name: data for name, data in TREE.items() if not isinstance(data, Link)}


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress])
def test_every_file_has_the_hash_that_7zip_finds(tmp_path, compress):
    installer = put(tmp_path, NAME, pkg(component(FILES, compress=compress)))
    payload = extract_with_7zip(installer, tmp_path / "xar") / "part1.pkg/Payload"
    (archive,) = extract_with_7zip(payload, tmp_path / "cpio").iterdir()
    theirs = hashes_of_folder(extract_with_7zip(archive, tmp_path / "out"))
    assert hashes(opened(installer)) == theirs == hashes_of_tree(FILES)


@pytest.mark.parametrize("compress", [pbzx, bytes])
def test_a_payload_in_blocks_or_uncompressed_gives_the_same(tmp_path, compress):
    package = opened(put(tmp_path, NAME, xar(component(TREE, compress=compress))))
    assert hashes(package) == hashes_of_tree(TREE)
    assert package.files["bin/alias"].symlink == "tool"
    assert package.files["bin/tool"].mode == stat.S_IFREG | 0o755


@pytest.mark.parametrize("encoding", [("x-bzip2", bz2.compress), ("x-xz", lzma.compress)])
def test_members_may_be_compressed_in_other_ways(tmp_path, encoding):
    scripts = {"data": FILES["share/noise"] * 40}
    installer = pkg(component({}, scripts=scripts), encoding=encoding)
    assert opened(put(tmp_path, NAME, installer)).read("part1.pkg/Scripts!/data") == scripts["data"]


def test_files_lie_where_they_are_installed(tmp_path):
    first = component({"a": b"a"}, "/Applications", scripts={"postinstall": b"#!/bin/sh"})
    package = opened(put(tmp_path, NAME, pkg(first, component({"bin/b": b"b"}, "usr/local/"))))
    expected = {"Applications/a", "usr/local/bin/b", "part1.pkg/Scripts!/postinstall"}
    assert set(package.files) == expected
    described = sorted((each.location, each.scripts) for each in package.envelopes[0].components)
    assert described == [("/Applications", ("postinstall",)), ("/usr/local", ())]


def test_its_signature_ticket_and_distribution_are_handed_on(tmp_path):
    data = pkg(component({}), signature=b"cms", ticket=b"s8ch ticket")
    (envelope,) = opened(put(tmp_path, NAME, data)).envelopes
    assert (envelope.cms, envelope.rsa, envelope.certificates) == (b"cms", b"", (b"leaf",))
    table = data[28 : 28 + int.from_bytes(data[8:16])]
    assert envelope.checksum == hashlib.new(envelope.checksum_algorithm, table).digest()
    assert envelope.ticket == b"s8ch ticket"
    assert envelope.distribution.find("options").get("hostArchitectures") == "arm64"


def test_a_library_that_it_installs_is_found_by_its_absolute_path(tmp_path):
    program = component({"tool": fixture("tool-homebrew")}, "/usr/local/bin")
    alone = put(tmp_path, NAME, pkg(program))
    wanted = next(
        link.name
        for link in opened(alone).files["usr/local/bin/tool"].image.links
        if "homebrew" in link.name
    )
    assert "error:external-library" in faults(check(alone))
    library = component({wanted[1:]: fixture("libomp.dylib")})
    report = check(put(tmp_path, NAME, pkg(program, library)))
    assert not [fault for fault in faults(report) if fault.startswith("error")]


@pytest.mark.parametrize("order", [1, -1])
def test_of_components_for_each_processor_the_arm64_one_is_taken(tmp_path, order):
    parts = [component({"tool": fixture(name)}) for name in ("tool", "tool-x86_64")]
    package = opened(put(tmp_path, NAME, pkg(*parts[::order])))
    assert package.files["tool"].arm64 and "another component" in str(package.not_checked)


@pytest.mark.parametrize(("first", "is_listed"), [("tool", False), ("tool-homebrew", True)])
def test_a_program_that_a_later_component_replaces_is_not_checked(tmp_path, first, is_listed):
    parts = [component({"tool": fixture(name)}) for name in (first, "tool")]
    assert bool(opened(put(tmp_path, NAME, pkg(*parts))).not_checked) == is_listed


def test_a_hard_link_without_data_has_that_of_its_twin(tmp_path):
    twins = [cpio_entry(name, 0o100644, data, 7, 2) for name, data in [("a", b"x"), ("b", b"")]]
    members = component({}) | {"Payload": b"".join(twins) + cpio({})}
    assert opened(put(tmp_path, NAME, xar(members))).read("b") == b"x"


SOUND = pkg(component(TREE))
DAMAGE = {
    "not an installer package": b"<html>Not Found</html>",
    "it has no PackageInfo": xar({"readme": b"text"}),
    "lies beyond its end": SOUND[:-100],
    "Payload does not match its checksum": SOUND[:-1] + b"\xff",
    "table of contents cannot be decompressed": SOUND[:28] + b"\0" + SOUND[29:],
    "Distribution is not valid XML": xar({"Distribution": b"<a>"}),
    "payload cannot be read": pkg(component(TREE, compress=lambda data: data[:-50])),
    "leads out of the archive": pkg(component({"../x": b""}, "/Applications")),
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_a_damaged_installer_stops_the_check(tmp_path, cause):
    assert cause in refusal(check(put(tmp_path, NAME, DAMAGE[cause])))


def test_what_is_not_understood_is_not_checked(tmp_path):
    apple_archive = pkg(component({}, compress=lambda _: pbzx(b"AA01")))
    freebsd_package = lzma.compress(bytes(1024))
    for data in (apple_archive, freebsd_package):
        report = check(put(tmp_path, NAME, data))
        assert report.verdict != "incomplete" and gaps(report)


@pytest.mark.parametrize("compress", [gzip.compress, pbzx])
def test_the_limit_on_size_covers_all_components_together(tmp_path, compress):
    part = component({}, compress=lambda data: compress(data + bytes(9000)))
    assert opened(put(tmp_path, NAME, pkg(part)), unpacked_bytes=15_000).envelopes
    with pytest.raises(LimitError, match="unpacked-bytes"):
        opened(put(tmp_path, NAME, pkg(part, part)), unpacked_bytes=15_000)
