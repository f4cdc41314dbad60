"""Advice names the settings of the toolchain that built the file."""

import pytest

from tests.formats.support import make_tar
from tests.rules.wheels import importing
from tests.support import macho_edit
from tests.support.builders import check, fixture


def as_go(name):
    return macho_edit.resign(fixture(name).replace(b"__cstring\0\0", b"__gopclntab", 1))


RUST = importing("__Unwind_GetLanguageSpecificData", also=["/opt/homebrew/lib/libssl.3.dylib"])


@pytest.mark.parametrize(
    ("binary", "setting"),
    [
        (as_go("ext-x86_64.so"), "GOARCH=arm64"),
        (as_go("ext-homebrew.so"), "CGO_ENABLED=0"),
        (RUST, "`vendored`"),
        (fixture("ext-homebrew.so"), "CMAKE_INSTALL_RPATH"),
    ],
    ids=["Go for Intel", "Go with cgo", "Rust", "C"],
)
def test_only_c_is_told_about_cmake(tmp_path, binary, setting):
    report = check(make_tar(tmp_path / "a-1.0-darwin-arm64.tar.gz", {"liba.so": binary}))
    advice = report.findings[0].prevention
    assert setting in advice
    assert ("CMake" in advice) == setting.startswith("CMAKE")
