"""Verifies an app's seal as Gatekeeper does: strictly, and through all its nested code."""

from collections.abc import Iterator
from posixpath import basename
from typing import NamedTuple

from mac_artifact_check._codesign.blobs import CodeSignature, Slot
from mac_artifact_check._codesign.bundles import SEAL_PATH
from mac_artifact_check._codesign.identity import SignerKind
from mac_artifact_check._codesign.requirement import meets
from mac_artifact_check._codesign.resources import Seal, SealedEntry, composed, read_seal
from mac_artifact_check._formats.digests import digests
from mac_artifact_check._formats.package import Content, File, Package
from mac_artifact_check._loaders.apps.breaks import Break, Damage
from mac_artifact_check._loaders.apps.bundle import Bundle, Shape, read_bundle
from mac_artifact_check._loaders.apps.layout import FolderTree, join
from mac_artifact_check._loaders.apps.signatures import SIGNATURE_FOLDER, Code, Signatures
from mac_artifact_check._loaders.apps.structure import layout_breaks, lost_links
from mac_artifact_check._macho.encoding import MalformedError

_NEVER_SEALED = (SIGNATURE_FOLDER, "CodeResources", "_MASReceipt")
_MAX_NESTING = 32  # bundles within bundles; Chromium has four
_SYSTEM_FOLDERS = ("/System/", "/Library/")


class SealResult(NamedTuple):
    breaks: list[Break]
    nested: dict[str, Code]  # the code that the seal holds, by path
    unverified: list[str]  # paths whose bytes or requirement could not be read


class _SealScope(NamedTuple):
    """A bundle's seal, with the seal of the bundle that holds it."""

    base: str
    seal: Seal
    outer: "_SealScope | None"

    @property
    def depth(self) -> int:
        return self.outer.depth + 1 if self.outer else 1

    def relative(self, path: str) -> str:
        return composed(path[len(self.base) + 1 :])

    def leaves_out(self, path: str) -> bool:
        relative = self.relative(path)
        return relative.partition("/")[0] in _NEVER_SEALED or self.seal.omits(relative)

    def lists(self, path: str) -> bool:
        return self.relative(path) in self.seal.entries


def verify_seal(
    app: Bundle, package: Package, layout: FolderTree, signatures: Signatures
) -> SealResult:
    """Return where the app differs from its seal. One with no signature has no seal to break."""
    verifier = _Verifier(package, layout, signatures)
    code = signatures.of_bundle(app, layout)
    if any(each.signature or not each.intact for each in code):
        verifier.result.breaks.extend(verifier.bundle(app, code, None))
    return verifier.result


