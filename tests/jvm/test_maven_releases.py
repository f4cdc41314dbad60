"""A Maven release's other jars: its Mac classifiers, and the dependencies that hold its loader."""

import json

import pytest

from tests.jvm.jars import ARM, INTEL, RIGHT, WRONG, classes
from tests.support.builders import check, faults, fixture
from tests.support.registry import Registry

SPEC = "pkg:maven/org.acme/demo@1.0"
PARENT = """<project><properties><core.version>2.0</core.version></properties>
<dependencyManagement><dependencies><dependency><groupId>org.other</groupId>
<artifactId>core</artifactId><version>${core.version}</version></dependency></dependencies>
</dependencyManagement></project>"""
POM = """<project xmlns="urn:maven"><artifactId>demo</artifactId>
<parent><groupId>org.acme</groupId><artifactId>parent</artifactId><version>1.0</version></parent>
<dependencies>
<dependency><groupId>org.other</groupId><artifactId>core</artifactId></dependency>
<dependency><groupId>${project.groupId}</groupId><artifactId>tests</artifactId>
<version>${project.version}</version><scope>test</scope></dependency>
</dependencies></project>"""


@pytest.fixture
def registry():
    with Registry() as server:
        yield server


@pytest.fixture
def publish(registry, jar):
    def publish(content, suffix=".jar", project="org.acme:demo", version="1.0"):
        body = content.encode() if isinstance(content, str) else jar(content).read_bytes()
        registry.add_maven(project, version, body, suffix=suffix)

    return publish


@pytest.fixture
def run(registry, tmp_path):
    settings = {"cache_dir": tmp_path / "cache", **registry.settings()}
    return lambda spec, **options: check(spec, **settings, **options)


def names(report):
    return sorted(each.name for each in report.artifacts)


def test_a_release_with_only_intel_natives_is_told_so(publish, run):
    publish(classes("Plain") | {"demo/Library.class": b"loadLibrary"})
    publish({"native/osx-x86_64/liba.dylib": INTEL}, "-natives-macos.jar")
    assert faults(run(SPEC)) == ["error:missing-artifact"]
    assert names(run(f"{SPEC}?type=jar")) == ["demo-1.0.jar"]
    publish({RIGHT: ARM}, "-natives-macos-arm64.jar")
    assert faults(run(SPEC)) == []


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (
            ".pom",
            "<project><build><plugin><classifier>jni-macos-m1</classifier></plugin></build></project>",
        ),
        (".module", json.dumps({"variants": [{"files": [{"url": "demo-1.0-jni-macos-m1.jar"}]}]})),
    ],
)
def test_classifiers_that_the_release_lists_are_found_without_a_main_jar(
    publish, run, suffix, text
):
    publish(text, suffix)
    publish({RIGHT: ARM}, "-jni-macos-m1.jar")
    assert names(run(SPEC)) == ["demo-1.0-jni-macos-m1.jar"]


def test_plain_java_is_not_searched_for_classifiers(publish, run):
    publish(classes("Idle"))
    publish({RIGHT: ARM}, "-osx-aarch_64.jar")
    assert names(run(SPEC)) == ["demo-1.0.jar"]


@pytest.mark.parametrize("holder", [("org.acme:demo", "1.0"), ("org.other:core", "2.0")])
def test_the_jar_that_holds_the_loader_is_fetched(publish, run, holder):
    publish(POM, ".pom")
    publish(PARENT, ".pom", "org.acme:parent")
    publish(classes("Plain"), ".jar", *holder)
    publish({WRONG: ARM}, "-osx-aarch_64.jar")
    spec = f"{SPEC}?classifier=osx-aarch_64"
    assert faults(run(spec)) == []
    report = run(spec, fetch_dependencies=True)
    assert faults(report) == ["warning:loader-path"]
    assert report.notices == (f"Fetched and checked against {' '.join(holder)}.",)


def test_the_jar_that_a_link_points_to_is_fetched(publish, run):
    publish(POM, ".pom")
    publish(PARENT, ".pom", "org.acme:parent")
    publish({"other/liba.dylib": ARM}, "-osx-aarch_64.jar", "org.other:core", "2.0")
    publish({"demo/libb.dylib": fixture("libb.dylib")}, "-osx-aarch_64.jar")
    spec = f"{SPEC}?classifier=osx-aarch_64"
    assert faults(run(spec)) == ["warning:unresolved-library"]
    assert faults(run(spec, fetch_dependencies=True)) == []


def test_a_jar_without_coordinates_says_why_nothing_was_fetched(jar, run):
    report = run(jar({RIGHT: ARM}), fetch_dependencies=True)
    assert any("Maven coordinates" in gap.reason for gap in report.not_checked)


def test_the_natives_that_a_loader_loads_first_are_fetched(publish, run):
    publish(POM.replace("org.other", "org.acme"), ".pom")
    publish(PARENT.replace("org.other", "org.acme"), ".pom", "org.acme:parent")
    publish(classes("Pair"), ".jar", "org.acme:core", "2.0")
    publish({RIGHT: ARM}, "-osx-aarch_64.jar", "org.acme:core", "2.0")
    publish({"native/osx-aarch64/libb.dylib": ARM}, "-osx-aarch_64.jar")
    report = run(f"{SPEC}?classifier=osx-aarch_64", fetch_dependencies=True)
    assert (faults(report), [gap.reason for gap in report.not_checked if "libb" in gap.reason]) == (
        [],
        [],
    )


@pytest.mark.parametrize("classifier", ["macos-aarch64", "macos-arm64", "darwin-arm64"])
def test_the_usual_classifiers_are_found(publish, run, classifier):
    publish({RIGHT: ARM}, f"-{classifier}.jar")
    assert names(run(SPEC)) == [f"demo-1.0-{classifier}.jar"]


def test_a_loader_one_step_further_within_the_group_is_fetched(publish, run):
    def pom(needs):
        return (
            "<project><dependencies><dependency><groupId>org.acme</groupId>"
            f"<artifactId>{needs}</artifactId><version>1.0</version>"
            "</dependency></dependencies></project>"
        )

    publish(pom("classes"), ".pom")
    publish(pom("common"), ".pom", "org.acme:classes")
    publish(classes("Idle"), ".jar", "org.acme:classes")
    publish(classes("Plain") | {"A.class": b"", "B.class": b""}, ".jar", "org.acme:common")
    publish({WRONG: ARM}, "-osx-aarch_64.jar")
    report = run(f"{SPEC}?classifier=osx-aarch_64", fetch_dependencies=True)
    assert faults(report) == ["warning:loader-path"]
