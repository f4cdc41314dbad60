"""What a program's own signature forbids it at launch, however the program arrived."""

import re
from collections.abc import Iterable, Iterator
from posixpath import basename, dirname

from mac_artifact_check._codesign.blobs import CodeFlag, CodeSignature
from mac_artifact_check._codesign.identity import SignerKind
from mac_artifact_check._codesign.plists import read_plist, text_at
from mac_artifact_check._formats.package import File, Package
from mac_artifact_check._loaders.apps.entitlements import restricted, ungranted
from mac_artifact_check._loaders.apps.restrictions import Blocked, Restriction
from mac_artifact_check._loaders.apps.signatures import Signatures
from mac_artifact_check._loaders.apps.toolchain import ELECTRON_MAIN
from mac_artifact_check._loaders.dyld import Load
from mac_artifact_check._macho.trie import Trie

NO_LIBRARY_VALIDATION = "com.apple.security.cs.disable-library-validation"
ALLOW_JIT = "com.apple.security.cs.allow-jit"
_WRITABLE_CODE = (
    "com.apple.security.cs.allow-unsigned-executable-memory",
    "com.apple.security.cs.disable-executable-page-protection",
)
_OLD_ELECTRON = re.compile(r"1\d\.")  # before version 20, it could do without allow-jit
_V8 = "__ZN2v87Isolate10GetCurrentEv"  # v8::Isolate::GetCurrent, which addons link to


class Launch:
    """One program's start, judged by its own flags and entitlements and by no library's."""

    def __init__(
        self, load: Load, signature: CodeSignature, package: Package, signatures: Signatures
    ) -> None:
        self._load, self._program, self._signature = load, load.entry.file, signature
        self._package, self._signatures = package, signatures
        self._entitlements = signature.entitlements or {}
        self._is_hardened = signature.has(CodeFlag.HARDENED)

    def blocked(self, *, is_main: bool, plug_ins: Iterable[File]) -> Iterator[Blocked]:
        """`is_main` says whether it is an app's main executable, which opens its `plug_ins`."""
        checks = self._is_hardened and not self._entitlements.get(NO_LIBRARY_VALIDATION)
        if checks or self._signature.has(CodeFlag.LIBRARY_VALIDATION):
            linked = self._rejected(Restriction.LINKED_LIBRARY, self._needed_libraries())
            if blocked := linked or self._rejected(Restriction.PLUG_IN, plug_ins):
                yield blocked
        if self._is_hardened and not self._entitlements.get(ALLOW_JIT):
            yield from self._jit(is_main)
        if claimed := restricted(self._entitlements):
            signer = self._signatures.signer_of_file(self._program)
            yield from ungranted(claimed, self._program, signer, self._package)

    def _needed_libraries(self) -> list[File]:
        """Return what the program cannot start without. dyld passes over a weak link."""
        needed, pending = {self._program.path: self._program}, [self._program]
        while pending:
            file = pending.pop()
            links = file.image.links if file.image else ()
            for link, found in zip(links, self._load.providers.get(file.path, ()), strict=False):
                if isinstance(found, File) and not link.weak and found.path not in needed:
                    needed[found.path] = found
                    pending.append(found)
        return list(needed.values())[1:]

    def _rejected(self, restriction: Restriction, libraries: Iterable[File]) -> Blocked | None:
        team = _team(self._signature)
        rejected = [
            file
            for file in libraries
            if file.arm64
            and self._package.files.get(file.path) is file
            and not (team and team == _team(self._signatures.native(file)))
            and self._signatures.signer_of_file(file).kind
            not in (SignerKind.APPLE, SignerKind.UNKNOWN)
        ]
        if not rejected:
            return None
        other = _team(self._signatures.native(rejected[0]))
        return Blocked(restriction, tuple(file.name for file in rejected), (team, other))

    def _jit(self, is_main: bool) -> Iterator[Blocked]:
        assert self._program.arm64
        imported = {symbol.name for symbol in self._program.arm64.imports}
        may_serve = any(self._entitlements.get(key) for key in _WRITABLE_CODE)
        if ELECTRON_MAIN in imported:
            # Chromium picks a helper by this suffix. The others need not run JavaScript.
            if is_main or self._program.path.endswith("(Renderer)"):
                is_sure = not (may_serve and self._has_old_electron())
                yield Blocked(
                    Restriction.JIT if is_sure else Restriction.LIKELY_JIT, ("JavaScript",)
                )
        elif "_JLI_Launch" in imported or (is_main and self._is_from_jpackage()):
            yield Blocked(Restriction.LIKELY_JIT if may_serve else Restriction.JIT, ("Java",))
        elif any(map(_holds_javascript_engine, (self._program, *self._needed_libraries()))):
            yield Blocked(Restriction.LIKELY_JIT, ("JavaScript",))

    def _has_old_electron(self) -> bool:
        for library in self._needed_libraries():
            info = f"{dirname(library.path)}/Resources/Info.plist"
            if basename(library.path) == "Electron Framework" and info in self._package.files:
                version = text_at(read_plist(self._package.read(info)) or {}, "CFBundleVersion")
                return bool(_OLD_ELECTRON.match(version))
        return False

    def _is_from_jpackage(self) -> bool:
        contents, name = dirname(dirname(self._program.path)), basename(self._program.path)
        return f"{contents}/app/{name}.cfg" in self._package.files


def _team(signature: CodeSignature | None) -> str:
    return signature.best.team if signature and signature.cms else ""


def _holds_javascript_engine(file: File) -> bool:
    """Node and Bun export V8's interface. Deno exports only Node's, and imports the JIT switch."""
    if not (image := file.arm64):
        return False
    exports = Trie(image.export_trie)
    has_jit = any(symbol.name == "_pthread_jit_write_protect_np" for symbol in image.imports)
    return bool(exports.find(_V8) or (has_jit and exports.find("_napi_create_function")))
