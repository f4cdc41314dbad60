import pytest

from mac_artifact_check._platforms import (
    names_intel,
    names_other_platform,
    platform_in,
    platform_in_title,
    with_cpu,
    without_platform,
)


@pytest.mark.parametrize(
    "name",
    [
        *("macosarm64", "AppleSilicon", "MacArm64", "ToolMacArm64", "m1", "mac_m2", "osx-aarch_64"),
        *("Apple Silicon", "darwin_all", "macosx_11_0_arm64", "arm64-apple-darwin20.1", "mac-arm"),
        *("Mac OS X/aarch64", "darwin-x64+arm64", "mac64_m1", "macos-intel-arm", "arm64mac"),
    ],
)
def test_spellings_of_apple_silicon(name):
    assert platform_in(name).names_apple_silicon


@pytest.mark.parametrize(
    "name",
    [
        *(
            "macos-x64",
            "macosx64",
            "MacIntel",
            "darwin_386",
            "linuxarm64",
            "win32",
            "lib/intel/a.so",
        ),
        *("aarch64-apple-ios", "darwin-x86_64-arm-none-eabi", "bin/linux-sandbox", "wasm/a.node"),
        *("manylinux2014_aarch64", "ios-simulator", "linux-m1", "armv7l"),
    ],
)
def test_spellings_of_other_platforms(name):
    assert names_other_platform(name)


@pytest.mark.parametrize(
    "name",
    [
        *("bin/wasm-opt", "bin/wasm2wat", "ios-deploy", "tool-1.0.386", "tool-1.0-M1", "bge-m3"),
        *("com/intel/a.dylib", "HMac", "machine", "alarm64", "tool-all", "winter", "arm-none-eabi"),
    ],
)
def test_words_that_name_no_platform(name):
    named = platform_in(name)
    assert not named.systems and not named.cpus


def test_a_projects_own_name_is_no_platform():
    assert names_other_platform("linux_tools/ext.so")
    assert not names_other_platform("linux_tools/ext.so", project="Linux-Tools")
    assert names_other_platform("linux_tools/win32/ext.pyd", project="linux-tools")


@pytest.mark.parametrize(
    ("title", "label"),
    [
        ("my-mac-tool-linux-arm64", "linux-arm64"),
        ("tool-macos-arm64-without-linux", "macos-arm64"),
        ("swt-macosx-cocoa-aarch64", "macosx-aarch64"),
    ],
)
def test_a_title_is_for_one_platform(title, label):
    assert platform_in_title(title).label == label


def test_only_a_processor_says_that_a_file_is_for_intel():
    assert names_intel("lib/x86_64/a.dylib")
    assert not names_intel("bin/deploy-to-linux") and not names_intel("x86_64-arm64/a.dylib")


def test_builds_of_one_library_share_a_name_without_their_platform():
    builds = ["z-x86_64-unknown-linux-gnu", "z_osx_aarch_64", "zarm64", "z64", "z-MacArm64"]
    assert {without_platform(name).strip("-_") for name in builds} == {"z"}
    assert without_platform("machine-alarm") == "machine-alarm"


def test_a_processor_is_replaced_in_place():
    assert (
        with_cpu("com/intel/macosx64/a-amd64.dylib", "arm64")
        == "com/intel/macosarm64/a-arm64.dylib"
    )
