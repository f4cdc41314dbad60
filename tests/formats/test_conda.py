import pytest

from mac_artifact_check._versions import MacOS
from tests.formats.support import Link, gaps, make_conda, refusal
from tests.support.builders import check, faults, fixture

TOOL = {"bin/tool": fixture("tool-rpath")}
LIBRARY = {"lib/liba.1.dylib": fixture("liba.dylib"), "lib/liba.dylib": Link("liba.1.dylib")}


@pytest.mark.parametrize("suffix", [".conda", ".tar.bz2"])
def test_both_formats_are_read(tmp_path, suffix):
    assert faults(check(make_conda(tmp_path, TOOL | LIBRARY, suffix=suffix))) == []
    assert faults(check(make_conda(tmp_path, TOOL, suffix=suffix))) == ["error:unresolved-library"]


def test_a_run_dependency_is_not_checked_until_it_is_given(tmp_path):
    tool = make_conda(tmp_path, TOOL, depends=["middle >=1", "__osx >=11.0"])
    middle = make_conda(tmp_path, {}, name="middle", depends=["liba"])
    report = check(tool, companions=[middle])
    assert faults(report) == []
    assert "`--with pkg:conda/liba`" in gaps(report)
    assert faults(check(tool, middle, make_conda(tmp_path, LIBRARY, name="liba"))) == []
    hollow = make_conda(tmp_path, {"README": ""}, name="liba")
    assert faults(check(tool, companions=[middle, hollow])) == ["error:unresolved-library"]


def test_the_build_prefix_becomes_the_environment(tmp_path):
    files = {"bin/tool": fixture("tool-homebrew")}
    paths = [{"_path": "bin/tool", "file_mode": "binary", "prefix_placeholder": "/opt/homebrew"}]
    assert faults(check(make_conda(tmp_path, files))) == ["error:external-library"]
    report = check(make_conda(tmp_path, files, paths=paths, depends=["liba"]))
    assert faults(report) == []
    assert "`--with pkg:conda/liba`" in gaps(report)


def test_osx_is_the_claimed_minimum(tmp_path):
    files = {"lib/liba.dylib": fixture("liba-minos14.dylib")}
    report = check(make_conda(tmp_path, files, depends=["__osx >=12.3"]))
    assert report.artifacts[0].claimed_macos == MacOS(12, 3)
    assert faults(report) == ["warning:min-os"]


@pytest.mark.parametrize(
    ("files", "subdir", "expected"),
    [
        ({"bin/tool": fixture("tool-x86_64")}, "osx-arm64", ["error:wrong-arch"]),
        ({"bin/tool": fixture("tool")}, "osx-aarch64", ["error:bad-tag"]),
        ({"bin/tool": fixture("tool-x86_64")}, "osx-64", ["error:missing-artifact"]),
        ({"sysroot/lib/libc.so": fixture("ext-linux.so")}, "osx-arm64", []),
        ({"lib/python3.12/site-packages/ext.abi3.so": fixture("ext.so")}, "osx-arm64", []),
    ],
)
def test_contents_are_held_to_the_subdir(tmp_path, files, subdir, expected):
    assert faults(check(make_conda(tmp_path, files, subdir=subdir))) == expected


def test_only_the_system_may_be_linked_by_an_absolute_path(tmp_path):
    assert check(make_conda(tmp_path, {"bin/cc": Link("/usr/bin/cc")})).verdict == "pass"
    assert "leads out" in refusal(check(make_conda(tmp_path, {"bin/cc": Link("/Users/me/cc")})))


def test_a_dependency_excuses_no_link_outside_the_prefix(tmp_path):
    package = make_conda(tmp_path, {"bin/tool": fixture("tool-homebrew")}, depends=["xz"])
    assert faults(check(package)) == ["error:external-library"]
