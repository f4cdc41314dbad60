"""Turns who signed each download, and whether it is stapled, into faults."""

from collections.abc import Iterator, Sequence

from mac_artifact_check._codesign.identity import DEVELOPER_IDS, SignerKind
from mac_artifact_check._doubts import Doubt
from mac_artifact_check._doubts.apps import SigningDoubt
from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._loaders.apps.downloads import ACCEPTED, SignedItem
from mac_artifact_check._loaders.apps.places import Arrival
from mac_artifact_check._loaders.apps.tickets import Staple
from mac_artifact_check._rules.apps import advice
from mac_artifact_check._rules.apps.names import NOT_VERIFIED, dialog_name, how_signed, title
from mac_artifact_check._rules.core.inspection import Inspection
from mac_artifact_check._text import listing, upper_first

_STAPLE = "Once Apple has notarized it, run `xcrun stapler staple` on it, and do not sign it again."


def trust_faults(rule: str, inspection: Inspection) -> Iterator[Fault[Explanation]]:
    """Yield a fault for each download that lacks a Developer ID or a matching ticket.

    What an installer holds is left to the notary, and a disk image may go unsigned.
    """
    for download in inspection.signed_code.downloads:
        if download.arrival is Arrival.INSTALLED or download.signer.kind is SignerKind.UNKNOWN:
            continue
        for cause, words, doubts in _judge(download, inspection):
            is_program = download.kind == "program"
            yield Fault(
                rule,
                (cause, download.signer.kind.name, "program" if is_program else download.path),
                words,
                _explain_together,
                inspection.artifact,
                paths=(download.path,) if download.path else (),
                doubts=doubts,
            )


def _judge(
    download: SignedItem, inspection: Inspection
) -> Iterator[tuple[str, Explanation, tuple[Doubt, ...]]]:
    kind, intent = download.signer.kind, inspection.settings.signing
    is_accepted = kind in ACCEPTED and not download.unaccepted
    if kind is SignerKind.DEVELOPER_ID_INSTALLER and download.kind != "installer":
        is_accepted = False
    if is_accepted or download.staple is Staple.MATCHES:
        if kind in DEVELOPER_IDS:
            yield from _ticket(download)
    elif download.kind == "disk-image" or intent == "ad-hoc":
        return
    elif intent == "notarized":
        yield "unaccepted", _unaccepted(download, inspection), ()
    elif not download.breaks:  # a broken seal is reported already, and has a worse dialog
        is_opened = download.kind != "program" and download.arrival is Arrival.DOWNLOADED
        doubt = SigningDoubt.MAY_BE_MEANT if is_opened else SigningDoubt.NOT_QUARANTINED
        yield "unaccepted", _unaccepted(download, inspection), (doubt,)


def _unaccepted(download: SignedItem, inspection: Inspection) -> Explanation:
    if download.signer.kind in ACCEPTED and download.unaccepted:
        parts = listing(path.removeprefix(f"{download.path}/") for path in download.unaccepted)
        how = f"holds code that is not signed with a Developer ID ({parts})"
    else:
        how = how_signed(download.signer)
    return Explanation(
        f"{title(download) if download.path else upper_first(title(download))} {how}, so "
        "macOS blocks it once a browser has downloaded it",
        f"{_how_to_notarize(download, inspection)} {advice.PAID_ACCOUNT}",
        users_see=NOT_VERIFIED.format(name=dialog_name(download, inspection)),
    )


def _how_to_notarize(download: SignedItem, inspection: Inspection) -> str:
    if download.kind == "installer":
        return advice.NOTARIZE_INSTALLER
    if download.kind == "program":
        return advice.NOTARIZE_PROGRAM
    return advice.NOTARIZE[inspection.signed_code.toolchain(download.path)]


def _ticket(download: SignedItem) -> Iterator[tuple[str, Explanation, tuple[Doubt, ...]]]:
    name = title(download)
    if download.staple is Staple.STALE:
        words = Explanation(
            f"The notarization ticket stapled to {name} does not match its code",
            f"This happens when it is signed after stapling. Send it to Apple again. {_STAPLE}",
            users_get="macOS blocks it, unless it was notarized again",
        )
        yield "stale", words, (SigningDoubt.MAY_BE_NOTARIZED_AGAIN,)
    elif download.staple is Staple.NONE:
        words = Explanation(
            f"The notarization of {name} could not be confirmed, as no ticket is stapled to it",
            "A program on its own cannot be stapled." if download.kind == "program" else _STAPLE,
        )
        yield "no-ticket", words, (SigningDoubt.MAY_BE_NOTARIZED,)


def _explain_together(group: Sequence[Fault[Explanation]]) -> Explanation:
    """Word one finding for all of an archive's programs, by the first of them."""
    words = group[0].data
    if others := listing(path for fault in group[1:] for path in fault.paths):
        return words._replace(message=f"{words.message}. The same goes for {others}")
    return words
