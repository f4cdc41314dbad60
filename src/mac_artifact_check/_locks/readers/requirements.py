"""Reads the lines of a pip requirements file, and of the files that it includes."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from mac_artifact_check._errors import UnreadableError
from mac_artifact_check._locks.audience import Audience
from mac_artifact_check._locks.graph import reach_by_name
from mac_artifact_check._locks.pins import SOME_INDEX, Install, Pin, Unfollowed, UnreadLine
from mac_artifact_check._locks.readers.addresses import source_of
from mac_artifact_check._locks.text import LockText
from mac_artifact_check._macos.python import Python
from mac_artifact_check._project import Location
from mac_artifact_check._sources.download import Digest

_INCLUDE = re.compile(r"(-r|--requirement|-c|--constraint)[ =]*(.+)")
_INDEX = re.compile(r"-i|-f|--index-url|--extra-index-url|--find-links")
_DIRECT = re.compile(
    r"(?:-e|--editable)[ =]*(.+)|((?:[./~]|[\w+]+:|[\w.-]+/).*|[\w.+-]+\.(?:whl|zip|tar\.gz))"
)
_MADE_WITH = re.compile(r"(?im)^#.*(?:pip-compile with python |--python(?:-version)?[ =])(3\.\d+)")
_INCLUDABLE = (".txt", ".in", ".pip", ".lock", ".requirements")
_VARIABLE = re.compile(r"\$\{[A-Z0-9_]+\}")
_HAS_VARIABLE = "The line depends on an environment variable, which the check does not read."
_NOT_INCLUDABLE = (
    "The file that it includes. Only files inside the project are read, and only if their names "
    f"end in one of {', '.join(_INCLUDABLE)}."
)


class RequirementLine(NamedTuple):
    requirement: Requirement
    location: Location
    digests: tuple[Digest, ...]
    needed_by: list[str]  # from the `# via` comments that lock tools write

    @property
    def name(self) -> str:
        return canonicalize_name(self.requirement.name)


@dataclass
class RequirementsFile:
    lines: list[RequirementLine] = field(default_factory=list)
    constraints: list[RequirementLine] = field(default_factory=list)
    unfollowed: list[Unfollowed] = field(default_factory=list)
    unread: list[UnreadLine] = field(default_factory=list)
    names_index: bool = False
    included: set[Path] = field(default_factory=set)

    def install(self, python: Python, audience: Audience) -> Install:
        """What the file's own lines ask for, without what those packages need in turn."""
        lines, constraints = (
            [line for line in each if audience.applies(line.requirement.marker, python)]
            for each in (self.lines, self.constraints)
        )
        allowed = {line.name: SpecifierSet() for line in lines}
        extras: dict[str, set[str]] = {line.name: set() for line in lines}
        for line in (*lines, *constraints):
            if line.name in allowed:
                allowed[line.name] &= line.requirement.specifier
                extras[line.name] |= line.requirement.extras
        first = {line.name: line for line in reversed(lines)}
        reached = reach_by_name(*graph_of(first))
        pins = [
            Pin(
                registry="pypi",
                name=name,
                version=_exact(versions),
                allowed=str(versions),
                extras=tuple(sorted(extras[name])),
                location=first[name].location,
                brought_in_by=reached.get(name, ()),
                digests=first[name].digests,
                index=SOME_INDEX if self.names_index else "",
            )
            for name, versions in allowed.items()
        ]
        limits = [f"{line.name}{line.requirement.specifier}" for line in constraints]
        return Install(
            pins, python, unfollowed=self.unfollowed, constraints=limits, unread=self.unread
        )


def read(lock: LockText, audience: Audience) -> list[Install]:
    file = parse(lock, audience.read)
    made_with = _MADE_WITH.search(lock.text)
    pythons = audience.pythons(made_with=made_with[1] if made_with else "")
    return [file.install(python, audience) for python in pythons]


