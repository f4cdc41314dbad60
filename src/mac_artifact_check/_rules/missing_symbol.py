from collections.abc import Hashable, Iterable, Iterator, Sequence
from posixpath import basename

from mac_artifact_check._formats.package import File
from mac_artifact_check._loaders.plan import Role, Usage
from mac_artifact_check._loaders.symbols import Binder, Reason, Unbound
from mac_artifact_check._macos.symbols import is_lower_bound
from mac_artifact_check._model import Detail, Finding
from mac_artifact_check._rules.rule import Rule
from mac_artifact_check._rules.subject import Fault, Subject
from mac_artifact_check._rules.wording import listing, who
from mac_artifact_check._text import count
from mac_artifact_check._versions import EVERY_MACOS, FIRST_ARM64, MacOSRange

Faults = Sequence[Fault[Unbound]]

_XCODE_14 = (
    "it has chained fixups, the default since Xcode 14, so `-undefined dynamic_lookup` no longer "
    "defers a lookup until the first call; -Wl,-no_fixup_chains restores that"
)


def _check(subject: Subject) -> Iterator[Finding]:
    unbound = list(Binder(subject.prediction).unbound())
    # Once a package is seen to lean on another's exports, any name of its may come from there.
    nowhere = {each.symbol.name for each in unbound if each.reason is Reason.NOWHERE}
    providers = subject.absent_providers(tuple(sorted(nowhere))) if nowhere else ()
    faults = filter(None, (_judge(subject, each, providers) for each in unbound))
    for group in subject.group(RULE.id, _newest_first(faults)):
        yield _finding(subject, group)
    yield from _missing_entry_symbols(subject)
    if subject.package.format == "jar":
        from mac_artifact_check._rules import jar_bindings

        yield from jar_bindings.check(subject)


def _newest_first(faults: Iterable[Fault[Unbound]]) -> Iterator[Fault[Unbound]]:
    """Symbols that a system library gained at various times are one cause, with one range."""
    widest: dict[Hashable, tuple[MacOSRange, ...]] = {}
    for fault in sorted(faults, key=lambda f: f.data.introduced or FIRST_ARM64, reverse=True):
        yield fault._replace(macos=widest.setdefault((fault.severity, fault.cause), fault.macos))


def _fails_only_when_called(subject: Subject, unbound: Unbound) -> bool:
    lazy_host = subject.plan.binds_lazily or unbound.load.entry.role is Role.EXECUTABLE
    return unbound.symbol.lazy and lazy_host


def _judge(subject: Subject, unbound: Unbound, absent: tuple[str, ...]) -> Fault[Unbound] | None:
    file, reason, macos = unbound.importer, unbound.reason, EVERY_MACOS
    if unbound.introduced:
        if unbound.introduced <= subject.claimed.first:
            return None
        macos = (MacOSRange(subject.claimed.first, unbound.introduced.previous()),)
    usage = subject.file_usage(file)
    providers: tuple[str, ...] = ()
    doubtful = reason is Reason.PERHAPS_SYSTEM or _fails_only_when_called(subject, unbound)
    if reason is Reason.NOWHERE:
        providers = absent
        # A library that nothing here opens may be a plug-in, whose host has the symbol.
        plug_in = unbound.load.entry.role is Role.LIBRARY and usage is Usage.UNMENTIONED
        doubtful = doubtful or bool(providers) or (plug_in and subject.prediction.core_loads)
    if reason is Reason.PROBABLY_SYSTEM:
        usage = Usage.FOREIGN
    elif doubtful and usage is not Usage.FOREIGN:
        usage = Usage.OPTIONAL
    cause = (reason.name, basename(unbound.library), *providers)
    return Fault(file, subject.weigh(usage, macos), cause, unbound, macos)


