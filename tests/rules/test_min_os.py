import pytest

from mac_artifact_check._doubts.binaries import BinaryDoubt
from tests.macho.support import metal_library
from tests.rules.wheels import (
    EXT,
    IMPORTED,
    UNIVERSAL,
    binary,
    finding,
    importing,
    judge,
    outcome,
    severity,
    table,
    versions,
)
from tests.support import macho_edit as edit
from tests.support.builders import fixture


def built_for(minos):
    return {EXT: binary("ext.so", minos=minos)}


def using(symbol, library, minos):
    return IMPORTED | {EXT: importing(symbol, 2, also=[library], minos=minos)}


def metal(*version):
    return {"demo/default.metallib": metal_library(*version)}


FRAMEWORK = "/System/Library/Frameworks/{0}.framework/Versions/A/{0}".format
RESIDENCY_SET = "_OBJC_CLASS_$_MTLResidencySetDescriptor"
TAG_15, TAG_26 = ({"tag": f"cp312-cp312-macosx_{major}_0_arm64"} for major in (15, 26))
CASES = {
    "a class of macOS 15": ("warning", using(RESIDENCY_SET, FRAMEWORK("Metal"), "15.0")),
    "a class of macOS 26": ("error", using("_OBJC_CLASS_$_NSItemBadge", FRAMEWORK("AppKit"), "26")),
    "a framework of macOS 26": ("error", using("_a", FRAMEWORK("FoundationModels"), "26")),
    "a function of a later minor": (
        "warning",
        {EXT: binary("ext-strchrnul.so", minos="15.4")},
        TAG_15,
    ),
    "Metal, as claimed": (None, metal(11)),
    "Metal, older than the gate": ("warning", metal(14)),
    "Metal, inside the gate": ("error", metal(26)),
    "Metal, a later minor": (None, metal(26, 2), TAG_26),
    "as claimed": (None, built_for("11.0")),
    "a later minor": ("note", built_for("11.3")),
    "a later major": ("warning", built_for("14.0")),
    "above the default gate": ("warning", built_for("26.0")),
    "above a stated minimum": ("error", built_for("14.0"), {"min_macos": "13"}),
    "at a stated minimum": ("warning", built_for("14.0"), {"min_macos": "14"}),
    "a claim above the stated minimum": (
        None,
        built_for("14.0"),
        {"min_macos": "12", "tag": "cp312-cp312-macosx_14_0_arm64"},
    ),
    "10_9 means 11 on arm64": (
        None,
        {EXT: edit.make_fat(fixture("ext-x86_64.so"), fixture("ext.so"))},
        {"tag": UNIVERSAL},
    ),
}


@pytest.mark.parametrize(**table(CASES))
def test_severity(expected, files, options):
    assert severity("min-os", files, **options) == expected


def test_one_finding_covers_the_wheel():
    found = finding(built_for("12.3") | {"demo/liba.dylib": fixture("liba-minos14.dylib")})
    assert (
        found.message
        == "2 files are built for macOS 12.3 and 14.0, but the package says it supports macOS 11.0"
    )
    assert versions(found) == "macOS 11.0 to 13.x"


@pytest.mark.parametrize("claim", ["26", "30"])
def test_a_high_claim_excuses_no_fault(claim):
    files = {EXT: fixture("ext-x86_64.so")}
    assert outcome(files, tag=f"cp312-cp312-macosx_{claim}_0_arm64") == "error:wrong-arch"


def test_the_finding_names_what_the_older_macos_lacks():
    found = finding(using(RESIDENCY_SET, FRAMEWORK("Metal"), "15.2"))
    assert found.symbols == (RESIDENCY_SET,)
    assert ("needs", "macOS 15.0, for its use of Metal") in found.details
    assert "deployment target" in found.advice


def test_a_symbol_newer_than_the_file_s_own_target_is_another_fault():
    files = {EXT: binary("ext-strchrnul.so", minos="14.0")}
    assert outcome(files) == "warning:min-os warning:missing-symbol"


def test_an_older_metal_library_beside_it_may_be_chosen():
    (found,) = judge(metal(26) | {"demo/older.metallib": metal_library(11)}).findings
    assert BinaryDoubt.OLDER_METAL_LIBRARY.why in found.severity_reason
