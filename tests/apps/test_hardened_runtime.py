import plistlib

import pytest

from mac_artifact_check._limits import Limits
from tests.apps.support import CONTENTS, HELPER, MAIN, Zipped, detail, only
from tests.formats.support import make_tar
from tests.support.builders import check, faults, make_wheel, make_zip

PROFILE = f"{CONTENTS}/embedded.provisionprofile"


def launch_faults(path):
    return [each for each in faults(check(path)) if each.endswith("hardened-runtime")]


@pytest.mark.parametrize(
    ("name", "severity"),
    [
        ("ad-hoc", None),
        ("ad-hoc-hardened", "error"),
        ("ad-hoc-any-library", None),
        ("developer-id", None),
        ("ad-hoc-helper", None),  # the helper is not hardened, so it may load any library
        ("two-teams", "error"),
        ("foreign-addon", "warning"),
        ("electron", None),
        ("electron-no-jit", "error"),
        ("java-no-jit", "error"),
        ("no-profile", "error"),
    ],
)
def test_what_a_programs_signature_allows(name, severity, tmp_path):
    expected = [f"{severity}:hardened-runtime"] if severity else []
    assert launch_faults(Zipped(name).save(tmp_path)) == expected


def test_library_validation_names_both_teams(tmp_path):
    finding = only(check(Zipped("two-teams").save(tmp_path)), "hardened-runtime")
    assert finding.message.partition(":")[0].endswith("cannot load Kit") and MAIN in finding.paths
    assert detail(finding, "Team IDs") == "AAAAAAAAAA in the program, and BBBBBBBBBB in the library"
    assert "different Team IDs" in detail(finding, "users see")


def test_electron_needs_jit_only_where_it_runs_javascript(tmp_path):
    app = Zipped("electron").take(Zipped("electron-no-jit"), HELPER)
    finding = only(check(app.save(tmp_path)), "hardened-runtime")
    assert finding.paths == (f"{HELPER}/Contents/MacOS/Tiny Helper (Renderer)",)
    assert "mac.entitlementsInherit" in finding.advice
    app.rename(lambda name: name.replace("(Renderer)", "(Plugin)"))
    assert launch_faults(app.save(tmp_path)) == []


def test_each_program_needs_a_profile_in_its_own_bundle(tmp_path):
    app = Zipped("profile")
    assert MAIN not in only(check(app.save(tmp_path)), "hardened-runtime").paths
    assert launch_faults(app.remove(HELPER).save(tmp_path)) == []


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda app: app.take(Zipped("expired-profile"), PROFILE), "has expired"),
        (lambda app: app.put(PROFILE, plistlib.dumps({})), "cannot be read"),
    ],
)
def test_a_doubtful_profile_is_a_warning(change, words, tmp_path):
    app = change(Zipped("profile").remove(HELPER))
    finding = only(check(app.save(tmp_path)), "hardened-runtime")
    assert finding.severity == "warning" and words in finding.message


def test_a_profile_must_grant_the_value_that_is_claimed(tmp_path):
    app = Zipped("profile").remove(HELPER)
    app[PROFILE] = app[PROFILE].replace(b"AAAAAAAAAA.*", b"BBBBBBBBBB.*")
    assert launch_faults(app.save(tmp_path)) == ["error:hardened-runtime"]


def test_it_applies_to_a_program_in_a_wheel_too(tmp_path):
    files = {"demo-1.0.data/scripts/tiny": Zipped("no-profile")[MAIN]}
    finding = only(check(make_wheel(tmp_path, files)), "hardened-runtime")
    assert finding.severity == "error" and "Only an app can carry a profile" in finding.advice


@pytest.mark.parametrize("kind", ["whl", "jar", "tgz"])
def test_a_program_too_large_to_hold_in_memory_is_streamed(kind, tmp_path):
    program = Zipped("no-profile")[MAIN]
    if kind == "whl":
        path = make_wheel(tmp_path, {"demo-1.0.data/scripts/tiny": program})
    elif kind == "jar":
        path = make_zip(tmp_path / "demo-1.0.jar", {"mac-arm64/tiny": program})
    else:
        manifest = '{"name": "demo", "version": "1.0.0", "bin": "bin/tiny"}'
        files = {"package/package.json": manifest, "package/bin/tiny": program}
        path = make_tar(tmp_path / "demo-1.0.0.tgz", files)
    report = check(path, limits=Limits(read_bytes=len(program) - 1))
    assert report.verdict != "incomplete" and only(report, "hardened-runtime")
