"""Releases of a few small files."""

import json

from tests.formats.support import make_tar
from tests.support.builders import fixture, make_wheel

ARM, INTEL, LINUX = "macosx_11_0_arm64", "macosx_10_9_x86_64", "manylinux2014_x86_64"
SOUND, BROKEN = {"ext.so": fixture("ext.so")}, {"ext.so": fixture("ext-homebrew.so")}


def tag(python="cp312", platform=ARM):
    abi = "none" if python.startswith("py") else python
    return f"{python}-{platform}" if "-" in python else f"{python}-{abi}-{platform}"


def wheels(folder, *tags, files=SOUND, **options):
    for each in tags or [tag()]:
        make_wheel(folder, {"demo.py": ""} if each.endswith("any") else files, tag=each, **options)
    return folder


def publish(registry, folder):
    for path in sorted(folder.glob("*.whl")):
        registry.add_pypi(path.name, path.read_bytes())


def tar(path, files):
    path.parent.mkdir(exist_ok=True)
    return make_tar(path, files)


def npm(folder, name, version, files=None, **fields):
    members = {"package.json": json.dumps({"name": name, "version": version, **fields})}
    members = {f"package/{path}": data for path, data in (members | (files or {})).items()}
    return tar(folder / f"{name.lstrip('@').replace('/', '-')}-{version}.tgz", members)


def conda(folder, name, version, files, **fields):
    index = {"name": name, "version": version, "build": "0", "subdir": "osx-arm64", **fields}
    return tar(
        folder / f"{name}-{version}-0.tar.bz2", {"info/index.json": json.dumps(index), **files}
    )


def of_rule(report, rule):
    return [finding for finding in report.findings if finding.rule == rule]


def gaps(report):
    return "\n".join(gap.reason for gap in report.not_checked)
