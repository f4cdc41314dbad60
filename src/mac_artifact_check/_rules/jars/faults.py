"""What the rules about a jar's loader share."""

from collections.abc import Sequence
from typing import Any

from mac_artifact_check._doubts import Doubt
from mac_artifact_check._doubts.jars import JarDoubt
from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._formats.package import File
from mac_artifact_check._loaders.jvm.components import Component
from mac_artifact_check._loaders.jvm.plan import JarPlan
from mac_artifact_check._rules.core.inspection import Inspection


def jar_fault(
    inspection: Inspection,
    rule: str,
    files: Sequence[File],
    component: Component,
    words: Explanation,
    *,
    cause: str,
    doubt: Doubt | None,
    **fields: Any,
) -> Fault[Explanation]:
    is_spare = isinstance(inspection.plan, JarPlan) and inspection.plan.may_go_unused(component)
    doubts = tuple(filter(None, (JarDoubt.BUNDLED if is_spare else None, doubt)))
    names = [file.name for file in files]
    return inspection.package_fault(
        rule, (cause,), words, names, component.name, doubts=doubts, **fields
    )


def java_name(class_name: str) -> str:
    return class_name.replace("/", ".")
