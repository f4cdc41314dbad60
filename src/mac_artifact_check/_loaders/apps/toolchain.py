"""Tells which tool packaged an app, so that the advice can be in that tool's terms."""

from enum import Enum, auto
from functools import partial

from mac_artifact_check._formats.package import Package
from mac_artifact_check._loaders.apps.bundle import Bundle

ELECTRON_MAIN = "_ElectronMain"  # what each of an Electron app's programs imports
_TAURI_MARK = b"__TAURI_"  # starts the names of the globals that Tauri gives a page
_CHUNK = 1 << 20


class Toolchain(Enum):
    PLAIN = auto()
    ELECTRON = auto()
    TAURI = auto()


def toolchain_of(app: Bundle, package: Package) -> Toolchain:
    if not (app.executable and (image := app.executable.image)):
        return Toolchain.PLAIN
    if any(symbol.name == ELECTRON_MAIN for symbol in image.imports):
        return Toolchain.ELECTRON
    if any("/WebKit.framework/" in link.name for link in image.links):
        with package.opener(app.executable.path)() as stream:
            tail = b""
            for chunk in iter(partial(stream.read, _CHUNK), b""):
                if _TAURI_MARK in tail + chunk:
                    return Toolchain.TAURI
                tail = chunk[-len(_TAURI_MARK) :]
    return Toolchain.PLAIN
