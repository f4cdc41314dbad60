"""Whether an Apple Silicon Mac can install what a wheel requires."""

import pytest

from mac_artifact_check._doubts.releases import VersionDoubt
from mac_artifact_check._doubts.requirements import RequirementDoubt
from mac_artifact_check._pipeline import dependency_pages
from mac_artifact_check._versions import MacOS
from tests.release.support import ARM, LINUX, gaps, tag, wheels
from tests.support.builders import faults

PURE, ERROR, WARNING = "py3-none-any", "error:missing-dependency", "warning:missing-dependency"
FOR_LINUX, FOR_MAC, SOURCE = f"1.0-py3-none-{LINUX}.whl", f"1.0-py3-none-{ARM}.whl", "1.0.tar.gz"
FOR_26 = "1.0-py3-none-macosx_26_0_arm64.whl"
FOR_CP312 = f"1.0-{tag()}.whl"
OFF_MAC = "dep; sys_platform != 'darwin' or platform_machine != 'arm64'"


@pytest.fixture
def requiring(tmp_path, registry, online):
    """Publishes these files of `dep`, and checks a wheel that has these requirements."""

    def check(requires, *files, built_for=PURE, **settings):
        for name in files:
            registry.add_pypi(f"dep-{name}")
        wheel = wheels(tmp_path / "user", built_for, requires=requires)
        return online(wheel, **{"fetch_dependencies": True} | settings)

    return check


def test_a_requirement_with_no_file_for_a_mac_is_an_error(requiring, registry):
    report = requiring(["dep>=1", "dep[x]<2; extra == 'more'"], FOR_LINUX)
    assert faults(report) == [ERROR]
    (finding,) = report.findings
    assert "dep>=1" in finding.message
    assert LINUX in str(finding.details)
    assert [path for path, _ in registry.requests] == ["/pypi/dep/"]


def test_without_the_flag_no_name_leaves_the_machine(requiring, registry):
    assert faults(requiring(["dep"], FOR_LINUX, fetch_dependencies=False)) == []
    assert not registry.requests


@pytest.mark.parametrize(
    ("line", "files", "severity", "doubt"),
    [
        ("dep", [FOR_LINUX, SOURCE], "warning", RequirementDoubt.MAY_COMPILE),
        ("dep; extra == 'video'", [FOR_LINUX], "warning", VersionDoubt.ONLY_AN_EXTRA),
        ("dep", [FOR_LINUX, FOR_CP312], "warning", RequirementDoubt.OTHER_PYTHONS),
        ("dep; python_version > '3.12'", [FOR_LINUX], "warning", RequirementDoubt.OTHER_PYTHONS),
        ("dep", [FOR_LINUX, FOR_26], "warning", RequirementDoubt.NO_MINIMUM_SET),
        ("dep", [SOURCE], "note", RequirementDoubt.BUILT_EVERYWHERE),
        ("dep", [FOR_MAC, f"2{FOR_LINUX}"], "note", RequirementDoubt.OLDER_VERSION),
    ],
)
def test_what_is_less_than_an_error(requiring, line, files, severity, doubt):
    (finding,) = requiring([line], *files).findings
    assert finding.severity == severity
    assert doubt.why in finding.severity_reason


@pytest.mark.parametrize(
    "line",
    [OFF_MAC, "dep; extra == 'dev'", "dep; extra == 'cuda12x'", "dep; python_version < '3.9'"],
)
def test_what_no_mac_user_installs_is_not_judged(requiring, line):
    report = requiring([line], FOR_LINUX)
    assert (report.findings, gaps(report)) == ((), "")


def test_a_python_that_no_platform_has_wheels_for_is_not_reported(requiring):
    assert requiring(["dep"], FOR_CP312, SOURCE).findings == ()


@pytest.mark.parametrize(("python", "expected"), [("cp312", []), ("cp313", [ERROR])])
def test_a_wheel_for_one_python_is_judged_on_that_one(requiring, python, expected):
    assert faults(requiring(["dep"], FOR_LINUX, FOR_CP312, built_for=tag(python))) == expected


@pytest.mark.parametrize(("named", "expected"), [(["3.12"], []), (["3.9", "3.12"], [ERROR])])
def test_each_python_that_is_named_must_work(requiring, named, expected):
    assert faults(requiring(["dep"], FOR_LINUX, FOR_CP312, python=tuple(named))) == expected


@pytest.mark.parametrize(("oldest", "expected"), [(15, ["error:min-os"]), (26, [])])
def test_a_wheel_for_a_newer_macos_is_held_to_the_stated_minimum(requiring, oldest, expected):
    assert faults(requiring(["dep"], FOR_26, min_macos=MacOS(oldest))) == expected


@pytest.mark.parametrize("line", ["other", "dep>=2", "dep @ https://example.org/dep.whl"])
def test_what_the_index_lacks_for_every_platform_is_not_checked(requiring, line):
    report = requiring([line], FOR_LINUX)
    assert (report.verdict, report.findings) == ("pass", ())
    assert "Whether a Mac can install" in gaps(report)


def test_a_wheel_that_was_given_meets_the_requirement_first(requiring, registry, tmp_path):
    unpublished = wheels(tmp_path / "dep", PURE, name="dep")
    assert faults(requiring(["dep==1.0"], FOR_LINUX, companions=[unpublished])) == []
    assert not registry.requests


def test_an_index_that_fails_costs_no_other_finding(requiring, registry):
    registry.serve("/pypi/other/", "", status=500)
    report = requiring(["other", "dep"], FOR_LINUX)
    assert faults(report) == [ERROR]
    assert [gap.fatal for gap in report.not_checked] == [True]
    assert "cannot look up the requirement other" in gaps(report)


def test_the_number_of_pages_is_limited(requiring, registry, monkeypatch):
    monkeypatch.setattr(dependency_pages, "MOST_PAGES", 1)
    report = requiring(["other; extra == 'more'", "dep"], FOR_MAC)
    assert "other: the wheel has too many requirements" in gaps(report)
    assert len(registry.requests) == 1


@pytest.mark.parametrize(
    ("markers", "warned"),
    [
        (["sys_platform == 'darwin' and platform_machine == 'aarch64'"], True),
        (["platform_machine == 'aarch64'"], False),
        (
            ["sys_platform == 'darwin' and platform_machine != 'arm64' or os_name == 'aarch64'"],
            False,
        ),
        (
            [
                f"sys_platform == 'darwin' and platform_machine == '{m}'"
                for m in ("aarch64", "arm64")
            ],
            False,
        ),
    ],
)
def test_a_marker_that_takes_a_mac_for_aarch64(requiring, markers, warned):
    report = requiring([f"dep; {marker}" for marker in markers], fetch_dependencies=False)
    assert faults(report) == [WARNING] * warned
    assert all(RequirementDoubt.MAY_DO_WITHOUT.why in f.severity_reason for f in report.findings)
