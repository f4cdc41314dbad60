"""Doubts lower a fault, the settings have the last word, and the report says why."""

import json

import pytest

from mac_artifact_check import api
from mac_artifact_check._doubts.settings import SettingDoubt
from mac_artifact_check._report.render import FORMATS
from tests.formats.support import make_tar
from tests.jvm.jars import ARM, OTHERS, RIGHT, WRONG, classes
from tests.rules.wheels import CORE, EXT, GUARDED, IMPORTED, LIBA, binary, finding, judge, linking
from tests.support.builders import check, doubts, faults, fixture, make_zip
from tests.support.macho_edit import make_fat

INTEL = {EXT: fixture("ext-x86_64.so")}
SIXEL = {EXT: linking("@rpath/libsixel.dylib")}


def needing(framework):
    path = f"/System/Library/Frameworks/{framework}.framework/Versions/A/{framework}"
    return {EXT: binary("ext.so", also=[path])}


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_says_why_a_warning_is_no_error_and_what_would_settle_it(format):
    rendered = api.render(judge(GUARDED | CORE | INTEL), format)
    assert "This is a warning because" in rendered and "to make this an error" in rendered


def test_an_error_needs_no_reason():
    (found,) = json.loads(api.render(judge(IMPORTED | INTEL), "json"))["findings"]
    assert (found["severity"], found["severity_reason"]) == ("error", "")


@pytest.mark.parametrize(
    ("files", "options", "doubt", "settling"),
    [
        (needing("MetalFX"), {}, SettingDoubt.OLDER_MACOS, {"min_macos": "12"}),
        (
            {EXT: binary("ext.so", rpaths=["@loader_path"] * 2, sdk="26")},
            {"max_macos": "14"},
            SettingDoubt.NEWER_MACOS,
            {"max_macos": "15.4"},
        ),
    ],
)
def test_the_flag_that_a_reason_names_makes_it_an_error(files, options, doubt, settling):
    report = judge(files, **options)
    ((flag, version),) = settling.items()
    assert doubts(report) == {doubt}
    assert f"Pass `--{flag.replace('_', '-')} {version}`" in report.findings[0].severity_reason
    assert finding(files, **settling).severity == "error"


def test_a_macos_below_the_claim_is_a_note():
    report = judge(needing("MetalFX"), tag="cp312-cp312-macosx_14_0_arm64")
    assert (faults(report), doubts(report)) == ([], {SettingDoubt.NOT_CLAIMED})


def test_required_overrules_every_doubt():
    files, requires = GUARDED | CORE | SIXEL, ["sixel"]
    assert finding(files, requires=requires).severity == "warning"
    assert finding(files, requires=requires, required=(EXT,)).severity == "error"


def test_required_does_not_move_the_gate_or_break_a_file_that_loads():
    assert finding(needing("MetalFX"), required=(EXT,)).severity == "warning"
    assert finding({EXT: fixture("ext-zlib-sdk13.so")}, required=(EXT,)).severity == "note"


def test_a_setting_on_a_module_covers_the_libraries_that_it_loads():
    files = IMPORTED | {EXT: fixture("ext-libb.so"), "demo/libs/libb.dylib": fixture("libb.dylib")}
    assert finding(files).severity == "error"
    report = judge(files, optional=(EXT,))
    assert doubts(report) == {SettingDoubt.OPTIONAL}
    assert finding(files, optional=(EXT,), required=("libb.dylib",)).severity == "error"


@pytest.mark.parametrize(
    "members",
    [{WRONG: ARM}, {RIGHT: fixture("liba-x86_64.dylib")}, {RIGHT: fixture("libb.dylib")}],
    ids=["loader-path", "wrong-arch", "unresolved-library"],
)
def test_required_takes_a_path_as_printed_inside_a_nested_jar(tmp_path, members):
    jar = make_zip(tmp_path / "a.jar", classes("Plain") | OTHERS | members).read_bytes()
    other = make_zip(tmp_path / "b.jar", {"b.txt": ""}).read_bytes()
    archive = make_tar(tmp_path / "app.tar.gz", {"lib[1]/a.jar": jar, "lib[1]/b.jar": other})
    (found,) = check(archive).findings
    assert found.severity == "warning" and found.paths[0].startswith("lib[1]/a.jar!/native/")
    report = check(archive, required=found.paths)
    assert ([f.severity for f in report.findings], report.notices) == (["error"], ())


@pytest.mark.parametrize("broken", [INTEL, SIXEL])
def test_a_fingerprint_is_the_same_at_every_severity(broken):
    mild, severe = finding(CORE | GUARDED | broken), finding(CORE | IMPORTED | broken)
    assert (mild.severity, severe.severity) == ("warning", "error")
    assert mild.fingerprint == severe.fingerprint


def test_each_link_is_attributed_by_itself():
    module = linking("@rpath/libtorch.dylib", also=["@rpath/libavutil.58.dylib"])
    report = judge(IMPORTED | {EXT: module}, requires=["torch"])
    from_torch = [f.message for f in report.findings if "probably from torch" in f.message]
    assert len(report.findings) == 2
    assert ["libavutil" in message for message in from_torch] == [False]


def test_a_library_that_the_wheel_ships_is_not_from_a_requirement():
    files = IMPORTED | {
        EXT: linking("@rpath/libtorch_ops.dylib"),
        "demo/x/libtorch_ops.dylib": LIBA,
    }
    assert faults(judge(files, requires=["torch"])) == ["error:unresolved-library"]


@pytest.mark.parametrize(
    "files",
    [
        SIXEL,
        {EXT: linking("/Library/Frameworks/R.framework/R")},
        {EXT: linking("/opt/lib/liba.dylib"), "demo/liba.dylib": fixture("liba-x86_64.dylib")},
        CORE | {"demo/tests/libb.dylib": binary("libb.dylib", "/opt/lib/liba.dylib")},
    ],
    ids=["no source", "a framework", "only an Intel copy is there", "a note"],
)
def test_no_command_rewrites_a_link_without_the_library(files):
    found = [f for f in judge(files).findings if f.rule.endswith("-library")]
    assert [each.commands for each in found] == [()]


def test_a_library_that_intel_macs_find_is_copied_and_not_moved(tmp_path):
    universal = {"native/osx-x86_64/liba.dylib": make_fat(fixture("liba-x86_64.dylib"), ARM)}
    (found,) = check(make_zip(tmp_path / "a-1.0.jar", classes("Plain") | universal)).findings
    assert found.commands[-1] == f"cp native/osx-x86_64/liba.dylib {RIGHT}"
