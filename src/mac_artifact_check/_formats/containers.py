"""Opens disk images, installers and Electron archives, alone or inside another archive."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from typing import TypeVar

from mac_artifact_check._errors import UnreadableError
from mac_artifact_check._formats.context import Contents, Context
from mac_artifact_check._formats.extent import Extent
from mac_artifact_check._formats.jar import NESTED
from mac_artifact_check._formats.members import HEAD_BYTES, in_app, is_container
from mac_artifact_check._formats.package import Content, File
from mac_artifact_check._formats.unsupported import UnsupportedError
from mac_artifact_check._formats.zipped_apps import read_zipped_app, wrapped_zips
from mac_artifact_check._macho.reader import OpenStream

_Reader = Callable[[Extent, Context], Contents]
_Result = TypeVar("_Result")
_MOST_CONTAINERS = 100


def reader_for(name: str, head: bytes) -> _Reader | None:
    """How to open a file, if its name and its first bytes say that it is such a container."""
    name = name.lower()
    if name.endswith((".pkg", ".mpkg")) and head.startswith(b"xar!"):
        from mac_artifact_check._formats.pkg.installer import read_pkg

        return read_pkg
    if name.endswith(".dmg"):  # its mark is at its end, if it has one
        from mac_artifact_check._formats.dmg.image import read_dmg

        return read_dmg
    if name.endswith(".asar"):
        from mac_artifact_check._formats.asar import is_asar, read_asar

        return read_asar if is_asar(head) else None
    return None


def with_inner_containers(outer: Contents, context: Context) -> Contents:
    """Adds the members of the containers in `outer`, under paths such as `Setup.pkg!/usr/bin/x`."""
    return _flattened(outer, context, count())


def _flattened(outer: Contents, context: Context, opened: Iterator[int]) -> Contents:
    files, folders, envelopes = list(outer.files), set(outer.folders), list(outer.envelopes)
    unopened = dict(outer.unopened)
    homes: dict[str, tuple[Contents, str]] = {}
    for container in (*filter(_may_open, outer.files), *wrapped_zips(outer.files)):
        try:
            inner, copy = _open_inner(container, outer, context, opened)
        except UnsupportedError as reason:
            unopened[container.path] = str(reason)
            continue
        except UnreadableError as error:
            raise type(error)(f"{container.name}: {error}") from None
        # An app's seal covers its asar, which need not be decompressed again for that.
        homes[container.member] = outer._replace(opener=partial(_opener, copy)), container.member
        prefix = container.path + NESTED
        for file in inner.files:
            path = prefix + file.path
            files.append(file._replace(path=path, name=path, member=path))
            homes[path] = inner, file.member
        folders |= {prefix[:-1], *(prefix + folder for folder in inner.folders)}
        envelopes += [each._replace(prefix=prefix + each.prefix) for each in inner.envelopes]
        unopened |= {prefix + path: reason for path, reason in inner.unopened.items()}

    def at_home(way: Callable[[Contents], Callable[[str], _Result]], member: str) -> _Result:
        contents, name = homes.get(member, (outer, member))
        return way(contents)(name)

    return Contents(
        files,
        partial(at_home, lambda contents: contents.read_member),
        partial(at_home, lambda contents: contents.spool),
        partial(at_home, lambda contents: contents.opener),
        frozenset(folders),
        tuple(envelopes),
        unopened,
    )


def _may_open(file: File) -> bool:
    """An installer that an app carries is for the app to use, and may be for any machine."""
    is_data = file.content is Content.OTHER and file.symlink is None
    return (
        is_data
        and is_container(file.path)
        and (file.path.endswith(".asar") or not in_app(file.path))
    )


def _opener(copy: Extent, member: str) -> OpenStream:
    return copy.open


def _open_inner(
    file: File, outer: Contents, context: Context, opened: Iterator[int]
) -> tuple[Contents, Extent]:
    """What the container holds, and its own bytes."""
    with outer.opener(file.member)() as stream:
        read = reader_for(file.path, stream.read(HEAD_BYTES))
    read = read_zipped_app if file.content is Content.ZIP else read
    if not read:
        raise UnsupportedError("it is not what its name suggests")
    if next(opened) >= _MOST_CONTAINERS:
        raise UnsupportedError(f"only the first {_MOST_CONTAINERS} containers are opened")
    inside = context.inside(file.name)
    copy = Extent.whole(outer.spool(file.member))
    return _flattened(read(copy, inside), inside, opened), copy
