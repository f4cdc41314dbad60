"""Everything that a user can choose about a check."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal, NamedTuple

from mac_artifact_check._limits import Limits
from mac_artifact_check._versions import DEFAULT_GATE_START, NEWEST_KNOWN, MacOS, MacOSRange

FailOn = Literal["error", "warning", "new", "never"]
SigningIntent = Literal["any", "ad-hoc", "notarized"]
RuntimeMode = Literal["off", "auto", "require", "host"]


def matches(path: str, globs: Iterable[str]) -> bool:
    """Whether a setting names the path: the whole of it, its last parts, or a folder that holds it.

    An archive inside the artifact counts as a folder, and a path may be pasted as a report prints
    it, even where it holds brackets.
    """
    text = f"/{path.replace('!/', '/')}/"
    for glob in globs:
        plain = glob.strip().replace("!/", "/").removeprefix("./").removeprefix("**/").strip("/")
        if f"/{plain}/" in text or fnmatchcase(text, f"*/{plain}/*"):
            return True
    return False


class Ignore(NamedTuple):
    """Sets aside one rule's findings, for the files or artifacts that match the glob `path`."""

    rule: str
    path: str = "*"
    reason: str = ""


@dataclass(frozen=True, kw_only=True)
class Settings:
    companions: tuple[str, ...] = ()  # --with
    fetch_dependencies: bool = False
    baseline: str | None = None  # a spec, or "previous"
    partial: bool = False
    expect: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()  # globs of input files that are left out
    min_macos: MacOS | None = None
    max_macos: MacOS | None = None
    python: tuple[str, ...] = ()  # such as "3.12"; none means those that the project declares
    fail_on: FailOn = "error"
    signing: SigningIntent = "any"  # how release assets are meant to be signed

    ignore: tuple[Ignore, ...] = ()
    external_libraries: tuple[str, ...] = ()  # globs of libraries that users are told to install
    required: tuple[str, ...] = ()  # globs of files that must load
    optional: tuple[str, ...] = ()  # globs of files that may fail to
    lockstep: tuple[tuple[str, ...], ...] = ()  # groups of projects that share major.minor

    runtime: RuntimeMode = "off"
    test_command: str | None = None
    runtime_timeout: float = 300  # seconds for each process that runs the artifact's code
    project_dir: Path = field(default_factory=Path.cwd)  # fills in {project}

    # Mirrors. None means the ecosystem's own setting, or else its public registry.
    pypi_url: str | None = None
    maven_url: str | None = None
    npm_url: str | None = None
    conda_url: str | None = None
    cache_dir: Path | None = None

    limits: Limits = field(default_factory=Limits)
    jobs: int = 1  # worker processes
    progress: bool = False  # draw download progress on standard error
    config_path: str | None = None  # the config file that was loaded, for the report

    def gate(self, claimed: MacOS | None = None) -> MacOSRange:
        """The versions on which a failure is an error, given the minimum an artifact claims."""
        last = self.max_macos or max(NEWEST_KNOWN, claimed or NEWEST_KNOWN)
        first = self.min_macos or (
            DEFAULT_GATE_START if last >= DEFAULT_GATE_START else MacOS(last.major)
        )
        return MacOSRange(max(first, claimed or first), last)
