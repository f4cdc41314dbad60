"""What a package requires, and whether another one meets it, in each ecosystem's terms."""

import re
from collections.abc import Iterable

from mac_artifact_check._formats.package import Package, Requirement
from mac_artifact_check._formats.wheel import read_requirements
from mac_artifact_check._formats.wheel_tags import installs_on, runtimes

_CONDA_CLAUSE = re.compile(r"(>=|<=|==|!=|[<>=]|)(\d[\w.!+]*?)(\.?\*)?")


def requirements_of(package: Package) -> tuple[Requirement, ...]:
    return read_requirements(package) if package.format == "wheel" else package.claims.requirements


def name_of(package: Package) -> str:
    """As a requirement spells it. An npm package's project leaves out its platform."""
    if package.format != "npm":
        return package.claims.project
    from mac_artifact_check._formats.npm import name_in, read_manifest

    return name_in(read_manifest(package))


def installs_beside(other: Package, package: Package) -> bool:
    """Whether it is another project of the same ecosystem, and one Python takes both."""
    return (
        other.format == package.format
        and other.claims.project != package.claims.project
        and any(
            not (theirs and ours) or installs_on(theirs, ours) or installs_on(ours, theirs)
            for theirs in runtimes(other.claims.targets)
            for ours in runtimes(package.claims.targets)
        )
    )


def unmet(requirements: Iterable[Requirement], other: Package) -> Requirement | None:
    """The requirement that shuts this version out. Extras are alternatives, so one will do."""
    name, version = name_of(other), other.claims.version
    naming = [each for each in requirements if each.name == name]
    refusing = [each for each in naming if not allows(other.format, each.versions, version)]
    of_extras = refusing[0] if naming and refusing == naming else None
    return next((each for each in refusing if not each.optional), of_extras)


def allows(format: str, versions: str, version: str) -> bool:
    """A range or a version that cannot be read shuts nothing out."""
    try:
        if format == "wheel":
            from packaging.specifiers import SpecifierSet
            from packaging.version import Version

            return SpecifierSet(versions).contains(Version(version), prereleases=True)
        if format == "npm":
            from semantic_version import NpmSpec  # type: ignore[import-untyped]
            from semantic_version import Version as SemVer

            return any(SemVer(v) in NpmSpec(versions) for v in (version, version.split("-")[0]))
    except (ValueError, AttributeError):
        return True
    options = conda_range(versions).split("|")
    return any(all(_conda_holds(c, version) for c in option.split(",")) for option in options)


def conda_range(versions: str) -> str:
    """Without blanks, and without the build string that may follow it."""
    return re.sub(r"\s*([,|])\s*|(?<=[<>=])\s+", r"\1", versions).partition(" ")[0]


def _conda_holds(clause: str, version: str) -> bool:
    from mac_artifact_check._sources.version_order import conda_key

    if not (match := _CONDA_CLAUSE.fullmatch(clause)):
        return True
    operator, bound, star = match.groups()
    have, want = conda_key(version), conda_key(bound)
    # Whether a bare version is a prefix depends on the tool, so take the wider reading.
    is_prefix = star or operator in ("", "=")
    equal = have == want or (bool(is_prefix) and version.startswith(f"{bound}."))
    orders = {">=": have >= want, "<=": have <= want, ">": have > want, "<": have < want}
    return orders.get(operator, equal != (operator == "!="))
