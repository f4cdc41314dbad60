"""The report and its parts: what every stage contributes to and every output reads."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from mac_artifact_check._project import Dependency
from mac_artifact_check._versions import (
    DEFAULT_GATE_START,
    EVERY_MACOS,
    NEWEST_KNOWN,
    MacOS,
    MacOSRange,
)

Severity = Literal["error", "warning", "note"]
Verdict = Literal["pass", "fail", "incomplete"]
Evidence = Literal["predicted", "confirmed", "contradicted", "observed"]
SignedKind = Literal["app", "program", "disk-image", "installer"]
Holds = Literal["programs", "portable", "nothing"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")  # worst first


class Detail(NamedTuple):
    """One labelled line under a finding, such as "links", "which is" or "users see"."""

    label: str
    text: str


@dataclass(frozen=True, kw_only=True)
class Finding:
    """One cause of failure in one artifact. Its strings hold the artifact's text, unescaped."""

    rule: str
    severity: Severity
    artifact: str  # an Artifact.id; empty when the finding is about the release as a whole
    message: str
    fingerprint: str  # the same in every release and wheel that has this fault
    cause_id: str = ""  # tells faults of one rule in one file apart; empty if it joins several
    severity_reason: str = ""  # why it is not an error, and what would settle that
    paths: tuple[str, ...] = ()
    symbols: tuple[str, ...] = ()  # as spelled in the binary
    macos: tuple[MacOSRange, ...] = EVERY_MACOS
    details: tuple[Detail, ...] = ()
    chain: tuple[str, ...] = ()  # from the file that is opened, link by link, to the fault
    component: str = ""  # the bundled library that it belongs to, in a fat jar
    advice: str = ""  # how to mend it, in words
    commands: tuple[str, ...] = ()  # quoted shell lines that mend it, run in the unpacked artifact
    about_commands: str = ""  # the end of the advice, which makes sense only beside the commands
    prevention: str = ""  # the build setting that keeps it from coming back
    fix_arguments: tuple[str, ...] = ()  # the spec and settings with which `fix` can mend it
    fix_needs: tuple[str, ...] = ()  # the flags of its own that `fix` needs for that
    history: Literal["new", "old"] | None = None  # against the baseline
    evidence: Evidence = "predicted"

    @property
    def fix(self) -> str:
        return "\n".join(line for line in (self.advice, *self.commands, self.prevention) if line)


class IgnoredFinding(NamedTuple):
    finding: Finding
    reason: str


class NotChecked(NamedTuple):
    """A gap in what the report vouches for."""

    artifact: str  # an Artifact.id, the spec that failed, or empty
    reason: str
    fatal: bool = False  # an input could not be found, fetched or opened


class Target(NamedTuple):
    """One cell of the coverage table that an artifact fills."""

    runtime: str  # "cp312", "cp39-abi3", "pp310", "py3"; empty outside Python
    platform: str  # as the artifact spells it: a tag, classifier, subdir or os-cpu; or "any"
    apple_silicon: bool  # an Apple Silicon Mac would install it


class Run(NamedTuple):
    """What happened when an artifact was really loaded on one machine."""

    host: str  # such as "macOS 15.6 arm64" or "Linux x86_64"
    macos: MacOS | None  # set only on a native arm64 Mac: nothing else is evidence
    outcome: Literal["passed", "failed", "not-run"]
    detail: str = ""


class Signing(NamedTuple):
    """Who signed one app, program, disk image or installer of a release asset."""

    path: str  # empty where it is the artifact itself
    kind: SignedKind
    signature: str  # such as "unsigned", "ad-hoc" or "developer-id"
    signer: str = ""  # the certificate's name
    team: str = ""  # only where a certificate from Apple proves it
    hardened_runtime: bool = False
    stapled: bool = False  # Apple's ticket lists it: its own, or that of the dmg or pkg around it


@dataclass(frozen=True, kw_only=True)
class Artifact:
    id: str  # the file name, with folders or a suffix where different files share one
    name: str
    sha256: str | None  # None for a file known by name only
    format: str  # wheel, jar, npm, conda, archive, binary or other
    skipped: bool = False
    skip_reason: str = ""
    project: str = ""
    version: str = ""
    targets: tuple[Target, ...] = ()
    claimed_macos: MacOS | None = None  # from its tag or metadata
    built_for_macos: MacOS | None = None  # the highest minos among its arm64 binaries
    arm64_files: tuple[str, ...] = ()
    outside_links: tuple[str, ...] = ()  # libraries that it links and does not ship
    toolchains: tuple[str, ...] = ()  # such as "ld 1115.7.3, SDK 14.5"
    carrier: str = ""  # the name of the zip of packages that it came out of, if any
    holds: Holds | None = None  # recorded only with --partial, for the merge to compare
    runs: tuple[Run, ...] = ()
    signing: tuple[Signing, ...] = ()
    dependency: Dependency | None = None  # for a package that a project installs


class Change(NamedTuple):
    """A difference from the baseline that is no fault in itself."""

    artifact: str
    description: str


class Repair(NamedTuple):
    """Something that `fix` did."""

    artifact: str  # an Artifact.id, or empty for the release as a whole
    description: str
    paths: tuple[str, ...] = ()  # the files that it was done to


@dataclass(frozen=True, kw_only=True)
class Report:
    artifacts: tuple[Artifact, ...] = ()
    findings: tuple[Finding, ...] = ()
    not_checked: tuple[NotChecked, ...] = ()
    ignored: tuple[IgnoredFinding, ...] = ()
    notices: tuple[str, ...] = ()  # about the run: a stale config entry, a yanked file
    stale_settings: tuple[str, ...] = ()  # those of the notices that are about such an entry
    gate: MacOSRange = MacOSRange(DEFAULT_GATE_START, NEWEST_KNOWN)  # noqa: RUF009
    strict: bool = False  # warnings fail the gate too
    only_new: bool = False  # errors that the baseline has too do not fail the gate
    partial: bool = False
    expect: tuple[str, ...] = ()
    ignored_rules: tuple[str, ...] = ()  # ignored for every path, so that a merge honours them
    config: str | None = None
    baseline: str | None = None
    mended: tuple[Finding, ...] = ()  # the baseline's findings that are gone
    changes: tuple[Change, ...] = ()
    repairs: tuple[Repair, ...] = ()  # only in a report from `fix`, which is about what it wrote

    def count(self, severity: Severity) -> int:
        return sum(finding.severity == severity for finding in self.findings)

    @property
    def old_errors(self) -> int:
        return sum(each.severity == "error" and each.history == "old" for each in self.findings)

    @property
    def verdict(self) -> Verdict:
        if any(gap.fatal for gap in self.not_checked):
            return "incomplete"
        errors = self.count("error") - (self.old_errors if self.only_new else 0)
        failed = errors or (self.strict and self.count("warning"))
        return "fail" if failed else "pass"
