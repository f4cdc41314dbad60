import pytest

from tests.projects.support import LINUX, MAC, SOURCE, gaps, packages, problems, put

PYTHON = {"python": ("3.12",)}


def test_uv_adds_what_the_lines_need(world):
    world.python("web", requires=["intel", "cuda; sys_platform == 'linux'"])
    world.python("intel", tags=[MAC], binary="ext-x86_64.so")
    world.python("intel", "2.0", tags=[MAC], binary="ext.so")
    put("limits.txt", "intel<2\n")
    put("base/requirements.in", "# comment\nWeb >= 1  # why\n")
    lines = (
        f"--index-url {world.untrusted}\n--find-links {world.untrusted}\n-c limits.txt\n"
        f"-r base/requirements.in\n-r {world.untrusted}/more.txt\n-e .\n"
        f"far @ {world.untrusted}/far-1-py3-none-any.whl\n"
    )
    report = world.check(put("requirements.txt", lines), **PYTHON)
    assert problems(report) == [("error", "wrong-arch", "intel")]
    assert packages(report)["intel 1.0"][2:] == (("base/requirements.in", 2), ("web",))
    assert "Use intel 2.0" in report.findings[0].advice
    assert len(report.not_checked) == 3
    assert world.untrusted not in str(report)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_lines_without_wheels_in_a_file_from_windows(world, encoding):
    world.python("old", tags=[SOURCE])
    world.python("cuda", tags=[LINUX])
    text = "old==1.0\r\n\r\ncuda==1.0\r\n    # via old\r\n"
    report = world.check(put("requirements.txt", text.encode(encoding)), **PYTHON)
    assert problems(report) == [("error", "missing-dependency", "cuda")]
    assert packages(report)["cuda 1.0"][2:] == (("requirements.txt", 3), ("old",))
    assert "The dependencies of cuda and old" in gaps(report)[""]
    assert "/files/old-1.0.tar.gz" not in dict(world.registry.requests)


def test_its_own_lines_are_judged_where_uv_fails(world):
    world.python("web", tags=[MAC], binary="ext-x86_64.so", requires=["old"])
    world.python("old", tags=[SOURCE])
    report = world.check(put("requirements.txt", "web"), **PYTHON)
    assert problems(report) == [("error", "wrong-arch", "web")]
    assert "Only its own lines were judged" in gaps(report)[""]
    assert "/files/old-1.0.tar.gz" not in dict(world.registry.requests)


def test_a_line_without_a_wheel_does_not_hide_what_the_others_need(world):
    world.python("web", requires=["old", "intel; extra == 'fast'"])
    world.python("old", tags=[SOURCE])
    world.python("intel", tags=[MAC], binary="ext-x86_64.so")
    report = world.check(put("requirements.txt", "old\nweb[fast]\n"), **PYTHON)
    assert problems(report) == [("error", "wrong-arch", "intel")]


def test_it_is_resolved_for_a_python_that_its_pins_were_built_for(world):
    world.python("cuda", tags=["cp39-cp39-manylinux_2_17_x86_64"])
    [finding] = world.check(put("requirements.txt", "cuda==1.0")).findings
    assert (finding.severity, "Python 3.9 on" in finding.message) == ("error", True)


def test_a_line_whose_comment_names_the_wrong_dependent(world):
    world.python("web")
    world.python("tool", requires=["intel"])
    world.python("intel", tags=[MAC], binary="ext-x86_64.so")
    report = world.check(put("requirements.txt", "web\ntool\n    # via web\n"), **PYTHON)
    assert packages(report)["intel 1.0"][2:] == (("requirements.txt", 2), ("web",))


def test_hashes_that_leave_out_the_macs_wheel_are_an_error(world):
    world.python("demo", tags=[MAC, LINUX])
    digest = world.files["demo", "1.0"][f"demo-1.0-{LINUX}.whl"]
    put("requirements.txt", f"demo==1.0 \\\n    --hash=sha256:{digest}\n")
    [finding] = world.check("requirements.txt", **PYTHON).findings
    assert (finding.severity, "--generate-hashes" in finding.advice) == ("error", True)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("-r absent.txt", "does not exist"),
        ("demo = 1.0", "requirements.txt:1 is not a requirement"),
        ("<<<<<<< HEAD", "merge conflict on line 1"),
    ],
)
def test_a_bad_line_is_named(world, line, cause):
    report = world.check(put("requirements.txt", line), **PYTHON)
    assert report.verdict == "incomplete"
    assert cause in gaps(report)["requirements.txt"]
    assert not world.registry.requests


@pytest.mark.parametrize("line", ["-r base", "-r .env", "-r ${DIR}/a.txt", "demo==${V}"])
def test_a_line_that_cannot_be_followed_does_not_cost_the_others(world, line):
    world.python("cuda", tags=[LINUX])
    put("base", "secret\n")
    put(".env", "secret\n")
    report = world.check(put("requirements.txt", f"cuda==1.0\n{line}\n"), **PYTHON)
    assert (report.verdict, "requirements.txt:2" in gaps(report)) == ("fail", True)
    assert "secret" not in str(report)


def test_the_notice_says_why_a_python_was_chosen(world):
    world.python("demo", tags=[MAC], binary="ext.so")
    [notice] = world.check(put("requirements.txt", "demo==1.0")).notices
    assert "Python 3.12, since the project names no single Python" in notice
    put(".python-version", "3.12")
    assert "since .python-version names it" in world.check("requirements.txt").notices[0]


def test_a_version_with_wheels_for_other_pythons_is_not_called_source_only(world):
    world.python("demo", tags=["cp311-cp311-macosx_11_0_arm64", SOURCE])
    report = world.check(put("requirements.txt", "demo==1.0"), **PYTHON)
    assert "no wheel for Python 3.12 on any platform" in gaps(report)["demo 1.0"]
