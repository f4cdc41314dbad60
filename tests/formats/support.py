"""Tar archives, npm tarballs and conda packages made from the committed fixtures."""

import io
import json
import tarfile
from typing import NamedTuple

from mac_artifact_check._formats.compression import zstd
from tests.support.builders import make_zip


class Link(NamedTuple):
    target: str
    kind: bytes = tarfile.SYMTYPE


def make_tar(path, files, modes=None):
    """`files` is a dict, or a list of pairs where a name repeats."""
    compression = {".gz": "gz", ".tgz": "gz", ".bz2": "bz2", ".xz": "xz"}.get(
        path.suffix.lower(), ""
    )
    with tarfile.open(path, f"w:{compression}") as archive:
        for name, content in files.items() if isinstance(files, dict) else files:
            entry, data = tarfile.TarInfo(name), b""
            entry.mode = (modes or {}).get(name, 0o755)
            if isinstance(content, Link):
                entry.linkname, entry.type = content
            else:
                data = content.encode() if isinstance(content, str) else content
                entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    if path.suffix == ".zst":
        path.write_bytes(zstd.compress(path.read_bytes()))
    return path


def make_npm(folder, files, *, name="demo", version="1.0.0", mode=0o644, **fields):
    manifest = json.dumps({"name": name, "version": version, **fields})
    members = {
        f"package/{path}": data for path, data in {"package.json": manifest, **files}.items()
    }
    path = folder / f"{name.lstrip('@').replace('/', '-')}-{version}.tgz"
    return make_tar(path, members, dict.fromkeys(members, mode))


def make_conda(folder, files, *, name="demo", suffix=".conda", paths=(), **fields):
    index = {"name": name, "version": "1.0", "build": "0", "subdir": "osx-arm64", **fields}
    info = {"info/index.json": json.dumps(index), "info/paths.json": json.dumps({"paths": paths})}
    path = folder / f"{name}-1.0-0{suffix}"
    if suffix == ".tar.bz2":
        return make_tar(path, info | files)
    parts = {f"info-{name}.tar.zst": info, f"pkg-{name}.tar.zst": files}
    return make_zip(path, {n: make_tar(folder / n, part).read_bytes() for n, part in parts.items()})


def gaps(report):
    return "\n".join(gap[1] for gap in report.not_checked)


def refusal(report):
    """The one reason why the input could not be read."""
    (reason,) = [gap[1] for gap in report.not_checked if gap.fatal]
    return reason
