"""The bad-bundle rule, and the rules for binaries as they apply inside an app."""

import plistlib
import subprocess
import sys

import pytest

from mac_artifact_check._doubts.files import MaybeUnused
from mac_artifact_check._versions import MacOS
from tests.apps.support import CONTENTS, HELPER, INFO, KIT, MAIN, Zipped, only
from tests.support import macho_edit
from tests.support.builders import check, doubts, faults, fixture, make_wheel, make_zip

SCRIPT = b"#!/bin/sh\n"


def with_info(app, **keys):
    return app.put(INFO, plistlib.dumps(plistlib.loads(app[INFO]) | keys, fmt=plistlib.FMT_BINARY))


def judge(app, folder, **settings):
    """These tests change sealed apps, and are not about the seal."""
    return check(app.save(folder), signing="ad-hoc", **settings)


def other_faults(app, folder, **settings):
    return [each for each in faults(judge(app, folder, **settings)) if "broken-seal" not in each]


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda app: with_info(app, CFBundleExecutable="Other"), ["error:bad-bundle"]),
        (lambda app: with_info(app, CFBundleExecutable="tiny"), ["warning:bad-bundle"]),
        (lambda app: app.put(MAIN, b"", 0o755), ["error:bad-bundle"]),
        (lambda app: app.remove(INFO), []),  # macOS falls back on the app's name
        (lambda app: app.remove(f"{HELPER}/Contents/MacOS"), ["warning:bad-bundle"]),
        (lambda app: app.put(MAIN, SCRIPT, 0o755), ["warning:bad-bundle"]),
        (lambda app: with_info(app.put(MAIN, SCRIPT, 0o755), LSRequiresNativeExecution=True), []),
        (
            lambda app: with_info(
                app.put(MAIN, SCRIPT), LSArchitecturePriority=["arm64", "x86_64"]
            ),
            ["error:bad-bundle"],
        ),
    ],
)
def test_the_main_executable(change, expected, tmp_path):
    assert other_faults(change(Zipped("ad-hoc")), tmp_path) == expected


def test_an_unreadable_info_plist_is_not_checked(tmp_path):
    report = judge(Zipped("ad-hoc").put(INFO, b"{ CFBundleExecutable = Tiny; }"), tmp_path)
    assert "Info.plist" in report.not_checked[0].reason


@pytest.mark.parametrize(
    ("path", "name", "mode", "expected"),
    [
        (MAIN, "tool-x86_64", 0o755, ["error:wrong-arch"]),
        (f"{CONTENTS}/MacOS/updater", "tool-x86_64", 0o755, ["warning:wrong-arch"]),
        (f"{CONTENTS}/Resources/build/db.node", "ext-x86_64.so", 0o644, ["error:wrong-arch"]),
        (f"{CONTENTS}/Resources/prebuilds/linux-x64/db.node", "ext-linux.so", 0o644, []),
        (
            f"{HELPER}/Contents/MacOS/Tiny Helper (Renderer)",
            "tool",
            0o644,
            ["error:not-executable"],
        ),
        (MAIN, "tool-homebrew", 0o755, ["error:external-library"]),
    ],
)
def test_the_rules_for_binaries_apply(path, name, mode, expected, tmp_path):
    assert other_faults(Zipped("ad-hoc").put(path, fixture(name), mode), tmp_path) == expected


@pytest.mark.parametrize(
    ("intel", "arm64", "expected"),
    [
        ("db/prebuilds/darwin-x64/db.node", "db/prebuilds/darwin-arm64/db.node", []),
        ("db/bin/darwin-x64-116/db.node", "db/build/Release/binding.node", []),
        ("@a/db-darwin-x64/db-darwin-x64.node", "@a/db-darwin-arm64/db-darwin-arm64.node", []),
        ("@a/db-darwin-x64/db-darwin-x64.node", "other/other.node", ["warning:wrong-arch"]),
        (
            "db/prebuilds/darwin-x64/node.napi.node",
            "other/prebuilds/darwin-arm64/node.napi.node",
            ["warning:wrong-arch"],
        ),
    ],
)
def test_an_addon_for_intel_macs_needs_an_arm64_counterpart(intel, arm64, expected, tmp_path):
    modules = f"{CONTENTS}/Resources/app.asar.unpacked/node_modules"
    app = Zipped("ad-hoc").put(f"{modules}/{intel}", fixture("ext-x86_64.so"))
    app.put(f"{modules}/{arm64}", fixture("ext.so"))
    assert other_faults(app, tmp_path) == expected
    assert (MaybeUnused.INTEL_ADDON in doubts(judge(app, tmp_path))) == bool(expected)


def test_an_archive_of_what_was_in_the_app_folder_has_no_app(tmp_path):
    app = Zipped("ad-hoc").rename(lambda name: name.removeprefix("Tiny.app/"))
    assert other_faults(app, tmp_path) == ["error:bad-bundle"]
    assert other_faults(app.put("Contents/MacOS/Tiny", fixture("liba.dylib")), tmp_path) == []


def test_a_missing_framework_is_unresolved(tmp_path):
    assert other_faults(Zipped("ad-hoc").remove(KIT), tmp_path) == ["error:unresolved-library"]


def test_commands_for_a_file_in_a_sealed_app_end_with_signing_the_app(tmp_path):
    app = Zipped("ad-hoc").put(f"{CONTENTS}/Resources/addon.node", fixture("ext-unsigned.so"))
    assert "sign the whole of Tiny.app again" in only(judge(app, tmp_path), "bad-signature").fix


def test_an_app_without_native_code_is_judged_whatever_the_archive_is_called(tmp_path):
    report = check(make_zip(tmp_path / "Tiny.zip", {MAIN: SCRIPT}))
    assert faults(report) == ["warning:bad-bundle", "warning:gatekeeper"]


def test_info_plist_states_the_minimum_macos(tmp_path):
    newer = macho_edit.resign(macho_edit.set_minos(fixture("tool"), "14.0"))
    app = Zipped("ad-hoc").put(MAIN, newer, 0o755)
    report = judge(app, tmp_path)
    assert report.artifacts[0].claimed_macos == MacOS(12)
    assert only(report, "min-os").severity == "warning"
    assert other_faults(with_info(app, LSMinimumSystemVersion="14.0"), tmp_path) == []


def imported_by_checking(path):
    code = "import sys, mac_artifact_check.api as api; api.check(sys.argv[1]); print(*sys.modules)"
    return subprocess.check_output([sys.executable, "-c", code, path], text=True)


def test_a_wheel_imports_none_of_this_and_an_ad_hoc_app_no_cryptography(tmp_path):
    wheel = make_wheel(tmp_path, {"demo-1.0.data/scripts/tool": fixture("tool")})
    modules = imported_by_checking(wheel)
    assert not any(name in modules for name in ("_codesign", "_loaders.apps", "_rules.apps"))
    modules = imported_by_checking(Zipped("ad-hoc").save(tmp_path))
    assert "_codesign" in modules and "cryptography" not in modules and "asn1crypto" not in modules