def parse(lock: LockText, read_file: Callable[[Path], LockText | None]) -> RequirementsFile:
    file = RequirementsFile(included={lock.path.resolve()})
    pending = [(lock, file.lines)]
    for text, lines in pending:
        for location, statement, comments in _statements(text):
            if not (include := _INCLUDE.fullmatch(statement)):
                _add(file, lines, statement, location, comments)
            elif "://" in include[2]:
                file.unfollowed.append(Unfollowed(f"the file on {location}", source_of(include[2])))
            elif _VARIABLE.search(include[2]):
                file.unread.append(UnreadLine(location, _HAS_VARIABLE))
            elif not (path := _included(text, include[2])):
                file.unread.append(UnreadLine(location, _NOT_INCLUDABLE))
            elif path.resolve() not in file.included:
                file.included.add(path.resolve())
                into = file.constraints if include[1] in ("-c", "--constraint") else lines
                if not (included := read_file(path)):
                    raise UnreadableError(f"{location} includes a file that does not exist")
                pending.append((included, into))
    return file


def _statements(lock: LockText) -> Iterator[tuple[Location, str, str]]:
    """Each statement with its continuation lines joined, and the comments that follow it."""
    statements: list[tuple[Location, list[str], list[str]]] = []
    continues = False
    for number, line in enumerate(lock.text.split("\n"), 1):
        code, *comment = re.split(r"(?:^|\s)#", line.strip().lstrip("\ufeff"), maxsplit=1)
        if code and not continues:
            statements.append((lock.at(number), [], []))
        if statements:
            statements[-1][1].append(code.removesuffix("\\"))
            statements[-1][2].extend(comment)
        continues = code.endswith("\\")
    for location, parts, comments in statements:
        yield location, " ".join(" ".join(parts).split()), "\n".join(comments)


def _included(lock: LockText, name: str) -> Path | None:
    """A pull request may write any path here, and what is read could end up in the report."""
    path = Path(os.path.normpath(lock.path.parent / name.strip("'\"")))
    real, folders = path.resolve(), (Path.cwd(), lock.path.resolve().parent.parent)
    return path if real.suffix in _INCLUDABLE and any(map(real.is_relative_to, folders)) else None


def _add(
    file: RequirementsFile,
    lines: list[RequirementLine],
    statement: str,
    location: Location,
    comments: str,
) -> None:
    if direct := _DIRECT.fullmatch(statement):
        egg = re.search(r"#egg=([\w.-]+)", statement)
        name = egg[1] if egg else f"the package on {location}"
        file.unfollowed.append(Unfollowed(name, source_of(direct[1] or direct[2])))
    elif statement.startswith("-"):
        file.names_index |= bool(_INDEX.match(statement))
    elif statement:
        try:
            requirement = Requirement(statement.partition(" --")[0])
        except InvalidRequirement:
            if _VARIABLE.search(statement):
                file.unread.append(UnreadLine(location, _HAS_VARIABLE))
                return
            raise UnreadableError(f"{location} is not a requirement such as name==1.0") from None
        if requirement.url:
            file.unfollowed.append(Unfollowed(requirement.name, source_of(requirement.url)))
            return
        digests = map(Digest.parse, re.findall(r"--hash[ =](\S+)", statement))
        lines.append(
            RequirementLine(requirement, location, tuple(filter(None, digests)), _via(comments))
        )


def _via(comments: str) -> list[str]:
    listed = re.match(r" via\b(.*(?:\n   .*)*)", comments)
    return (
        [each.strip() for each in re.split(r"[,\n]", listed[1]) if each.strip()] if listed else []
    )


def graph_of(lines: dict[str, RequirementLine]) -> tuple[dict[str, list[str]], list[str]]:
    """What each package needs, and the direct ones, which come by way of no other package."""
    needs: dict[str, list[str]] = {name: [] for name in lines}
    direct = []
    for name, line in lines.items():
        parents = [canonicalize_name(each) for each in line.needed_by if not each.startswith("-c")]
        if not parents or any(parent not in lines for parent in parents):
            direct.append(name)
        for parent in filter(lines.__contains__, parents):
            needs[parent].append(name)
    return needs, direct


def _exact(versions: SpecifierSet) -> str:
    pins = (each.version for each in versions if each.operator in ("==", "==="))
    return next((pin for pin in pins if "*" not in pin and versions.contains(pin, True)), "")
