import subprocess
import zipfile

import pytest

from mac_artifact_check._evaluators.jvm import classpath
from mac_artifact_check._gaps import Gap, Unchecked
from mac_artifact_check._loaders.jvm.analysis import analyse
from mac_artifact_check._loaders.jvm.components import Component
from tests.jvm.jars import ARM, ELF, INTEL, OTHERS, RIGHT, WRONG, classes, open_jar, plan
from tests.support.builders import check, faults, fixture
from tests.support.tools import need

PLAIN = classes("Plain")
SOUND, MISPLACED = PLAIN | OTHERS | {RIGHT: ARM}, PLAIN | OTHERS | {WRONG: ARM}

LINUX = {"native/linux-amd64/liba.so": ELF}


@pytest.mark.parametrize(
    ("members", "expected"),
    [
        (SOUND, []),
        (MISPLACED, ["error:loader-path"]),
        (PLAIN | {WRONG: ARM}, ["warning:loader-path"]),
        (PLAIN | OTHERS, ["error:missing-artifact"]),
        (SOUND | {RIGHT: INTEL}, ["error:wrong-arch"]),
        (SOUND | {RIGHT: ELF}, ["error:wrong-platform"]),
        (SOUND | {RIGHT: fixture("liba-unsigned.dylib")}, ["error:bad-signature"]),
        (
            SOUND
            | {"native/linux-amd64/libepoll.so": ELF, "ios/liba.dylib": fixture("liba-ios.dylib")},
            [],
        ),
        (classes("Mapped") | {"demo/darwin/arm64/liba.dylib": ARM}, []),
        (
            classes("Mapped")
            | {"demo/darwin/aarch64/liba.dylib": ARM, "demo/linux/x86_64/liba.so": ELF},
            ["error:loader-path"],
        ),
        (classes("Referenced") | {"META-INF/mac/liba.dylib": ARM}, []),
        (classes("Referenced") | {"META-INF/mac/liba.dylib": INTEL}, ["error:wrong-arch"]),
        (
            classes("Direct") | {"darwin-arm64/liba.dylib": ARM, "linux-x86-64/liba.so": ELF},
            ["error:loader-path"],
        ),
        (SOUND | {RIGHT: b"version https://git-lfs"}, ["error:wrong-platform"]),
        (
            classes("Pair")
            | OTHERS
            | {"native/osx-x86_64/libb.dylib": INTEL, "native/osx-aarch64/libb.dylib": ARM},
            ["error:missing-artifact"],
        ),
        (classes("Unfollowed") | OTHERS | {RIGHT: ARM}, []),
        (OTHERS, ["error:missing-artifact"]),
        ({"jni/Darwin/liba.jnilib": INTEL}, ["error:wrong-arch"]),
        ({"libbox64.dylib": INTEL, "libboxarm64.dylib": ARM}, []),
        ({"com/intel/tool/liba.dylib": INTEL}, ["error:wrong-arch"]),
        (classes("Blind") | {"lib/liba.so": ELF}, ["warning:wrong-platform"]),
        (classes("Blind") | {"lib/liba.so": INTEL}, ["error:wrong-arch"]),
        (classes("LinuxMinded") | LINUX, ["warning:missing-artifact"]),
        (classes("LinuxMinded") | LINUX | {"a.dll": b"MZ\x90\0"}, ["error:missing-artifact"]),
        (classes("Quiet") | OTHERS, ["error:missing-artifact"]),
        (
            classes("Shaded")
            | {"native/libshaded_codec_x86_64.dylib": INTEL, "native/libcodec_aarch64.dylib": ARM},
            ["error:loader-path"],
        ),
    ],
)
def test_verdicts(jar, members, expected):
    assert faults(check(jar(members))) == expected


@pytest.mark.parametrize("present", [WRONG, "native/liba-arm64.dylib", "liba.jnilib"])
def test_the_fix_mends_it(jar, tmp_path, present):
    (finding,) = check(broken := jar(PLAIN | OTHERS | {present: ARM})).findings
    assert (finding.details[1].label, RIGHT in finding.details[1].text) == ("asks for", True)
    assert finding.paths == (present,)
    folder = tmp_path / "unpacked"
    with zipfile.ZipFile(broken) as archive:
        archive.extractall(folder)
    subprocess.run([need("sh"), "-ec", "\n".join(finding.commands)], cwd=folder, check=True)
    files = {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}
    assert files == SOUND


