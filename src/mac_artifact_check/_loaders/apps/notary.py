"""Finds the code that Apple's notary would refuse, also inside zips, jars and wheels."""

from collections.abc import Iterable, Iterator
from enum import Enum, auto
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from mac_artifact_check._codesign.blobs import CodeFlag
from mac_artifact_check._codesign.code import SignedSlice
from mac_artifact_check._codesign.identity import Signer, SignerKind
from mac_artifact_check._errors import UnreadableError
from mac_artifact_check._formats.context import Context
from mac_artifact_check._formats.package import Content, File, Origin, Package
from mac_artifact_check._formats.zip import read_zip
from mac_artifact_check._limits import Limits
from mac_artifact_check._loaders.apps.launch import NO_LIBRARY_VALIDATION
from mac_artifact_check._loaders.apps.signatures import Signatures
from mac_artifact_check._macho.facts import FileType
from mac_artifact_check._versions import MacOS

_OLDEST_SDK = MacOS(10, 9)
_DEBUGGABLE = "com.apple.security.get-task-allow"


class Objection(Enum):
    UNSIGNED = auto()
    INVALID = auto()
    NOT_DEVELOPER_ID = auto()
    NO_TIMESTAMP = auto()
    NOT_HARDENED = auto()
    DEBUGGABLE = auto()
    OLD_SDK = auto()


class NotaryResult(NamedTuple):
    refused: dict[Objection, list[str]]  # the names of the files
    unopened: list[str]


def ask_notary(
    files: Iterable[File], package: Package, signatures: Signatures, limits: Limits
) -> NotaryResult:
    result = NotaryResult({}, [])
    with TemporaryDirectory() as scratch:
        _review(files, package, signatures, Context(limits, Path(scratch)), "", result)
    return result


def _review(
    files: Iterable[File],
    package: Package,
    signatures: Signatures,
    context: Context,
    prefix: str,
    result: NotaryResult,
) -> None:
    for file in files:
        name = prefix + file.name
        if file.macho and file.macho.loadable:
            code = signatures.of_file(file)
            found = {o for each in code for o in _objections(each, signatures.signer(each))}
            for objection in found:
                result.refused.setdefault(objection, []).append(name)
        elif file.content is Content.ZIP:
            try:
                inside = context.inside(name)
                inner = _open_zip(file, package, inside)
                inner_signatures = Signatures(inner, context.limits)
                _review(inner.files.values(), inner, inner_signatures, inside, f"{name}!/", result)
                inner.origin.path.unlink()
            except UnreadableError:
                result.unopened.append(name)


def _open_zip(file: File, package: Package, context: Context) -> Package:
    with package.opener(file.path)() as stream:
        origin = Origin(context.spool(stream), file.name)
    contents = read_zip(origin, context)
    files = {each.path: each for each in contents.files}
    return Package(origin=origin, format="archive", files=files, member_opener=contents.opener)


def _objections(signed: SignedSlice, signer: Signer) -> Iterator[Objection]:
    if signed.sdk and MacOS(0) < signed.sdk < _OLDEST_SDK:
        yield Objection.OLD_SDK
    if signer.kind is SignerKind.INVALID or signer.was_expired:
        yield Objection.INVALID
    elif not signed.signature:
        yield Objection.UNSIGNED
    elif signer.kind not in (SignerKind.DEVELOPER_ID, SignerKind.APPLE, SignerKind.UNKNOWN):
        yield Objection.NOT_DEVELOPER_ID
    elif signer.kind is SignerKind.DEVELOPER_ID and not signer.timestamp:
        yield Objection.NO_TIMESTAMP
    is_own = signer.kind is not SignerKind.APPLE
    if signed.signature and signed.file_type is FileType.EXECUTABLE and is_own:
        entitlements = signed.signature.entitlements or {}
        if not signed.signature.has(CodeFlag.HARDENED):
            yield Objection.NOT_HARDENED
        if entitlements.get(_DEBUGGABLE) and not entitlements.get(NO_LIBRARY_VALIDATION):
            yield Objection.DEBUGGABLE
