"""Turns what a program's signature forbids it into faults."""

from collections.abc import Iterator, Sequence
from posixpath import basename
from typing import NamedTuple

from mac_artifact_check._doubts import Doubt
from mac_artifact_check._doubts.apps import LaunchDoubt
from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._formats.package import File
from mac_artifact_check._loaders.apps.launch import ALLOW_JIT, NO_LIBRARY_VALIDATION
from mac_artifact_check._loaders.apps.restrictions import Blocked, Restriction
from mac_artifact_check._loaders.apps.toolchain import Toolchain
from mac_artifact_check._loaders.dyld import Load
from mac_artifact_check._model import Detail
from mac_artifact_check._rules.apps import advice
from mac_artifact_check._rules.core.inspection import Inspection
from mac_artifact_check._text import listing, upper_first

_DOUBTS: dict[Restriction, Doubt] = {
    Restriction.PLUG_IN: LaunchDoubt.PLUG_IN,
    Restriction.LIKELY_JIT: LaunchDoubt.MAY_NOT_COMPILE,
    Restriction.UNGRANTED_IDENTIFIER: LaunchDoubt.NOT_KNOWN_TO_STOP,
    Restriction.PROFILE_UNREADABLE: LaunchDoubt.NOT_KNOWN_TO_STOP,
    Restriction.PROFILE_EXPIRED: LaunchDoubt.NOT_KNOWN_TO_STOP,
    Restriction.PROFILE_FOR_OTHERS: LaunchDoubt.NOT_KNOWN_TO_STOP,
}
_PROFILE_FAULTS = {
    Restriction.PROFILE_UNREADABLE: "cannot be read",
    Restriction.PROFILE_EXPIRED: "has expired",
    Restriction.PROFILE_FOR_OTHERS: "is for a different signing certificate",
}


class _Stopped(NamedTuple):
    program: File
    blocked: Blocked
    toolchain: Toolchain


def launch_faults(rule: str, inspection: Inspection, load: Load) -> Iterator[Fault[_Stopped]]:
    program = load.entry.file
    for blocked in inspection.signed_code.blocked(load):
        doubt = _DOUBTS.get(blocked.restriction)
        yield inspection.fault(
            rule,
            program,
            _explain,
            _Stopped(program, blocked, inspection.signed_code.toolchain(program.path)),
            (blocked.restriction.name, *blocked.teams),
            doubts=(doubt,) if doubt else (),
        )


def _explain(group: Sequence[Fault[_Stopped]]) -> Explanation:
    program, blocked, toolchain = group[0].data
    programs = listing(basename(each.data.program.name) for each in group)
    subjects = listing(basename(name) for each in group for name in each.data.blocked.subjects)
    how = advice.ENTITLEMENTS[toolchain]
    if blocked.restriction in (Restriction.LINKED_LIBRARY, Restriction.PLUG_IN):
        own, other = (team or "none" for team in blocked.teams)
        mend = (
            "sign the program and its libraries with one certificate from Apple, or add the "
            f"entitlement {NO_LIBRARY_VALIDATION}. {how}"
        )
        if not blocked.teams[0]:
            turn_off = f"turn the hardened runtime off: {advice.NO_HARDENING[toolchain]}"
            mend = f"if you sign ad hoc, {turn_off}. To keep it on, {mend}"
        return Explanation(
            f"{programs} cannot load {subjects}: the hardened runtime allows only libraries that "
            "the same developer team signed",
            upper_first(mend),
            (Detail("Team IDs", f"{own} in the program, and {other} in the library"),),
            users_see="mapping process and mapped file (non-platform) have different Team IDs",
        )
    if blocked.restriction in (Restriction.JIT, Restriction.LIKELY_JIT):
        is_v8 = toolchain is Toolchain.ELECTRON
        return Explanation(
            f"The hardened runtime does not let {programs} run {subjects} code",
            f"Add the entitlement {ALLOW_JIT}. {how}",
            users_see="Failed to reserve virtual memory for CodeRange" if is_v8 else "",
            users_get="" if is_v8 else "a crash as soon as it starts",
        )
    if blocked.restriction in _PROFILE_FAULTS:
        what = f"The provisioning profile {subjects} {_PROFILE_FAULTS[blocked.restriction]}"
        mend = "Make a new Developer ID profile for your certificate."
    else:
        what = f"No provisioning profile allows {programs} to use the entitlement {subjects}"
        mend = "Remove the entitlement, or ship a Developer ID profile that grants it."
    if "/Contents/" not in program.path:
        mend += " Only an app can carry a profile."
        return Explanation(what, mend, users_see="Killed: 9")
    return Explanation(
        what,
        f"{mend} {advice.PROFILE[toolchain]}",
        users_see=f"The application “{basename(program.path)}” can’t be opened.",  # noqa: RUF001
    )
