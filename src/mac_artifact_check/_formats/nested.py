"""Opens the jars that another package carries."""

from collections.abc import Iterable

from mac_artifact_check._errors import LimitError, UnreadableError
from mac_artifact_check._formats.context import Contents, Context
from mac_artifact_check._formats.members import is_jar
from mac_artifact_check._formats.package import Content, File, Origin, Package


def open_jars(files: Iterable[File], contents: Contents, context: Context) -> tuple[Package, ...]:
    return tuple(
        _open_jar(file, contents, context)
        for file in files
        if file.content is Content.ZIP and is_jar(file.name)
    )


def _open_jar(file: File, contents: Contents, context: Context) -> Package:
    from mac_artifact_check._formats import jar

    inner = context.inside(file.name)
    origin = Origin(contents.spool(file.member), file.name, has_modes=False)
    try:
        return jar.open_package(origin, inner)
    except LimitError as error:
        raise LimitError(f"{file.name}: {error}") from None
    except UnreadableError as error:
        raise UnreadableError(f"{file.name}: {error}") from None
