"""Says in words who signed each app and program."""

from collections import defaultdict
from collections.abc import Iterator

from mac_artifact_check._model import Artifact, Signing
from mac_artifact_check._text import listing

_WITHOUT_A_NAME = {
    "unsigned": "not signed",
    "ad-hoc": "signed ad hoc (without a certificate)",
    "invalid": "a signature that does not verify",
    "unknown": "a certificate that could not be read",
}


def signing_lines(artifact: Artifact) -> Iterator[str]:
    """Yield one line for the parts of an artifact that are signed alike."""
    alike = defaultdict(list)
    for each in artifact.signing:
        alike[_how(each)].append(each.path or f"the {each.kind.replace('-', ' ')}")
    for how, names in alike.items():
        yield f"{listing(names)}: {how}"


def _how(signing: Signing) -> str:
    signer = _WITHOUT_A_NAME.get(signing.signature, signing.signer)
    if signing.signature == "other-certificate":
        signer += " (not a certificate that Gatekeeper trusts)"
    ticket = "notarized and stapled" if signing.stapled else "no notarization ticket stapled"
    return "; ".join(filter(None, (signer, "hardened runtime" * signing.hardened_runtime, ticket)))
