"""Fuzzes the walk through an app's bundle and seal. Takes libFuzzer's flags and folders.

python fuzz/fuzz_bundle.py -max_total_time=900

An input is a list of changes to a signed app: it removes, copies, links and overwrites members.
"""

import io
import stat
import sys
import zipfile
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["mac_artifact_check._loaders.apps"]):
    from mac_artifact_check._errors import LimitError
    from mac_artifact_check._formats.members import read_binary, sniff
    from mac_artifact_check._formats.package import Content, File, Origin, Package
    from mac_artifact_check._limits import Limits
    from mac_artifact_check._loaders.apps.signed_code import SignedCode
    from mac_artifact_check._settings import Settings

FIXTURE = Path(__file__).parents[1] / "tests/fixtures/apps/universal.zip"
TARGETS = ("..", ".", "../..", "A", "Current", "Versions/Current", "/System/x", "Contents", "")
CHANGE_BYTES = 5


def file_of(name, data, mode):
    content, link = sniff(data[:32]), data.decode(errors="replace") if stat.S_ISLNK(mode) else None
    is_macho = content is Content.MACHO
    macho = read_binary(name, lambda: io.BytesIO(data), len(data), Limits()) if is_macho else None
    return File(name, name, name, len(data), content, mode, link, macho), data


with zipfile.ZipFile(FIXTURE, metadata_encoding="utf-8") as archive:
    PLACES = [each.filename.rstrip("/") for each in archive.infolist()]
    MEMBERS = {
        each.filename: file_of(each.filename, archive.read(each), each.external_attr >> 16)
        for each in archive.infolist()
        if not each.is_dir()
    }


def change(members, kind, place, other, offset, value):
    path, source = PLACES[place % len(PLACES)], PLACES[other % len(PLACES)]
    if kind % 5 == 4:
        if path in members:
            file, data = members[path]
            at = (other << 8 | offset) % (len(data) + 1)
            members[path] = file_of(path, data[:at] + bytes([value]) + data[at + 1 :], file.mode)
        return
    if kind % 5 == 3:
        path += f"/{source.rpartition('/')[2]}"
    # A real archive has nothing that is both a file and a folder.
    for name in list(members):
        if f"{name}/".startswith(f"{path}/") or path.startswith(f"{name}/"):
            del members[name]
    if kind % 5 == 1:
        members[path] = file_of(path, TARGETS[value % len(TARGETS)].encode(), stat.S_IFLNK)
    elif kind % 5:
        for name, (file, data) in MEMBERS.items():
            if f"{name}/".startswith(f"{source}/"):
                moved = path + name.removeprefix(source)
                members[moved] = file._replace(path=moved, name=moved, member=moved), data


def check(data):
    """Any exception is a bug, and so is any break in the app as it was signed."""
    members = dict(MEMBERS)
    for start in range(0, min(len(data), 40) - CHANGE_BYTES + 1, CHANGE_BYTES):
        change(members, *data[start : start + CHANGE_BYTES])
    package = Package(
        origin=Origin(FIXTURE, FIXTURE.name),
        format="archive",
        files={name: file for name, (file, _) in members.items()},
        read_member=lambda name: members[name][1],
    )
    code = SignedCode(package, (), Settings(signing="notarized"))
    with suppress(LimitError):
        list(code.launcher_flaws()), list(code.gaps())
        assert members != MEMBERS or not code.downloads[0].breaks


def main():
    atheris.Setup(
        [sys.argv[0], "-timeout=10", "-max_len=40", "-len_control=0", *sys.argv[1:]], check
    )
    atheris.Fuzz()


if __name__ == "__main__":
    main()