class _Verifier:
    def __init__(self, package: Package, layout: FolderTree, signatures: Signatures) -> None:
        self._package, self._layout, self._signatures = package, layout, signatures
        self._entered: set[str] = set()
        self.result = SealResult([], {}, [])

    def bundle(self, bundle: Bundle, code: Code, outer: _SealScope | None) -> Iterator[Break]:
        main = bundle.executable or bundle.info_file
        assert main  # `code` came from it
        if outer and outer.depth >= _MAX_NESTING:
            self.result.unverified.append(bundle.root)
        elif bundle.base not in self._entered:  # links can lead to one bundle many times
            self._entered.add(bundle.base)
            yield from self._bundle(bundle, main, code, outer)

    def _bundle(
        self, bundle: Bundle, main: File, code: Code, outer: _SealScope | None
    ) -> Iterator[Break]:
        signatures = [each.signature for each in code if each.signature]
        is_sealed = all(each.best.slot_hash(Slot.RESOURCES) for each in signatures)
        damage = self._code_damage(code)
        if damage is Damage.PARTLY_SIGNED and not (is_sealed or outer):
            damage = Damage.PARTLY_LINKER_SIGNED
        if damage:
            yield Break(damage, main.path)
        elif not is_sealed:
            yield Break(Damage.UNSEALED, bundle.root)
        if not (signatures and is_sealed):
            return
        if not self._slot_matches(signatures, Slot.INFO_PLIST, bundle.info_file):
            yield Break(Damage.INFO_CHANGED, (bundle.info_file or main).path)
        yield from layout_breaks(bundle, self._layout)
        yield from self._resources(bundle, main, signatures, outer)

    def _code_damage(self, code: Code) -> Damage | None:
        is_invalid = any(self._signatures.signer(each).kind is SignerKind.INVALID for each in code)
        teams = {each.signature.best.team if each.signature else "" for each in code}
        if is_invalid or len(teams) > 1:
            return Damage.CODE_CHANGED
        if not all(each.signature for each in code):
            is_partly = any(each.signature for each in code)
            return Damage.PARTLY_SIGNED if is_partly else Damage.NESTED_UNSIGNED
        return Damage.TRAILING_BYTES if any(each.has_trailing_bytes for each in code) else None

    def _slot_matches(self, signatures: list[CodeSignature], slot: Slot, file: File | None) -> bool:
        if file and file.content is Content.UNKNOWN:
            self.result.unverified.append(file.path)
            return True
        data = self._package.read(file.path) if file else b""
        return all(each.best.slot_hash(slot) in (None, each.best.hash(data)) for each in signatures)

    def _resources(
        self, bundle: Bundle, main: File, signatures: list[CodeSignature], outer: _SealScope | None
    ) -> Iterator[Break]:
        path = join(bundle.base, SEAL_PATH)
        file = self._layout.file_at(path)
        if not (file and self._slot_matches(signatures, Slot.RESOURCES, file)):
            yield Break(Damage.SEAL_CHANGED, path)
        elif file.content is not Content.UNKNOWN:
            try:
                seal = read_seal(self._package.read(file.path))
            except MalformedError:
                self.result.unverified.append(path)
                return
            if seal.is_obsolete:
                yield Break(Damage.OBSOLETE, path)
            else:
                algorithms = {each.algorithm for each in signatures[0].directories}
                scope = _SealScope(bundle.base, seal, outer)
                yield from self._entries(scope, main, algorithms & {"sha1", "sha256"})

    def _entries(self, scope: _SealScope, main: File, algorithms: set[str]) -> Iterator[Break]:
        unseen, plain = dict(scope.seal.entries), {}
        for path in sorted(self._layout.walk(scope.base, stop_at=scope.lists)):
            entry, file = unseen.pop(scope.relative(path), None), self._layout.files.get(path)
            if file and file.inline_attributes:
                yield Break(Damage.INLINE_ATTRIBUTES, path)
            if entry is None:
                if path != main.path and not scope.leaves_out(path):
                    yield Break(Damage.ADDED, path)
            elif entry.symlink or self._layout.link_at(path) is not None:
                yield from self._link(path, entry, scope)
            elif entry.requirement:
                yield from self._nested(path, entry.requirement, scope)
            elif file:
                plain[path] = entry
            else:
                yield Break(Damage.CHANGED, path)
        yield from self._compare_hashes(plain, algorithms)
        for name, entry in unseen.items():
            if basename(name).startswith("._"):  # which every reader takes for attributes
                self.result.unverified.append(join(scope.base, name))
            elif not entry.optional:
                yield Break(Damage.MISSING, join(scope.base, name))

    def _compare_hashes(self, entries: dict[str, SealedEntry], kinds: set[str]) -> Iterator[Break]:
        found = digests(self._package, entries, kinds)
        for path, entry in entries.items():
            if not found.get(path):
                self.result.unverified.append(path)
            elif any(entry.hashes.get(kind) != digest for kind, digest in found[path].items()):
                yield Break(Damage.CHANGED, path)

    def _link(self, path: str, entry: SealedEntry, scope: _SealScope) -> Iterator[Break]:
        target = self._layout.link_at(path)
        if target is None:
            yield Break(Damage.LINK_REPLACED, path)
        elif composed(target) != composed(entry.symlink):
            yield Break(Damage.CHANGED, path)
        elif not (target.startswith(_SYSTEM_FOLDERS) or self._stays_sealed(path, scope)):
            yield Break(Damage.BAD_LINK, path)

    def _stays_sealed(self, link: str, scope: _SealScope | None) -> bool:
        end = self._layout.resolve(link)
        while scope and end is not None:
            if f"{end}/".startswith(f"{scope.base}/"):
                return not scope.leaves_out(end)
            scope = scope.outer
        return False

    def _nested(self, path: str, requirement: str, scope: _SealScope) -> Iterator[Break]:
        if not (file := self._layout.files.get(path)):
            yield from self._nested_bundle(path, requirement, scope)
        elif code := self._signatures.of_file(file):
            if damage := self._code_damage(code):
                yield Break(damage, path)
            yield from self._hold_to(requirement, path, code)
        elif file.signed_by_attributes or file.content is Content.UNKNOWN:
            self.result.unverified.append(path)
        else:
            yield Break(Damage.CODE_CHANGED if file.macho else Damage.ATTRIBUTES_LOST, path)

    def _nested_bundle(self, path: str, requirement: str, scope: _SealScope) -> Iterator[Break]:
        bundle = read_bundle(self._package, self._layout, path)
        if damage := lost_links(bundle, self._layout):
            yield Break(damage, path)
            return
        versions = [bundle]
        if bundle.shape is Shape.VERSIONED:
            folders = set(self._layout.children(join(path, "Versions"))) - {bundle.base}
            versions += [
                read_bundle(self._package, self._layout, folder, name=bundle.executable_name)
                for folder in sorted(folders & self._layout.folders)
            ]
        for version in versions:
            # A link could make it stand for a bundle elsewhere.
            is_inside = f"{version.base}/".startswith(f"{path}/")
            if is_inside and (code := self._signatures.of_bundle(version, self._layout)):
                yield from self._hold_to(requirement, version.root, code)
                yield from self.bundle(version, code, scope)
            else:
                yield Break(Damage.NESTED_UNSIGNED, version.root)

    def _hold_to(self, requirement: str, path: str, code: Code) -> Iterator[Break]:
        self.result.nested[path] = code
        verdicts = set()
        for each in code:
            signer = self._signatures.signer(each)
            if each.signature and signer.kind is not SignerKind.INVALID:
                is_known = signer.kind is not SignerKind.UNKNOWN
                verdicts.add(
                    meets(requirement, each.signature.best, signer.chain) if is_known else None
                )
        if False in verdicts:
            yield Break(Damage.NESTED_REPLACED, path)
        elif None in verdicts:
            self.result.unverified.append(path)
