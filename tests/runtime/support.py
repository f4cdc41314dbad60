import io
import platform
import sys
import tarfile

from tests.support.builders import check, make_wheel

PYTHON = f"cp3{sys.version_info.minor}"
PLATFORM = f"linux_{platform.machine()}"


def host_wheel(folder, files, **options):
    return make_wheel(folder, files, **{"tag": f"{PYTHON}-{PYTHON}-{PLATFORM}", **options})


def make_tar(path, files, links=()):
    with tarfile.open(path, f"w:{'bz2' if path.suffix == '.bz2' else 'gz'}") as archive:
        for name, target in links:
            link = tarfile.TarInfo(name)
            link.type, link.linkname = tarfile.SYMTYPE, target
            archive.addfile(link)
        for name, content in files.items():
            data = content.encode() if isinstance(content, str) else content
            member = tarfile.TarInfo(name)
            member.size, member.mode = len(data), 0o755
            archive.addfile(member, io.BytesIO(data))
    return path


def run(*paths, **settings):
    """Check on this host. Linux builds alone are no whole release, so the check is partial."""
    return check(*paths, **{"runtime": "host", "partial": True, **settings})


def only_finding(report):
    (finding,) = [finding for finding in report.findings if finding.severity != "note"]
    return finding


def only_run(report):
    (one,) = [run for artifact in report.artifacts for run in artifact.runs]
    return one
