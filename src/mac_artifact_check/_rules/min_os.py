from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from mac_artifact_check._doubts.binaries import BinaryDoubt
from mac_artifact_check._doubts.links import SymbolDoubt
from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._formats.package import File
from mac_artifact_check._loaders.dyld import runs_on_mac
from mac_artifact_check._model import Detail
from mac_artifact_check._rules.binaries.metal import metal_faults
from mac_artifact_check._rules.binaries.retag import for_later_macos
from mac_artifact_check._rules.binaries.too_new import NewerUse, newer_uses
from mac_artifact_check._rules.core.build_advice import build_advice
from mac_artifact_check._rules.core.inspection import Inspection
from mac_artifact_check._rules.core.rule import Rule
from mac_artifact_check._rules.core.wording import who
from mac_artifact_check._text import listing
from mac_artifact_check._versions import MacOS, MacOSRange


class _Built(NamedTuple):
    file: File
    minos: MacOS
    uses: Sequence[NewerUse]


def _check(inspection: Inspection) -> Iterator[Fault[Any]]:
    explain, uses = partial(_explain, inspection), newer_uses(inspection)
    for file in filter(runs_on_mac, inspection.prediction.files):
        minos = file.arm64 and file.arm64.minos
        if minos and minos > inspection.oldest_claimed:
            built = _Built(file, minos, uses.get(file.path, ()))
            yield inspection.fault(
                RULE.id,
                file,
                explain,
                built,
                symbols=tuple(use.symbol for use in built.uses if use.symbol),
                libraries=tuple(use.library for use in built.uses if not use.symbol),
                edits=for_later_macos(inspection, minos),
                **_weight(inspection, built),
            )
    yield from metal_faults(inspection, RULE.id)


def _weight(inspection: Inspection, built: _Built) -> dict[str, Any]:
    """Returns where it fails and how surely, by the worse of the file's target and its imports."""
    oldest, first_checked = inspection.oldest_claimed, inspection.gate.first
    fields: dict[str, Any] = {"macos": (MacOSRange(oldest, built.minos.previous()),)}
    if inspection.settings.min_macos and built.minos > first_checked:
        return fields
    promised = inspection.package.claims.min_macos or first_checked
    keeps_promise = built.minos.major <= promised.major
    worst = next((use for use in built.uses if not use.lazy), None) or next(iter(built.uses), None)
    if worst and (worst.since > first_checked or keeps_promise):
        doubts = (SymbolDoubt.FIRST_CALL,) * worst.lazy
        return {"macos": (MacOSRange(oldest, worst.since.previous()),), "doubts": doubts}
    # It is no error whichever code opens the file, so that code need not be read.
    fields["routes"] = ()
    if keeps_promise:
        states_one = inspection.package.claims.min_macos
        fields["doubts"] = (BinaryDoubt.SAME_MAJOR if states_one else BinaryDoubt.NONE_PROMISED,)
    elif built.minos > first_checked:
        fields["doubts"] = (BinaryDoubt.NO_MINIMUM_SET,)
    return fields


def _explain(inspection: Inspection, group: Sequence[Fault[_Built]]) -> Explanation:
    versions = sorted({fault.data.minos for fault in group})
    floor, first_checked = inspection.oldest_claimed, inspection.gate.first
    against = f"the package says it supports macOS {floor}"
    if inspection.settings.min_macos and versions[0] > first_checked:
        floor, against = first_checked, f"`--min-macos` is {first_checked}"
    elif not inspection.package.claims.min_macos:
        against = "the package does not say which macOS it needs"
    words = Explanation(
        f"{who(group, 'is', 'are')} built for macOS {listing(map(str, versions))}, but {against}",
        f"Build every part for macOS {floor} (its deployment target), or state that the package "
        f"needs macOS {versions[-1]}.",
        prevention=build_advice(group[0].data.file).deployment_target,
    )
    uses = sorted((use for fault in group for use in fault.data.uses), reverse=True)
    # With this doubt, what the file is seen to use is not what the finding is about.
    if not uses or BinaryDoubt.NO_MINIMUM_SET in group[0].doubts:
        return words._replace(
            users_get="a `Symbol not found` error, if the code uses something their macOS lacks"
        )
    newest = {use.library or "the system": use.since for use in reversed(uses)}
    needs = (Detail("needs", f"macOS {since}, for its use of {n}") for n, since in newest.items())
    _, library, symbol, _ = uses[0]
    seen = f"Symbol not found: {symbol}" if symbol else f"Library not loaded: {library}"
    return words._replace(details=tuple(needs), users_see=seen)


RULE = Rule(
    "min-os",
    summary="A binary or a requirement needs a newer macOS than the package says it supports.",
    cause="Unless told otherwise, the compiler builds for the build machine's macOS. An older "
    "macOS still loads the file, but fails with `Symbol not found` if it uses something newer. "
    "Metal refuses newer GPU code outright.",
    severity="An error when the file is seen to use something that a checked macOS lacks, or is "
    "built for a later macOS than your `--min-macos`. Otherwise a warning, or a note when only "
    "the minor version is newer.",
    remedy="Set `MACOSX_DEPLOYMENT_TARGET` for every part of the build, or state a higher minimum.",
    check=_check,
)
