"""Tells each finding that `fix` can mend with which arguments it would."""

from collections.abc import Iterator
from dataclasses import replace

from mac_artifact_check._pipeline.assessment import Assessment
from mac_artifact_check._pipeline.fix.obstacles import Obstacles
from mac_artifact_check._pipeline.intake import Intake
from mac_artifact_check._policy.findings import Ruling
from mac_artifact_check._settings import Settings
from mac_artifact_check._sources.display import display


def with_fix_arguments(result: Assessment, inputs: Intake, settings: Settings) -> Assessment:
    files = {file.id: (file.spec, Obstacles(file)) for file in inputs.files}
    specs = (*(file.spec for file in inputs.files), *settings.companions)
    names_a_package = any(spec.strip().lower().startswith("pkg:") for spec in specs)
    uses_registry = names_a_package or settings.fetch_dependencies
    shared = tuple(_settings_as_flags(settings, uses_registry=uses_registry))

    def offered(ruling: Ruling) -> Ruling:
        finding, faults = ruling
        if finding.severity == "note" or not (faults and all(fault.edits for fault in faults)):
            return ruling
        spec, obstacles = files[finding.artifact]
        flags = dict.fromkeys(obstacle.flag for obstacle in obstacles.to(ruling.edits))
        if "" in flags:
            return ruling
        spec = f"./{spec}" if spec.startswith("-") else display(spec)
        return Ruling(
            replace(finding, fix_arguments=(spec, *shared), fix_needs=tuple(flags)), faults
        )

    return result.with_rulings(map(offered, result.rulings))


def _settings_as_flags(settings: Settings, *, uses_registry: bool) -> Iterator[str]:
    """Those settings that decide what is found, and so what is mended."""
    yield from (f"--with={display(spec)}" for spec in settings.companions)
    yield from (f"--ignore={each.rule}" for each in settings.ignore if each.path == "*")
    yield from (f"--exclude={glob}" for glob in settings.exclude)
    # Without its mirror, a spec would name a public package. The address may hold a token.
    for registry in ("pypi", "maven", "npm", "conda"):
        if getattr(settings, f"{registry}_url") and uses_registry:
            yield f"--{registry}-url=YOUR-MIRROR"
    for flag, value in (
        ("min-macos", settings.min_macos),
        ("max-macos", settings.max_macos),
        ("signing", settings.signing != "any" and settings.signing),
        ("config", settings.config_path),
    ):
        if value:
            yield f"--{flag}={value}"
    if settings.fetch_dependencies:
        yield "--fetch-dependencies"
    if settings.partial:
        yield "--partial"
