"""An application that asks whether a bundled library loads gets an error only if a JVM fails it."""

import subprocess

import pytest

from tests.jvm.jars import ARM, INTEL, JAVA, WRONG, classes
from tests.jvm.test_fat_jars import pom
from tests.support.builders import check, faults
from tests.support.tools import need

HELPERS = {
    "helper": "USE;",
    "ifLinux": 'isWanted = LOADS && System.getProperty("os.name").startsWith("Linux");',
    "ifBoth": "if (LOADS && isWanted) USE;",
    "orInJava": "if (LOADS) USE; else input.length();",
    "ensure": "if (!LOADS) throw new IllegalStateException();",
    "usage": "System.exit(2);",
}
FAIL = {
    "ThrowsAfterUsage": "if (words.length == 0) return; ensure(); USE;",
    "ExitsAfterUsage": "if (words.length == 0) usage(); if (LOADS) USE; else System.exit(1);",
    "Halts": "if (LOADS) USE; else Runtime.getRuntime().halt(1);",
    "ReportsAndExits": "try { ensure(); USE; } catch (Exception e) { System.exit(1); }",
    "IgnoresTheAnswer": "System.out.println(LOADS); USE;",
    "ExitsEitherWay": "if (!LOADS) System.exit(1); USE; if (words.length > 1) System.exit(1);",
    "CallsAHelper": "helper();",
    "CallsAHelperOnce": "if (LOADS) helper(); helper();",
}
WORK = {
    "GuardsAHelper": "if (LOADS) helper();",
    "GuardsALambda": "java.util.concurrent.Callable<?> job; "
    "if (LOADS) { job = () -> { USE; return null; }; job.call(); }",
    "CatchesAroundAHelper": "try { helper(); } catch (UnsatisfiedLinkError e) { }",
    "HelpsOnWindows": 'if (System.getProperty("os.name").startsWith("Windows")) helper();',
    "NeedsAnOptionToo": "isWanted = true; ifBoth();",
    "CatchesTheAnswer": "try { ensure(); } catch (Exception e) { return; } USE;",
    "EndsWell": "if (LOADS) USE; System.exit(0);",
    "FallsBackOnAField": "input = words[0]; orInJava();",
    "AsksElsewhere": "ifLinux(); if (isWanted) USE;",
    "ChecksThreeThings": "if (words.length < 1) usage(); if (words.length > 1) usage(); "
    "if (words[0].isEmpty()) usage(); if (LOADS) USE;",
    "NeedsAVariable": 'if (LOADS) USE; if (System.getenv("PATH") == null) usage();',
    "InsistsOnAVariable": 'if (LOADS) USE; System.getenv("PATH").length();',
    "HasAUsage": "if (words.length == 0) usage(); if (LOADS) USE;",
}
APPLICATIONS = FAIL | WORK


def source(name, body):
    """It has only the helpers that it calls, since reflection is taken to call any other."""
    methods = [f"public static void main(String[] words) throws Exception {{ {body} }}"] + [
        f"static void {helper}() throws Exception {{ {code} }}"
        for helper, code in HELPERS.items()
        if f"{helper}()" in body
    ]
    fields = "static boolean isWanted; static String input;"
    text = f"package app; public class {name} {{ {fields} {' '.join(methods)} }}"
    return text.replace("LOADS", "demo.Probed.isAvailable()").replace("USE", "demo.Facade.open()")


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guards")
    for name, body in APPLICATIONS.items():
        (folder / f"{name}.java").write_text(source(name, body))
    javac = [need("javac"), "-cp", JAVA / "classes", "-d", folder]
    subprocess.run([*javac, *folder.glob("*.java")], check=True)
    return folder


@pytest.mark.parametrize("name", APPLICATIONS)
def test_the_severity_follows_what_a_real_jvm_does_without_the_library(jar, compiled, name):
    members = classes("Plain", "Facade", "Probed") | classes(name, root=compiled)
    members |= {"native/osx-x86_64/liba.dylib": INTEL, WRONG: ARM}
    path = jar(members | pom("org.demo", "demo") | pom("com.acme", "tool"), "tool-1.0-all.jar")
    java = [need("java"), f"-Djava.io.tmpdir={compiled}", "-cp", path, f"app.{name}", "word"]
    fails = subprocess.run(java, capture_output=True, check=False).returncode != 0
    assert fails == (name in FAIL)
    assert faults(check(path)) == ["error:loader-path" if fails else "warning:loader-path"]