def _finding(subject: Subject, group: Faults) -> Finding:
    first, providers = group[0].data, group[0].cause[2:]
    symbols = tuple(dict.fromkeys(fault.data.symbol.name for fault in group))
    name = first.symbol.name
    seen = (
        f"Symbol not found: {name}"
        if first.library
        else f"symbol not found in flat namespace '{name}'"
    )
    if _fails_only_when_called(subject, first):
        seen = "missing symbol called, at the first call"
    details = [Detail("users see", seen)]
    if _is_the_xcode_14_change(subject, first):
        details.append(Detail("why now", _XCODE_14))
    problem, advice, prevention = _wording(subject, first, providers)
    return subject.finding(
        RULE.id,
        group,
        message=f"{who(group, 'imports', 'import')} {count(len(symbols), 'symbol')} {problem}",
        symbols=symbols,
        details=tuple(details) if group[0].severity != "note" else (),
        chain=(*first.load.chain(first.importer), *filter(None, [first.library])),
        advice=advice,
        prevention=prevention,
    )


def _is_the_xcode_14_change(subject: Subject, unbound: Unbound) -> bool:
    """It matters only where the host binds lazily, which Python never does."""
    image = unbound.importer.image
    lazy_host = subject.plan.binds_lazily or unbound.load.entry.role is Role.EXECUTABLE
    return bool(image and image.chained_fixups and lazy_host and not unbound.library)


def _wording(subject: Subject, first: Unbound, providers: Sequence[str]) -> tuple[str, str, str]:
    """The headline's end, the advice and the prevention."""
    if first.reason is Reason.TOO_NEW:
        bound = " at the earliest" if is_lower_bound(first.symbol.name) else ""
        library = basename(first.library) or "the system"
        return (
            f"too new for {library}: the load needs macOS {first.introduced}{bound}",
            "Compile against the SDK's own headers, not those of Homebrew's or conda's LLVM.",
            "To prevent it, set MACOSX_DEPLOYMENT_TARGET and -Werror=unguarded-availability-new, "
            "and do not define _LIBCPP_DISABLE_AVAILABILITY.",
        )
    if first.reason is Reason.NOT_EXPORTED:
        problem = f"that {basename(first.library)} does not export"
        if isinstance(first.provider, File) and not subject.plan.tree.owns(first.provider):
            advice = (
                f"Build against this version of {first.provider.name}, or require the one used."
            )
            return problem, advice, ""
        return problem, "Ship the build of that library that it was linked against.", ""
    if providers:
        problem = f"probably from {listing(providers)}, which was not given"
        return problem, f"Pass {listing(providers)} with --with, or use --fetch-dependencies.", ""
    if first.reason is not Reason.NOWHERE:
        problem = "by flat lookup that only a system framework can supply"
        return problem, "Link the framework, so that the linker checks the name.", ""
    return (
        f"that neither the artifact, {subject.plan.host} nor macOS defines",
        "Link the library that defines them. The linker skips a library built for another "
        "architecture with only a warning, and `-undefined dynamic_lookup` hides the result.",
        "To prevent it, link with -Wl,-fatal_warnings.",
    )


def _missing_entry_symbols(subject: Subject) -> Iterator[Finding]:
    faults = [
        Fault(entry.file, subject.weigh(subject.usage(entry)), ("entry",), entry.needs_export)
        for entry in subject.plan.entries
        if entry.needs_export
    ]
    for group in subject.group(RULE.id, faults):
        yield subject.finding(
            RULE.id,
            group,
            message=f"{who(group, 'does', 'do')} not export what {subject.plan.host} calls first",
            symbols=tuple(fault.data for fault in group),
            details=(Detail("users see", "dynamic module does not define module export function"),),
            advice="Give the file the name of the module that it defines, and export that symbol.",
        )


RULE = Rule(
    "missing-symbol",
    summary="A binary imports a symbol that its library, a companion or macOS does not export.",
    cause="It was built against another version of a library, or against newer headers than the "
    "system has; or `-undefined dynamic_lookup` let the link succeed with a library left out. "
    "Since Xcode 14, chained fixups bind such symbols at load and not at their first call. Python "
    "always did, so that change is no fault in an extension.",
    severity="An error when the load fails on a macOS in the gate. A warning when it fails only "
    "on an older one, only at the first call, or when a framework or an absent companion may have "
    "the symbol. Weak imports, and symbols whose history is unknown, are never reported.",
    remedy="Link the missing library, match the version that is shipped or required, or build "
    "with the SDK's headers and a deployment target.",
    check=_check,
)
