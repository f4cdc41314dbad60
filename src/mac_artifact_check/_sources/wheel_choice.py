"""Which of a release's wheels are meant for an Apple Silicon Mac, going by their names."""

import re
from collections.abc import Iterator, Mapping
from functools import cache

from packaging import tags
from packaging.specifiers import InvalidSpecifier, SpecifierSet

from mac_artifact_check._platforms import platform_in
from mac_artifact_check._versions import NEWEST_KNOWN

_PYTHON_MINORS = range(19, 7, -1)  # 3.8 was the first to run on Apple Silicon


def tags_of(name: str) -> tuple[str, str, str]:
    """The Python, ABI and platform parts of a wheel's name; empty for any other file."""
    match = re.search(r"-([^-]+)-([^-]+)-([^-]+)\.whl$", name.lower())
    return (match[1], match[2], match[3]) if match else ("", "", "")


def claims_apple_silicon(name: str) -> bool:
    """Whether it is meant for such a Mac, even by a tag that no installer takes."""
    return any(
        platform == "any" or _is_arm64_mac(platform) for platform in tags_of(name)[2].split(".")
    )


def _is_arm64_mac(platform: str) -> bool:
    named = platform_in(platform)
    # In a wheel's tag, `universal` and `fat` are older mixes of Intel and PowerPC.
    return named.mac and (named.arm64 or "universal2" in platform)


def best_wheel(requires_python: Mapping[str, str | None], python_tag: str) -> str | None:
    """The one that pip prefers among these file names, on the newest Python that the tag allows."""
    wheels = {
        name: tags.parse_tag("-".join(tags_of(name)))
        for name in requires_python
        if claims_apple_silicon(name)
    }
    for interpreter, minor, threading in _pythons(python_tag) if wheels else ():
        ranks = _ranks(interpreter, minor, threading)
        fitting = [
            (-ranks[tag], name)
            for name, offered in wheels.items()
            for tag in offered
            if tag in ranks and _allows(requires_python[name], minor)
        ]
        if fitting:
            return max(fitting)[1]
    return None


def _pythons(python_tag: str) -> Iterator[tuple[str, int, str]]:
    exact = re.match(r"(cp|pp)3(\d+)", python_tag)
    if exact and "abi3" not in python_tag:
        yield exact[1], int(exact[2]), "t" if python_tag.endswith("t") else ""
    else:
        floor = int(exact[2]) if exact else 0
        yield from (("cp", minor, "") for minor in _PYTHON_MINORS if minor >= floor)


@cache
def _ranks(interpreter: str, minor: int, threading: str) -> dict[tags.Tag, int]:
    platforms = list(tags.mac_platforms((NEWEST_KNOWN.major, 0), "arm64"))
    python = f"{interpreter}3{minor}"
    own = (
        tags.cpython_tags((3, minor), [python + threading], platforms)
        if interpreter == "cp"
        else tags.generic_tags(python, [f"pypy3{minor}_pp73"], platforms)
    )
    supported = dict.fromkeys((*own, *tags.compatible_tags((3, minor), python, platforms)))
    return {tag: rank for rank, tag in enumerate(supported)}


def _allows(requires_python: str | None, minor: int) -> bool:
    try:
        allowed = SpecifierSet(requires_python or "")
    except InvalidSpecifier:
        return True  # as pip has it
    return any(allowed.contains(f"3.{minor}.{micro}") for micro in (0, 99))
