import platform
import socket
import sys

import pytest

from mac_artifact_check._doubts.runs import RunDoubt
from tests.runtime.support import PLATFORM, host_wheel, only_finding, only_run, run
from tests.support.builders import doubts, faults, make_wheel
from tests.support.published import fetch

IMPORTS_IT = "from demo._native import answer\n"
ASKS = "python -c 'import demo; assert demo.answer() == 42, demo.answer()'"


def demo(folder, extension, init=IMPORTS_IT, files=(), **options):
    members = {"demo/__init__.py": init, "demo/_native.abi3.so": extension, **dict(files)}
    return host_wheel(folder, members, **options)


def test_a_sound_wheel_passes_but_is_no_evidence_about_a_mac(tmp_path, build):
    support = {"demo/libanswer.so": build("answer.c"), "tests/__init__.py": "import pytest"}
    wheel = demo(tmp_path, build("extension.c", answer="beside"), files=support)
    report = run(wheel, test_command=ASKS)
    assert (report.verdict, report.findings, report.not_checked) == ("pass", (), ())
    assert only_run(report)[1:3] == (None, "passed")
    assert "2 of 2 imports passed, the test command passed" in only_run(report).detail


@pytest.mark.parametrize("init", [IMPORTS_IT, ""], ids=["by the package", "on its own"])
@pytest.mark.parametrize(
    ("defines", "answer", "words"),
    [
        ((), "missing", "could not find libanswer.so"),
        ((), "undefined", "could not find the symbol answer"),
        (("CRASH",), "built-in", "crashed with SIGSEGV"),
        (("KILL",), "built-in", "was killed with SIGKILL"),
    ],
)
def test_a_failure_names_the_module_and_the_cause(tmp_path, build, init, defines, answer, words):
    report = run(demo(tmp_path, build("extension.c", *defines, answer=answer), init))
    finding = only_finding(report)
    assert (finding.rule, finding.severity, finding.evidence) == (
        "runtime-failure",
        "error",
        "observed",
    )
    assert words in finding.message
    assert "demo._native" in finding.message
    assert finding.paths == ("demo/_native.abi3.so",)
    assert (report.verdict, only_run(report).outcome) == ("fail", "failed")


def test_a_hang_is_stopped(tmp_path, build):
    report = run(demo(tmp_path, build("extension.c", "HANG")), runtime_timeout=3)
    message = "importing demo hung, and was stopped after 3 seconds, while loading demo._native"
    assert (report.verdict, only_finding(report).message) == ("fail", message)


def test_a_wrong_number_fails_the_test_command(tmp_path, build):
    finding = only_finding(
        run(demo(tmp_path, build("extension.c", "ANSWER=41")), test_command=ASKS)
    )
    assert (finding.severity, finding.message) == ("error", "the test command failed")
    assert "AssertionError: 41" in dict(finding.details)["output"]


def test_a_test_that_meets_the_same_fault_adds_no_finding(tmp_path, build):
    report = run(demo(tmp_path, build("extension.c", "CRASH")), test_command=ASKS)
    assert only_finding(report).message.startswith("importing demo crashed")


def test_a_library_from_the_build_tree_is_a_finding_unless_declared(tmp_path, build):
    wheel = demo(tmp_path, build("extension.c", answer="build-tree"))
    finding = only_finding(run(wheel))
    assert finding.severity == "error"
    assert "build-tree" in finding.message
    assert run(wheel, external_libraries=("libanswer.*",)).findings == ()


def test_a_declared_library_that_is_absent_is_a_gap(tmp_path, build):
    wheel = demo(tmp_path, build("extension.c", answer="missing"))
    report = run(wheel, external_libraries=("libanswer.so",))
    assert (faults(report), only_run(report).outcome) == ([], "not-run")
    assert any("install that library" in gap.reason for gap in report.not_checked)


def test_the_library_path_of_the_caller_is_no_help(tmp_path, build, monkeypatch):
    (tmp_path / "libanswer.so").write_bytes(build("answer.c"))
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))
    report = run(demo(tmp_path, build("extension.c", answer="missing")))
    assert "could not find libanswer.so" in only_finding(report).message


def test_an_optional_module_is_a_warning_unless_required(tmp_path, build):
    broken = build("extension.c", answer="missing")
    guarded = demo(tmp_path / "a", broken, f"try:\n {IMPORTS_IT}except ImportError:\n pass")
    report = run(guarded)
    assert faults(report) == ["warning:runtime-failure"]
    assert RunDoubt.LOADS_WITHOUT_IT in doubts(report)
    assert faults(run(guarded, required=("demo/_native.*",))) == ["error:runtime-failure"]
    late = demo(tmp_path / "d", broken, f"def later():\n {IMPORTS_IT}")
    assert faults(run(late)) == ["warning:runtime-failure"]
    plain = demo(tmp_path / "b", broken, "")
    assert faults(run(plain, optional=("demo/_native.*",))) == ["warning:runtime-failure"]
    in_tests = {"demo/__init__.py": "", "demo/tests/_native.abi3.so": broken}
    assert faults(run(host_wheel(tmp_path / "c", in_tests))) == ["warning:runtime-failure"]


def test_an_undeclared_package_is_a_warning_that_a_companion_mends(tmp_path, build):
    wheel = demo(tmp_path, build("extension.c", 'IMPORTS="friend"'), "")
    finding = only_finding(run(wheel))
    assert finding.severity == "warning"
    assert RunDoubt.UNDECLARED_MODULE.why in finding.severity_reason
    friends = [
        host_wheel(tmp_path, {"friend.py": "1 / 0"}, name="friend", tag=f"cp37-cp37m-{PLATFORM}"),
        host_wheel(tmp_path, {"friend.py": ""}, name="friend"),
    ]
    assert run(wheel, companions=friends).findings == ()


