"""Runs published artifacts and small apps on this Mac, and fails where a prediction is wrong."""

import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from mac_artifact_check import api


class Case(NamedTuple):
    spec: str
    faults: tuple[str, ...] = ()  # the rules, one of which must be confirmed; none if it is sound
    test_command: str | None = None


def wheel(file_name: str) -> str:
    name, version, *_ = file_name.split("-")
    return f"pkg:pypi/{name}@{version}?file_name={file_name}.whl"


CP311 = "cp311-cp311-macosx_11_0_arm64"
UNIVERSAL = "py3-none-macosx_10_12_x86_64.macosx_11_0_arm64.macosx_10_12_universal2"
FLOAT16 = "python -c 'import numpy; assert numpy.float16(1.5) * 2 == 3'"
CASES = (
    Case(wheel("datasketches-3.5.0-cp310-cp310-macosx_11_0_arm64"), ("wrong-arch",)),
    Case(wheel("datasketches-3.5.1-cp310-cp310-macosx_11_0_arm64")),
    Case(wheel("regex-2021.10.8-cp39-cp39-macosx_11_0_arm64"), ("bad-signature",)),
    Case(wheel("regex-2021.11.1-cp39-cp39-macosx_11_0_arm64")),
    Case(wheel("pycapnp-1.2.0-cp310-cp310-macosx_11_0_arm64"), ("missing-symbol",)),
    Case(wheel("pycapnp-1.2.1-cp310-cp310-macosx_11_0_arm64")),
    Case(wheel(f"pykvfinder-0.7.3-{CP311}"), ("malformed-binary",)),
    Case(wheel("treelite-4.7.0-py3-none-macosx_12_0_arm64"), ("unresolved-library",)),
    Case(wheel(f"maturin-1.10.1-{UNIVERSAL}"), test_command="maturin --version"),
    Case(wheel("numpy-2.1.3-cp312-cp312-macosx_11_0_arm64"), test_command=FLOAT16),
    Case("pkg:maven/com.microsoft.onnxruntime/onnxruntime@1.12.0", ("loader-path",)),
    Case("pkg:maven/com.microsoft.onnxruntime/onnxruntime@1.12.1"),
    Case("pkg:maven/org.xerial.snappy/snappy-java@1.1.1.3", ("wrong-arch", "missing-artifact")),
    Case("pkg:maven/org.xerial.snappy/snappy-java@1.1.10.7"),
    Case("pkg:maven/com.github.luben/zstd-jni@1.5.6-9"),
    Case("pkg:npm/%40rollup/rollup-darwin-arm64@4.24.0"),
)
# Broken artifacts that must load once `fix` has mended them. Together they use most kinds of edit.
MENDED = (
    Case(wheel("regex-2021.10.8-cp39-cp39-macosx_11_0_arm64")),
    Case(wheel(f"pykvfinder-0.7.3-{CP311}")),
    Case(wheel(f"pcaspy-0.8.1-{CP311}")),
    Case(wheel(f"maturin-1.10.0-{UNIVERSAL}"), test_command="maturin --version"),
    Case(wheel("scipy-1.15.3-cp313-cp313-macosx_14_0_arm64")),
    Case(wheel("gridfire-0.5.0-cp313-cp313-macosx_12_0_arm64")),
    Case(wheel("CDPKit-1.1.1-cp311-cp311-macosx_14_0_arm64")),
    Case(wheel("lief-0.12.3-cp39-cp39-macosx_10_14_arm64")),
    Case("pkg:maven/com.microsoft.onnxruntime/onnxruntime@1.12.0"),
)
APPS = Path(__file__).parents[2] / "tests" / "fixtures" / "apps"
IMAGE_FORMATS = ("UDZO", "UDBZ", "ULFO", "ULMO", "UDCO", "UDRO", "UDRW")


