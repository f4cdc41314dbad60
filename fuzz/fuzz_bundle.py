"""Fuzzes the walk through an app's bundle and seal. Takes libFuzzer's flags and folders.

python -m fuzz.fuzz_bundle -max_total_time=900

An input's first byte picks a signed app. The rest is a list of changes to it, which remove, copy,
link and overwrite members, or rewrite the seal and sign it again.
"""

import hashlib
import io
import plistlib
import random
import stat
import sys
from contextlib import suppress
from functools import lru_cache

from fuzz.harness import fuzz
from mac_artifact_check._codesign import code, resources
from mac_artifact_check._errors import LimitError
from mac_artifact_check._formats.members import read_binary, sniff
from mac_artifact_check._formats.package import Content, File, Origin, Package
from mac_artifact_check._limits import Limits
from mac_artifact_check._loaders.apps import bundle, signatures
from mac_artifact_check._loaders.apps.signed_code import SignedCode
from mac_artifact_check._settings import Settings
from tests.apps.support import CONTENTS, FIXTURES, MAIN, SEAL, Zipped

TARGETS = ("..", ".", "../..", "A", "Current", "Versions/Current", "/System/x", "Contents", "")
CHANGE_BYTES, MOST_CHANGES = 5, 8
SETTINGS = Settings(signing="notarized")
KINDS = REMOVE, LINK, REPLACE, ADD, OVERWRITE, RESEAL = range(6)


@lru_cache(256)
def member(name, data, mode):
    content, link = sniff(data[:32]), data.decode(errors="replace") if stat.S_ISLNK(mode) else None
    is_macho = content is Content.MACHO
    macho = read_binary(name, lambda: io.BytesIO(data), len(data), Limits()) if is_macho else None
    return File(name, name, name, len(data), content, mode, link, macho), data


class App:
    def __init__(self, fixture):
        zipped = Zipped(fixture)
        self.places = [name.rstrip("/") for name in zipped]
        self.members = {
            name: member(name, data, zipped.modes[name])
            for name, data in zipped.items()
            if not name.endswith("/")
        }
        self.seal = plistlib.loads(zipped[SEAL])

    def change(self, members, kind, place, other, offset, value):
        path, source = (self.places[each % len(self.places)] for each in (place, other))
        kind %= len(KINDS)
        if kind == RESEAL:
            self.reseal(members, path, other)
        elif kind != OVERWRITE:
            self.rearrange(members, kind, path, source, TARGETS[value % len(TARGETS)])
        elif path in members:
            file, data = members[path]
            at = (other << 8 | offset) % (len(data) + 1)
            members[path] = member(path, data[:at] + bytes([value]) + data[at + 1 :], file.mode)

    def rearrange(self, members, kind, path, source, target):
        if kind == ADD:
            path += f"/{source.rpartition('/')[2]}"
        # A real archive has nothing that is both a file and a folder.
        for name in list(members):
            if f"{name}/".startswith(f"{path}/") or path.startswith(f"{name}/"):
                del members[name]
        if kind == LINK:
            members[path] = member(path, target.encode(), stat.S_IFLNK)
        elif kind != REMOVE:
            for name, (file, data) in self.members.items():
                if f"{name}/".startswith(f"{source}/"):
                    moved = path + name.removeprefix(source)
                    members[moved] = file._replace(path=moved, name=moved, member=moved), data

    def reseal(self, members, path, other):
        """Seals the path as if it held what another does."""
        if not {SEAL, MAIN} <= members.keys():
            return
        entries = self.seal["files2"]
        entry = {path.removeprefix(f"{CONTENTS}/"): [*entries.values()][other % len(entries)]}
        new = plistlib.dumps(self.seal | {"files2": entries | entry}, fmt=plistlib.FMT_BINARY)
        file, program = members[MAIN]
        digests = (hashlib.sha256(seal).digest() for seal in (members[SEAL][1], new))
        members[MAIN] = file, program.replace(*digests)
        members[SEAL] = member(SEAL, new, stat.S_IFREG)


APPS = [App(name) for name in ("universal", "ad-hoc", "stapled")]


def check(data):
    """Any exception is a bug, and so is any break in an app as it was signed."""
    app = APPS[sum(data[:1]) % len(APPS)]
    members = dict(app.members)
    for start in range(1, len(data) - CHANGE_BYTES + 1, CHANGE_BYTES):
        app.change(members, *data[start : start + CHANGE_BYTES])
    package = Package(
        origin=Origin(FIXTURES, "Tiny.zip"),
        format="archive",
        files={name: file for name, (file, _) in members.items()},
        read_member=lambda name: members[name][1],
    )
    found = SignedCode(package, (), SETTINGS)
    with suppress(LimitError):
        list(found.launcher_flaws()), list(found.gaps())
        assert members != app.members or not found.downloads[0].breaks


def seeds():
    chance = random.Random(0)
    for number in range(len(APPS)):
        yield bytes([number])
        for kind in KINDS:
            yield from (bytes([number, kind]) + chance.randbytes(4) for _ in range(8))


def remember_parsed_bytes():
    """Most files stay the same from one input to the next, and their readers are fuzzed apart."""
    remember = lru_cache(256)
    bundle.read_plist = resources.read_plist = remember(resources.read_plist)
    signer = remember(lambda signature: verify(signature._replace(parts=dict(signature.parts))))
    verify = signatures.signer_of
    signatures.signer_of = lambda each: signer(each._replace(parts=tuple(each.parts.items())))
    slices = remember(lambda data, *rest: code.read_code(lambda: io.BytesIO(data), *rest))
    signatures.read_code = lambda open_stream, *rest: slices(open_stream().read(), *rest)


if __name__ == "__main__":
    remember_parsed_bytes()
    length = f"-max_len={1 + CHANGE_BYTES * MOST_CHANGES}"
    fuzz(check, seeds(), [length, "-len_control=0", *sys.argv[1:]], covering=["apps"])
