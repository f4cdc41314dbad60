"""What an empty Apple Silicon asset is compared with, and what does not excuse it."""

import gzip

import pytest

from mac_artifact_check._doubts.releases import ReleaseDoubt
from tests.containers.builders import component, dmg, pkg
from tests.formats.support import make_tar
from tests.release.support import LINUX, npm, tag, tar, wheels
from tests.support.builders import check, doubts, faults, fixture, make_zip

TOOL, ELF, README = fixture("tool"), fixture("ext-linux.so"), {"README.md": "Hello"}
MAC, INTEL, ON_LINUX = (f"tool-1.0-{p}" for p in ("darwin-arm64", "darwin-amd64", "linux-amd64"))
MISSING = ["error:missing-artifact"]


@pytest.mark.parametrize(
    ("files", "expected"),
    [(README, MISSING), ({"tool": "#!/bin/sh\n"}, []), ({"liba.a": "!<arch>\n"}, [])],
)
def test_both_mac_builds_lack_the_program(tmp_path, files, expected):
    make_tar(tmp_path / f"{MAC}.tar.gz", files)
    make_tar(tmp_path / f"{INTEL}.tar.gz", files)
    make_tar(tmp_path / f"{ON_LINUX}.tar.gz", {"tool": ELF})
    assert faults(check(tmp_path)) == expected


@pytest.mark.parametrize("suffix", ["dmg", "pkg"])
def test_the_twin_may_be_a_disk_image_or_an_installer(tmp_path, suffix):
    make_tar(tmp_path / f"{MAC}.tar.gz", README)
    tree = {"tool": fixture("tool-x86_64")}
    image = dmg(tree) if suffix == "dmg" else pkg(component(tree))
    (tmp_path / f"{INTEL}.{suffix}").write_bytes(image)
    assert faults(check(tmp_path)) == MISSING


def test_a_twin_that_cannot_be_opened_gives_way_to_the_next(tmp_path):
    make_tar(tmp_path / f"{MAC}.tar.gz", README)
    (tmp_path / f"{INTEL}.7z").write_bytes(b"7z\xbc\xaf\x27\x1c\0\4")
    jar = make_zip(tmp_path / "scratch.zip", {"Main.class": ""})
    make_tar(tmp_path / f"{ON_LINUX}.tar.gz", {"lib/tool.jar": jar.read_bytes()})
    jar.unlink()
    assert faults(check(tmp_path)) == MISSING


@pytest.mark.parametrize("name", ["tool.gz", "liba.dylib.xz", "tool.tbz2", "tool.rar"])
def test_a_packed_member_may_be_the_program_unless_the_twin_has_it_too(tmp_path, name):
    packed = {name: gzip.compress(TOOL)}
    make_tar(tmp_path / f"{MAC}.tar.gz", packed)
    make_tar(tmp_path / f"{ON_LINUX}.tar.gz", {"tool": ELF})
    assert faults(check(tmp_path)) == ["warning:not-opened"]
    make_tar(tmp_path / f"{ON_LINUX}.tar.gz", {"tool": ELF} | packed)
    assert faults(check(tmp_path)) == MISSING


def test_neither_data_nor_a_longer_word_excuses_a_wheel(tmp_path):
    source = {"demo/__init__.py": "text = 1", "demo/data.zip": "PK"}
    compiled = {"demo/ext.cpython-312-x86_64-linux-gnu.so": ELF}
    wheels(tmp_path, tag(platform=LINUX), files=source | compiled)
    assert faults(check(wheels(tmp_path, files=source))) == MISSING
    report = check(wheels(tmp_path, files=source | {"demo/native.zip": "PK"}))
    assert (report.verdict, doubts(report)) == ("pass", {ReleaseDoubt.CONTENTS_UNKNOWN})


def test_a_platform_package_is_held_to_one_that_is_downloaded_for_it(tmp_path, registry, online):
    children = {"demo-darwin-arm64": "1.0.0", "demo-linux-x64": "1.0.0"}
    for name, files in zip(children, (README, {"bin/demo": ELF}), strict=True):
        _, system, cpu = name.split("-")
        child = npm(tmp_path, name, "1.0.0", files, os=[system], cpu=[cpu])
        registry.add_npm(name, "1.0.0", child.read_bytes())
    parent = npm(tmp_path, "demo", "1.0.0", optionalDependencies=children)
    registry.add_npm("demo", "1.0.0", parent.read_bytes(), optional=children)
    assert faults(online("pkg:npm/demo@1.0.0")) == MISSING


def test_text_named_after_an_archive_is_no_empty_asset(tmp_path):
    make_tar(tmp_path / f"{MAC}.tar.gz", {"tool": TOOL})
    (tmp_path / f"{MAC}.tar.gz.bundle").write_text("{}")
    assert faults(check(tmp_path)) == []


def test_encrypted_bytes_are_not_taken_for_text(tmp_path):
    (tmp_path / MAC).write_bytes(bytes(range(1, 256)) * 3)
    (tmp_path / ON_LINUX).write_bytes(ELF)
    assert faults(check(tmp_path)) == ["warning:not-opened"]


@pytest.mark.parametrize("files", [README, {"tool.7z": "7z"}])
def test_a_fault_is_not_mended_by_an_asset_with_nothing_to_judge(tmp_path, files):
    old = tar(tmp_path / "old" / f"{MAC}.tar.gz", {"tool": fixture("tool-x86_64")})
    new = tar(tmp_path / "new" / f"{MAC}.tar.gz", files)
    assert check(new, baseline=str(old)).mended == ()


@pytest.mark.parametrize("systems", [["darwin", "linux"], ["darwin"]])
def test_a_parent_that_lists_its_systems_is_no_build_for_apple_silicon(tmp_path, systems):
    children = {"demo-darwin-arm64": TOOL, "demo-darwin-x64": fixture("tool-x86_64")}
    for name, program in children.items():
        npm(tmp_path, name, "1.0.0", {"demo": program}, os=["darwin"], cpu=[name.split("-")[2]])
    listed = dict.fromkeys(children, "1.0.0")
    npm(tmp_path, "demo", "1.0.0", {"index.js": ""}, os=systems, optionalDependencies=listed)
    assert faults(check(tmp_path)) == []


def test_such_a_parent_does_not_stand_in_for_the_missing_build(tmp_path):
    name, systems = "demo-darwin-x64", ["darwin", "linux"]
    npm(tmp_path, name, "1.0.0", {"demo": fixture("tool-x86_64")}, os=["darwin"], cpu=["x64"])
    npm(tmp_path, "demo", "1.0.0", {"index.js": ""}, os=systems, optionalDependencies={name: "1"})
    assert faults(check(tmp_path)) == MISSING
