"""Compares the tags in a wheel's WHEEL file with those in its file name."""

import re
from typing import NamedTuple

from packaging.tags import parse_tag

from mac_artifact_check._formats.package import Package
from mac_artifact_check._formats.wheel import metadata_member
from mac_artifact_check._formats.wheel_tags import claims_in_name

# A tag with dots stands for every combination of its parts, so their number is limited.
_PART = r"\w{1,64}(?:\.\w{1,64}){0,7}"
_TAG_LINE = re.compile(rf"(?aim)^tag:[ \t]*({_PART}-{_PART}-{_PART})\s*?$")
_MOST_TAGS = 64


class RecordedTags(NamedTuple):
    tags: tuple[str, ...]
    fit_apple_silicon: bool  # some Apple Silicon Mac accepts one of them


def contradicting_tags(wheel: Package) -> RecordedTags | None:
    """The tags in the WHEEL file, if it has any and they are not those of the file name."""
    member = (metadata_member(wheel) or "").removesuffix("METADATA") + "WHEEL"
    if not any(file.member == member for file in wheel.files.values()):
        return None
    lines = _TAG_LINE.findall(wheel.read_member(member).decode("utf-8-sig", "replace"))[:_MOST_TAGS]
    named = "-".join(wheel.origin.name[: -len(".whl")].split("-")[-3:])
    if not lines or {tag for line in lines for tag in parse_tag(line)} == parse_tag(named):
        return None
    return RecordedTags(tuple(lines), any(map(_fits, lines)))


def _fits(tag: str) -> bool:
    return any(target.apple_silicon for target in claims_in_name(f"any-0-{tag}.whl").targets)
