"""Reads one setting, as a flag, an action input or a TOML value spells it."""

import math
import os
import re
from collections.abc import Collection, Iterable
from pathlib import Path, PurePath

from mac_artifact_check._errors import UsageError
from mac_artifact_check._limits import Limits
from mac_artifact_check._settings import Ignore
from mac_artifact_check._versions import FIRST_ARM64, MacOS

_UNITS = {"": 1} | {
    prefix + suffix: base**power
    for power, prefix in enumerate("kmgt", 1)
    for suffix, base in (("b", 1000), ("ib", 1024))
}


def known(name: str, names: Collection[str], noun: str) -> str:
    """Return `name` if it is among `names`; otherwise say which was probably meant."""
    if name in names:
        return name
    from difflib import get_close_matches

    nearest = get_close_matches(name.lower(), names, n=1)
    hint = f"did you mean {nearest[0]!r}?" if nearest else f"use one of {', '.join(sorted(names))}"
    raise UsageError(f"unknown {noun} {name!r}; {hint}")


def text(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float | PurePath):
        raise UsageError(f"expected one string, not {value!r}")
    if not (stripped := str(value).strip()):
        raise UsageError("the value is empty")
    return stripped


def texts(value: object) -> tuple[str, ...]:
    return tuple(map(text, _items(value)))


def path(value: object) -> Path:
    return Path(os.path.expanduser(text(value)))  # noqa: PTH111 (Path's raises for an unknown user)


def choice(value: object, choices: Collection[str]) -> str:
    return known(text(value).lower(), choices, "value")


def boolean(value: object) -> bool:
    return value if isinstance(value, bool) else choice(value, ("true", "false")) == "true"


def macos(value: object, *, upper: bool = False) -> MacOS:
    version = MacOS.parse(text(value), upper=upper)
    if version < FIRST_ARM64:
        raise UsageError(f"Apple Silicon starts at macOS {FIRST_ARM64}, after {version}")
    if 15 < version.major < 26:
        raise UsageError(f"there is no macOS {version.major}: 26 follows 15")
    return version


def pythons(value: object) -> tuple[str, ...]:
    """Versions such as 3.12, 3.13t or pypy3.10. A patch version may be given, and is not used."""
    words = [word for item in texts(value) for word in item.lower().replace(",", " ").split()]
    for word in words:
        if not re.fullmatch(r"(python|pypy)?3\.([89]|[1-9][0-9])(\.[0-9]+)?t?", word):
            hint = "; in YAML, write '3.10' in quotes" if word == "3.1" else ""
            raise UsageError(f"{word!r} is not a Python for Apple Silicon, such as 3.12{hint}")
    return tuple(words)


def seconds(value: object) -> float:
    spelled = text(value)
    if not re.fullmatch(r"[0-9]*\.?[0-9]+", spelled) or not 0 < float(spelled) < math.inf:
        raise UsageError(f"{value!r} is not a number of seconds above 0")
    return float(spelled)


def whole_number(value: object) -> int:
    match = re.fullmatch(r"([0-9]{1,20}) *([a-z]*)", text(value).lower().replace("_", ""))
    if not match or match[2] not in _UNITS or not int(match[1]):
        raise UsageError(f"{value!r} is not a whole number above 0, such as 8 or 512MiB")
    return int(match[1]) * _UNITS[match[2]]


def rule_id(value: object) -> str:
    from mac_artifact_check._rules.registry import RULES

    return known(text(value).lower(), RULES, "rule")


def ignores(value: object) -> tuple[Ignore, ...]:
    """Rule ids, or tables of rule, path and reason."""
    entries: list[Ignore] = []
    for item in _items(value):
        if not isinstance(item, dict):
            entries += [Ignore(rule_id(rule)) for rule in text(item).replace(",", " ").split()]
            continue
        entry = {known(key, Ignore._fields, "key"): text(item[key]) for key in item}
        if "rule" not in entry:
            raise UsageError("each entry needs a rule")
        entries.append(Ignore(**entry | {"rule": rule_id(entry["rule"])}))
    return tuple(entries)


def lockstep(value: object) -> tuple[tuple[str, ...], ...]:
    """Groups of project names. A flat list is one group."""
    items = _items(value)
    flat = items and all(isinstance(item, str) for item in items)
    groups = tuple(map(texts, [items] if flat else items))
    if any(len(group) < 2 for group in groups):
        raise UsageError('each group needs two or more projects, as in [["a", "b"]]')
    return groups


def limits(value: object) -> dict[str, int]:
    """A table, or NAME=VALUE strings, as changes to `Limits`."""
    pairs: Iterable[tuple[str, object]]
    pairs = value.items() if isinstance(value, dict) else map(_assignment, texts(value))
    fields = {field.replace("_", "-"): field for field in Limits._fields}
    return {fields[known(name, fields, "limit")]: whole_number(size) for name, size in pairs}


def _assignment(spelled: str) -> tuple[str, str]:
    name, equals, value = spelled.partition("=")
    if not equals:
        raise UsageError(f"{spelled!r} is not NAME=VALUE")
    return name.strip().lower(), value


def _items(value: object) -> list[object]:
    return list(value) if isinstance(value, list | tuple) else [value]
