import zipfile
from pathlib import Path

import pytest

from mac_artifact_check._errors import LimitError
from mac_artifact_check._formats.jar_name import parse_name
from mac_artifact_check._formats.package import Origin
from tests.jvm.jars import ARM, OTHERS, RIGHT, classes, open_jar
from tests.support.builders import make_zip


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("zstd-jni-1.5.6-9.jar", ("zstd-jni", "1.5.6-9", "", "")),
        ("a-4.1.Final-osx-aarch_64.jar", ("a", "4.1.Final", "osx-aarch_64", "")),
        ("a_2.12-1.0-SNAPSHOT-sources.JAR", ("a_2.12", "1.0-SNAPSHOT", "sources", "")),
        ("log4j-2-api-1.0-RC1.jar", ("log4j-2-api", "1.0-RC1", "", "")),
        ("lib/native-osx-aarch64-1.16.0.jar", ("native", "1.16.0", "", "osx-aarch64")),
        ("app.war", ("app", "", "", "")),
    ],
)
def test_names(name, parts):
    assert parse_name(Origin(Path(), name)) == parts


@pytest.mark.parametrize("classifier", ["sources", "javadoc", "linux-x86_64", "osx-x86_64"])
def test_skipped_classifiers(tmp_path, classifier):
    jar = open_jar(make_zip(tmp_path / f"demo-1.0-{classifier}.jar", OTHERS))
    assert classifier in jar.skip_reason


def test_targets_are_the_platforms_served(tmp_path):
    jar = open_jar(make_zip(tmp_path / "demo-1.0.jar", OTHERS | {RIGHT: ARM}))
    served = {target.platform: target.apple_silicon for target in jar.claims.targets}
    assert served == {"linux": False, "macos-arm64": True, "macos-x86_64": False}
    assert open_jar(make_zip(tmp_path / "pure-1.0.jar", classes("Idle"))).claims.targets == ()


def test_nested_jars_are_read_within_the_limits(tmp_path):
    path = make_zip(tmp_path / "demo.jar", OTHERS)
    for _ in range(2):
        make_zip(path, {"in.jar": path.read_bytes()})
    assert "in.jar!/in.jar!/native/linux-amd64/liba.so" in open_jar(path).files
    with pytest.raises(LimitError, match="nesting"):
        open_jar(path, nesting=1)
    with pytest.raises(LimitError, match="members"):
        open_jar(path, members=3)


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_a_fat_jar_may_repeat_its_licences(tmp_path):
    path = make_zip(tmp_path / "demo-1.0.jar", {"META-INF/LICENSE": "one"})
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("META-INF/LICENSE", "another")
    assert list(open_jar(path).files) == ["META-INF/LICENSE"]
