"""What a report records of each file, so that it can be merged and compared without the file."""

from dataclasses import replace
from posixpath import basename

from mac_artifact_check._loaders.dyld import runs_on_mac
from mac_artifact_check._loaders.plan import Plan
from mac_artifact_check._model import Artifact
from mac_artifact_check._pipeline.intake import Opened
from mac_artifact_check._rules.releases.products import natives_of


def describe(opened: Opened) -> Artifact:
    package, claims = opened.package, opened.package.claims
    files = natives_of(package)
    images = {name: file.image for name, file in files.items() if file.image and runs_on_mac(file)}
    shipped = {basename(file.path) for file in package.files.values()} if images else set()
    links = {link.name for image in images.values() for link in image.links}
    links -= {image.install_name for image in images.values()}
    toolchains = {
        f"{image.linker or 'unknown linker'}, SDK {image.sdk}" for image in images.values()
    }
    return Artifact(
        id=opened.id,
        name=package.origin.name,
        sha256=opened.sha256,
        format=package.format,
        skipped=bool(package.skip_reason),
        skip_reason=package.skip_reason,
        project=claims.project,
        version=claims.version,
        targets=claims.targets,
        claimed_macos=claims.min_macos,
        built_for_macos=max(
            (image.minos for image in images.values() if image.minos), default=None
        ),
        arm64_files=tuple(sorted(images)),
        outside_links=tuple(sorted(link for link in links if basename(link) not in shipped)),
        toolchains=tuple(sorted(toolchains)),
        carrier=opened.carrier,
    )


def with_plan(artifact: Artifact, plan: Plan | None) -> Artifact:
    """Add what only judging it shows: who signed it, and the macOS that its apps claim."""
    if plan is None:
        return artifact
    return replace(artifact, claimed_macos=plan.package.claims.min_macos, signing=plan.signing)
