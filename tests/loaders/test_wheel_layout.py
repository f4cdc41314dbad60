import pytest

from tests.rules.wheels import (
    CORE,
    EXT,
    LIBA,
    finding,
    judge,
    linking,
    outcome,
)
from tests.support.builders import fixture

DATA = "demo-1.0.data"
BOM = "\ufeff"


@pytest.mark.parametrize(
    ("member", "installed"),
    [
        ("other/liba.dylib", "../other"),
        (f"{DATA}/purelib/other/liba.dylib", "../other"),
        (f"{DATA}/platlib/other/liba.dylib", "../other"),
        (f"{DATA}/data/lib/liba.dylib", "../../.."),
        (f"{DATA}/data/lib/python3.12/site-packages/other/liba.dylib", "../other"),
        (f"{DATA}/scripts/liba.dylib", "../../../../bin"),
        (f"{DATA}/headers/liba.dylib", "../../../../include/site/python3.12/demo"),
    ],
)
def test_links_follow_the_installed_tree(member, installed):
    assert outcome({EXT: linking(f"@loader_path/{installed}/liba.dylib"), member: LIBA}) == ""
    if member.startswith(DATA):
        found = finding({EXT: linking(f"@loader_path/../{member}"), member: LIBA})
        assert (found.severity, found.rule) == ("error", "unresolved-library")
        assert f"pip moves .data/{member.split('/')[1]}/" in dict(found.details)["looked in"]


@pytest.mark.parametrize("scheme", ["purelib", "platlib"])
def test_a_link_that_counts_the_data_folder_dangles(scheme):
    module = {f"{DATA}/{scheme}/{EXT}": fixture("ext-loaderpath.so")}
    found = finding(module | {"demo.dylibs/liba.dylib": LIBA})
    assert (found.severity, found.paths) == ("error", (EXT,))
    assert "@loader_path/../demo.dylibs/liba.dylib" in found.commands[0].split()
    assert "pip moves" not in str(finding(module).details)


def test_an_unknown_scheme_cannot_be_installed():
    report = judge(CORE | {f"{DATA}/plugins/x.txt": ""})
    assert report.verdict == "incomplete"
    assert f"{DATA}/plugins/x.txt" in report.not_checked[0].reason


@pytest.mark.parametrize("platform", ["macosx_10_9_x86_64", "manylinux2014_aarch64", "win_arm64"])
def test_another_platforms_wheel_is_skipped(platform):
    report = judge({EXT: fixture("ext-x86_64.so")}, tag=f"cp312-cp312-{platform}")
    assert (report.findings, report.artifacts[0].skipped) == ((), True)


def test_a_mac_wheel_without_native_code_is_not_vouched_for():
    assert "no native code" in judge({"demo/__init__.py": ""}).not_checked[0].reason


@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("", "\r\n"), (BOM, "\r\n")])
def test_text_is_read_however_it_was_saved(start, newline):
    def saved(*lines):
        return start + newline.join([*lines, ""])

    metadata = saved("Requires-Dist: torch", "Metadata-Version: 2.1", "Name: demo")
    files = {EXT: linking("@rpath/libtorch.dylib"), "demo-1.0.dist-info/METADATA": metadata}
    assert "probably from torch" in finding(files).message
    source = {"demo/__init__.py": saved("from . import ext")}
    assert finding(CORE | source | {EXT: fixture("ext-norpath.so")}).severity == "error"
