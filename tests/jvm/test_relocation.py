"""Shading moves a loader to another package, and may leave its libraries' names behind."""

import pytest

from mac_artifact_check._doubts.jars import JarDoubt
from mac_artifact_check._evaluators.jvm.library_names import is_left_behind
from tests.jvm.jars import ARM, INTEL, classes
from tests.support.builders import check, doubts, faults

LOADER = classes("Relocatable")
RENAMED = "native/libdemo_fast_codec_aarch64.dylib"


@pytest.mark.parametrize("start", ["", "io_older_"])
def test_a_library_that_kept_its_name_is_a_warning(jar, start):
    report = check(jar(LOADER | {f"native/lib{start}fast_codec_aarch64.dylib": ARM}))
    assert faults(report) == ["warning:loader-path"]
    assert doubts(report) == {JarDoubt.LEFT_BEHIND}
    assert report.findings[0].message.endswith("it asks for libdemo_fast_codec_aarch64.dylib")
    assert not report.not_checked
    assert not report.findings[0].commands


@pytest.mark.parametrize("start", ["", "io_older_"])
def test_it_is_an_error_if_the_intel_build_was_renamed(jar, start):
    intel = {RENAMED.replace("aarch64", "x86_64"): INTEL}
    members = LOADER | intel | {f"native/lib{start}fast_codec_aarch64.dylib": ARM}
    assert faults(check(jar(members))) == ["error:loader-path"]


def test_a_library_that_was_renamed_is_sound(jar):
    report = check(jar(LOADER | {RENAMED: ARM}))
    assert (faults(report), list(report.not_checked)) == ([], [])


@pytest.mark.parametrize("renamed", [RENAMED, RENAMED.replace("_aarch64", "")])
def test_a_renamed_library_is_not_to_be_replaced_by_its_original(jar, renamed):
    members = LOADER | {renamed: ARM, "native/libfast_codec_aarch64.dylib": ARM}
    assert faults(check(jar(members))) == []


@pytest.mark.parametrize(
    ("path", "loader", "expected"),
    [
        ("n/libfast_codec_arm64.dylib", "com/acme/shaded/io/fast/Loader", True),
        ("n/libio_old_fast_codec_arm64.dylib", "com/acme/shaded/io/fast/Loader", True),
        ("n/libfast_codec_arm64.dylib", "org/other/Loader", False),
        ("n/libom_acme_shaded_fast_codec_arm64.dylib", "com/acme/shaded/io/fast/Loader", False),
        ("elsewhere/libfast_codec_arm64.dylib", "com/acme/shaded/io/fast/Loader", False),
        ("n/libslow_codec_arm64.dylib", "com/acme/shaded/io/fast/Loader", False),
        ("n/libcom_acme_shaded_dns_arm64.dylib", "com/acme/shaded/io/fast/Loader", False),
    ],
)
def test_the_name_asked_for_has_to_start_with_the_loaders_package(path, loader, expected):
    assert is_left_behind(path, "n/libcom_acme_shaded_fast_codec_arm64.dylib", loader) == expected
