import pytest

from tests.jvm.jars import ELF
from tests.release.support import INTEL, LINUX, npm, of_rule, tag, tar, wheels
from tests.support.builders import check, faults, fixture, make_zip

ERROR, WARNING = ["error:missing-artifact"], ["warning:missing-artifact"]
TOOL, INTEL_TOOL = fixture("tool"), fixture("tool-x86_64")


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ([tag(), tag("cp312", LINUX)], []),
        ([tag(), tag("cp313", LINUX)], ERROR),
        ([tag("cp312", INTEL)], ERROR),
        ([tag(), tag("cp38", LINUX), tag("pp310", LINUX)], WARNING),
        ([tag("cp39-abi3"), tag("cp313", LINUX)], []),
        ([tag("cp311-abi3"), tag("cp310", LINUX)], ERROR),
        ([tag("cp39-abi3"), tag("cp313-cp313t", LINUX)], ERROR),
        ([tag("py3", "any"), tag("cp313", LINUX), tag("pp310", LINUX)], []),
        ([tag("cp312", "macosx_11_3_arm64"), tag("cp312", LINUX)], ["error:bad-tag"]),
    ],
)
def test_wheels(tmp_path, tags, expected):
    assert faults(check(wheels(tmp_path, *tags))) == expected
    assert not of_rule(check(tmp_path, partial=True), "missing-artifact")


def test_a_local_version_is_a_build_of_the_same_release(tmp_path):
    wheels(tmp_path, tag("cp312", LINUX), version="1.0+cu126")
    assert faults(check(wheels(tmp_path))) == []


@pytest.mark.parametrize(
    ("glob", "problem"),
    [
        (" Demo-*ARM64.whl", None),
        ("*linux*", "has no arm64 code"),
        ("*cp313*", "that were checked"),
    ],
)
def test_expect_holds_even_for_part_of_a_release(tmp_path, glob, problem):
    report = check(wheels(tmp_path, tag(), tag("cp312", LINUX)), expect=(glob,), partial=True)
    assert faults(report) == (ERROR if problem else [])
    assert all(finding.message.endswith(problem) for finding in report.findings)


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("a-1.0-linux-x86_64 a-1.0-osx-x86_64", ERROR),
        ("a-1.0-linux-x86_64 a-1.0-osx-aarch_64", []),
        ("a-1.0-osx-aarch_64 epoll-1.0-linux-x86_64", []),
        ("a-1.0-osx-aarch_64 b-1.0-osx-x86_64", ERROR),
        ("a-osx-x86_64-1.0 a-osx-aarch64-1.0", []),
        ("a-1.0 a-1.0-sources", []),
    ],
)
def test_classifier_jars(tmp_path, names, expected):
    for name in names.split():
        native = {"liba.dylib": fixture("liba.dylib")} if "aarch" in name else {}
        make_zip(tmp_path / f"{name}.jar", {"README": "", **native})
    assert [f for f in faults(check(tmp_path)) if "missing" in f] == expected


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("a-1.0-linux-amd64 a-1.0-darwin-amd64", ERROR),
        ("a-1.0-x86_64-unknown-linux-gnu a-1.0-x86_64-apple-darwin a-1.0-aarch64-apple-darwin", []),
        ("a-1.0-darwin-arm64 agent-1.0-linux-amd64", []),
        ("a-1.0-darwin-arm64 b-1.0-darwin-amd64", ERROR),
        ("a-1.0-macos a-1.0-macos-arm64", []),
    ],
)
def test_release_assets(tmp_path, names, expected):
    for name in names.split():
        binary = ELF if "linux" in name else TOOL if "rm64" in name or "rch" in name else INTEL_TOOL
        tar(tmp_path / f"{name}.tar.gz", {"tool": binary})
    (tmp_path / "a-1.0-darwin-arm64.tar.gz.sha256").write_text("0")
    assert faults(check(tmp_path)) == expected


def test_a_disk_image_may_serve_the_mac(tmp_path):
    tar(tmp_path / "a-1.0-linux-amd64.tar.gz", {"tool": ELF})
    (tmp_path / "A-1.0.dmg").write_text("koly")
    report = check(tmp_path)
    assert faults(report) == []
    assert [gap.artifact for gap in report.not_checked] == ["A-1.0.dmg"]


@pytest.mark.parametrize(
    ("listed", "published", "message"),
    [
        ("linux-x64 darwin-x64 darwin-arm64", True, None),
        ("linux-x64 darwin-x64 darwin-arm64", False, "is not published"),
        ("darwin-arm64", False, "is not published"),
        ("linux-x64 darwin-x64", False, "not for macOS on arm64"),
    ],
)
def test_npm_platform_packages(tmp_path, registry, online, listed, published, message):
    optional = {f"@demo/{platform}": "1.0.0" for platform in listed.split()}
    parent = npm(tmp_path, "demo", "1.0.0", optionalDependencies=optional)
    registry.add_npm("demo", "1.0.0", parent.read_bytes(), optional=optional)
    if published:
        name = "@demo/darwin-arm64"
        child = npm(tmp_path, name, "1.0.0", {"bin/demo": TOOL}, os=["darwin"], cpu=["arm64"])
        registry.add_npm(name, "1.0.0", child.read_bytes())
    report = online("pkg:npm/demo@1.0.0")
    assert faults(report) == (ERROR if message else [])
    assert all(message in finding.message for finding in report.findings)
    assert bool(report.not_checked) == ("arm64" in listed and not published)
