from collections import defaultdict
from collections.abc import Iterator

from mac_artifact_check._formats.package import File
from mac_artifact_check._loaders.tree import fold
from mac_artifact_check._model import Detail, Finding
from mac_artifact_check._rules.rule import Rule
from mac_artifact_check._rules.subject import Fault, Subject
from mac_artifact_check._rules.wording import listing


def _differ(subject: Subject, files: list[File]) -> bool:
    if len({(file.size, file.macho, file.symlink) for file in files}) > 1:
        return True
    small = files[0].size <= subject.settings.limits.read_bytes and files[0].symlink is None
    return small and len({hash(subject.package.read(file.path)) for file in files}) > 1


def _check(subject: Subject) -> Iterator[Finding]:
    if subject.package.format == "jar":  # read in place, never unpacked whole
        return
    by_folded_path = defaultdict(list)
    for path, file in subject.package.files.items():
        by_folded_path[fold(path)].append(file)
    faults = [
        Fault(file, "warning", (), None)
        for files in by_folded_path.values()
        if len(files) > 1 and _differ(subject, files)
        for file in files
    ]
    for group in subject.group(RULE.id, faults):
        yield subject.finding(
            RULE.id,
            group,
            message=f"{listing(fault.file.name for fault in group)} cannot all be unpacked: "
            "a Mac takes names that differ only in letter case or Unicode form for the same",
            details=(Detail("users see", "a single file under both names: the last unpacked"),),
            advice="Give each file a name of its own, or ship only one.",
        )


RULE = Rule(
    "name-collision",
    summary="Two different files have names that a Mac takes for the same.",
    cause="The default volume ignores letter case and Unicode normal form; Linux does not.",
    severity="A warning, since the file that is lost may never be used.",
    remedy="Rename or drop one of the two.",
    check=_check,
)