def app_cases(folder: Path) -> Iterator[Case]:
    """The small apps, and one of them as Apple's own tools pack it.

    Its seal holds only if every file is read back exactly, so this tests the readers too.
    """
    yield from (Case(str(APPS / f"{name}.zip")) for name in ("ad-hoc", "universal", "self-signed"))
    yield Case(str(APPS / "odd-links.zip"), ("broken-seal",))
    sound, changed = folder / "sound", folder / "changed"
    run("ditto", "-x", "-k", APPS / "ad-hoc.zip", sound)
    yield Case(str(sound / "Tiny.app"))
    shutil.copytree(sound, changed, symlinks=True)
    (changed / "Tiny.app/Contents/Resources/added.txt").write_text("after signing")
    yield Case(str(changed / "Tiny.app"), ("broken-seal",))
    for system, form in [("APFS", "ULFO"), *(("HFS+", form) for form in IMAGE_FORMATS)]:
        image = folder / f"Tiny-{system}-{form}.dmg"
        run("hdiutil", "create", "-srcfolder", sound, "-fs", system, "-format", form, image)
        yield Case(str(image))
    for compression in ("legacy", "latest"):  # gzip and pbzx
        installer = folder / f"Tiny-{compression}.pkg"
        options = ("--compression", compression, "--min-os-version", "12.0")
        run("pkgbuild", "--root", sound, "--identifier", "org.example.Tiny", *options, installer)
        yield Case(str(installer))


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True)


def differences(case: Case, report: api.Report) -> list[str]:
    errors = [finding for finding in report.findings if finding.severity == "error"]
    found = [f"not checked: {gap.reason}" for gap in report.not_checked if gap.fatal]
    found += [
        f"{finding.evidence} {finding.rule}: {finding.message}"
        for finding in errors
        if finding.evidence in ("observed", "contradicted") or not case.faults
    ]
    found += [
        f"contradicted {finding.rule}: {finding.message}"
        for finding in report.findings
        if finding.evidence == "contradicted" and finding.severity != "error"
    ]
    if case.faults and not any(f.rule in case.faults and f.evidence == "confirmed" for f in errors):
        found.append(f"no {' or '.join(case.faults)} was confirmed")
    outcomes = {run.outcome for artifact in report.artifacts for run in artifact.runs if run.macos}
    expected = "failed" if case.faults else "passed"
    if outcomes != {expected}:
        found.append(f"the run should have {expected}, and was: {', '.join(outcomes) or 'absent'}")
    return found


def refused_signatures(report: api.Report, folder: Path) -> list[str]:
    """Ask Apple's codesign about the files that `fix` edited, since a runner may load any file."""
    refused = []
    for repair in (each for each in report.repairs if each.artifact):
        with zipfile.ZipFile(folder / repair.artifact) as archive:
            for member in set(repair.paths) & set(archive.namelist()):
                path = archive.extract(member, folder / "unpacked")
                verify = ["/usr/bin/codesign", "--verify", "--strict", "--arch", "arm64", path]
                if subprocess.run(verify, check=False).returncode:
                    refused.append(f"codesign refuses {member}")
    return refused


def differs(label: str, found: list[str], report: api.Report) -> bool:
    print("DIFFERS" if found else "agrees ", label, flush=True)
    if found:
        print(*found, api.render(report), sep="\n")
    return bool(found)


def main(folder: Path) -> int:
    cases, differing = (*CASES, *app_cases(folder)), 0
    protected = b": enabled" in subprocess.check_output(["/usr/bin/csrutil", "status"])
    for case in cases:
        if "bad-signature" in case.faults and not protected:
            print("skipped", case.spec, "(System Integrity Protection is off)", flush=True)
            continue
        report = api.check(case.spec, runtime="require", test_command=case.test_command)
        differing += differs(case.spec, differences(case, report), report)
    for case in MENDED:
        with tempfile.TemporaryDirectory() as fixed:
            options = {"runtime": "require", "test_command": case.test_command}
            report = api.fix(case.spec, out_dir=fixed, drop_signature=True, **options)
            found = differences(case, report) + refused_signatures(report, Path(fixed))
        differing += differs(f"{case.spec}, mended", found, report)
    print(f"{differing} of {len(cases) + len(MENDED)} differ")
    return 1 if differing else 0


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(scratch)))
