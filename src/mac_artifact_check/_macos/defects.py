"""On which macOS versions dyld refuses a structural oddity."""

from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from mac_artifact_check._versions import MacOS, MacOSRange, union


class Refusal(NamedTuple):
    problem: str
    message: str  # dyld's own
    refused_on: tuple[MacOSRange, ...]
    suspected_on: tuple[MacOSRange, ...]


@cache
def _table() -> dict[str, Any]:
    import tomllib

    return tomllib.loads((Path(__file__).parent / "data" / "defects.toml").read_text("utf-8"))


def _as_dyld_reads(sdk: MacOS) -> MacOS:
    """dyld compares release years: an SDK below 10 underflows, and 16 to 25 count on from 26."""
    if sdk.major < 10:
        return MacOS(9999)
    if sdk.major == 10 and sdk.minor >= 16:
        return MacOS(sdk.minor - 5)
    return MacOS(sdk.major + 10, sdk.minor) if 16 <= sdk.major <= 25 else sdk


@cache
def refusal(
    kind: str, detail: str, sdk: MacOS, *, executable: bool, linked: bool = False
) -> Refusal:
    """Where the flaw stops a load. A `linked` file is reached only through another's links."""
    row, sdk = _table()[kind], _as_dyld_reads(sdk)
    gates = row.get("executables" if executable else "libraries", {})
    if linked and row.get("unless-linked"):
        gates = {}
    refused, suspected = [], []
    for start, end in pairwise([*gates, None]):
        assert start
        span = MacOSRange(MacOS.parse(start), MacOS.parse(end).previous() if end else None)
        if sdk >= MacOS.parse(gates[start]):
            refused.append(span)
        elif "suspect-sdk" in row and sdk >= MacOS.parse(row["suspect-sdk"]) and not executable:
            suspected.append(span)
    problem, message = row["problem"].format(detail), row["message"].format(detail)
    return Refusal(problem, message, union(refused), union(suspected[:1]))
