"""The error that an editor raises for an unsafe edit, and the reasons that several give."""

CERTIFICATE = (
    "it is signed with a certificate, such as a Developer ID, and that signature would be lost; "
    "pass `--drop-signature` to allow that"
)
SIGNED_JAR = (
    "the jar is signed, and any change would break its signature; "
    "pass `--drop-signature` to remove that, and sign the jar again afterwards"
)


def sealed(bundle: str) -> str:
    return f"the bundle {bundle} is signed as a whole, and `fix` leaves such bundles alone"


class RefusedError(Exception):
    """An edit cannot be made safely. The message is a clause about the file that says why."""
