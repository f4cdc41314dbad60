"""Small jars made from the committed classes, and ways to look at them."""

from pathlib import Path

from mac_artifact_check._evaluators.jvm.classpath import ClassPath
from mac_artifact_check._formats.context import Context
from mac_artifact_check._formats.jar import open_package
from mac_artifact_check._formats.package import File, Origin, Package
from mac_artifact_check._limits import Limits
from mac_artifact_check._loaders.jvm.plan import plan_jars
from tests.support.builders import fixture

JAVA = Path(__file__).parents[1] / "fixtures" / "java"
ARM, INTEL, ELF = map(fixture, ("liba.dylib", "liba-x86_64.dylib", "ext-linux.so"))
RIGHT, WRONG = "native/osx-aarch64/liba.dylib", "native/osx-arm64/liba.dylib"
OTHERS = {"native/osx-x86_64/liba.dylib": INTEL, "native/linux-amd64/liba.so": ELF}


def classes(*names, root=JAVA / "classes"):
    """These classes with their inner ones, and the helper that the loaders share."""
    return {
        path.relative_to(root).as_posix(): path.read_bytes()
        for path in sorted(root.rglob("*.class"))
        if path.stem.partition("$")[0] in (*names, "Extract")
    }


def class_path(members):
    files = {name: File(name, name, name, len(data)) for name, data in members.items()}
    origin = Origin(Path(), "demo.jar")
    return ClassPath([Package(origin=origin, format="jar", files=files, read_member=members.get)])


def open_jar(path, scratch=None, **limits):
    return open_package(
        Origin(path, path.name), Context(Limits(**limits), scratch or path.parent).counting()
    )


def plan(path, *companions, scratch=None, **options):
    return plan_jars([open_jar(path, scratch)], [*map(open_jar, companions)], **options)[0]
