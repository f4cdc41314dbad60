"""Words the arm64 libraries that a jar holds where its loader does not look."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from posixpath import basename, dirname

from mac_artifact_check._evaluators.jvm.library_names import has_arm64
from mac_artifact_check._formats.jar import NESTED, is_native
from mac_artifact_check._loaders.jvm.plan import JarMiss, JarPlan
from mac_artifact_check._model import Finding
from mac_artifact_check._rules.jar_wording import jar_finding, java_name
from mac_artifact_check._rules.loader_path import RULE
from mac_artifact_check._rules.subject import Subject
from mac_artifact_check._text import shell_path


def check(subject: Subject) -> Iterator[Finding]:
    if not isinstance(subject.plan, JarPlan):
        return
    by_folder = defaultdict(list)
    for fault in subject.plan.faults:
        if fault.miss.present:
            by_folder[fault.miss.loader, dirname(fault.file.path)].append(fault)
    for faults in by_folder.values():
        yield _finding(subject, sorted(faults, key=lambda fault: not fault.miss.asked))


def _finding(subject: Subject, faults: Sequence[JarMiss]) -> Finding:
    miss, file, component = faults[0]
    what = (
        f"{len(faults)} arm64 libraries are"
        if faults[1:]
        else f"the arm64 {basename(file.path)} is"
    )
    destination = _destination(faults[0])
    doubt = ""
    if not miss.host:
        doubt = "no other platform's build is there to confirm how the loader was read"
    elif miss.partly_loads:
        doubt = "the loader carries on without it"
    elif not (miss.asked or miss.picked or miss.failure):
        doubt = "the loader may not need it on Apple Silicon"
    if NESTED in file.path:
        advice = f"use a release of {component.name} whose arm64 library is where it looks"
    elif destination:
        advice = "have the build put it at the path that the loader asks for; in the unpacked jar:"
    else:
        advice = f"make the loader choose {miss.present} when os.arch is aarch64 on a Mac"
    return jar_finding(
        subject,
        RULE.id,
        [fault.file for fault in faults],
        component,
        cause=dirname(miss.present) or miss.present,
        doubt=doubt,
        message=f"{what} in the jar, but not where its loader looks"
        + (_contrast(destination, miss.present) if destination else ""),
        details={
            "loader": java_name(miss.loader),
            "asks for": ", then ".join(miss.asked) or ("" if miss.picked else "nothing"),
            "takes": miss.picked,
            "jar has": file.name,
            "works for": f"{miss.host.label}, with {miss.witness}" if miss.host else "",
            "users see": miss.symptom,
        },
        advice=advice,
        commands=_moves(subject, faults) if destination and NESTED not in file.path else (),
    )


def _contrast(asked: str, present: str) -> str:
    """Only the parts of the two paths that differ."""
    ours, theirs = asked.split("/"), present.split("/")
    differing = [pair for pair in zip(ours, theirs, strict=False) if pair[0] != pair[1]]
    if len(ours) == len(theirs) and len(differing) == 1:
        asked, present = differing[0]
    return f": it asks for {asked}, not {present}"


def _destination(fault: JarMiss) -> str:
    """Of the paths that the loader tries, the first that takes the least change."""
    folder, leaf = dirname(fault.miss.present), basename(fault.miss.present)
    return min(
        fault.miss.asked,
        key=lambda path: (
            basename(path) != leaf,
            not path.endswith(leaf[-4:]),
            dirname(path) != folder,
        ),
        default="",
    )


def _moves(subject: Subject, faults: Sequence[JarMiss]) -> tuple[str, ...]:
    """Move the whole folder where it holds this platform's files alone, and else each file."""
    first = faults[0]
    root = first.file.path.removesuffix(first.miss.present)
    source, target = dirname(first.file.path), dirname(root + _destination(first))
    files = subject.package.files
    inside = [file for path, file in files.items() if path.startswith(f"{source}/")]
    whole_folder = (
        inside
        and basename(_destination(first)) == basename(first.file.path)
        and all(has_arm64(f) if is_native(f) else not f.path.endswith(".class") for f in inside)
        and target
        and not f"{target}/".startswith(f"{source}/")
        and not any(path.startswith(f"{target}/") for path in files)
    )
    moves = {source: target}
    if not whole_folder:
        moves = {
            f.file.path: root + _destination(f)
            if f.miss.asked
            else f"{target}/{basename(f.file.path)}".lstrip("/")
            for f in faults
        }
    folders = dict.fromkeys(
        dirname(path) for old, path in moves.items() if dirname(path) not in ("", dirname(old))
    )
    return (
        *(f"mkdir -p {shell_path(folder)}" for folder in folders),
        *(f"mv {shell_path(old)} {shell_path(new)}" for old, new in moves.items() if old != new),
    )
