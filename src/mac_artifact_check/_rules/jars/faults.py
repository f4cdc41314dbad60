"""What the rules about a jar's loader share."""

from collections.abc import Sequence
from typing import Any

from mac_artifact_check._doubts import Doubt
from mac_artifact_check._faults import Explanation, Fault
from mac_artifact_check._formats.package import File
from mac_artifact_check._loaders.jvm.components import Component
from mac_artifact_check._loaders.jvm.inventory import JarMiss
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
    spare = inspection.plan.why_spare(component) if isinstance(inspection.plan, JarPlan) else None
    doubts = tuple(filter(None, (spare, doubt)))
    names = [file.name for file in files]
    return inspection.package_fault(
        rule, (cause,), words, names, component.name, doubts=doubts, **fields
    )


def needed_first(plan: JarPlan, misses: Sequence[JarMiss]) -> list[JarMiss]:
    """Order the libraries of one finding, whose words and severity follow the first."""
    return sorted(misses, key=lambda m: (not m.miss.asked, bool(plan.why_spare(m.component))))


def java_name(class_name: str) -> str:
    return class_name.replace("/", ".")