def test_an_arm64_classifier_must_hold_arm64_code(jar):
    mislabelled = jar({"liba_x86_64.jnilib": INTEL}, "demo-1.0-osx-aarch_64.jar")
    assert faults(check(mislabelled)) == ["error:wrong-arch"]


@pytest.mark.parametrize(
    ("members", "path"),
    [
        (classes("Suffixed") | {"native/liba.dylib": INTEL}, "asks for native/libav8.dylib"),
        (classes("Quiet") | OTHERS, RIGHT),
        (OTHERS, RIGHT),
        ({"osx-x64/liba.dylib": INTEL, "linux-arm64/liba.so": ELF}, "osx-arm64/liba.dylib"),
        ({"osx/x86_64/liba.dylib": INTEL, "linux/ARMv8/liba.so": ELF}, "osx/ARMv8/liba.dylib"),
    ],
)
def test_a_missing_library_is_given_its_path(jar, members, path):
    (finding,) = check(jar(members)).findings
    assert path in finding.message + finding.advice


@pytest.mark.parametrize("members", [PLAIN | LINUX, OTHERS])
def test_another_jars_mac_library_is_no_excuse(jar, members):
    report = check(jar(members), jar({"libother.dylib": ARM}, "other-2.0.jar"))
    assert faults(report) == ["error:missing-artifact"]


def test_a_partial_release_may_lack_the_library(jar):
    assert faults(check(jar(PLAIN | OTHERS), partial=True)) == []


def test_a_loader_that_is_not_understood_is_said_to_be(jar):
    report = check(jar(classes("Opaque") | OTHERS | {WRONG: fixture("liba-unsigned.dylib")}))
    assert faults(report) == ["error:bad-signature"]
    assert any("not understood" in gap.reason for gap in report.not_checked)


def test_a_hostile_loader_is_not_understood(jar):
    planned = plan(jar(classes("Hostile") | OTHERS | {WRONG: ARM}))
    assert not planned.misses
    assert planned.gaps[0].kind is Unchecked.LOADER_NOT_UNDERSTOOD


def test_the_loader_may_be_in_another_jar(jar):
    natives = jar({WRONG: ARM}, "demo-1.0-osx-aarch_64.jar")
    assert faults(check(natives)) == []
    linux = jar(LINUX, "demo-1.0-linux-x86_64.jar")
    assert faults(check(jar(PLAIN), natives)) == ["warning:loader-path"]
    assert faults(check(jar(PLAIN), natives, linux)) == ["error:loader-path"]


@pytest.mark.parametrize("other", ["demo-1.0-shaded.jar", "demo-1.1.jar", "renamed.jar"])
def test_a_variant_cannot_mask_what_the_main_jar_lacks(jar, other):
    report = check(jar(PLAIN | OTHERS), jar(SOUND, other))
    assert ("missing-artifact", "demo-1.0.jar") in [(f.rule, f.artifact) for f in report.findings]


@pytest.mark.parametrize("root", ["BOOT-INF", "WEB-INF"])
@pytest.mark.parametrize(("application", "severity"), [("Main", "error"), ("Idle", "warning")])
def test_a_nested_dependency_is_an_error_only_if_it_is_used(jar, root, application, severity):
    own = f"app/{application}.class"
    members = {
        f"{root}/classes/{own}": classes(application)[own],
        f"{root}/lib/demo-1.0.jar": jar(MISPLACED).read_bytes(),
    }
    (finding,) = check(jar(members, "app-2.0.jar")).findings
    assert (finding.rule, finding.severity) == ("loader-path", severity)
    assert finding.component == "demo-1.0.jar"
    assert finding.paths == (f"{root}/lib/demo-1.0.jar!/{WRONG}",)


