"""Closes the ways in which a release could pass because the rules had nothing to judge."""

from collections.abc import Iterator
from typing import Any

from mac_artifact_check._faults import Fault
from mac_artifact_check._formats.context import Context
from mac_artifact_check._formats.loadable import is_side_file
from mac_artifact_check._model import NotChecked
from mac_artifact_check._pipeline.assessment import Assessment
from mac_artifact_check._pipeline.checksums import checksum_faults, states_checksums
from mac_artifact_check._pipeline.coverage import NO_ARTIFACT
from mac_artifact_check._pipeline.failure import contained
from mac_artifact_check._pipeline.hollow import hollow_faults, with_holdings
from mac_artifact_check._pipeline.intake import Intake
from mac_artifact_check._policy.findings import rule_on
from mac_artifact_check._settings import Settings


def nothing_to_check(inputs: Intake, settings: Settings) -> Iterator[NotChecked]:
    """Make the verdict incomplete if no input is a package, archive, disk image or binary."""
    given = inputs.files or (inputs.excluded and not inputs.failures)
    if given and all(is_side_file(f.package) for f in inputs.files) and not settings.partial:
        yield NO_ARTIFACT


def with_unjudged(
    result: Assessment, inputs: Intake, settings: Settings, context: Context
) -> Assessment:
    """Add the findings about empty or unopened artifacts, and about checksum files."""
    faults: list[Fault[Any]] = []
    gaps: list[NotChecked] = []
    failed = {each.artifact for each in result.report.findings if each.severity == "error"}
    for file in (each for each in inputs.judged if each.id not in failed):
        with contained(file.id, gaps):
            faults += hollow_faults(file, inputs, context)
    for file in filter(states_checksums, inputs.files):
        with contained(file.id, gaps):
            for found in checksum_faults(file, inputs, settings.limits):
                if isinstance(found, NotChecked):
                    gaps.append(found)
                else:
                    faults.append(found)
    if settings.partial:
        result = result._replace(report=with_holdings(result.report, inputs, context))
    return result.with_rulings((*result.rulings, *rule_on(faults, settings))).with_gaps(gaps)
