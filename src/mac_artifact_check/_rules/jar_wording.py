"""What the rules about a jar's loader share."""

from collections.abc import Sequence
from typing import Any

from mac_artifact_check._formats.package import File
from mac_artifact_check._loaders.jvm.components import Component
from mac_artifact_check._loaders.plan import Usage
from mac_artifact_check._model import Detail, Finding
from mac_artifact_check._rules.rule import fingerprint
from mac_artifact_check._rules.subject import Subject
from mac_artifact_check._text import sentence


def jar_finding(
    subject: Subject,
    rule: str,
    files: Sequence[File],
    component: Component,
    *,
    cause: str,
    doubt: str,
    details: dict[str, str],
    advice: str,
    **fields: Any,
) -> Finding:
    """An error, unless `doubt`, the config or the file's place in a fat jar excuses it."""
    declared = {subject.declared_usage(file) for file in files}
    if Usage.CERTAIN in declared:
        doubt = ""
    elif declared == {Usage.OPTIONAL}:
        doubt = "the config marks it optional"
    elif component.may_go_unused:
        doubt = "it is a bundled library that may never be used; if it is, list it under `required`"
    lines = details | {"a warning as": doubt}
    return Finding(
        rule=rule,
        severity="warning" if doubt else "error",
        artifact=subject.artifact,
        fingerprint=fingerprint(rule, component.name, cause),
        component=component.name,
        details=tuple(Detail(label, text) for label, text in lines.items() if text),
        paths=tuple(file.name for file in files),
        advice=sentence(advice),
        **fields,
    )


def java_name(class_name: str) -> str:
    return class_name.replace("/", ".")
