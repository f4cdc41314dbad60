"""Opens a container, and lists what this project and 7-Zip each find in it."""

import hashlib
import random
import subprocess
import unicodedata

from mac_artifact_check._formats.context import Context
from mac_artifact_check._formats.detect import open_file
from mac_artifact_check._formats.digests import digests
from mac_artifact_check._formats.package import Origin
from mac_artifact_check._limits import Limits
from tests.formats.support import Link
from tests.support.builders import fixture
from tests.support.tools import need

TREE = {
    "bin/tool": fixture("tool"),
    "bin/alias": Link("tool"),
    "share/noise": random.Random(0).randbytes(20_000),
    "share/zeros": bytes(50_000),
    "share/empty": b"",
    "share/café menu.txt": b"text " * 99,
    "Applications": Link("/Applications"),
}


def put(folder, name, data):
    (folder / name).write_bytes(data)
    return folder / name


def opened(path, **limits):
    scratch = path.parent / "scratch"
    scratch.mkdir(exist_ok=True)
    return open_file(Origin(path, path.name), Context(Limits(**limits), scratch))


def composed(name):
    return unicodedata.normalize("NFC", name)


def hashes(package):
    regular = [path for path, file in package.files.items() if file.symlink is None]
    found = digests(package, regular, ["sha256"])
    return {composed(path): each["sha256"] for path, each in found.items()}


def hashes_of_tree(tree):
    regular = {name: data for name, data in tree.items() if not isinstance(data, Link)}
    return {name: hashlib.sha256(data).digest() for name, data in regular.items()}


def extract_with_7zip(archive, folder):
    """Its exit code is ignored: it counts a link that it will not make as an error."""
    command = [need("7zz"), "x", "-y", "-sns-", f"-o{folder}", archive]
    subprocess.run(command, capture_output=True, check=False, env={"LC_ALL": "C.UTF-8"})
    return folder


def hashes_of_folder(folder):
    files = [path for path in folder.rglob("*") if path.is_file() and not path.is_symlink()]
    return hashes_of_tree({composed(str(p.relative_to(folder))): p.read_bytes() for p in files})
