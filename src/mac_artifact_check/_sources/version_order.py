"""How Maven and conda order versions."""

import re
from collections.abc import Iterable

_PADDED_LENGTH = 16
_MAVEN_QUALIFIERS = {
    **dict.fromkeys(("dev", "ea", "pre", "preview"), -6),  # custom to Maven, but never releases
    **dict.fromkeys(("alpha", "a"), -5),
    **dict.fromkeys(("beta", "b"), -4),
    **dict.fromkeys(("milestone", "m"), -3),
    **dict.fromkeys(("rc", "cr"), -2),
    "snapshot": -1,
    "sp": 1,
}
_MAVEN_RELEASE_WORDS = ("final", "ga", "release")

_Item = tuple[int, int, str]


def _tokens(text: str) -> list[str]:
    return re.findall(r"[0-9]{1,30}|[a-z]+", text.lower())


def _padded(items: Iterable[_Item], blank: _Item) -> tuple[_Item, ...]:
    found = tuple(items)
    return found + (blank,) * (_PADDED_LENGTH - len(found))


def _maven_words(version: str) -> list[str]:
    """Its qualifiers. A lone a, b or m stands for one only before a digit."""
    version = re.sub(r"(?<![a-z])([abm])(?![a-z0-9])", r"\1\1", version.lower())
    return [token for token in _tokens(version) if token not in _MAVEN_RELEASE_WORDS]


def maven_key(version: str) -> tuple[_Item, ...]:
    """1.0-alpha-1 < 1.0-rc1 < 1.0-SNAPSHOT < 1.0 = 1.Final < 1.0-sp < 1.0-jre < 1.0-1 < 1.0.1"""
    numbers, rest = re.findall(r"(?s)^([0-9.]*)(.*)", version)[0]
    leading = ((0, int(token), "") for token in _tokens(numbers))
    trailing = (
        (3 if int(word) else 0, int(word), "")
        if word.isdigit()
        else (_MAVEN_QUALIFIERS.get(word, 2), 0, "" if word in _MAVEN_QUALIFIERS else word)
        for word in _maven_words(rest)
    )
    return _padded(leading, (0, 0, "")) + _padded(trailing, (0, 0, ""))


def maven_is_prerelease(version: str) -> bool:
    return any(_MAVEN_QUALIFIERS.get(word, 0) < 0 for word in _maven_words(version))


def maven_flavour(version: str) -> list[str]:
    """What tells parallel lines of releases apart, as with 33.0-jre and 33.0-android."""
    return [w for w in _maven_words(version) if not w.isdigit() and w not in _MAVEN_QUALIFIERS]


def conda_key(version: str) -> list[tuple[_Item, ...]]:
    """1.1dev1 < 1.1a1 < 1.1.0rc1 < 1.1 = 1.1.0 < 1.1.post1 < 1.1.1 < 1!0.1"""
    epoch, _, rest = version.partition("+")[0].rpartition("!")
    parts = [epoch, *re.split(r"[._-]", rest)]
    parts += [""] * (_PADDED_LENGTH - len(parts))
    return [
        _padded(
            (
                (0, int(token), "")
                if token.isdigit()
                else ({"dev": -2, "post": 1}.get(token, -1), 0, token)
                for token in _tokens(f"0{part}")
            ),
            (0, 0, ""),
        )
        for part in parts
    ]


def conda_is_prerelease(version: str) -> bool:
    """A letter at the very end, as in openssl 1.1.1w, marks a release."""
    return bool(
        re.search(r"dev|alpha|beta|rc|pre|[0-9.][ab][0-9]", version.partition("+")[0].lower())
    )
