"""Machines whose tools answer differently from this one's."""

import os
import platform
import shutil
import sys

import psutil

from mac_artifact_check._runtime import process
from mac_artifact_check._runtime.host import RuntimeHost, this_host
from mac_artifact_check._runtime.sandbox import Sandbox
from mac_artifact_check._settings import Settings
from mac_artifact_check._versions import MacOS
from tests.runtime.support import only_run, run
from tests.runtime.test_jars import demo


def test_wheels_for_macos_26_fit_although_python_calls_it_16(monkeypatch):
    monkeypatch.setattr(platform, "mac_ver", lambda: ("16.0", ("", "", ""), "arm64"))
    platforms = RuntimeHost("Darwin", "arm64", MacOS(26, 1)).wheel_platforms()
    assert platforms[0] == "macosx_26_0_arm64"


def test_a_process_whose_environment_cannot_be_read_is_passed_over(tmp_path, monkeypatch):
    asked = []

    def refuse(self):
        asked.append(self)
        raise SystemError("proc_environ returned a result with an exception set")

    monkeypatch.setattr(psutil.Process, "environ", refuse)
    orphan = f"(cd / && {shutil.which('setsid')} sleep 2 &); sleep 0.1"
    assert process.run(["/bin/sh", "-c", orphan], tmp_path, os.environ, 10).status == 0
    assert asked


def test_only_pythons_own_library_folder_reaches_the_code_under_test(tmp_path, monkeypatch):
    monkeypatch.setenv("LD_LIBRARY_PATH", f"{sys.base_prefix}/lib:/build/lib")
    box = Sandbox(tmp_path, tmp_path, this_host(), Settings())
    assert box.run(["printenv", "LD_LIBRARY_PATH"]).output == f"{sys.base_prefix}/lib\n"


def test_a_jvm_that_lacks_one_of_our_options_starts(tmp_path, build, demo_class, monkeypatch):
    """JDK 8 lacks CreateCoredumpOnCrash, as this stand-in does once that option is renamed."""
    java = tmp_path / "jdk" / "bin" / "java"
    java.parent.mkdir(parents=True)
    java.write_text(f'#!/bin/bash\nexec {shutil.which("java")} "${{@/CreateCoredump/Unknown}}"\n')
    java.chmod(0o755)
    monkeypatch.setenv("JAVA_HOME", str(tmp_path / "jdk"))
    assert only_run(run(demo(tmp_path, demo_class, build("jni.c")))).outcome == "passed"
