"""Turns the breaks in a release asset's seals into faults."""

from collections.abc import Iterator, Sequence
from posixpath import basename
from typing import NamedTuple

from mac_artifact_check._doubts import Doubt
from mac_artifact_check._doubts.apps import SealDoubt
from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._loaders.apps.breaks import Break, Damage
from mac_artifact_check._loaders.apps.downloads import SignedItem
from mac_artifact_check._loaders.apps.places import Arrival
from mac_artifact_check._loaders.apps.toolchain import Toolchain
from mac_artifact_check._model import Detail
from mac_artifact_check._rules.apps import advice
from mac_artifact_check._rules.apps.names import NOT_VERIFIED, dialog_name, title
from mac_artifact_check._rules.apps.seal_words import WORDS
from mac_artifact_check._rules.core.inspection import Inspection
from mac_artifact_check._text import listing, shell_path

_REFUSAL = "macOS refuses to open it once a browser has downloaded it"


class _Broken(NamedTuple):
    download: SignedItem
    found: Break
    toolchain: Toolchain
    name: str  # as macOS shows it


def seal_faults(rule: str, inspection: Inspection) -> Iterator[Fault[_Broken]]:
    must_be_notarized = inspection.settings.signing == "notarized"
    for download in inspection.signed_code.downloads:
        for found in dict.fromkeys(download.breaks):
            toolchain = inspection.signed_code.toolchain(download.path)
            yield Fault(
                rule,
                (found.damage.name, download.path),
                _Broken(download, found, toolchain, dialog_name(download, inspection)),
                _explain,
                inspection.artifact,
                paths=(found.path,) if found.path else (),
                doubts=tuple(_doubts(download, found.damage, must_be_notarized)),
            )


def _doubts(download: SignedItem, damage: Damage, must_be_notarized: bool) -> Iterator[Doubt]:
    if damage is Damage.INLINE_ATTRIBUTES:
        yield SealDoubt.ONLY_UNZIP
    if must_be_notarized:  # the notary refuses a broken seal wherever it lies
        return
    if download.arrival is not Arrival.DOWNLOADED:
        yield SealDoubt.INSTALLED if download.arrival is Arrival.INSTALLED else SealDoubt.BURIED
    if damage is Damage.PARTLY_LINKER_SIGNED:
        yield SealDoubt.COUNTS_AS_UNSIGNED


def _explain(group: Sequence[Fault[_Broken]]) -> Explanation:
    download, found, toolchain, name = group[0].data
    if download.kind != "app":
        return Explanation(
            f"The signature of {title(download)} does not match its contents",
            "Sign it last, and change nothing in it afterwards.",
            users_get=_REFUSAL,
        )
    words = WORDS[found.damage]
    inside = (each.data.found.path.removeprefix(f"{download.path}/") for each in group)
    files = "it" if found.path == download.path else listing(inside)
    sign = advice.SEAL[toolchain].replace("{app}", shell_path(basename(download.path)))
    explanation = Explanation(
        f"{download.path} {words.verdict}: {words.what.format(files=files)}",
        " ".join(filter(None, (words.first_step, sign if words.needs_signing else ""))),
        (Detail("codesign says", words.codesign_says),),
    )
    if download.arrival is Arrival.INSTALLED:
        return explanation
    if found.damage is Damage.PARTLY_LINKER_SIGNED:
        return explanation._replace(users_see=NOT_VERIFIED.format(name=name))
    if words.is_invalid:
        return explanation._replace(users_see=f"“{name}” is damaged and can’t be opened.")  # noqa: RUF001
    return explanation._replace(users_get=_REFUSAL)
