"""The signed fixtures, opened so that a test can break them and pack them again."""

import stat
import zipfile
from pathlib import Path

from tests.support.builders import make_zip

FIXTURES = Path(__file__).parents[1] / "fixtures" / "apps"
CONTENTS = "Tiny.app/Contents"
MAIN = f"{CONTENTS}/MacOS/Tiny"
INFO = f"{CONTENTS}/Info.plist"
SEAL = f"{CONTENTS}/_CodeSignature/CodeResources"
KIT = f"{CONTENTS}/Frameworks/Kit.framework"
HELPER = f"{CONTENTS}/Frameworks/Tiny Helper (Renderer).app"
DATA = f"{CONTENTS}/Resources/data.txt"


class Zipped(dict):
    """A fixture's members by name. A link's content is its target."""

    def __init__(self, name):
        self.modes = {}
        with zipfile.ZipFile(FIXTURES / f"{name}.zip", metadata_encoding="utf-8") as archive:
            for member in archive.infolist():
                self[member.filename] = archive.read(member)
                self.modes[member.filename] = member.external_attr >> 16

    def put(self, name, content, mode=0o644):
        self[name], self.modes[name] = content, stat.S_IFREG | mode
        return self

    def link(self, name, target):
        self[name], self.modes[name] = target.encode(), stat.S_IFLNK | 0o777
        return self

    def is_link(self, name):
        return stat.S_ISLNK(self.modes[name])

    def remove(self, *prefixes):
        for name in [name for name in self if name.startswith(prefixes)]:
            del self[name]
        return self

    def take(self, other, prefix):
        """Replace everything under `prefix` with what another fixture has there."""
        self.remove(prefix)
        for name in other:
            if name.startswith(prefix):
                self[name], self.modes[name] = other[name], other.modes[name]
        return self

    def rename(self, change):
        members = [(change(name), self.pop(name), self.modes[name]) for name in list(self)]
        for name, content, mode in members:
            self[name], self.modes[name] = content, mode
        return self

    def save(self, folder, name="Tiny-1.0-macos-arm64.zip"):
        return make_zip(folder / name, self, self.modes)


def only(report, rule):
    (finding,) = (each for each in report.findings if each.rule == rule)
    return finding


def detail(finding, label):
    return dict(finding.details).get(label, "")
