import pytest

from mac_artifact_check import api
from mac_artifact_check._doubts.releases import ReleaseDoubt
from mac_artifact_check._pipeline.merge import merge
from mac_artifact_check._settings import Ignore
from mac_artifact_check._versions import MacOS
from tests.jvm.jars import ELF, OTHERS, RIGHT, WRONG, classes
from tests.release.support import (
    BROKEN,
    INTEL,
    LINUX,
    SOUND,
    gaps,
    npm,
    of_rule,
    publish,
    tag,
    tar,
    wheels,
)
from tests.support import macho_edit
from tests.support.builders import check, doubts, faults, fixture, make_zip

LIBA, TOOL = fixture("liba.dylib"), fixture("tool")
JAR = classes("Plain") | OTHERS
ON_LINUX = tag("cp312", LINUX)


@pytest.fixture
def old(tmp_path):
    return tmp_path / "old"


@pytest.fixture
def new(tmp_path):
    return tmp_path / "new"


@pytest.fixture
def compare(old, new):
    return lambda **settings: check(new, baseline=str(old), **settings)


def regressions(report):
    return [finding.severity for finding in of_rule(report, "regression")]


def edited(data, edit, *arguments):
    return macho_edit.resign(edit(data, *arguments))


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ([tag(), ON_LINUX], [ON_LINUX], ["error"]),
        ([tag("py3", "any")], [ON_LINUX], ["error"]),
        ([tag("cp312", "macosx_10_9_universal2")], [tag("cp312", INTEL)], ["error"]),
        ([tag("cp39-abi3")], [tag(), tag("cp311", LINUX)], ["error"]),
        ([tag("cp311"), tag()], [tag(), tag("cp310-abi3", LINUX)], ["error"]),
        ([tag(), tag("cp38")], [tag(), tag("cp38", LINUX)], ["warning"]),
        ([tag("cp39"), tag("cp39", LINUX), tag()], [tag(), ON_LINUX], []),
        ([tag("cp39"), tag()], [tag("cp310-abi3"), tag("cp310-abi3", LINUX)], []),
        ([tag()], [tag("cp312", "macosx_10_9_universal2"), ON_LINUX], []),
        ([tag()], [tag("py3", "any"), ON_LINUX], []),
        ([tag()], [tag(), tag("cp313", LINUX)], []),
        ([tag()], [tag("cp312", "macosx_11_3_arm64"), ON_LINUX], []),
    ],
)
def test_lost_wheels(old, new, compare, before, after, expected):
    wheels(old, *before)
    wheels(new, *after, version="2.0")
    assert regressions(compare()) == expected
    assert regressions(compare(partial=True)) == []


@pytest.mark.parametrize(
    ("before", "after", "minimum", "expected"),
    [
        ([11], [14], None, ["warning"]),
        ([11], [14], MacOS(12), ["error"]),
        ([11], [14], MacOS(14), ["warning"]),
        ([14], [26], None, ["error"]),
        ([14], [11], None, []),
        ([11], [11, 26], None, []),
        ([11, 14], [14], None, ["warning"]),
    ],
)
def test_a_raised_tag(old, new, compare, before, after, minimum, expected):
    for folder, majors in ((old, before), (new, after)):
        wheels(folder, *(tag("cp312", f"macosx_{major}_0_arm64") for major in majors))
    assert regressions(compare(min_macos=minimum, partial=True)) == expected


def test_a_raised_deployment_target_counts_only_in_a_library_that_was_there(old, new, compare):
    newer = fixture("liba-minos14.dylib")
    make_zip(old / "demo-1.0.jar", JAR | {RIGHT: LIBA})
    make_zip(new / "demo-2.0.jar", JAR | {RIGHT: newer})
    (finding,) = of_rule(compare(), "regression")
    assert (finding.severity, finding.paths) == ("warning", (RIGHT,))
    assert str(finding.macos[0]) == "macOS 11.0 to 13.x"
    make_zip(new / "demo-2.0.jar", JAR | {RIGHT: LIBA, "native/osx-aarch64/libextra.dylib": newer})
    assert regressions(compare()) == []


@pytest.mark.parametrize(
    ("before", "after", "message"),
    [
        ({RIGHT: LIBA}, {}, "in native/osx-aarch64 is gone"),
        (
            {RIGHT: fixture("liba-fat.dylib")},
            {RIGHT: fixture("liba-x86_64.dylib")},
            "arm64 code is gone",
        ),
        ({RIGHT: LIBA}, {WRONG: LIBA}, "where the loader does not look"),
        ({WRONG: LIBA}, {RIGHT: LIBA}, None),
        ({RIGHT: LIBA, "native/osx-aarch64/libold.dylib": LIBA}, {RIGHT: LIBA}, None),
    ],
)
def test_natives_in_a_jar(old, new, compare, before, after, message):
    make_zip(old / "demo-1.0.jar", JAR | before)
    make_zip(new / "demo-2.0.jar", JAR | after)
    found = of_rule(compare(), "regression")
    assert [(f.severity, message in f.message) for f in found] == [("error", True)] * bool(message)
    assert regressions(compare(partial=True)) == []


