from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from posixpath import basename
from typing import Any

from mac_artifact_check._doubts import Doubt
from mac_artifact_check._doubts.links import SymbolDoubt
from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._formats.package import File
from mac_artifact_check._loaders.plan import Role, Suppliers, Usage
from mac_artifact_check._loaders.symbols import Reason, Unbound
from mac_artifact_check._macho.facts import EXECUTABLE_ORDINAL, FLAT_ORDINAL, WEAK_ORDINAL
from mac_artifact_check._macos.symbols import introduced, is_lower_bound
from mac_artifact_check._model import Detail
from mac_artifact_check._remedy.edits import Edit, LinkProvider
from mac_artifact_check._rules.binaries.retag import for_later_macos
from mac_artifact_check._rules.binaries.too_new import follows_from_target
from mac_artifact_check._rules.core.inspection import Inspection
from mac_artifact_check._rules.core.rule import Rule
from mac_artifact_check._rules.core.wording import who
from mac_artifact_check._rules.links.explain import ask_for
from mac_artifact_check._rules.wheels.code import code_faults
from mac_artifact_check._text import count, listing
from mac_artifact_check._versions import EVERY_MACOS, FIRST_ARM64, MacOSRange

Faults = Sequence[Fault[Unbound]]

_XCODE_14 = (
    "since Xcode 14, such a symbol is looked up when the file loads, and no longer at its first "
    "call; linking with `-Wl,-no_fixup_chains` restores the old behavior"
)
_LIBCXX = "/usr/lib/libc++.1.dylib"

_UNDEFINED = (Reason.NOWHERE, Reason.NOT_LOADED, Reason.PERHAPS_NOT_LOADED)
_BY_ORDINAL = {
    WEAK_ORDINAL: (
        "that a library had when it was built, but that no loaded file defines now",
        "Ship the same build of each library that it was linked against. Another build may leave "
        "out symbols like these, which come from C++ templates and inline functions.",
    ),
    EXECUTABLE_ORDINAL: (
        "that it expects from the program that loads it, but that the program lacks",
        "Link the library that defines them. With `-bundle_loader`, only the program is searched.",
    ),
}
_BY_REASON = {
    Reason.PERHAPS_NOT_LOADED: SymbolDoubt.LIBRARY_MAY_BE_OPENED,
    Reason.PERHAPS_SYSTEM: SymbolDoubt.FRAMEWORK_MAY_HAVE_IT,
    Reason.PROBABLY_SYSTEM: SymbolDoubt.APPLE_NAME,
}


def _check(inspection: Inspection) -> Iterator[Fault[Any]]:
    yield from _unbound_imports(inspection)
    yield from code_faults(inspection, RULE.id)
    explain = partial(_explain_entry, inspection.ecosystem.host)
    for entry in inspection.plan.entries:
        if entry.needs_export:
            fields = {"routes": (inspection.route(entry),), "symbols": (entry.needs_export,)}
            yield inspection.fault(RULE.id, entry.file, explain, None, ("entry",), **fields)
    if inspection.ecosystem.on_class_path:
        from mac_artifact_check._rules.jars import bindings

        yield from bindings.check(inspection)


def _unbound_imports(inspection: Inspection) -> Iterator[Fault[Unbound]]:
    """One fault for each file and cause, led by the symbol that needs the newest macOS."""
    oldest, explain = inspection.oldest_claimed, partial(_explain, inspection)
    unbound = [
        each
        for each in inspection.unbound
        if not (each.introduced and each.introduced <= oldest)
        and not follows_from_target(inspection, each.importer, each.introduced)
    ]
    unbound.sort(key=lambda each: each.introduced or FIRST_ARM64, reverse=True)
    # Once a package is seen to lean on another's exports, any name of its may come from there.
    undefined = [each for each in unbound if each.reason in _UNDEFINED]
    nowhere = sorted({each.symbol.name for each in undefined})
    importers = list({each.importer.path: each.importer for each in undefined}.values())
    suppliers = inspection.plan.symbol_suppliers(nowhere, importers) if nowhere else None
    alike: dict[object, list[Unbound]] = defaultdict(list)
    for each in unbound:
        in_gate = (each.introduced or oldest) > inspection.gate.first
        is_lazy = each.is_lazy(inspection.plan)
        alike[each.importer.path, each.reason, each.library, in_gate, is_lazy].append(each)
    for group in alike.values():
        first, since = group[0], group[0].introduced
        awaited = suppliers if first.reason in _UNDEFINED else None
        doubts = list(_doubts(inspection, first, awaited))
        if first.reason in _UNDEFINED and _has_working_build(inspection, first.importer, importers):
            doubts.append(SymbolDoubt.OTHER_BUILD)
        yield inspection.fault(
            RULE.id,
            first.importer,
            explain,
            first,
            (first.reason.name, basename(first.library)),
            doubts=tuple(doubts),
            macos=(MacOSRange(oldest, since.previous()),) if since else EVERY_MACOS,
            symbols=tuple(each.symbol.name for each in group),
            edits=() if awaited else _edits(inspection, group),
            awaits=awaited and awaited.names,
            chain=(*first.load.chain(first.importer), *filter(None, [first.library])),
        )


def _has_working_build(inspection: Inspection, file: File, lacking: Sequence[File]) -> bool:
    """A wheel may hold a module for each version of a companion, and import the one that fits."""
    plan = inspection.plan
    if all(map(plan.tree.owns, plan.tree.binaries)):
        return False
    return any(each.arm64 and each not in lacking for each in plan.other_builds(file))


