"""Each reason for which a fault in a jar is only a warning."""

import pytest

from mac_artifact_check._doubts.jars import JarDoubt
from tests.jvm.jars import ARM, ELF, INTEL, OTHERS, RIGHT, WRONG, classes
from tests.support.builders import check, doubts, fixture

LINUX, UNSIGNED = {"native/linux-amd64/liba.so": ELF}, fixture("liba-unsigned.dylib")
CASES = {
    JarDoubt.ONE_SYSTEM_HELPER: classes("Blind") | {"lib/liba.so": ELF},
    JarDoubt.EXTRACTED_ONLY: classes("Together")
    | {RIGHT: UNSIGNED, "native/osx-aarch64/libb.dylib": fixture("tool")},
    JarDoubt.SPARE_COPY: classes("Plain") | {RIGHT: ARM, "old/liba.dylib": UNSIGNED},
    JarDoubt.NEED_UNKNOWN: {"liba.dylib": ARM, "osx-x86_64/libextra.dylib": INTEL},
    JarDoubt.OTHER_JAR: {"libb.dylib": fixture("libb.dylib")},
    JarDoubt.CARRIES_ON: classes("Lenient") | LINUX,
    JarDoubt.NO_CONTROL: classes("Plain") | {WRONG: ARM},
    JarDoubt.NOT_ASKED_FOR: classes("Quiet") | OTHERS | {RIGHT: ARM},
    JarDoubt.REFUSES_MACS: classes("Refusing") | LINUX,
    JarDoubt.LINUX_ONLY: classes("LinuxMinded") | LINUX,
    JarDoubt.CLASS_MAY_BE_UNUSED: classes("Direct") | {"darwin/liba.dylib": ARM},
}


@pytest.mark.parametrize("doubt", CASES, ids=lambda doubt: doubt.name)
def test_the_warning_gives_its_reason(jar, doubt):
    assert doubts(check(jar(CASES[doubt]))) == {doubt}


def test_a_program_may_be_started_with_another_jars_library(jar):
    program = jar({"tool/bin/tool": fixture("tool-rpath")})
    (finding,) = check(program, jar({"other/liba.dylib": ARM}, "other-2.0.jar")).findings
    assert finding.rule == "unresolved-library"
    assert JarDoubt.STARTED_ELSEWHERE.why in finding.severity_reason
