"""When a library that Apple Silicon does not get is an error, and what is listed otherwise."""

import gzip

import pytest

from mac_artifact_check._doubts.jars import JarDoubt
from tests.jvm.jars import ARM, ELF, OTHERS, RIGHT, classes
from tests.support.builders import check, doubts, faults


def reasons(report):
    return " ".join(gap.reason for gap in report.not_checked)


def flagged(name):
    return {k: v for k, v in classes("Flagged").items() if "$" not in k or name in k}


def test_a_flag_that_callers_go_by_makes_it_a_warning(jar):
    assert doubts(check(jar(flagged("Optional") | OTHERS))) == {JarDoubt.HAS_FLAG}


@pytest.mark.parametrize("name", ["Insisting", "Once", "Untested"])
def test_a_flag_that_gives_callers_no_choice_does_not(jar, name):
    assert faults(check(jar(flagged(name) | OTHERS))) == ["error:missing-artifact"]


def test_a_linux_library_is_needed_only_if_the_mac_one_does_not_load_without_it(jar):
    files = OTHERS | {RIGHT: ARM, "native/linux-amd64/libb.so": ELF}
    assert doubts(check(jar(classes("Extended") | files))) == {JarDoubt.SEPARATE_ENTRY}
    assert faults(check(jar(classes("Pair") | files))) == ["error:missing-artifact"]


@pytest.mark.parametrize("loader", [classes("Gzipped"), {}], ids=["followed", "absent"])
def test_a_compressed_build_is_not_missing(jar, loader):
    report = check(jar(loader | OTHERS | {f"{RIGHT}.gz": gzip.compress(ARM)}))
    assert (faults(report), f"{RIGHT}.gz, which is compressed" in reasons(report)) == ([], True)


def test_a_compressed_build_that_the_loader_does_not_ask_for_is_no_excuse(jar):
    report = check(jar(classes("Plain") | OTHERS | {f"{RIGHT}.gz": gzip.compress(ARM)}))
    assert faults(report) == ["error:missing-artifact"]


def test_a_second_library_that_no_platform_has_is_listed(jar):
    report = check(jar(classes("Pair") | {RIGHT: ARM}))
    assert (faults(report), "osx-aarch64/libb.dylib" in reasons(report)) == ([], True)


def test_what_a_partial_release_lacks_is_listed(jar):
    assert "--partial" in reasons(check(jar(classes("Plain") | OTHERS), partial=True))
    assert not check(jar(classes("Plain") | OTHERS | {RIGHT: ARM}), partial=True).not_checked


def test_a_loader_of_another_version_is_said_to_be_set_aside(jar):
    loader = jar(classes("Plain"), "demo-2.0.jar")
    report = check(jar({RIGHT: ARM}, "demo-1.0-native.jar"), companions=[loader])
    assert "demo-2.0.jar was set aside" in reasons(report)
