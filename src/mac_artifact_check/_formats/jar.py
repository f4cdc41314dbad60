"""A jar or war. The jars inside it become part of it, as they are of its class path."""

import re
import zipfile
from collections.abc import Callable, Iterable
from functools import partial

from mac_artifact_check._errors import UnreadableError
from mac_artifact_check._formats.context import Context
from mac_artifact_check._formats.jar_name import parse_name
from mac_artifact_check._formats.package import Content, File, Origin, Package
from mac_artifact_check._formats.zip import read_zip
from mac_artifact_check._model import Target

NESTED = "!/"  # between a nested jar's path and its member's
POM_PROPERTIES = re.compile(r"META-INF/maven/([^/]+)/([^/]+)/pom\.properties")
_DOCUMENTATION = re.compile(r"(?:^|-)(sources?|javadoc|scaladoc|groovydoc|kdoc)$")
_PLATFORMS = {Content.ELF: "linux", Content.PE: "windows"}
_BY_SUFFIX = {"so": Content.ELF, "dylib": Content.MACHO, "jnilib": Content.MACHO, "dll": Content.PE}
_SMALLEST_LIBRARY = 1024
Readers = dict[str, Callable[[], bytes]]


def open_package(origin: Origin, context: Context) -> Package:
    name = parse_name(origin)
    claims = name.claims
    package = partial(Package, origin=origin, format="jar")
    if kind := _DOCUMENTATION.search(name.classifier):
        return package(claims=claims._replace(targets=()), skip_reason=f"a {kind[1]} jar")
    if claims.targets and not claims.targets[0].apple_silicon:
        files = _listed_libraries(origin, context)
        return package(claims=claims, skip_reason=f"for {claims.targets[0].platform}", files=files)
    files, readers = _read(origin, context, "", [0, 0])
    claims = claims._replace(targets=claims.targets or _served(files.values()))
    return package(claims=claims, files=files, read_member=lambda member: readers[member]())


def is_native(file: File) -> bool:
    """Whether a loader might hand it to the system. Debug symbols and object files do not count."""
    if file.content is Content.MACHO:
        return file.macho is None or file.macho.loadable
    # A Git LFS pointer or an empty file in a library's place is opened like one.
    is_stub = file.size < _SMALLEST_LIBRARY and file.path.endswith((".dylib", ".jnilib"))
    return is_stub or file.content in _PLATFORMS


def manifest(package: Package, jar: str = "") -> dict[str, str]:
    """The main attributes, by lower-case name. `jar` is a nested jar's path with its `!/`."""
    path = f"{jar}META-INF/MANIFEST.MF"
    text = package.read(path).decode("utf-8-sig", "replace") if path in package.files else ""
    main = "\n".join(text.splitlines()).replace("\n ", "").partition("\n\n")[0]
    pairs = (line.partition(":") for line in main.splitlines())
    return {name.lower(): value.strip() for name, _, value in pairs}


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


def _read(
    origin: Origin, context: Context, prefix: str, totals: list[int]
) -> tuple[dict[str, File], Readers]:
    """`totals` holds the members and bytes so far: the limits are on the jars taken together."""
    contents = read_zip(origin, context)
    totals[0] += len(contents.files)
    totals[1] += sum(file.size for file in contents.files)
    context.limits.enforce("members", totals[0], "the archive")
    context.limits.enforce("unpacked_bytes", totals[1], "the archive")
    files: dict[str, File] = {}
    readers: Readers = {}
    for file in contents.files:
        path = prefix + file.path
        # A class loader knows neither file modes nor links.
        files[path] = File(path, path, path, file.size, file.content, macho=file.macho)
        readers[path] = partial(contents.read_member, file.member)
        if file.content is Content.ZIP and file.path.lower().endswith((".jar", ".war")):
            inside = context.inside(file.path)
            try:
                nested = _read(
                    Origin(contents.spool(file.member), path), inside, path + NESTED, totals
                )
            except UnreadableError as error:
                raise type(error)(f"{file.path}: {error}") from None
            files |= nested[0]
            readers |= nested[1]
    return files, readers
