import platform

import pytest

from mac_artifact_check._doubts.runs import RunDoubt
from tests.runtime.support import only_finding, only_run, run
from tests.support.builders import doubts, make_zip

ASKS = 'test "$(java demo.Demo)" = 42'


def demo(folder, demo_class, library):
    files = {"demo/Demo.class": demo_class, "linux/libdemo.so": library}
    return make_zip(folder / "demo-1.0.jar", files)


def test_a_sound_jar_passes(tmp_path, build, demo_class):
    report = run(demo(tmp_path, demo_class, build("jni.c")), test_command=ASKS)
    assert (report.verdict, only_run(report).outcome) == ("pass", "passed")
    assert "1 of 1 loader call passed, the test command passed" in only_run(report).detail


@pytest.mark.parametrize(
    ("defines", "answer", "message"),
    [
        ((), "missing", "calling demo.Demo.<clinit> could not find libanswer.so"),
        ((), "build-tree", "calling demo.Demo.<clinit> loaded 1 library from outside"),
        (("CRASH",), "built-in", "calling demo.Demo.<clinit> crashed with SIGSEGV"),
        (("ANSWER=41",), "built-in", "the test command failed"),
    ],
)
def test_a_broken_jar_fails(tmp_path, build, demo_class, defines, answer, message):
    jar = demo(tmp_path, demo_class, build("jni.c", *defines, answer=answer))
    finding = only_finding(run(jar, test_command=ASKS if "test" in message else None))
    assert finding.severity == "error"
    assert finding.message.startswith(message)


def test_a_hang_in_the_jvm_is_stopped(tmp_path, build, demo_class):
    report = run(demo(tmp_path, demo_class, build("jni.c", "HANG")), runtime_timeout=5)
    assert "demo.Demo.<clinit> hung" in only_finding(report).message


def test_the_classifier_jar_for_this_host_joins_its_loader(tmp_path, build, demo_class):
    loader = make_zip(tmp_path / "demo-1.0.jar", {"demo/Demo.class": demo_class})
    natives = {"linux/libdemo.so": build("jni.c", answer="missing")}
    ours = make_zip(tmp_path / f"demo-1.0-linux-{platform.machine()}.jar", natives)
    other = make_zip(tmp_path / "demo-1.0-linux-s390x.jar", {"linux/libdemo.so": "not for us"})
    finding = only_finding(run(loader, other, ours))
    assert (finding.artifact, finding.severity) == (ours.name, "error")
    assert "libanswer.so" in finding.message


def test_a_class_from_a_jar_that_was_not_given(tmp_path, build, demo_class):
    needy = demo_class.replace(b"java/io/IOException", b"else/io/IOException")
    assert doubts(run(demo(tmp_path, needy, build("jni.c")))) == {RunDoubt.ABSENT_CLASS}
