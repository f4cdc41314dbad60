"""What the rules had to leave unchecked in one package."""

from collections.abc import Iterator

from mac_artifact_check._macos import libraries
from mac_artifact_check._rules.links import absent_companions
from mac_artifact_check._rules.subject import Subject
from mac_artifact_check._rules.wording import listing


def gaps(subject: Subject) -> Iterator[str]:
    yield from subject.package.not_checked
    yield from subject.plan.not_checked
    if absent := listing(absent_companions(subject)):
        yield f"Links into {absent}, and their symbols: pass it with --with."
    images = (file.arm64 for file in subject.prediction.files if file.arm64)
    links = sorted({link.name for image in images for link in image.links if not link.weak})
    unknown = [n for n in links if libraries.is_system_path(n) and not libraries.status(n).known]
    if unknown:
        yield f"Whether every macOS has {listing(unknown)}."