def test_a_module_of_its_own_that_is_built_for_another_python_is_an_error(tmp_path, build):
    files = {"demo/__init__.py": IMPORTS_IT, "demo/_native.cpython-27-x.so": build("extension.c")}
    assert faults(run(host_wheel(tmp_path, files))) == ["error:runtime-failure"]


def test_namespace_packages_and_data_folders_are_imported(tmp_path):
    files = {"demo-1.0.data/platlib/space/demo/__init__.py": "raise SystemExit(0)"}
    assert only_finding(run(host_wheel(tmp_path, files))).message == "importing space.demo failed"


def test_the_code_under_test_gets_no_secrets_and_no_checkout(tmp_path, monkeypatch):
    for name in (
        "GITHUB_TOKEN",
        "NEW_SERVICE_KEY",
        "PYTHONPATH",
        "DYLD_LIBRARY_PATH",
        "UV_INDEX_X_PASSWORD",
    ):
        monkeypatch.setenv(name, "s3cret")
    project = tmp_path / "my project"
    (project / "demo").mkdir(parents=True)
    (project / "demo" / "__init__.py").write_text("1 / 0")
    monkeypatch.chdir(project)
    spy = f"import os; open({str(tmp_path / 'seen')!r}, 'a').write(repr(os.environ))"
    wheel = host_wheel(tmp_path, {"demo.py": spy, "demo.pth": spy})
    command = 'python -c "import demo"\r\ntest -d {project}/demo\r\ntest -d "{project}/demo"'
    report = run(
        wheel, test_command=command, project_dir=project, pypi_url="http://me:s3cret@127.0.0.1:9"
    )
    assert only_run(report).outcome == "passed"
    seen = (tmp_path / "seen").read_text()
    assert "VIRTUAL_ENV" in seen
    assert "s3cret" not in seen
    assert "AWS_" not in seen


def test_any_failing_line_fails_the_test_command(tmp_path):
    report = run(host_wheel(tmp_path, {"demo.py": ""}), test_command="false\ntrue")
    assert report.verdict == "fail"


def test_an_index_outage_makes_the_report_incomplete(tmp_path, monkeypatch):
    monkeypatch.setenv("UV_HTTP_RETRIES", "0")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        index = f"http://me:s3cret@127.0.0.1:{deaf.getsockname()[1]}/simple"
        report = run(host_wheel(tmp_path, {"demo.py": ""}, requires=["friend"]), pypi_url=index)
    assert (report.verdict, report.findings) == ("incomplete", ())
    assert "s3cret" not in repr(report)


def test_requirements_come_from_the_index_as_wheels_only(tmp_path):
    page = tmp_path / "index" / "friend" / "index.html"
    friend = make_wheel(page.parent, {"friend.py": ""}, name="friend", tag="py3-none-any")
    wheel = host_wheel(tmp_path, {"demo.py": "import friend"}, requires=["friend"])
    index = page.parents[1].as_uri()
    page.write_text(f'<a href="{friend.name}">{friend.name}</a>')
    assert only_run(run(wheel, pypi_url=index)).outcome == "passed"
    page.write_text('<a href="friend-1.0.tar.gz">friend-1.0.tar.gz</a>')
    report = run(wheel, pypi_url=index)
    assert (report.verdict, only_run(report).outcome) == ("pass", "not-run")
    assert "friend" in report.not_checked[0].reason


def test_a_wheel_whose_python_is_absent_is_listed_as_not_run(tmp_path):
    wheel = host_wheel(tmp_path, {"demo.py": ""}, tag=f"cp329-cp329-{PLATFORM}")
    report = run(wheel)
    assert (report.verdict, only_run(report).outcome) == ("pass", "not-run")
    assert "3.29" in report.not_checked[0].reason
    assert run(wheel, test_command="true").verdict == "incomplete"


@pytest.mark.published
def test_numpy_passes():
    pins = {
        11: "a7b2f9a18b5ff9824a6af80de4f37f4ec3c2aab05ef08f51c77a093f5b89adda",
        12: "4121c5beb58a7f9e6dfdee612cb24f4df5cd4db6e8261d7f4d7450a997a65d6a",
        13: "fc8a63918b04b8571789688b2780ab2b4a33ab44bfe8ccea36d3eba51228c953",
        14: "d5e081bc082825f8b139f9e9fe42942cb4054524598aaeb177ff476cc76d09d2",
    }
    if (
        sys.platform != "linux"
        or platform.machine() != "x86_64"
        or sys.version_info.minor not in pins
    ):
        pytest.skip("no numpy wheel is pinned for this machine")
    python = f"cp3{sys.version_info.minor}"
    name = f"numpy-2.3.4-{python}-{python}-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl"
    wheel = fetch(f"pkg:pypi/numpy@2.3.4?file_name={name}", pins[sys.version_info.minor])
    report = run(wheel, test_command="python -c 'import numpy; assert numpy.float16(1.5) * 2 == 3'")
    assert (report.findings, report.not_checked, only_run(report).outcome) == ((), (), "passed")


def test_a_crash_as_python_starts_is_the_wheels_too(tmp_path):
    wheel = host_wheel(tmp_path, {"demo.py": "", "demo.pth": "import os; os.abort()"})
    assert only_finding(run(wheel)).message == "importing demo crashed with SIGABRT"


def test_a_module_that_only_its_package_may_import(tmp_path, build):
    files = {
        "demo/__init__.py": "",
        "demo/_native.abi3.so": build("extension.c", 'IMPORTS="demo.moody"'),
    }
    report = run(
        host_wheel(tmp_path, files | {"demo/moody.py": "raise RuntimeError('start me first')"})
    )
    assert RunDoubt.NOT_USED_ALONE in doubts(report)
