import pytest

from tests.rules.wheels import (
    EXT,
    UNIVERSAL,
    binary,
    finding,
    outcome,
    severity,
    table,
    versions,
)
from tests.support import macho_edit as edit
from tests.support.builders import fixture


def built_for(minos):
    return {EXT: binary("ext.so", minos=minos)}


CASES = {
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
        found.message == "2 files are built for macOS 12.3 and 14.0, but the artifact claims 11.0"
    )
    assert versions(found) == "macOS 11.0 to 13.x"


@pytest.mark.parametrize("claim", ["26", "30"])
def test_a_high_claim_excuses_no_fault(claim):
    files = {EXT: fixture("ext-x86_64.so")}
    assert outcome(files, tag=f"cp312-cp312-macosx_{claim}_0_arm64") == "error:wrong-arch"
