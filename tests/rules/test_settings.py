import pytest

from mac_artifact_check._settings import Ignore
from tests.rules.wheels import (
    CORE,
    EXT,
    GUARDED,
    IMPORTED,
    binary,
    judge,
    outcome,
    table,
)
from tests.support.builders import faults, fixture

BREWED = fixture("ext-homebrew.so")
TWO = {"demo/a/ext.so": BREWED, "demo/b/ext.so": BREWED}
RULE = "external-library"
BACK_END = CORE | GUARDED | {EXT: fixture("ext-norpath.so")}
CASES = {
    "declared by name": (f"note:{RULE}", TWO, {"external_libraries": ("liba.dylib",)}),
    "declared by glob": (f"note:{RULE}", TWO, {"external_libraries": ("/opt/homebrew/*",)}),
    "another is declared": (f"error:{RULE}", TWO, {"external_libraries": ("a.dylib",)}),
    "an @rpath library is declared": (
        "note:unresolved-library",
        BACK_END,
        {"external_libraries": ("liba*",)},
    ),
    "required": ("error:unresolved-library", BACK_END, {"required": ("demo/ext.*",)}),
    "optional": (f"error:{RULE} warning:{RULE}", TWO, {"optional": ("demo/a",)}),
    "an optional Intel module": (
        "warning:wrong-arch",
        CORE | IMPORTED | {EXT: fixture("ext-x86_64.so")},
        {"optional": (EXT,)},
    ),
    "a required Intel helper": (
        "error:wrong-arch",
        CORE | {"demo/x86_64/liba.dylib": fixture("liba-x86_64.dylib")},
        {"required": ("liba.dylib",)},
    ),
}


@pytest.mark.parametrize(**table(CASES))
def test_declarations(expected, files, options):
    assert outcome(files, **options) == expected


@pytest.mark.parametrize(
    ("paths", "left"),
    [
        (["*"], []),
        (["demo-*.whl"], []),
        (["demo/a/*", "demo/b/*"], []),
        (["demo/a/ext.so"], ["demo/b/ext.so"]),
        (["./demo/a/"], ["demo/b/ext.so"]),
        (["**/b/*.so"], ["demo/a/ext.so"]),
    ],
)
def test_an_ignore_covers_its_paths_and_no_others(paths, left):
    report = judge(TWO, ignore=tuple(Ignore(RULE, path, "known") for path in paths))
    assert [path for found in report.findings for path in found.paths] == left
    ((ignored, reason),) = report.ignored
    assert (set(ignored.paths), reason) == (TWO.keys() - left, "known")
    assert (report.verdict, report.notices) == ("fail" if left else "pass", ())


@pytest.mark.parametrize(
    ("setting", "named"),
    [
        ({"ignore": (Ignore("min-os"),)}, "min-os"),
        ({"ignore": (Ignore(RULE, "demo/gone/*"),)}, "demo/gone/*"),
        ({"required": ("gone.so",)}, "gone.so in required"),
        ({"optional": ("gone.so",)}, "gone.so in optional"),
        ({"external_libraries": ("libgone*",)}, "libgone* in external-libraries"),
    ],
)
def test_a_stale_entry_is_pointed_out_and_changes_nothing(setting, named):
    report = judge(TWO, **setting)
    (notice,) = report.notices
    assert named in notice
    assert (faults(report), report.ignored) == ([f"error:{RULE}"], ())


@pytest.mark.parametrize(("fail_on", "verdict"), [("error", "pass"), ("warning", "fail")])
def test_warnings_fail_only_a_strict_gate(fail_on, verdict):
    assert judge(BACK_END, fail_on=fail_on).verdict == verdict


def test_an_ignore_written_for_version_1_0_still_covers_too_new_symbols():
    files = {EXT: binary("ext-strchrnul.so", minos="15.4")}
    assert faults(judge(files, min_macos="14")) == ["error:min-os"]
    report = judge(files, min_macos="14", ignore=(Ignore("missing-symbol"),))
    assert (faults(report), report.notices) == ([], ())
