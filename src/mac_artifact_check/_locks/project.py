"""Reads a spec that stands for a project: a lock, an SBOM or an installed environment."""

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from mac_artifact_check._errors import UnreadableError
from mac_artifact_check._formats.context import Context
from mac_artifact_check._formats.package import Package
from mac_artifact_check._locks.audience import Audience
from mac_artifact_check._locks.kinds import (
    ENVIRONMENT,
    NODE_MODULES,
    LockKind,
    installed_folder,
    kind_of,
)
from mac_artifact_check._locks.pins import Install, Pin
from mac_artifact_check._locks.text import LockText
from mac_artifact_check._settings import Settings
from mac_artifact_check._text import printable


class Project(NamedTuple):
    path: Path
    kind: LockKind
    installs: Sequence[Install]
    installed: Mapping[Pin, Package] = {}  # the pins whose files are already on disk
    surroundings: Sequence[Package] = ()  # other files on disk that their links may lead to
    made_elsewhere: bool = False  # it may list packages that a Mac would never install
    unresolved: str = ""  # why only a requirements file's own lines are known
    python_reason: str = ""  # why its Python was chosen, unless it holds one or `--python` did


def read_project(path: Path, settings: Settings, context: Context) -> Project:
    """Raises UnreadableError or SourceError for a file that cannot be used."""
    if not (folder := installed_folder(path)):
        return read_lock(LockText.read(path, settings.limits), settings)
    from mac_artifact_check._locks import node_modules, site_packages

    tree = (node_modules if folder.name == NODE_MODULES else site_packages).read(folder, context)
    return Project(
        path, ENVIRONMENT, [tree.install], tree.packages, tree.surroundings, tree.made_elsewhere
    )


def read_lock(
    lock: LockText,
    settings: Settings,
    read: Callable[[Path], LockText | None] | None = None,
    kind: LockKind | None = None,
) -> Project:
    """`read` gives the files beside the lock, if they are not to be taken from disk."""
    kind = kind or kind_of(lock.path)
    if not (kind and kind.reader):
        raise UnreadableError(
            "this kind of lock file is not supported; check the installed node_modules or virtual "
            "environment instead, or export a requirements file or an SBOM"
        )
    audience = Audience(lock.path.parent, settings, read)
    installs = _installs(lock, kind, audience)
    return Project(
        lock.path,
        kind,
        installs,
        made_elsewhere=kind.describes_one_machine,
        python_reason=audience.python_reason,
    )


def _installs(lock: LockText, kind: LockKind, audience: Audience) -> list[Install]:
    for _, location in lock.matches(r"^<{7} "):
        raise UnreadableError(f"it has an unresolved merge conflict on line {location.line}")
    reader = import_module(f"{__package__}.readers.{kind.reader}")
    try:
        installs: list[Install] = reader.read(lock, audience)
        _require_text(installs)
    except KeyError as failure:
        cause = f"{failure} is missing"
    except ValueError as failure:
        cause = str(failure).partition("\n")[0]
    except (LookupError, TypeError, AttributeError, RecursionError, StopIteration):
        cause = "an entry holds the wrong kind of value"
    else:
        return installs
    cause = cause if lock.text.strip() else "it is empty"
    raise UnreadableError(f"it is not a valid {kind.title}: {printable(cause[:200])}")


def _require_text(installs: list[Install]) -> None:
    """JSON and TOML let any field hold any type, and later stages rely on these being text."""
    for install in installs:
        misfits = (misfit.pin for misfit in install.misfits if misfit.pin)
        fields = [entry.name for entry in install.unfollowed]
        for pin in (*install.pins, *misfits, *(each.parent for each in install.omissions)):
            fields += [pin.name, pin.version, *pin.brought_in_by, *(pin.needs or ())]
        if not all(isinstance(field, str) for field in fields):
            raise TypeError
