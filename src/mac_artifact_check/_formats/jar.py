"""A jar or war. The jars inside it become part of it, as do the native files in its archives."""

import re
import zipfile
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby

from mac_artifact_check._errors import UnreadableError
from mac_artifact_check._formats.context import Contents, Context
from mac_artifact_check._formats.jar_name import parse_name
from mac_artifact_check._formats.members import is_jar
from mac_artifact_check._formats.package import NATIVE, Content, File, Origin, Package
from mac_artifact_check._formats.zip import read_zip
from mac_artifact_check._macho.reader import OpenStream
from mac_artifact_check._model import Target
from mac_artifact_check._platforms import platform_in

NESTED = "!/"  # between the path of an archive inside another and its member's
_DOCUMENTATION = re.compile(r"(?:^|-)(sources?|javadoc|scaladoc|groovydoc|kdoc)$")
_PLATFORMS = {Content.ELF: "linux", Content.PE: "windows"}
_BY_SUFFIX = {"so": Content.ELF, "dylib": Content.MACHO, "jnilib": Content.MACHO, "dll": Content.PE}
_SMALLEST_LIBRARY = 1024
_ARCHIVE = re.compile(r"\.(?:zip|tar|tar\.(?:gz|bz2|xz|zst)|t[gx]z|tbz2?|tzst)$", re.IGNORECASE)


def open_package(origin: Origin, context: Context) -> Package:
    name = parse_name(origin)
    claims = name.claims
    package = partial(Package, origin=origin, format="jar")
    if kind := _DOCUMENTATION.search(name.classifier):
        return package(claims=claims._replace(targets=()), skip_reason=f"a {kind[1]} jar")
    if claims.targets and not claims.targets[0].apple_silicon:
        files = _listed_libraries(origin, context)
        return package(claims=claims, skip_reason=f"for {claims.targets[0].platform}", files=files)
    members = _Members()
    members.add_jar(origin, context, "")
    return package(
        claims=claims._replace(targets=claims.targets or _served(members.files.values())),
        files=members.files,
        read_member=members.read,
        join_members=members.join,
        member_opener=members.opener,
        not_checked=tuple(members.unopened),
    )


def is_packed(file: File) -> bool:
    """Whether it is inside a tar or zip in the jar, where no class loader sees it."""
    return NESTED in file.path and not is_jar(file.path.rpartition(NESTED)[0])


def is_native(file: File) -> bool:
    """Whether a loader might hand it to the system. Debug symbols and object files do not count."""
    if file.content in NATIVE:
        return file.macho is None or file.macho.loadable
    # A Git LFS pointer or an empty file in a library's place is opened like one.
    is_stub = file.size < _SMALLEST_LIBRARY and file.path.endswith((".dylib", ".jnilib"))
    return is_stub and not file.symlink


def _served(files: Iterable[File]) -> tuple[Target, ...]:
    platforms: set[str] = set()
    for file in filter(is_native, files):
        if file.macho:
            platforms.update(f"macos-{name}" for name in file.macho.architectures)
        elif file.content in _PLATFORMS:
            platforms.add(_PLATFORMS[file.content])
    return tuple(Target("", name, name.startswith("macos-arm64")) for name in sorted(platforms))


def _listed_libraries(origin: Origin, context: Context) -> dict[str, File]:
    """Another platform's libraries, by name alone: they show whether a loader is understood."""
    try:
        with zipfile.ZipFile(origin.path) as archive:
            names = archive.namelist()[: context.limits.members]
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError):
        return {}
    kinds = {name: _BY_SUFFIX.get(name.rpartition(".")[2]) for name in names}
    return {name: File(name, name, name, 0, kind) for name, kind in kinds.items() if kind}


class _Members:
    """Collects the members of a jar and of the archives in it."""

    def __init__(self) -> None:
        self.files: dict[str, File] = {}
        self.unopened: list[str] = []
        self._contents: dict[str, Contents] = {}  # by the start of their members' paths

    def read(self, path: str) -> bytes:
        start = self._container(path)
        return self._contents[start].read_member(path[len(start) :])

    def join(self, paths: Iterable[str]) -> Iterator[bytes]:
        for start, group in groupby(paths, self._container):
            contents, names = self._contents[start], [path[len(start) :] for path in group]
            yield from (contents.join_members or partial(map, contents.read_member))(names)

    def opener(self, path: str) -> OpenStream:
        start = self._container(path)
        return self._contents[start].opener(path[len(start) :])

    def _container(self, path: str) -> str:
        start = "".join(path.rpartition(NESTED)[:2]) if NESTED in path else ""
        while start not in self._contents:  # a member's own name may hold `!/`
            start = "".join(start.removesuffix(NESTED).rpartition(NESTED)[:2])
        return start

    def add_jar(self, origin: Origin, context: Context, prefix: str) -> None:
        contents = self._contents[prefix] = read_zip(origin, context)
        for file in contents.files:
            path = prefix + file.path
            # A class loader knows neither file modes nor links.
            self.files[path] = File(path, path, path, file.size, file.content, macho=file.macho)
            if file.content is Content.ZIP and is_jar(path):
                inside = context.inside(file.path)
                try:
                    self.add_jar(Origin(contents.spool(file.member), path), inside, path + NESTED)
                except UnreadableError as error:
                    raise type(error)(f"{file.path}: {error}") from None
            elif not path.endswith(".class") and _may_hold_mac_code(file):
                try:
                    self._add_archive(Origin(contents.spool(file.member), path), file, context)
                except UnreadableError as error:
                    self.unopened.append(f"{path} was not opened: {error}.")

    def _add_archive(self, origin: Origin, archive: File, context: Context) -> None:
        """Add the native files of a tar or zip, and the links that may lead to them."""
        from mac_artifact_check._formats.tar import read_tar

        context, prefix = context.inside(archive.path), origin.name + NESTED
        is_zip = archive.content is Content.ZIP
        contents = read_zip(origin, context) if is_zip else read_tar(origin.path, context)
        self._contents[prefix] = contents
        for file in contents.files:
            if file.symlink or is_native(file):
                path = prefix + file.path
                # Whatever unpacks it may set the modes itself.
                self.files[path] = file._replace(path=path, name=path, member=path, mode=None)


def _may_hold_mac_code(file: File) -> bool:
    if not _ARCHIVE.search(file.path):
        return False
    named = platform_in(file.path)
    return named.mac or not named.systems
