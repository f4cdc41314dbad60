"""The build settings that keep a fault away, in the terms of the toolchain that built the file."""

from typing import NamedTuple

from mac_artifact_check._formats.package import File
from mac_artifact_check._macho.language import Language, language_of


class BuildAdvice(NamedTuple):
    architecture: str
    deployment_target: str
    linking: str


_BY_LANGUAGE = {
    Language.GO: BuildAdvice(
        "To prevent it, build with `GOOS=darwin GOARCH=arm64`.",
        "To prevent it, set MACOSX_DEPLOYMENT_TARGET when you build with cgo. Each Go release "
        "also has an oldest macOS of its own.",
        "To prevent it, build with `CGO_ENABLED=0`, or give the static library in CGO_LDFLAGS.",
    ),
    Language.RUST: BuildAdvice(
        "To prevent it, build with `--target aarch64-apple-darwin`.",
        "To prevent it, set MACOSX_DEPLOYMENT_TARGET when you run cargo or maturin.",
        "To prevent it, turn on the `vendored` or `static` feature of the crate that links it.",
    ),
    Language.OTHER: BuildAdvice(
        "To prevent it, compile with `-arch arm64` (CMake: CMAKE_OSX_ARCHITECTURES=arm64), for "
        "vendored libraries too.",
        "To prevent it, set MACOSX_DEPLOYMENT_TARGET (CMake: CMAKE_OSX_DEPLOYMENT_TARGET). Do not "
        "bundle Homebrew's libraries, which are built for the macOS that they were installed on.",
        "To prevent it, link statically, or ship the library and add an rpath that starts with "
        "@loader_path (CMake: CMAKE_INSTALL_RPATH).",
    ),
}


def build_advice(file: File) -> BuildAdvice:
    return _BY_LANGUAGE[language_of(file.image)]
