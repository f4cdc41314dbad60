"""The version ranges of npm and conda: what each allows, and where its two ends are."""

import re

from mac_artifact_check._ecosystems.ecosystem import NoSpecError
from mac_artifact_check._settings import Settings
from mac_artifact_check._sources.purl import spec_of
from mac_artifact_check._sources.specs import previous
from mac_artifact_check._sources.version_order import conda_key

_NPM_RANGE = re.compile(r"(\^|~|>=|=?)\s*v?((\d{1,9})\.(\d{1,9})\.\d+(?:-[\w.-]+)?)")
_CONDA_RANGE = re.compile(r">=(\d[\w.]*)(?:,<(\d[\w.]*))?|(?:==)?(\d[\w.]*\w)")
_CONDA_CLAUSE = re.compile(r"(>=|<=|==|!=|~=|[<>=]|)(\d[\w.!+]*?)(\.?\*)?")
_NO_LIMIT = "999999999.0.0"


def npm_allows(versions: str, version: str) -> bool | None:
    from semantic_version import NpmSpec, Version  # type: ignore[import-untyped]

    # npm lets blanks and a `v` follow an operator, and reads `~>` as `~`. This parser does not.
    tidy = re.sub(r"(?<=[<>=~^]) ?v?", "", " ".join(versions.split())).replace("~>", "~")
    try:
        return any(Version(each) in NpmSpec(tidy) for each in (version, version.split("-")[0]))
    except (ValueError, AttributeError):
        return None


def conda_allows(versions: str, version: str) -> bool | None:
    options = [
        [_conda_holds(clause, version) for clause in option.split(",")]
        for option in _conda_range(versions).split("|")
    ]
    return None if any(None in option for option in options) else any(map(all, options))


def npm_bounds(versions: str) -> tuple[str, str]:
    """The lowest version that is allowed, and the first above it that is not."""
    if not (match := _NPM_RANGE.fullmatch(versions.strip())):
        return "", ""
    operator, lowest, major, minor = match.groups()
    next_minor = f"{major}.{int(minor) + 1}.0"
    caret = f"{int(major) + 1}.0.0" if int(major) else next_minor if int(minor) else ""
    return lowest, {"^": caret, "~": next_minor, ">=": _NO_LIMIT}.get(operator, "")


def conda_bounds(versions: str) -> tuple[str, str]:
    """The lowest version that is allowed, and the first above it that is not."""
    if not (match := _CONDA_RANGE.fullmatch(_conda_range(versions))):
        return "", ""
    lowest, limit, exact = match.groups()
    # `<2.0a0` is how a recipe says "below 2, and none of its prereleases".
    return (exact, "") if exact else (lowest, (limit or _NO_LIMIT).removesuffix("a0"))


def specs_at_bounds(
    format: str, name: str, bounds: tuple[str, str], settings: Settings
) -> list[str]:
    lowest, limit = bounds
    if not (lowest and (oldest := spec_of(format, name, lowest, ""))):
        raise NoSpecError("only an exact version or a plain range can be fetched")
    beyond = limit and spec_of(format, name, limit, "")
    newest = previous(beyond, settings, "") if beyond else None
    return list(dict.fromkeys(filter(None, (oldest, newest))))


def _conda_range(versions: str) -> str:
    """Without blanks, and without the build string that may follow a blank or an `=`."""
    tidy = re.sub(r"\s*([,|])\s*|(?<=[<>=])\s+", r"\1", versions.strip())
    return re.split(r" |(?<=[\w*])=", tidy)[0]


def _conda_holds(clause: str, version: str) -> bool | None:
    if clause in ("", "*"):
        return True
    if not (match := _CONDA_CLAUSE.fullmatch(clause)):
        return None
    operator, bound, star = match.groups()
    have, want = conda_key(version), conda_key(bound)
    if operator == "~=":
        return have >= want and f"{version}.".startswith(f"{bound.rpartition('.')[0] or bound}.")
    # Whether a bare version is a prefix depends on the tool, so take the wider reading.
    is_prefix = star or operator in ("", "=")
    equal = have == want or (bool(is_prefix) and version.startswith(f"{bound}."))
    orders = {">=": have >= want, "<=": have <= want, ">": have > want, "<": have < want}
    return orders.get(operator, equal != (operator == "!="))
