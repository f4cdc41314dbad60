"""Whole releases, as they lie before they are uploaded."""

import hashlib

import pytest

from tests.formats.support import gaps, make_tar
from tests.jvm.jars import ARM, ELF, OTHERS, RIGHT, WRONG, classes
from tests.support.builders import check, faults, fixture, make_wheel, make_zip


def staging_folder(root, arm64_path):
    folder = root / "org" / "example" / "demo" / "1.0"
    folder.mkdir(parents=True)
    jars = {
        "": classes("Plain"),
        "-osx-aarch_64": {arm64_path: ARM},
        "-linux-x86_64": {"native/linux-amd64/liba.so": ELF},
        "-sources": {"demo/Plain.java": ""},
    }
    for classifier, members in jars.items():
        make_zip(folder / f"demo-1.0{classifier}.jar", members)
    for suffix in (".pom", ".pom.asc", ".module"):
        (folder / f"demo-1.0{suffix}").write_text("text")
    digest = hashlib.sha1((folder / "demo-1.0.jar").read_bytes()).hexdigest()
    (folder / "demo-1.0.jar.sha1").write_text(digest)
    return root


def central_bundle(root, arm64_path):
    files = filter(lambda path: path.is_file(), staging_folder(root, arm64_path).rglob("*"))
    return make_zip(
        root / "bundle.zip", {f.relative_to(root).as_posix(): f.read_bytes() for f in files}
    )


@pytest.mark.parametrize("release", [staging_folder, central_bundle])
@pytest.mark.parametrize(("path", "expected"), [(RIGHT, []), (WRONG, ["error:loader-path"])])
def test_a_maven_release_is_one_class_path(tmp_path, release, path, expected):
    report = check(release(tmp_path, path))
    assert (faults(report), gaps(report)) == (expected, "")
    judged = {artifact.name for artifact in report.artifacts if not artifact.skipped}
    assert judged == {"demo-1.0.jar", "demo-1.0-osx-aarch_64.jar"}


@pytest.mark.parametrize(("other_jars", "severity"), [((), "error"), (("demo/b.jar",), "warning")])
def test_a_jar_inside_a_wheel_is_checked(tmp_path, other_jars, severity):
    jar = make_zip(tmp_path / "demo.jar", classes("Plain") | OTHERS | {WRONG: ARM})
    others = dict.fromkeys(other_jars, make_zip(tmp_path / "b.jar", {"a.txt": ""}).read_bytes())
    wheel = make_wheel(tmp_path, {"demo/a.jar": jar.read_bytes()} | others, tag="py3-none-any")
    (finding,) = check(wheel).findings
    assert finding.severity == severity
    assert (finding.rule, finding.paths) == ("loader-path", (f"demo/a.jar!/{WRONG}",))


def test_mixed_assets_are_checked_whole(tmp_path):
    make_tar(tmp_path / "tool-1.0-aarch64-apple-darwin.tar.gz", {"tool": fixture("tool")})
    make_tar(tmp_path / "tool-1.0-x86_64-linux.tar.gz", {"tool": ELF})
    for name in ("SHA256SUMS", "tool.sig", "Tool-1.0-arm64.xip", "Tool-1.0-x64.dmg"):
        (tmp_path / name).write_text(name)
    report = check(tmp_path)
    assert (report.verdict, faults(report)) == ("pass", ["warning:not-opened"])
    assert {gap.artifact for gap in report.not_checked if gap.artifact} == {"Tool-1.0-arm64.xip"}