def test_a_folder_renamed_under_an_unknown_loader_is_a_warning(old, new, compare):
    make_zip(old / "demo-1.0.jar", OTHERS | {RIGHT: LIBA})
    make_zip(new / "demo-2.0.jar", OTHERS | {WRONG: LIBA})
    assert regressions(compare()) == ["warning"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("1.0/mac/libfoo-1.0.dylib", "2.0/mac/libfoo-2.0.dylib"),
        ("mac/libfoo.1.dylib", "mac/libfoo.2.dylib"),
        ("mac/libfoo470.dylib", "mac/libfoo480.dylib"),
        ("mac/libfoo.dylib", "mac/libfoo-arm64.dylib"),
        ("mac/libfoo.dylib", "mac/libbar.dylib"),
        ("mac/libfoo.dylib", "apple/libbar.dylib"),
    ],
)
def test_a_renamed_library_is_not_lost(old, new, compare, before, after):
    make_zip(old / "demo-1.0.jar", {before: LIBA, "linux/libfoo.so": ELF})
    make_zip(new / "demo-2.0.jar", {after: LIBA, "linux/libfoo.so": ELF})
    assert regressions(compare()) == []


def test_natives_may_move_to_a_classifier_jar(old, new, compare):
    make_zip(old / "demo-1.0.jar", JAR | {RIGHT: LIBA})
    make_zip(new / "demo-2.0.jar", JAR)
    make_zip(new / "demo-2.0-osx-aarch64.jar", {RIGHT: LIBA})
    assert faults(compare()) == []


@pytest.mark.parametrize(
    ("mac_asset", "expected"),
    [
        (None, ["error"]),
        ("a-2.0-aarch64-apple-darwin", []),
        ("a-cli-2.0-macos-arm64", []),
    ],
)
def test_a_lost_asset(old, new, compare, mac_asset, expected):
    for product in ("a", "discontinued"):
        tar(old / f"{product}-1.0-darwin-arm64.tar.gz", {"a-1.0/tool": TOOL})
    tar(new / "a-2.0-linux-amd64.tar.gz", {"tool": ELF})
    if mac_asset:
        tar(new / f"{mac_asset}.tar.gz", {"a-2.0/tool": TOOL})
    assert regressions(compare()) == expected


def test_new_links_and_toolchains_are_changes(old, new, compare):
    wheels(old)
    linked = macho_edit.add_link(SOUND["ext.so"], "/usr/lib/libz.1.dylib")
    wheels(new, files={"ext.so": edited(linked, macho_edit.set_sdk, "15.2")})
    report = compare()
    link, toolchain = (change.description for change in report.changes)
    assert link == "now links /usr/lib/libz.1.dylib"
    assert "SDK 15.2, and before with" in toolchain
    assert faults(report) == []


@pytest.mark.parametrize(
    ("before", "after", "history", "mended"),
    [(SOUND, BROKEN, ["new"], 0), (BROKEN, BROKEN, ["old"], 0), (BROKEN, SOUND, [], 1)],
)
def test_history(old, new, compare, before, after, history, mended):
    wheels(old, files=before)
    wheels(new, files=after, version="2.0")
    report = compare()
    assert [finding.history for finding in report.findings] == history
    assert len(report.mended) == mended
    assert report.verdict == ("fail" if history else "pass")


def test_a_comparison_survives_being_stored(tmp_path, old, new, compare):
    wheels(old, tag(), tag("cp313"), files=BROKEN)
    wheels(new, tag("cp312", "macosx_14_0_arm64"), tag("cp313", LINUX), version="2.0")
    report, stored = compare(), tmp_path / "report.json"
    stored.write_text(api.render(report, "json"))
    assert api.load_report(stored) == report
    for format in ("text", "markdown", "html", "sarif"):
        assert "has lost the macOS arm64 wheel" in api.render(report, format)


def test_leaving_a_wheel_out_mends_nothing(old, new, compare):
    wheels(old, tag("cp311"), files=BROKEN)
    wheels(old, tag(), tag("cp313", LINUX))
    wheels(new)
    assert compare(partial=True).mended == ()


def test_a_filled_gap_is_mended(old, new, compare):
    wheels(old, ON_LINUX)
    wheels(new, ON_LINUX, tag())
    assert [finding.rule for finding in compare().mended] == ["missing-artifact"]


