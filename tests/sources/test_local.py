import os
import subprocess
import sys
import unicodedata
from dataclasses import replace

import pytest

from mac_artifact_check._errors import LimitError
from mac_artifact_check._limits import Limits
from tests.sources.helpers import failure, fetched, names, sha256


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(*paths, body=b"x"):
        for path in map(tmp_path.joinpath, paths):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(body)

    return write


def test_a_file_is_hashed_in_place(write, settings, tmp_path):
    write("my dist/é.whl")
    [file] = fetched("my dist/é.whl", settings)
    assert file[:7] == (tmp_path / "my dist/é.whl", "é.whl", sha256(b"x"), True, "", "", "")


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("dist", ["a.whl", "b.jar", "c.whl"]),
        ("dist/**", ["a.whl", "b.jar", "c.whl"]),
        ("dist/*.whl", ["a.whl"]),
        ("**/*.whl", ["a.whl", "c.whl"]),
        ("~/dist/?.jar", ["b.jar"]),
        (" dist/a.whl\r\n", ["a.whl"]),
        ("dist/.hidden/d.whl", ["d.whl"]),
    ],
)
def test_folders_and_globs(spec, expected, write, settings, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    write("dist/a.whl", "dist/b.jar", "dist/deep/er/c.whl", "dist/.DS_Store", "dist/.hidden/d.whl")
    assert names(spec, settings) == expected


@pytest.mark.parametrize("name", ["a[1].whl", "release:v1"])
def test_a_real_file_wins_over_any_other_reading(name, write, settings):
    write(name, "a1.whl")
    assert names(name, settings) == [name]


def test_a_glob_under_a_folder_with_brackets(write, settings, tmp_path):
    write("build [arm64]/a.whl")
    assert names(tmp_path / "build [arm64]/*.whl", settings) == ["a.whl"]


def test_an_accent_matches_however_it_is_composed(write, settings):
    write(unicodedata.normalize("NFD", "café/a.whl"))
    assert names("café/*.whl", settings) == ["a.whl"]


def test_linked_folders_are_followed_once(write, settings, tmp_path):
    write("dist/a.whl", "built/b.whl")
    (tmp_path / "dist/loop").symlink_to(".")
    (tmp_path / "dist/more").symlink_to("../built")
    assert names("dist", settings) == ["a.whl", "b.whl"]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("dist/*.whl", "no file matches dist/*.whl"),
        ("gone.whl", "no such file or folder: gone.whl"),
        ("two\nlines\0", r"no such file or folder: two\nlines\x00"),
        ("empty", "no files in empty"),
        ("dangling", "cannot read dangling: No such file"),
        ("pipe", "pipe is not a regular file"),
        ("  ", "an input is empty"),
        ("pkg:cargo/rand", "not supported; give a path"),
        ("x" * 5000, "no such file"),
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_nothing_to_check_is_an_error(spec, message, write, settings, tmp_path):
    write("empty/.gitkeep")
    (tmp_path / "dangling").symlink_to("gone")
    os.mkfifo("pipe")
    assert message in failure(spec, settings)


def test_a_file_past_the_limit_is_refused(write, settings):
    write("a.whl", body=b"12345")
    small = replace(settings, limits=Limits(file_bytes=4))
    assert "--limit file-bytes" in failure("a.whl", small, LimitError)


@pytest.mark.parametrize(
    ("version", "name", "classifier"),
    [
        ("1.0", "demo-1.0.jar", ""),
        ("1.0", "demo-1.0-osx-aarch_64.exe", "osx-aarch_64"),
        ("1.0.Final", "demo-1.0.Final-bin.tar.gz", "bin"),
        ("1-SNAPSHOT", "demo-1-20240102.030405-6-natives-macos.jar", "natives-macos"),
    ],
)
def test_a_staging_folder_gives_coordinates(version, name, classifier, write, settings):
    folder = f"target/staging/org/acme/demo/{version}"
    pom = f"demo-{version}.pom".replace("SNAPSHOT", "20240102.030405-6")
    write(f"{folder}/{name}")
    write(f"{folder}/{pom}", body=b"<groupId>acme</groupId><groupId>org.acme</groupId>")
    [file] = [file for file in fetched("target", settings) if file.name == name]
    assert file[3:7] == (False, "org.acme:demo", version, classifier)


def test_without_a_pom_only_a_jar_has_coordinates(write, settings):
    write("repo/org/acme/demo/1.0/demo-1.0-mac.jar", "repo/org/acme/demo/1.0/demo-1.0-mac.zip")
    assert [file.project for file in fetched("repo", settings)] == ["org.acme:demo", ""]


def test_a_local_file_loads_no_client():
    code = (
        "import sys; from mac_artifact_check import _settings; from mac_artifact_check._sources"
        " import specs; specs.resolve(sys.executable, _settings.Settings()); specs.display('a');"
        "print({'requests', 'urllib3', 'boto3', 'rich', 'packageurl'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
