"""Whose fault it is in a fat jar, and whether the project's own code reaches it."""

import pytest

from mac_artifact_check._doubts.jars import JarDoubt
from mac_artifact_check._loaders.jvm.authorship import Authorship
from tests.jvm.jars import ARM, INTEL, OTHERS, RIGHT, WRONG, classes, open_jar
from tests.support.builders import check, faults, fixture

BROKEN = classes("Plain", "Facade", "Probed") | OTHERS | {WRONG: ARM}


def pom(group, artifact):
    return {f"META-INF/maven/{group}/{artifact}/pom.properties": "version=1.0\n"}


@pytest.mark.parametrize(
    ("application", "is_reached"),
    [
        *((name, True) for name in ("Main", "Indirect", "Tidy", "Reporting", "Exiting")),
        *((name, False) for name in ("Guarded", "Aside", "Idle", "WindowsConsole")),
        *((name, False) for name in ("Tolerant", "Prepared", "Asking")),
        *((name, True) for name in ("Heedless", "Insisting", "Quitting", "Deferring")),
    ],
)
def test_a_dependency_is_an_error_only_if_own_code_reaches_it_on_a_mac(
    jar, application, is_reached
):
    members = BROKEN | classes(application) | pom("org.demo", "demo") | pom("com.acme", "tool")
    report = check(jar(members, "tool-1.0-all.jar"))
    (finding,) = report.findings
    assert finding.component == "org.demo:demo:1.0"
    assert finding.severity == ("error" if is_reached else "warning")
    assert (JarDoubt.BUNDLED.why in finding.severity_reason) != is_reached


@pytest.mark.parametrize(("application", "severity"), [("Asking", "warning"), ("Main", "error")])
def test_a_library_that_is_found_and_does_not_load_is_no_different(jar, application, severity):
    members = classes("Plain", "Facade", "Probed", application) | OTHERS
    members |= {RIGHT: fixture("liba-unsigned.dylib")} | pom("org.demo", "demo")
    (finding,) = check(jar(members | pom("com.acme", "tool"), "tool-1.0-all.jar")).findings
    assert finding.severity == severity


@pytest.mark.parametrize("rule", ["loader-path", "missing-artifact"])
@pytest.mark.parametrize("application", ["NeedingA", "NeedingB", "Idle"])
def test_a_finding_on_two_libraries_is_an_error_if_either_is_needed(jar, application, rule):
    members = classes("Either", application) | pom("org.demo", "demo") | pom("com.acme", "tool")
    members |= {f"native/osx-x86_64/lib{name}.dylib": INTEL for name in "ab"}
    if rule == "loader-path":
        members |= {f"native/osx-arm64/lib{name}.dylib": ARM for name in "ab"}
    severity = "warning" if application == "Idle" else "error"
    assert faults(check(jar(members, "tool-1.0-all.jar"))) == [f"{severity}:{rule}"]


def test_a_library_is_not_needed_just_because_its_loader_is(jar):
    members = classes("Either", "NeedingA") | pom("org.demo", "demo") | pom("com.acme", "tool")
    members |= {f"native/osx-x86_64/lib{name}.dylib": INTEL for name in "ab"} | {RIGHT: ARM}
    assert faults(check(jar(members, "tool-1.0-all.jar"))) == ["warning:missing-artifact"]


def test_a_dependency_that_falls_back_by_itself_is_not_needed(jar):
    members = classes("Lenient", "Hopeful") | OTHERS | pom("org.demo", "demo")
    (finding,) = check(jar(members | pom("com.acme", "tool"), "tool-1.0-all.jar")).findings
    assert (finding.rule, finding.severity) == ("missing-artifact", "warning")
    assert JarDoubt.BUNDLED.why in finding.severity_reason


def test_a_module_of_the_same_group_is_own_code(jar):
    own = (
        classes("Idle") | pom("com.acme", "tool") | {"META-INF/MANIFEST.MF": "Main-Class: app.Idle"}
    )
    shaded = BROKEN | pom("com.acme", "demo")
    assert faults(check(jar(own | shaded, "tool-1.0.jar"))) == ["error:loader-path"]
    nested = {"BOOT-INF/lib/demo-1.0.jar": jar(shaded).read_bytes()}
    assert faults(check(jar(own | nested, "tool-1.0.jar"))) == ["error:loader-path"]