def test_an_unrelated_baseline_is_said_to_be(old, new, compare):
    make_zip(old / "demo-1.0.jar", JAR)
    wheels(new)
    assert "matches these files" in gaps(compare())


def test_previous_for_local_files_goes_by_version_order(tmp_path, new, registry, online):
    for version in ("1.9", "1.10", "1.11rc1", "2.1"):
        files = BROKEN if version == "1.10" else SOUND
        publish(registry, wheels(tmp_path / version, version=version, files=files))
    report = online(wheels(new, version="2.0"), baseline=" Previous")
    assert (report.baseline, report.verdict) == ("pkg:pypi/demo@1.10", "pass")
    assert len(report.mended) == 1


def test_previous_for_a_local_jar_reads_its_group(old, new, registry, online):
    registry.add_maven("org.demo:demo", "1.0", make_zip(old / "a.jar", JAR).read_bytes())
    pom = {"META-INF/maven/org.demo/demo/pom.properties": ""}
    report = online(make_zip(new / "demo-2.0.jar", JAR | pom | {RIGHT: LIBA}), baseline="previous")
    assert report.baseline == "pkg:maven/org.demo/demo@1.0"
    assert [finding.rule for finding in report.mended] == ["missing-artifact"]


def test_previous_on_npm_finds_a_lost_platform_package(new, registry, online):
    name = "@demo/darwin-arm64"
    child = npm(new, name, "1.0.0", {"bin/demo": TOOL}, os=["darwin"], cpu=["arm64"])
    registry.add_npm(name, "1.0.0", child.read_bytes())
    for version in ("1.0.0", "1.1.0"):
        optional = dict.fromkeys((name, "@demo/linux-x64"), version)
        parent = npm(new, "demo", version, optionalDependencies=optional)
        registry.add_npm("demo", version, parent.read_bytes(), optional=optional)
    assert regressions(online("pkg:npm/demo", baseline="previous")) == ["error"]


@pytest.mark.parametrize("published", [False, True])
def test_having_no_previous_release_is_a_note(new, registry, online, published):
    wheels(new)
    if published:
        publish(registry, new)
    report = online("pkg:pypi/demo" if published else new, baseline="previous")
    assert (report.verdict, report.baseline) == ("pass", None)
    assert "No release before" in report.notices[0]


@pytest.mark.parametrize("baseline", ["previous", "pkg:pypi/demo@1.0", "absent.whl"])
def test_an_unfetchable_baseline_is_incomplete(old, new, registry, online, baseline):
    publish(registry, wheels(old))
    del registry.replies[f"/files/demo-1.0-{tag()}.whl"]
    report = online(wheels(new, version="2.0", files=BROKEN), baseline=baseline)
    assert report.verdict == "incomplete"
    assert faults(report) == ["error:external-library"]


def test_a_corrupt_previous_release_does_not_block_its_successor(new, registry, online):
    registry.add_pypi(f"demo-1.0-{tag()}.whl", b"truncated")
    report = online(wheels(new, version="2.0"), baseline="previous")
    assert report.verdict == "pass"
    assert f"the baseline demo-1.0-{tag()}.whl" in gaps(report)


def test_credentials_in_the_baseline_are_not_stored(old, new, registry, online):
    publish(registry, wheels(old))
    mirror = registry.url.replace("//", "//user:hunter2@")
    report = online(wheels(new), baseline=f"pkg:pypi/demo@1.0?repository_url={mirror}/pypi")
    assert report.baseline
    assert "hunter2" not in repr(report)


def test_the_baseline_is_never_run(old, new, compare, monkeypatch):
    from mac_artifact_check._pipeline import confirm

    ran = []
    monkeypatch.setattr(confirm, "confirm", lambda report, ids, *rest: ran.extend(ids) or report)
    wheels(old)
    wheels(new, version="2.0")
    compare(runtime="auto")
    assert ran == [f"demo-2.0-{tag()}.whl"]


def test_one_lost_wheel_is_one_finding(old, new, compare):
    wheels(old, tag(), ON_LINUX)
    wheels(new, ON_LINUX, version="1.1")
    report = compare()
    assert faults(report) == faults(merge([report, report])) == ["error:regression"]
    assert faults(compare(ignore=(Ignore("regression"),))) == ["error:missing-artifact"]
    wheels(new, tag("cp313", LINUX), version="1.1")  # which never had one
    assert faults(compare()) == ["error:missing-artifact", "error:regression"]


def test_a_move_that_no_loader_is_there_to_judge(old, new, compare):
    make_zip(old / "demo-1.0.jar", OTHERS | {RIGHT: LIBA})
    make_zip(new / "demo-1.1.jar", OTHERS | {WRONG: LIBA})
    report = compare()
    assert (regressions(report), doubts(report)) == (["warning"], {ReleaseDoubt.LOADER_UNSURE})
