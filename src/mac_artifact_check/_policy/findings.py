"""Groups graded faults and builds a `Finding` for each group. Nothing else builds one."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import chain
from typing import Any, NamedTuple, TypeVar

from mac_artifact_check._doubts.settings import SettingDoubt
from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._model import Detail, Finding
from mac_artifact_check._policy.grade import Grade, grade, reason
from mac_artifact_check._remedy.edits import Edit, Retag, Sign
from mac_artifact_check._remedy.shell import can_be_typed, shell_lines
from mac_artifact_check._settings import Settings, matches
from mac_artifact_check._text import without_versions
from mac_artifact_check._versions import EVERY_MACOS, FIRST_ARM64, MacOSRange, union, within

_Item = TypeVar("_Item")
_CERTIFICATE = (
    "`codesign --sign -` would replace the Developer ID signature, so put your own signing "
    "identity in place of the `-`."
)


class Ruling(NamedTuple):
    """A finding with the faults behind it, which later stages read in place of its words."""

    finding: Finding
    faults: tuple[Fault[Any], ...] = ()  # none for a finding from a stored report

    @property
    def edits(self) -> list[Edit]:
        return [edit for fault in self.faults for edit in fault.edits]


def rule_on(faults: Iterable[Fault[Any]], settings: Settings) -> list[Ruling]:
    """One ruling for each cause in each artifact, in the order that the faults came."""
    groups: dict[tuple[Grade, Hashable], list[Fault[Any]]] = defaultdict(list)
    for fault in faults:
        graded = grade(fault, settings)
        cause = () if fault.pooled and graded.severity != "error" else fault.cause
        # Ignored files go apart, so that ignoring one hides no other.
        globs = [each.path for each in settings.ignore if each.rule == fault.rule]
        ignored = all(matches(path, globs) for path in fault.paths)
        place = (fault.artifact, fault.component, ignored)
        groups[graded, (fault.rule, cause, fault.explain, fault.evidence, place)].append(fault)
    return [Ruling(_finding(group, graded), tuple(group)) for (graded, _), group in groups.items()]


def fingerprint(rule: str, *cause: str) -> str:
    """Identify a fault by its cause, without the version numbers that change each release."""
    text = "\0".join([rule, *map(without_versions, cause)])
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def cause_id(fault: Fault[Any]) -> str:
    return fingerprint(fault.rule, *fault.cause)


def _finding(group: Sequence[Fault[Any]], graded: Grade) -> Finding:
    first, fails = group[0], graded.severity != "note"
    words, macos = first.explain(group), _failing_versions(group)
    if not fails and SettingDoubt.NOT_CLAIMED in graded.doubts:
        words = words._replace(advice="Nothing needs to change.", prevention="")
    causes = sorted({fault.cause for fault in group})
    # A note's file works, or is never opened here, so it is left alone.
    edits = [edit for each in group if fails and can_be_typed(each.edits) for edit in each.edits]
    about_commands = " ".join(filter(None, _about_commands(first, edits)))
    return Finding(
        rule=first.rule,
        severity=graded.severity,
        severity_reason=reason(graded, macos),
        artifact=first.artifact,
        message=words.message,
        fingerprint=fingerprint(first.rule, *filter(None, [first.component]), *chain(*causes)),
        cause_id="" if causes[1:] else cause_id(first),
        paths=_joined(group, lambda fault: fault.paths),
        symbols=_joined(group, lambda fault: fault.symbols),
        macos=macos,
        details=_details(words, fails=fails),
        chain=first.chain,
        component=first.component,
        advice=f"{words.advice} {about_commands}".strip(),
        commands=shell_lines(edits),
        about_commands=about_commands,
        prevention=words.prevention,
        evidence=first.evidence,
    )


def _joined(
    group: Sequence[Fault[Any]], items: Callable[[Fault[Any]], Iterable[_Item]]
) -> tuple[_Item, ...]:
    return tuple(dict.fromkeys(chain.from_iterable(map(items, group))))


def _failing_versions(group: Sequence[Fault[Any]]) -> tuple[MacOSRange, ...]:
    macos = union(_joined(group, lambda fault: fault.macos)) or EVERY_MACOS
    claimed = MacOSRange(group[0].claimed_macos or FIRST_ARM64)
    return macos if macos == EVERY_MACOS else within(macos, claimed) or macos


def _details(words: Explanation, *, fails: bool) -> tuple[Detail, ...]:
    symptoms = (Detail("users see", words.users_see), Detail("users get", words.users_get))
    return tuple(each for each in (*words.details, *(symptoms if fails else ())) if each.text)


def _about_commands(fault: Fault[Any], edits: Sequence[Edit]) -> Iterable[str]:
    if any(isinstance(edit, Sign) and edit.has_certificate for edit in edits):
        yield _CERTIFICATE
    if edits and edits[0].container:
        yield f"Run the commands in the unpacked {edits[0].container[-1]}, then pack it again."
    elif not all(isinstance(edit, Retag) for edit in edits):
        yield fault.where_to_run
