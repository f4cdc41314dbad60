"""Output folders as build tools leave them."""

import pytest

from tests.formats.support import make_tar
from tests.support.builders import check, faults, fixture, make_zip

PROGRAMS = {"darwin_arm64_v8.0": "tool", "darwin_amd64_v1": "tool-x86_64"}
JAR = {"META-INF/MANIFEST.MF": "Manifest-Version: 1.0\n"}


def put(path, content=b""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def checked(report):
    return sorted(artifact.name for artifact in report.artifacts if not artifact.skipped)


@pytest.mark.parametrize(
    ("programs", "expected"),
    [
        (PROGRAMS, []),
        ({"darwin_arm64_v8.0": "tool-x86_64"}, ["error:wrong-arch"]),
        ({"darwin_amd64_v1": "tool-x86_64"}, ["error:missing-artifact"]),
        ({"darwin_amd64_v1": "tool"}, []),  # the bytes outweigh the folder's name
    ],
)
def test_goreleasers_programs_are_held_to_their_folders_platform(tmp_path, programs, expected):
    put(tmp_path / "artifacts.json", b"[]")
    put(tmp_path / "tool_linux_amd64_v1" / "tool", fixture("ext-linux.so"))
    for platform, program in programs.items():
        put(tmp_path / f"tool_{platform}" / "tool", fixture(program))
    assert faults(check(tmp_path)) == expected


def test_the_folder_that_cargo_dist_packed_is_left_out(tmp_path):
    name = "app-aarch64-apple-darwin"
    put(tmp_path / name / "app", fixture("tool"))
    make_tar(tmp_path / f"{name}.tar.xz", {f"{name}/app": fixture("tool")})
    report = check(tmp_path)
    assert (checked(report), faults(report)) == ([f"{name}.tar.xz"], [])
    assert any(str(tmp_path / name) in notice for notice in report.notices)


@pytest.mark.parametrize(
    ("released", "working"),
    [
        ("app-1.0.jar", ["maven-archiver", "classes/native", "test-classes", "dependency"]),
        ("app-1.0.war", ["maven-archiver", "app-1.0/WEB-INF/lib"]),
        ("libs/app-1.0.jar", ["tmp/jar", "resources/main", "install/app/lib"]),
    ],
    ids=["maven", "war", "gradle"],
)
def test_working_files_are_left_out_unless_they_are_named(tmp_path, released, working):
    jar = make_zip(tmp_path / released, JAR)
    for folder in working:
        put(tmp_path / folder / "liba.dylib", fixture("liba-unsigned.dylib"))
    report = check(tmp_path)
    assert (checked(report), faults(report)) == ([jar.name], [])
    assert faults(check(tmp_path / working[-1])) == ["error:bad-signature"]


def test_such_names_mean_nothing_in_another_folder(tmp_path):
    put(tmp_path / "resources" / "liba.dylib", fixture("liba.dylib"))
    assert checked(check(tmp_path)) == ["liba.dylib"]


def test_a_glob_leaves_out_working_files_unless_it_names_nothing_else(tmp_path):
    (tmp_path / "maven-archiver").mkdir()
    put(tmp_path / "classes" / "liba.dylib", fixture("liba-unsigned.dylib"))
    for name in ("app-1.0.jar", "original-app-1.0.jar", "original-b-1.0.jar", "app.jar.original"):
        make_zip(tmp_path / name, JAR | {"name": name})
    for glob in ("*", "*.jar"):
        report = check(tmp_path / glob)
        assert ([each.name for each in report.artifacts], faults(report)) == (["app-1.0.jar"], [])
        assert "working files were left out" in report.notices[0]
    assert len(check(tmp_path / "original-*").artifacts) == 2
