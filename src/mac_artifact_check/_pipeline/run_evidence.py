"""Sets what a Mac really did against the findings that predicted it."""

import re
from collections.abc import Sequence
from posixpath import basename

from mac_artifact_check._model import Finding
from mac_artifact_check._policy.findings import Ruling
from mac_artifact_check._runtime.observation import Kind, Observation

_LINK_RULES = ("external-library", "unresolved-library")
_LOOKUP_RULES = ("loader-path", "missing-artifact")
_PREDICTED_BY = {
    Kind.NO_LIBRARY: (*_LINK_RULES, *_LOOKUP_RULES, "min-os"),
    Kind.NO_SYMBOL: ("missing-symbol", "version-mismatch", "min-os"),
    Kind.WRONG_ARCH: ("wrong-arch", "missing-artifact"),
    Kind.WRONG_PLATFORM: ("wrong-platform", "malformed-binary"),
    Kind.BAD_SIGNATURE: ("bad-signature",),
    Kind.KILLED: ("bad-signature",),
    Kind.MALFORMED: ("malformed-binary",),
    Kind.NOT_EXECUTABLE: ("not-executable",),
    Kind.NO_MODULE: ("wrong-python-abi",),
    Kind.NO_NATIVE: _LOOKUP_RULES,
    Kind.OTHER: ("wrong-python-abi", *_LOOKUP_RULES),
}
# The rules whose claim is that a file does not load, so that loading it proves them wrong.
_REFUTABLE = {rule for rules in _PREDICTED_BY.values() for rule in rules} - {
    "min-os",
    "version-mismatch",
    "not-executable",
    # GitHub's Macs run with System Integrity Protection off, and may load what users' Macs refuse.
    "bad-signature",
}


def predicting(seen: Observation, rulings: Sequence[Ruling], *, is_jar: bool) -> list[Ruling]:
    """The findings that foresaw this failure."""
    if not seen.failure:
        return []
    kind, subject = seen.failure.cause
    candidates = [each for each in rulings if each.finding.rule in _PREDICTED_BY.get(kind, ())]
    if kind is Kind.NO_SYMBOL and subject:
        return [each for each in candidates if {subject, f"_{subject}"} & set(each.finding.symbols)]
    if kind is Kind.NO_LIBRARY:
        leaf = basename(subject)
        return [
            each
            for each in candidates
            if leaf in map(basename, (*_libraries(each), *each.finding.paths))
        ]
    named = [
        each
        for each in candidates
        if _concerns(each.finding, (seen.culprit or seen.step).path)
        or any(_names(subject or seen.failure.message, path) for path in each.finding.paths)
    ]
    # A kill names no file, and a jar's loader renames its library or complains in its own words.
    nameless = kind is Kind.KILLED or (is_jar and (seen.step.action != "test" or bool(subject)))
    return named or (candidates if nameless and len(candidates) == 1 else [])


def predicting_loan(image: str, rulings: Sequence[Ruling]) -> list[Ruling]:
    """The findings that said a clean Mac lacks this library, which this machine supplied."""
    # A link names libz.1.dylib, and the image is the libz.1.3.dylib that it points to.
    return [
        each
        for each in rulings
        if each.finding.rule in _LINK_RULES
        and each.finding.severity != "note"
        and _stem(image) in map(_stem, _libraries(each))
    ]


def is_refuted(finding: Finding, observations: Sequence[Observation], *, is_jar: bool) -> bool:
    """Whether all the files that it says cannot load were loaded."""
    if finding.rule not in _REFUTABLE or not finding.paths:
        return False
    passed = [seen for seen in observations if not seen.failure]
    if finding.rule == "missing-symbol":  # only Python binds every symbol as it loads
        passed = [seen for seen in passed if seen.step.action == "import"]
    images = {image for seen in passed for image in seen.loaded}
    if is_jar:
        return any(_stem(path) in basename(image) for path in finding.paths for image in images)
    return all(any(image.endswith(f"/{path}") for image in images) for path in finding.paths)


def _libraries(ruling: Ruling) -> list[str]:
    return [library for fault in ruling.faults for library in fault.libraries]


def _concerns(finding: Finding, path: str) -> bool:
    return path in finding.paths or path in finding.chain


def _names(text: str, path: str) -> bool:
    stem = re.escape(_stem(path).removeprefix("lib"))
    last = text if " " in text else basename(text)  # a folder often bears the library's name too
    return bool(re.search(rf"(?<![A-Za-z0-9_])(?:lib)?{stem}(?![A-Za-z_/])", last))


def _stem(path: str) -> str:
    return basename(path).partition(".")[0] or path
