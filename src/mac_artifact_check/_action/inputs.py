"""The action's inputs. The runner passes each as a string and validates none."""

import os
import re
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from mac_artifact_check._action.lists import split_list
from mac_artifact_check._config import values
from mac_artifact_check._config.options import FLAGS
from mac_artifact_check._errors import UsageError
from mac_artifact_check._pipeline.fix.settings import FixSettings
from mac_artifact_check._publish.bucket import parse_destination
from mac_artifact_check._report.render import FORMATS

T = TypeVar("T")

_LIST_FLAGS = ("with", "expect", "exclude", "python", "ignore", "limit")


def variable(name: str) -> str:
    # Not INPUT_*: act sets those by itself, which would hide a mapping that action.yml lacks.
    return "MAC_CHECK_" + name.upper().replace("-", "_")


def text(name: str) -> str:
    return os.environ.get(variable(name), "").strip()


def _parsed(name: str, parse: Callable[[str], T], default: T) -> T:
    try:
        return parse(value) if (value := text(name)) else default
    except UsageError as failure:
        raise UsageError(f"{name}: {failure}") from None


class CheckInputs(NamedTuple):
    artifacts: list[str]
    reports: list[str]
    options: dict[str, object]  # those that were given, by flag name
    format: str
    outputs: list[str]
    verbose: bool
    fix: FixSettings | None  # None unless the files are to be mended

    @classmethod
    def read(cls) -> "CheckInputs":
        artifacts, reports = split_list(text("artifacts")), split_list(text("reports"))
        if bool(artifacts) == bool(reports):
            raise UsageError(
                "give either artifacts or reports, not both"
                if artifacts
                else "the artifacts input is empty: name what to check, such as dist/*.whl"
            )
        options: dict[str, object] = {
            flag: split_list(value) if flag in _LIST_FLAGS else value
            for flag in FLAGS
            if (value := text(flag))
        }
        format = _parsed("format", lambda value: values.choice(value, FORMATS), "")
        verbose = _parsed("verbose", values.boolean, False)
        outputs = [line.strip() for line in text("output").splitlines() if line.strip()]
        return cls(artifacts, reports, options, format, outputs, verbose, _fix_settings())


def _fix_settings() -> FixSettings | None:
    folder = text("fix-dir")
    settings = FixSettings(
        values.path(folder or "."),
        tuple(map(values.path, split_list(text("library")))),
        raise_min_macos=_parsed("raise-min-macos", values.boolean, False),
        drop_signature=_parsed("drop-signature", values.boolean, False),
    )
    if not folder and (settings.libraries or settings.raise_min_macos or settings.drop_signature):
        raise UsageError("library, raise-min-macos and drop-signature need the fix-dir input")
    if folder and text("reports"):
        raise UsageError("fix-dir has no effect on reports; set it in the jobs that check")
    if folder and _parsed("publish-draft", values.boolean, False):
        raise UsageError(
            "fix-dir cannot be combined with publish-draft: the draft would still hold the files "
            "as they were; upload the mended ones, and check the draft in a later step"
        )
    return settings if folder else None


class PublishInputs(NamedTuple):
    comment: str
    key: str
    pr: int | None
    release: str
    publish_draft: bool
    s3: str

    @classmethod
    def read(cls) -> "PublishInputs":
        inputs = cls(
            comment=_parsed("comment", _comment_policy, "problems"),
            key=text("comment-key") or "default",
            pr=_parsed("pr", _pull_number, None),
            release=text("release"),
            publish_draft=_parsed("publish-draft", values.boolean, False),
            s3=text("s3"),
        )
        _parsed("s3", parse_destination, None)
        if inputs.publish_draft and not inputs.release:
            raise UsageError("publish-draft needs the release input, set to the draft's tag")
        return inputs


def _comment_policy(value: str) -> str:
    return values.choice(value, ("problems", "always", "never"))


def _pull_number(value: str) -> int:
    if not re.fullmatch(r"#?[1-9][0-9]{0,9}", value):
        raise UsageError(f"{value!r} is not a pull request's number")
    return int(value.lstrip("#"))