@pytest.mark.parametrize("own", [{}, pom("com.acme", "bundle")])
def test_a_jar_with_no_code_of_its_own_exports_what_it_shades(jar, own):
    members = BROKEN | classes("Idle") | pom("org.demo", "demo") | pom("app", "other") | own
    (finding,) = check(jar(members, "bundle-1.0.jar")).findings
    assert (finding.severity, finding.component) == ("error", "org.demo:demo:1.0")


@pytest.mark.parametrize(
    ("name", "is_own"),
    [
        ("com/acme/tool/io/Reader", True),
        ("com/acme/core/Engine", True),
        ("com/acme/shaded/netty/Loader", False),
        ("com/acme/tool/internal/org/conscrypt/Loader", False),
        ("com/acme/tool/internal/grpc/Loader", False),
        ("com/acme/jline/Terminal", False),
        ("com/acme/tool/jansi_embedded/Loader", False),
        ("org/sqlite/Loader", False),
    ],
)
def test_relocated_code_is_a_dependency_even_under_the_projects_prefix(jar, name, is_own):
    names = (name, "com/acme/tool/Main", "com/acme/tool/internal/org/conscrypt/Native")
    members = (
        {f"{each}.class": b"" for each in names} | pom("com.acme", "tool") | pom("jline", "jline")
    )
    assert Authorship(open_jar(jar(members, "tool-1.0.jar"))).is_own(name) == is_own


@pytest.mark.parametrize(("package", "is_own"), [("net/codec", False), ("io/text", True)])
def test_an_empty_net_or_io_package_beside_relocated_code_is_a_domain(jar, package, is_own):
    names = ("Main", "org/other/Parser", "net/codec/Loader", "io/Reader", "io/text/Loader")
    members = {f"com/acme/tool/{each}.class": b"" for each in names} | pom("com.acme", "tool")
    authors = Authorship(open_jar(jar(members, "tool-1.0.jar")))
    assert authors.is_own(f"com/acme/tool/{package}/Loader") == is_own


@pytest.mark.parametrize(
    ("application", "archive", "severity"),
    [
        ("Indirect", "tool-1.0.zip", "error"),
        ("Indirect", "tool-1.0-bin.zip", "error"),
        ("Idle", "tool-1.0.zip", "warning"),
        ("Indirect", "suite-2.0.zip", "warning"),
    ],
)
def test_a_distribution_needs_what_its_main_method_reaches(jar, application, archive, severity):
    own = f"app/{application}.class"
    jars = {"tool-1.0.jar": {own: classes(application)[own]}, "demo-1.0.jar": BROKEN}
    members = {f"lib/{name}": jar(each, name).read_bytes() for name, each in jars.items()}
    assert faults(check(jar(members, archive))) == [f"{severity}:loader-path"]


def test_a_shaded_jar_is_judged_apart_from_the_modules_that_it_shades(jar):
    natives = jar({RIGHT: ARM} | pom("com.acme", "natives"), "natives-1.0-osx-aarch_64.jar")
    members = (
        classes("Plain", "Main") | OTHERS | pom("com.acme", "tool") | pom("com.acme", "natives")
    )
    shaded = jar(members, "tool-1.0.jar")
    assert faults(check(shaded, natives)) == ["error:missing-artifact"]
    assert faults(check(shaded, companions=[natives])) == []


def test_a_fat_jar_without_pom_files_is_known_by_the_classes_that_it_holds(jar):
    core = jar(classes("Plain"), "core-1.0.jar")
    natives = jar({RIGHT: ARM}, "natives-1.0-osx-aarch_64.jar")
    fat = jar(classes("Plain", "Main") | OTHERS, "tool-1.0.jar")
    assert faults(check(core, natives, fat)) == ["error:missing-artifact"]
    assert faults(check(core, fat, companions=[natives])) == []
