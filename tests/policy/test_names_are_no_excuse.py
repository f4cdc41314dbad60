"""A platform word in a program's name, or one that `required` overrules, hides no fault."""

import pytest

from tests.formats.support import make_npm, make_tar
from tests.support.builders import check, faults, fixture

TOOL, INTEL, ELF = fixture("tool"), fixture("tool-x86_64"), fixture("ext-linux.so")
ASSET = "tool-1.0-darwin-arm64.tar.gz"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("bin/x86_64-elf-gcc", ["error:wrong-arch"]),
        ("bin/riscv64-unknown-elf-ld", ["error:wrong-arch"]),
        ("bin/qemu-system-i386", ["warning:wrong-arch"]),
        ("bin/tool-x86_64", []),
        ("x86_64/helper", []),
    ],
)
def test_an_intel_program_named_after_a_processor(tmp_path, name, expected):
    assert faults(check(make_tar(tmp_path / ASSET, {"bin/tool": TOOL, name: INTEL}))) == expected


def test_a_platform_joined_to_the_projects_name(tmp_path):
    asset = make_tar(tmp_path / "ToolMacArm64.tar.gz", {"tool": INTEL})
    assert faults(check(asset)) == ["error:wrong-arch"]


def test_required_reaches_a_file_that_is_taken_for_another_systems(tmp_path):
    asset = make_tar(tmp_path / ASSET, {"tool": TOOL, "linux/helper": ELF})
    assert faults(check(asset)) == []
    assert faults(check(asset, required=("linux/helper",))) == ["error:wrong-platform"]


def test_a_glob_that_fits_the_macs_addon_leaves_the_other_systems_alone(tmp_path):
    files = {"darwin-arm64/a.node": fixture("ext.so"), "linux-x64/a.node": ELF}
    assert faults(check(make_npm(tmp_path, files), required=("*.node",))) == []