def _edits(inspection: Inspection, group: Sequence[Unbound]) -> tuple[Edit, ...]:
    importer, since, ecosystem = group[0].importer, group[0].introduced, inspection.ecosystem
    if since:
        return for_later_macos(inspection, since)
    if group[0].reason is not Reason.NOWHERE or ecosystem.on_class_path or ecosystem.is_one_file:
        return ()
    symbols = tuple(each.symbol.name for each in group)
    return LinkProvider(*inspection.locate(importer.member), symbols), inspection.sign(importer)


def _doubts(inspection: Inspection, unbound: Unbound, awaited: Suppliers | None) -> Iterator[Doubt]:
    if awaited:
        yield awaited.doubt
    if unbound.reason in _BY_REASON:
        yield _BY_REASON[unbound.reason]
    if unbound.is_lazy(inspection.plan):
        yield SymbolDoubt.FIRST_CALL
    if (
        unbound.reason is Reason.NOWHERE
        and unbound.load.entry.role is Role.LIBRARY
        and inspection.file_usage(unbound.importer) is Usage.UNMENTIONED
        and inspection.prediction.core_loads
    ):
        yield SymbolDoubt.HOST_MAY_HAVE_IT


def _explain(inspection: Inspection, group: Faults) -> Explanation:
    first, image = group[0].data, group[0].data.importer.image
    number = len({symbol for fault in group for symbol in fault.symbols})
    seen = f"symbol not found in flat namespace '{first.symbol.name}'"
    if first.is_lazy(inspection.plan):
        seen = "missing symbol called, at the first call"
    elif first.symbol.ordinal != FLAT_ORDINAL:
        seen = f"Symbol not found: {first.symbol.name}"
    # Xcode 14's change matters only where the host binds lazily, which Python never does.
    is_new = image and image.chained_fixups and first.has_lazy_host(inspection.plan)
    problem, advice, prevention = _wording(inspection, first, group[0].awaits or ())
    return Explanation(
        f"{who(group, 'needs', 'need')} {count(number, 'symbol')} {problem}",
        advice,
        details=(
            Detail("why now", _XCODE_14 if is_new and first.symbol.ordinal == FLAT_ORDINAL else ""),
        ),
        users_see=seen,
        prevention=prevention,
    )


def _wording(
    inspection: Inspection, first: Unbound, providers: Sequence[str]
) -> tuple[str, str, str]:
    """Returns the end of the headline, the advice and the prevention."""
    if first.reason is Reason.TOO_NEW:
        return _too_new(inspection, first)
    if first.reason is Reason.NOT_EXPORTED:
        problem = f"that {basename(first.library)} does not have"
        if isinstance(first.provider, str):
            problem = f"that {first.provider} lacks, which macOS loads in place of {first.library}"
            return problem, "Put the library that it was linked against in the package.", ""
        if isinstance(first.provider, File) and not inspection.plan.tree.owns(first.provider):
            advice = (
                f"Build against this version of {first.provider.name}, or require the version "
                "that you built against."
            )
            return problem, advice, ""
        return problem, "Ship the same build of that library that it was linked against.", ""
    if isinstance(first.provider, File):
        name = first.provider.name
        return f"from {name}, which nothing is seen to load", f"Link it to {name}.", ""
    if providers:
        problem = f"that may come from {listing(providers)}, which is not part of this check"
        return problem, ask_for(providers, inspection), ""
    if first.reason is not Reason.NOWHERE:
        problem = "that may come from a framework of macOS, though no framework is named for them"
        return problem, "Link the framework, so that macOS is sure to load it.", ""
    if first.symbol.ordinal in _BY_ORDINAL:
        return *_BY_ORDINAL[first.symbol.ordinal], ""
    return (
        f"that nothing defines: not this package, not {inspection.ecosystem.host} and not macOS",
        "Link the library that defines them. If you already do, check that your copy has arm64 "
        "code, since the linker skips an Intel library with only a warning.",
        "To prevent it, link with `-Wl,-fatal_warnings`.",
    )


def _too_new(inspection: Inspection, first: Unbound) -> tuple[str, str, str]:
    name, library = first.symbol.name, basename(first.library) or "the system"
    problem = f"that {library} lacks before macOS {first.introduced}"
    if is_lower_bound(name):
        problem += ", and may lack in later versions too"
    advice = (
        f"Build every part for macOS {inspection.oldest_claimed} (its deployment target, "
        "MACOSX_DEPLOYMENT_TARGET)"
    )
    prevention = "To prevent it, compile with `-Werror=unguarded-availability-new`"
    if introduced(_LIBCXX, name):
        return (
            problem,
            f"{advice}, with the C++ headers in Apple's SDK and not Homebrew's or conda's.",
            f"{prevention}, and do not define _LIBCPP_DISABLE_AVAILABILITY.",
        )
    advice += ", and do not call newer functions, even if a configure test finds them."
    return problem, advice, f"{prevention}."


def _explain_entry(host: str, group: Sequence[Fault[None]]) -> Explanation:
    return Explanation(
        f"{who(group, 'does', 'do')} not export the function that {host} calls to start it",
        "Name the file after the module that it defines, and export that function.",
        users_see="dynamic module does not define module export function",
    )


RULE = Rule(
    "missing-symbol",
    summary="A binary needs a function or variable (a symbol) that nothing supplies.",
    cause="It was built against another version of a library, or `-undefined dynamic_lookup` let "
    "the build succeed with a library left out. Users see `Symbol not found`.",
    severity="An error when loading fails on a checked macOS. A warning when it fails only on an "
    "older one or at the first call, or when a framework or a package outside the check may have "
    "the symbol.",
    remedy="Link the missing library, or build against the version that users get.",
    check=_check,
)
