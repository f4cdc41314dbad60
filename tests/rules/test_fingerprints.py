import pytest

from tests.rules.wheels import (
    EXT,
    finding,
    linking,
)
from tests.support.builders import fixture


@pytest.mark.parametrize(
    "name",
    [
        "ext-homebrew.so",
        "ext-norpath.so",
        "ext-x86_64.so",
        "ext-linux.so",
        "ext-unsigned.so",
        "ext-flat.so",
        "ext-nouuid.so",
    ],
)
def test_a_fault_is_followed_across_releases_and_pythons(name):
    old = finding(
        {"demo/ext.cpython-39-darwin.so": fixture(name)}, tag="cp39-cp39-macosx_11_0_arm64"
    )
    assert finding({EXT: fixture(name)}, version="2.1").fingerprint == old.fingerprint


@pytest.mark.parametrize(
    ("before", "after", "same"),
    [
        (
            "/opt/homebrew/Cellar/a/1.2/lib/liba.1.dylib",
            "/opt/homebrew/Cellar/a/2.0/lib/liba.2.dylib",
            True,
        ),
        ("@rpath/liba.1.2.dylib", "@rpath/liba.1.10.3.dylib", True),
        ("@rpath/liba-166255bd.2.dylib", "@rpath/liba-0c1d2e3f.2.dylib", True),
        ("@rpath/liba.dylib", "@rpath/libb.dylib", False),
        ("@rpath/liba.dylib", "/opt/liba.dylib", False),
    ],
)
def test_a_library_is_known_without_its_version(before, after, same):
    first, second = (finding({EXT: linking(link)}).fingerprint for link in (before, after))
    assert (first == second) == same
