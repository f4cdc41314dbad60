"""The models of the JDK, compared with a real one."""

import subprocess

import pytest

from mac_artifact_check._classfile.reader import MemberRef
from mac_artifact_check._evaluators.jvm.bounds import RUN_STEPS, Budget
from mac_artifact_check._evaluators.jvm.classpath import ClassPath
from mac_artifact_check._evaluators.jvm.guesses import Guesses
from mac_artifact_check._evaluators.jvm.hosts import LINUX
from mac_artifact_check._evaluators.jvm.machine import Machine
from mac_artifact_check._evaluators.jvm.mistakes import LOGGER
from mac_artifact_check._evaluators.jvm.models import MODELS
from mac_artifact_check._evaluators.jvm.values import UNKNOWN
from mac_artifact_check._evaluators.jvm.world import World
from tests.jvm.jars import ARM, JAVA, RIGHT, class_path, classes, open_jar
from tests.support.builders import make_zip
from tests.support.tools import need

RESOURCES = {
    "META-INF/MANIFEST.MF": "Manifest-Version: 1.0\r\nImplementation-Version: 1.2\r\n .3\r\n",
    "META-INF/services/demo.Models$Service": "# one\ndemo.Models$Provider\n",
    "demo/a.properties": "# comment\nname = demo\npath:a\\:b\n",
    RIGHT: ARM,
}


def machine_on(path):
    return Machine(World(path, LINUX), Guesses(), Budget(RUN_STEPS))


def test_each_expression_gives_what_a_real_jvm_gives(tmp_path):
    jar = make_zip(tmp_path / "demo.jar", RESOURCES | classes("Models"))
    java = [need("java"), "-XX:TieredStopAtLevel=1", f"-Djava.io.tmpdir={tmp_path}"]
    real = subprocess.check_output(
        [*java, "-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8", "-cp", jar, "demo.Models"],
        encoding="utf-8",
    )
    path, result = (
        ClassPath([open_jar(jar)]),
        MemberRef("demo/Models", "result", "(I)Ljava/lang/String;"),
    )
    source = (JAVA / "src/demo/Models.java").read_text(encoding="utf-8").splitlines()
    cases = [line.strip() for line in source if line.startswith("        () ->")]
    modelled = {
        case: machine_on(path).invoke(result, "static", [index]) for index, case in enumerate(cases)
    }
    assert modelled == dict(zip(cases, real.splitlines(), strict=True))


@pytest.mark.parametrize(
    ("argument", "is_logged"), [("text", True), (UNKNOWN, False)], ids=["damaged-model", "unknown"]
)
def test_a_mistake_in_a_model_is_told_from_an_unknown_value(
    monkeypatch, caplog, argument, is_logged
):
    owner = f"java/Mistaken{is_logged}"
    monkeypatch.setitem(MODELS, (owner, "trim"), lambda call, text: text.trim())
    member = MemberRef(owner, "trim", "(Ljava/lang/String;)Ljava/lang/String;")
    assert machine_on(class_path({})).invoke(member, "static", [argument]) is UNKNOWN
    assert any(each.name == LOGGER.name for each in caplog.records) == is_logged
