"""Weighs and words the links that lead nowhere, for the two rules that report them."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from posixpath import basename
from typing import Literal, NamedTuple

from mac_artifact_check._formats.package import File
from mac_artifact_check._loaders.dyld import Load, Miss, runs_on_mac
from mac_artifact_check._loaders.plan import EntryPoint, Role, Usage
from mac_artifact_check._model import SEVERITIES, Severity
from mac_artifact_check._rules.refused import is_an_extra
from mac_artifact_check._rules.subject import Fault, Subject, matches
from mac_artifact_check._versions import EVERY_MACOS

Kind = Literal["missing", "optional", "unverified", "declared", "rescued", "made-later"]


class BrokenLink(NamedTuple):
    kind: Kind
    load: Load
    miss: Miss
    shipped: File | None  # a library of that name elsewhere in the artifact
    providers: tuple[str, ...] = ()  # absent packages that may hold it


def is_fixed(link: str) -> bool:
    return link.startswith("/")


def broken_links(subject: Subject, *, fixed: bool) -> list[Fault[BrokenLink]]:
    """Each broken link once, as heavy as the worst entry point that reaches it."""
    worst: dict[tuple[str, str], Fault[BrokenLink]] = {}
    for load in subject.prediction.loads:
        absent = cache(partial(_absent_providers, subject, load)) if load.misses else tuple
        for miss in load.misses:
            link = subject.plan.installed_path(miss.link.name)
            if is_fixed(link) != fixed or not subject.plan.tree.owns(miss.importer):
                continue
            key = (miss.importer.path, miss.link.name)
            if key not in worst or worst[key].severity != "error":
                fault = _judge(subject, load, miss, absent)
                worst[key] = min(worst.get(key, fault), fault, key=_rank)
    return list(worst.values())


def absent_companions(subject: Subject) -> Iterator[str]:
    for fault in broken_links(subject, fixed=False):
        if fault.severity != "note":
            yield from fault.data.providers


def _rank(fault: Fault[BrokenLink]) -> int:
    return SEVERITIES.index(fault.severity)


def _judge(
    subject: Subject, load: Load, miss: Miss, absent: Callable[[], tuple[str, ...]]
) -> Fault[BrokenLink]:
    name, leaf = miss.link.name, basename(miss.link.name)
    shipped = subject.plan.tree.binary_named(leaf)

    def fault(
        kind: Kind, severity: Severity, *cause: str, by: tuple[str, ...] = ()
    ) -> Fault[BrokenLink]:
        data = BrokenLink(kind, load, miss, shipped, by)
        return Fault(miss.importer, severity, (kind, *cause), data, miss.macos)

    if not miss.macos:
        return fault("rescued", "note")
    if matches(name, subject.settings.external_libraries):
        return fault("declared", "note")
    declared = subject.declared_usage(miss.importer)
    usage = subject.usage(load.entry) if declared is None else declared
    if not runs_on_mac(load.entry.file) and is_an_extra(subject, load.entry.file, usage):
        usage = Usage.FOREIGN  # it is never loaded here, whatever it links
    ceiling = subject.weigh(usage, miss.macos)
    lighter: Severity = "note" if ceiling == "note" else "warning"
    if not shipped and subject.plan.made_at_install(name):
        return fault("made-later", lighter)
    misplaced = shipped and (name.startswith("@loader_path") or load.entry.role is not Role.LIBRARY)
    searched = not misplaced and not is_fixed(subject.plan.installed_path(name))
    if searched and (providers := absent()):
        return fault("unverified", lighter, *providers, by=providers)._replace(macos=EVERY_MACOS)
    if ceiling == "error" and not _breaks_the_package(subject, load, usage, name, shipped):
        return fault("optional", "warning")
    return fault("missing", ceiling, leaf)


def _absent_providers(subject: Subject, load: Load) -> tuple[str, ...]:
    names = (miss.link.name for miss in load.misses)
    clues = [name for name in names if not is_fixed(subject.plan.installed_path(name))]
    for file in {miss.importer.path: miss.importer for miss in load.misses}.values():
        assert file.image
        clues += [rpath for rpath in file.image.rpaths if rpath.startswith("@")]
    return subject.absent_providers(tuple(dict.fromkeys(clues)))


def _breaks_the_package(
    subject: Subject, load: Load, usage: Usage, link: str, shipped: File | None
) -> bool:
    """A file that cannot load is not always a package that cannot work."""
    prediction, role = subject.prediction, load.entry.role
    if shipped and _may_be_opened_first(subject, load.entry, usage, shipped, link):
        return False
    if usage is Usage.CERTAIN or prediction.nothing_loads:
        return True
    if role is Role.MODULE:
        return bool(shipped) or not link.startswith("@rpath/")
    if role is Role.EXECUTABLE:
        return not prediction.core_loads
    if is_fixed(link) and load.entry.file.path in prediction.awaited:
        return True  # the module that waits for this library fails with it
    # Only a wheel's code is read, so elsewhere every library counts as named.
    opened = usage is Usage.NAMED and subject.package.format == "wheel"
    if opened and not subject.named_file_loads:
        return True
    spare = prediction.core_loads and usage is Usage.UNMENTIONED
    return link.startswith("@loader_path") and not spare


def _may_be_opened_first(
    subject: Subject, entry: EntryPoint, usage: Usage, library: File, link: str
) -> bool:
    """The link is the shipped library's install name, and the order of loading is not known."""
    if entry.role is Role.EXECUTABLE or not link.startswith("@rpath/"):
        return False
    if not (library.arm64 and library.arm64.install_name == link):
        return False
    if entry.role is Role.LIBRARY and usage is Usage.UNMENTIONED:
        return True  # both are opened by code that is elsewhere
    named = EntryPoint(library, Role.LIBRARY)
    return (
        subject.package.format == "wheel"
        and subject.plan.tree.owns(library)
        and subject.plan.usage(named) is Usage.NAMED
    )
