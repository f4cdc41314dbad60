import pytest

from mac_artifact_check._macos.libraries import LibraryStatus, is_system_path, status
from mac_artifact_check._macos.tables import read_pairs

FRAMEWORKS = "/System/Library/Frameworks"


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/usr/lib/libanything.dylib", True),
        ("//usr//lib/./libz.1.dylib", True),
        ("/System/Library/PrivateFrameworks/X.framework/X", True),
        ("/usr/lib/../local/lib/libz.1.dylib", False),
        ("/usr/lib64/libz.1.dylib", False),
        ("/Library/Frameworks/Python.framework/Python", False),
        ("/System/Volumes/Data/opt/homebrew/lib/libz.1.dylib", False),
        ("usr/lib/libz.1.dylib", False),
    ],
)
def test_system_paths(path, expected):
    assert is_system_path(path) is expected


@pytest.mark.parametrize(
    "path",
    [
        "/usr/lib/libSystem.B.dylib",
        "/usr/lib/libz.1.dylib",
        "/usr/lib/swift/libswiftCore.dylib",
        f"{FRAMEWORKS}/Foundation.framework/Versions/C/Foundation",
        f"{FRAMEWORKS}/Metal.framework/Versions/Current/Metal",
        f"{FRAMEWORKS}/Metal.framework/Metal",
        f"{FRAMEWORKS}/CryptoKit.framework/Versions/A/CryptoKit",
    ],
)
def test_present(path):
    assert status(path) == LibraryStatus(known=True)


@pytest.mark.parametrize(
    "path",
    [
        "/usr/lib/libstdc++.6.dylib",
        "/usr/lib/libgcc_s.1.dylib",
        "/usr/lib/libcrypto.46.dylib",
        "/usr/lib/libncursesw.6.dylib",
        "/usr/local/lib/libz.1.dylib",
        f"{FRAMEWORKS}/Tcl.framework/Versions/8.6/Tcl",
        f"{FRAMEWORKS}/Metal.framework/Versions/A/libother.dylib",
        "",
    ],
)
def test_unknown_is_neither_present_nor_absent(path):
    assert status(path) == LibraryStatus(known=False)


@pytest.mark.parametrize(
    ("path", "absent", "reason"),
    [
        ("/usr/lib/libomp.dylib", "every macOS", "never come with"),
        ("/usr/lib/libgfortran.5.dylib", "every macOS", "never come with"),
        ("/usr/lib/libcrypto.dylib", "every macOS", "ends any program"),
        (f"{FRAMEWORKS}/Python.framework/Versions/3.12/Python", "every macOS", "never come with"),
        (f"{FRAMEWORKS}/Python.framework/Versions/2.7/Python", "macOS 12.3 and later", "removed"),
        (f"{FRAMEWORKS}/MetalFX.framework/Versions/A/MetalFX", "macOS 11.0 to 12.x", "added"),
        (f"{FRAMEWORKS}/GameSave.framework/GameSave", "macOS 11.0 to 15.x", "added in macOS 26"),
        ("/usr/lib/swift/libswift_Concurrency.dylib", "macOS 11.x", "added"),
    ],
)
def test_absent(path, absent, reason):
    found = status(path)
    assert found.known
    assert list(map(str, found.absent_on)) == [absent]
    assert reason in found.reason


def test_every_row_is_understood():
    for key in read_pairs("frameworks.txt") | read_pairs("libraries.txt"):
        name, is_framework, version = key.partition(".framework")
        path = f"{FRAMEWORKS}/{name}.framework/Versions{version or '/A'}/{name}"
        assert status(path if is_framework else f"/usr/lib/{key}").known, key