def test_a_shaded_dependency_is_named(jar):
    manifest = {"META-INF/MANIFEST.MF": "Main-Class: app.Idle\r\n"}
    (finding,) = check(jar(MISPLACED | classes("Idle") | manifest, "tool-2.0-all.jar")).findings
    assert (finding.severity, finding.component) == ("warning", "demo")


def test_the_sole_jar_inside_another_package_is_used(jar):
    archive = jar({"lib/demo.jar": jar(MISPLACED).read_bytes()}, "tool-1.0.zip")
    assert faults(check(archive)) == ["error:loader-path"]


@pytest.mark.parametrize(("beside", "is_listed"), [({}, True), ({"lib/liba.dylib": ARM}, False)])
def test_an_archive_may_keep_the_library_beside_its_jar(jar, beside, is_listed):
    report = check(jar({"lib/demo.jar": jar(PLAIN).read_bytes()} | beside, "tool-1.0.zip"))
    assert any("demo.Plain" in gap.reason for gap in report.not_checked) == is_listed


@pytest.mark.parametrize(("flag", "expected"), [("true", []), ("false", ["error:loader-path"])])
def test_a_multi_release_jar_serves_its_versioned_files(jar, flag, expected):
    versioned = {
        f"META-INF/versions/11/{RIGHT}": ARM,
        "META-INF/MANIFEST.MF": f"Multi-Release: {flag}\n",
    }
    assert faults(check(jar(PLAIN | OTHERS | versioned))) == expected


def test_a_library_loaded_first_satisfies_a_link_to_its_install_name(jar):
    pair = {RIGHT: ARM, "native/osx-aarch64/libb.dylib": fixture("libb-norpath.dylib")}
    assert faults(check(jar(classes("Pair") | pair))) == []
    assert faults(check(jar(classes("Together") | pair))) == ["error:unresolved-library"]


def test_a_link_to_a_neighbour_needs_it_extracted_beside(jar):
    linked = fixture("libb.dylib")
    pair = {RIGHT: ARM, "native/osx-aarch64/libb.dylib": linked}
    assert faults(check(jar(classes("Together") | pair))) == []
    alone = {RIGHT: fixture("ext-rpath.so"), "native/osx-aarch64/libother.dylib": ARM}
    assert faults(check(jar(PLAIN | alone))) == ["error:unresolved-library"]


def test_a_direct_mapped_method_needs_an_export(jar):
    (finding,) = check(jar(classes("Direct") | {"darwin/liba.dylib": ARM})).findings
    assert (finding.rule, finding.severity) == ("missing-symbol", "warning")
    assert finding.symbols == ("_absent_function",)


@pytest.mark.parametrize("members", [SOUND, MISPLACED])
def test_the_entry_for_a_real_run(jar, members):
    assert plan(jar(members)).loader_calls == [("demo.Plain", "load", Component())]


def test_a_jar_that_loads_nothing_is_not_parsed(jar, monkeypatch):
    monkeypatch.delattr(classpath, "read_class")
    planned = plan(jar(classes("Idle", "Main")))
    assert (planned.entries, planned.gaps) == ([], [])


def test_a_loader_without_its_libraries_is_not_passed_in_silence(jar):
    assert plan(jar(PLAIN)).gaps == [Gap(Unchecked.LIBRARY_NOT_GIVEN, ("demo.Plain",))]


def test_a_system_library_is_evaluated_for_one_platform(jar):
    analysis = analyse([open_jar(jar(classes("Direct") | {"libother.dylib": ARM}))])
    (lookups,) = analysis.lookups
    assert [each.elsewhere for each in lookups.loader.evaluations] == [()]


def test_an_arm64_jar_whose_code_is_packed_is_not_passed_in_silence(jar):
    packed = jar({"server.txz": b"packed"}, "server-darwin-arm64v8-16.2.jar")
    assert plan(packed).gaps == [Gap(Unchecked.NO_NATIVE_CODE)]


def test_a_loader_that_stops_on_every_mac_before_it_looks_is_not_checked(jar):
    report = check(jar(classes("Demanding") | OTHERS | {RIGHT: ARM}))
    assert faults(report) == []
    (gap,) = report.not_checked
    assert "not understood" in gap.reason
