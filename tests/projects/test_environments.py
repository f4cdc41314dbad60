import json
import zipfile
from pathlib import Path

import pytest

from tests.projects.support import LINUX, MAC, module, packages, problems, put
from tests.support.builders import fixture, make_wheel

SITE = "venv/lib/python3.12/site-packages"


def install(name, files, **options):
    with zipfile.ZipFile(make_wheel(Path("../built"), files, name=name, **options)) as wheel:
        wheel.extractall(SITE)
    put("venv/pyvenv.cfg", "version = 3.12.0\n")


@pytest.mark.parametrize("spec", ["venv", SITE])
def test_a_virtual_environment_is_one_tree_as_it_stands(world, spec):
    install("demo", module("demo", "ext-rpath.so"))
    install("base", {"demo/liba.dylib": fixture("liba.dylib")})
    install("web", {"web.py": ""}, requires=["demo"])
    assert problems(world.check(spec)) == []
    Path(SITE, "demo/liba.dylib").unlink()
    report = world.check(spec)
    assert problems(report) == [
        ("error", "unresolved-library", "demo"),
        ("warning", "missing-artifact", "base"),
    ]
    assert packages(report)["demo 1.0"].brought_in_by == ("web",)


def test_intel_builds_and_files_of_no_package_are_judged(world):
    install("demo", module("demo", "ext-x86_64.so"), tag="cp312-cp312-macosx_10_9_x86_64")
    for name, content in module("copied", "ext-unsigned.so").items():
        put(f"{SITE}/{name}", content)
    assert problems(world.check("venv")) == [
        ("error", "bad-signature", "unlisted-files"),
        ("error", "wrong-arch", "demo"),
    ]
    [unlisted] = (f for f in world.check("venv").findings if f.rule == "bad-signature")
    assert unlisted.advice.startswith("No installed package lists these files")
    assert not world.registry.hits("/pypi/unlisted-files/")


def test_a_frozen_app_is_an_environment_unless_files_are_expected(world):
    put("app/libapp.dylib", fixture("liba.dylib"))
    put("app/six-1.0.dist-info/METADATA", "Name: six\nVersion: 1.0\n")
    put("app/six-1.0.dist-info/RECORD", "")
    assert "read as an installed Python environment" in world.check("app").notices[0]
    assert world.check("app", expect=("libapp.dylib",)).verdict == "pass"
    assert world.check("app", expect=("absent",)).verdict == "fail"


def test_an_environment_from_linux_stands_for_the_macs_builds(world):
    for name, tags in (("demo", [MAC, LINUX]), ("cuda", [LINUX])):
        install(name, {f"{name}.cpython-312-x86_64-linux-gnu.so": b"\x7fELF"}, tag=LINUX)
        world.python(name, tags=tags, binary="ext.so")
    assert problems(world.check("venv")) == [("warning", "missing-dependency", "cuda")]
    assert world.downloads() == [f"demo-1.0-{MAC}.whl"]


def add(folder, **fields):
    manifest = {"name": folder.rpartition("node_modules/")[2], "version": "1.0.0"} | fields
    put(f"{folder}/package.json", json.dumps(manifest))


@pytest.mark.parametrize(
    ("system", "cpu", "expected"),
    [
        ("darwin", "arm64", ("error", "bad-signature", "tool-darwin-arm64")),
        ("darwin", "x64", ("error", "missing-dependency", "tool")),
        ("linux", "x64", ("warning", "missing-dependency", "tool")),
    ],
)
def test_node_modules_as_pnpm_lays_it_out(world, system, cpu, expected):
    build, store = f"tool-{system}-{cpu}", "node_modules/.pnpm"
    builds = dict.fromkeys(("tool-darwin-arm64", "tool-darwin-x64", "tool-linux-x64"), "1.0.0")
    add(f"{store}/tool@1/node_modules/tool", optionalDependencies=builds)
    add(f"{store}/b@1/node_modules/{build}", os=[system], cpu=[cpu])
    put(f"{store}/b@1/node_modules/{build}/a.node", fixture("ext-unsigned.so"))
    Path(f"{store}/tool@1/node_modules/{build}").symlink_to(f"../../b@1/node_modules/{build}")
    Path("node_modules/tool").symlink_to(".pnpm/tool@1/node_modules/tool")
    assert problems(world.check("node_modules")) == [expected]
