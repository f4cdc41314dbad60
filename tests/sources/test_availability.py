"""What an Apple Silicon Mac gets for a requirement."""

import pytest
from packaging.markers import Marker, default_environment
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from mac_artifact_check._macos.python import Python, pythons_for
from mac_artifact_check._sources.availability import ListedFile, Supply, availability
from mac_artifact_check._sources.purl import UnknownPackageError
from mac_artifact_check._sources.pypi_index import listed_files
from mac_artifact_check._versions import MacOS

MAC = "cp312-cp312-macosx_11_0_arm64.whl"
LINUX = "cp312-cp312-manylinux_2_28_x86_64.whl"
SOURCE = "tar.gz"


def listed(ending, version="1.0", **fields):
    separator = "-" if ending.endswith(".whl") else "."
    return ListedFile(f"dep-{version}{separator}{ending}", Version(version), **fields)


def supplied(*files, versions="", python=Python(12)):  # noqa: B008
    return availability(files, SpecifierSet(versions), python, MacOS(15, 4))


@pytest.mark.parametrize(
    ("supply", "endings"),
    [
        (Supply.WHEEL, [MAC, LINUX, SOURCE]),
        (Supply.WHEEL, ["py2.py3-none-any.whl"]),
        (Supply.WHEEL, ["cp39-abi3-macosx_10_9_x86_64.macosx_10_9_universal2.whl"]),
        (Supply.NOTHING, [LINUX, "cp312-cp312-macosx_10_9_x86_64.whl"]),
        (Supply.NOTHING, [LINUX, "cp311-cp311-macosx_11_0_arm64.whl"]),
        (Supply.NOTHING, [LINUX, "cp312-cp312-macosx_14_2_arm64.whl"]),
        (Supply.NOTHING, ["py3-none-win_amd64.whl"]),
        (Supply.COMPILES, [LINUX, SOURCE]),
        (Supply.SOURCE_ONLY, [SOURCE]),
        (Supply.SOURCE_ONLY, [SOURCE, "cp311-cp311-manylinux_2_28_x86_64.whl"]),
        (Supply.UNKNOWN, ["cp311-cp311-manylinux_2_28_x86_64.whl", "py2.7.egg"]),
        (Supply.UNKNOWN, []),
    ],
)
def test_one_release(supply, endings):
    assert supplied(*map(listed, endings)).supply is supply


def test_a_wheel_for_a_newer_macos_is_not_called_absent():
    found = supplied(listed(LINUX), listed("cp312-cp312-macosx_26_0_arm64.whl"))
    assert (found.supply, found.needs_macos) == (Supply.NEWER_MACOS, MacOS(26))


def test_an_older_version_serves_if_the_range_allows_it():
    files = listed(MAC), listed(LINUX, "2.0")
    found = supplied(*files)
    assert (found.supply, found.file) == (Supply.OLDER_WHEEL, files[0].name)
    assert found.newest == Version("2")
    assert supplied(listed(MAC), listed(SOURCE, "2.0")).supply is Supply.WHEEL
    found = supplied(*files, versions=">=2")
    assert (found.supply, found.platforms) == (Supply.NOTHING, ("manylinux_2_28_x86_64",))


def test_yanked_files_and_prereleases_count_as_they_do_for_pip():
    files = listed(LINUX), listed(MAC, yanked=True), listed(MAC, "2.0rc1")
    assert supplied(*files).supply is Supply.NOTHING
    for versions in ("==1.0", ">=1.0rc1", ">1.5"):
        assert supplied(*files, versions=versions).supply is Supply.WHEEL


def test_requires_python_and_the_kind_of_python_count():
    assert supplied(listed(MAC, requires_python=">=3.13")).supply is Supply.UNKNOWN
    assert supplied(listed(MAC, requires_python="==3.12.4")).supply is Supply.WHEEL
    files = listed("cp39-abi3-macosx_11_0_arm64.whl"), listed("cp313-cp313t-win_amd64.whl")
    assert supplied(*files, python=Python(13, free_threaded=True)).supply is Supply.NOTHING


def test_the_pythons_that_a_tag_admits():
    assert pythons_for("cp313t") == (Python(13, "cp", True),)
    assert pythons_for("pp311") == (Python(11, "pp"),)
    assert pythons_for("cp314-abi3")[:2] == (Python(14), Python(15))
    assert Python(8) in pythons_for("py3")
    assert pythons_for("py2") == ()


def test_no_marker_is_left_to_the_checking_machine():
    mac = Python(12).markers(MacOS(15, 4))
    assert mac.keys() == default_environment().keys()
    assert Marker("platform_release >= '24' and platform_machine == 'arm64'").evaluate(mac)


def test_files_come_from_the_index(registry, settings):
    registry.add_pypi(f"dep-1.0-{MAC}", requires_python=">=3.9", yanked=True)
    assert listed_files("Dep", settings) == [listed(MAC, requires_python=">=3.9", yanked=True)]
    with pytest.raises(UnknownPackageError):
        listed_files("other", settings)
