"""Small artifacts made from the committed fixtures."""

import re
import zipfile
from pathlib import Path

from mac_artifact_check._doubts import Doubt
from mac_artifact_check._settings import Settings

FIXTURES = Path(__file__).parents[1] / "fixtures" / "macho"


def fixture(name):
    return (FIXTURES / name).read_bytes()


def make_zip(path, files, modes=None):
    """Write members with mode 0755, but for those in `modes`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = (modes or {}).get(name, 0o100755) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return path


def make_wheel(
    folder,
    files,
    *,
    name="demo",
    version="1.0",
    tag="cp312-cp312-macosx_11_0_arm64",
    requires=(),
    modes=None,
):
    info = f"{name}-{version}.dist-info"
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
    members = {
        f"{info}/METADATA": metadata + "".join(f"Requires-Dist: {r}\n" for r in requires),
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n",
        **files,
    }
    members[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in [*members, f"{info}/RECORD"])
    return make_zip(folder / f"{name}-{version}-{tag}.whl", members, modes)


def check(*specs, companions=(), **settings):
    from mac_artifact_check._pipeline.check import run

    companions = tuple(map(str, companions))
    return run([str(spec) for spec in specs], Settings(companions=companions, **settings))


def faults(report):
    """The report's errors and warnings, as sorted "severity:rule" strings."""
    return sorted(f"{f.severity}:{f.rule}" for f in report.findings if f.severity != "note")


def doubts(report):
    """The doubts that the report's findings give as their reasons."""
    reasons = "\n".join(finding.severity_reason for finding in report.findings)
    known = (doubt for topic in Doubt.__subclasses__() for doubt in topic)
    patterns = {d: re.escape(d.why).replace(re.escape("{version}"), r"\S+") for d in known}
    return {doubt for doubt, why in patterns.items() if re.search(f"because {why}[.,]", reasons)}
