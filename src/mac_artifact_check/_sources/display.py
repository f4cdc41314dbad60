"""How a spec is shown in messages and reports."""

import re

from mac_artifact_check._clients.addresses import redact, rewrite_qualifier_addresses
from mac_artifact_check._text import printable


def display(spec: str) -> str:
    """The spec on one line, without the credentials and signatures that an address can hold."""
    spec = spec.strip()
    if spec.lower().startswith("pkg:"):
        return printable(rewrite_qualifier_addresses(spec, redact))
    return redact(spec) if re.match(r"[\w+.-]+://", spec) else printable(spec)
