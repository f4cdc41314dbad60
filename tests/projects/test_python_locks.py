from pathlib import Path

import pytest

from mac_artifact_check._doubts.projects import ProjectDoubt
from mac_artifact_check._limits import Limits
from mac_artifact_check._versions import MacOS
from tests.projects.support import (
    LINUX,
    MAC,
    SOURCE,
    edges,
    gaps,
    module,
    packages,
    problems,
    put,
    uv_header,
)
from tests.support.builders import doubts, fixture
from tests.support.macho_edit import resign, set_rpaths

MISSING = "missing-dependency"


def test_uv_lock_gives_what_a_mac_installs_by_default(world):
    for name in ("web", "fast", "tests", "docs", "unasked"):
        world.python(name)
    for name in ("cuda", "deep"):
        world.python(name, tags=[LINUX])
    lock = uv_header(
        '{ name = "web", extra = ["speed"] }, { name = "cuda", marker = "os_name == \'nt\'" }, '
        + edges("forked"),
        more=f"[package.dev-dependencies]\ndev = [{edges('tests')}]\ndocs = [{edges('docs')}]\n",
    )
    lock += world.uv_package("web")
    lock += (
        f"[package.optional-dependencies]\nspeed = [{edges('fast')}]\nx = [{edges('unasked')}]\n"
    )
    lock += world.uv_package("fast", needs=edges("deep"))
    lock += "".join(map(world.uv_package, ("tests", "docs", "unasked", "cuda", "deep")))
    lock += f'[[package]]\nname = "forked"\nsource = {{ git = "{world.untrusted}/f" }}\n'
    report = world.check(put("uv.lock", lock))

    assert set(packages(report)) == {"web 1.0", "fast 1.0", "deep 1.0", "tests 1.0"}
    assert problems(report) == [("error", MISSING, "deep")]
    deep = packages(report)["deep 1.0"]
    assert deep.brought_in_by == ("web",)
    assert lock.split("\n")[deep.location.line - 1] == 'name = "deep"'
    assert "Git repository" in gaps(report)["forked"]
    assert "the group docs" in gaps(report)[""]
    assert "required-environments" in report.findings[0].advice


@pytest.mark.parametrize(
    ("tags", "settings", "severity"),
    [
        ([LINUX], {}, "error"),
        ([LINUX, SOURCE], {}, "warning"),
        (["cp312-cp312-macosx_14_0_arm64"], {"min_macos": MacOS(13)}, "error"),
        (["cp312-cp312-macosx_14_0_arm64"], {}, None),
        ([SOURCE], {}, None),
    ],
)
def test_a_pin_is_graded_by_the_files_it_has(world, tags, settings, severity):
    world.python("demo", tags=tags)
    report = world.check(world.uv_lock("demo"), **settings)
    assert [each.severity for each in report.findings] == ([severity] if severity else [])
    assert doubts(report) == ({ProjectDoubt.COMPILES} if severity == "warning" else set())
    assert ("only as source" in gaps(report).get("demo 1.0", "")) == (tags == [SOURCE])


def test_a_python_that_is_only_allowed_gives_a_warning_and_a_named_one_an_error(world):
    world.python("demo", tags=[MAC, LINUX, "cp311-cp311-manylinux_2_17_x86_64"])
    lock = world.uv_lock("demo", pythons=">=3.11")
    [finding] = world.check(lock).findings
    assert (finding.severity, "Python 3.11 on" in finding.message) == ("warning", True)
    assert doubts(world.check(lock)) == {ProjectDoubt.OTHER_PYTHONS_WORK}
    assert problems(world.check(lock, python=("3.11",))) == [("error", MISSING, "demo")]
    put(".python-version", "3.12.4\n")
    assert problems(world.check(lock)) == []
    assert "needs >=3.11" in gaps(world.check(lock, python=("3.10",)))["uv.lock"]


def test_a_lock_for_other_platforms_only_is_an_error(world):
    put("uv.lock", uv_header("", top="supported-markers = [\"sys_platform == 'linux'\"]"))
    report = world.check("uv.lock")
    assert problems(report) == [("error", MISSING, "uv.lock")]
    assert report.artifacts[0].dependency.location.line == 4


def test_a_pylock_made_on_linux_is_told_of_the_wheel_it_lacks(world):
    world.python("demo", tags=[MAC, LINUX])
    name = f"demo-1.0-{LINUX}.whl"
    wheel = f'{{url = "{world.untrusted}/{name}", hashes = {{sha256 = "00"}}}}'
    entry = f'[[packages]]\nname = "demo"\nwheels = [{wheel}]\n'
    other = '[[packages]]\nname = "win"\nmarker = "os_name == \'nt\'"\ndirectory = {path = "w"}\n'
    report = world.check(
        put("pylock.toml", f'lock-version = "1.0"\ncreated-by = "pip"\n{entry}{other}')
    )
    assert problems(report) == [("error", MISSING, "demo")]
    assert "registry has an Apple Silicon wheel of demo 1.0" in report.findings[0].advice
    assert not report.not_checked


@pytest.mark.parametrize("has_markers", [True, False], ids=["poetry 2", "poetry 1"])
def test_poetry_lock(world, has_markers):
    def table(name, marker="", more=""):
        files = (
            f'{{file = "{f}", hash = "sha256:{h}"}}' for f, h in world.files[name, "1.0"].items()
        )
        marks = 'groups = ["main"]\n' + (marker and f"markers = '{marker}'\n")
        return (
            f'[[package]]\nname = "{name}"\nversion = "1.0"\npython-versions = "^3.8"\n'
            f"{marks if has_markers else ''}files = [{', '.join(files)}]\n{more}"
        )

    world.python("web")
    world.python("cuda", tags=[LINUX])
    world.python("intel", tags=[MAC], binary="ext-x86_64.so")
    linux = 'sys_platform == "linux"'
    needs = f"[package.dependencies]\nIntel = '*'\ncuda = {{version = '*', markers = '{linux}'}}\n"
    lock = table("web", more=needs) + table("cuda", linux) + table("intel")
    report = world.check(put("poetry.lock", lock + '[metadata]\npython-versions = "~3.12"\n'))
    assert problems(report) == [("error", "wrong-arch", "intel")]
    assert packages(report)["intel 1.0"].brought_in_by == ("web",)


def test_the_advice_is_for_the_packages_user(world):
    for minor in range(12):
        binary = "ext-homebrew.so" if minor < 7 else "ext.so"
        world.python("demo", f"1.{minor}", [MAC], binary)
    [finding] = world.check(world.uv_lock(("demo", "1.1"))).findings
    assert "uv add demo==1.7" in finding.advice
    assert "brew install " in finding.advice
    assert not (finding.commands or finding.prevention)
    assert len(world.downloads()) <= 7

    world.python("web")
    tables = world.uv_package("demo", "1.1") + world.uv_package("web", needs=edges("demo"))
    [finding] = world.check(put("uv.lock", uv_header(edges("web")) + tables)).findings
    assert "uv lock --upgrade-package demo==1.7" in finding.advice
    group = f"[package.dev-dependencies]\ndev = [{edges('demo')}]\n"
    [finding] = world.check(put("uv.lock", uv_header("", more=group) + tables)).findings
    assert "uv add --group dev demo==1.7" in finding.advice


def test_a_version_with_no_mac_code_is_not_advised(world):
    world.python("demo", "1.0", [MAC], "ext-unsigned.so")
    world.python("demo", "1.1", [MAC], files={"README": "x"})
    world.python("demo", "1.2", [MAC], "ext.so")
    assert "Use demo 1.2" in world.check(world.uv_lock("demo")).findings[0].advice


def test_a_formula_is_named_for_an_rpath_into_homebrew(world):
    binary = resign(set_rpaths(fixture("ext-omp.so"), "/opt/homebrew/opt/libomp/lib"))
    world.python("demo", tags=[MAC], files=module("demo", "ext.so") | {"demo/ext.so": binary})
    [finding] = world.check(world.uv_lock("demo")).findings
    assert "`brew install libomp`" in finding.advice


def test_packages_are_one_tree_and_unasked_extras_are_left_out(world):
    needs = ["base", "numbers>=9; extra == 'all'"]
    world.python("demo", tags=[MAC], binary="ext-rpath.so", requires=needs)
    world.python("base", tags=[MAC], files={"demo/liba.dylib": fixture("liba.dylib")})
    world.python("numbers", tags=[MAC], files=module("numbers", "ext.so"))
    assert problems(world.check(world.uv_lock("demo", "base", "numbers"))) == []
    assert [rule for _, rule, _ in problems(world.check(world.uv_lock("demo")))] == [
        "unresolved-library"
    ]


def test_a_file_must_match_the_locks_hash(world):
    world.python("demo")
    world.files["demo", "1.0"] = dict.fromkeys(world.files["demo", "1.0"], "0" * 64)
    report = world.check(world.uv_lock("demo"))
    assert report.verdict == "incomplete"
    assert "does not match the lock's hash" in gaps(report)["demo-1.0-py3-none-any.whl"]

    put("uv.lock", Path("uv.lock").read_text().replace(world.registry.url, "https://own.invalid"))
    report = world.check("uv.lock")
    assert report.verdict == "pass"
    assert "another registry" in gaps(report)["demo-1.0-py3-none-any.whl"]


def test_a_package_that_the_registry_lacks_is_not_checked(world):
    world.files["private", "1.0"] = {"private-1.0-py3-none-any.whl": "0" * 64}
    world.python("public")
    report = world.check(world.uv_lock("private", "public"))
    assert (report.verdict, report.artifacts[0].skipped) == ("pass", True)
    assert "does not have it" in gaps(report)["private-1.0-py3-none-any.whl"]


@pytest.mark.parametrize("status", [403, 404])
def test_a_registry_that_serves_nothing_leaves_the_check_incomplete(world, status):
    world.python("demo")
    world.registry.fail("/pypi/demo/", status)
    report = world.check(world.uv_lock("demo"))
    assert (report.verdict, "--pypi-url" in gaps(report)["uv.lock"]) == ("incomplete", True)
    assert world.check(put("requirements.txt", "absent==1.0")).verdict == "incomplete"


def test_a_listed_file_that_is_refused_leaves_the_check_incomplete(world):
    world.python("demo")
    world.python("other")
    world.registry.fail("/files/demo-1.0-py3-none-any.whl", 403)
    assert world.check(world.uv_lock("demo", "other")).verdict == "incomplete"


def test_a_mac_wheel_with_no_code_is_a_warning(world):
    world.python("empty", tags=[MAC], files={"empty/README": "x"})
    world.python("tagged", tags=[MAC])
    lock = world.uv_lock("empty", "tagged")
    for _ in range(2):  # it is not remembered as sound
        assert problems(world.check(lock)) == [("warning", "missing-artifact", "empty")]


def test_a_named_python_for_which_the_lock_has_no_file_is_an_error(world):
    world.python("demo", tags=["cp311-cp311-macosx_11_0_arm64"], binary="ext.so")
    lock = world.uv_lock("demo", pythons=">=3.11")
    [finding] = world.check(lock, python=("3.12",)).findings
    assert (finding.severity, finding.rule) == ("error", MISSING)
    assert dict(finding.details)["wheels for"] == "cp311-cp311-macosx_11_0_arm64"
    assert problems(world.check(lock)) == []


@pytest.mark.parametrize(
    ("sides", "ours", "theirs"),
    [
        (("app", 'group = "dev"', 'group = "b"'), "group-3-app-dev", "group-3-app-b"),
        (("web", 'extra = "b"', 'extra = "cpu"'), "extra-3-web-cpu", "extra-3-web-b"),
    ],
)
def test_the_side_of_a_conflict_that_is_installed_is_followed(world, sides, ours, theirs):
    markers = {
        "wanted": f"extra == '{ours}'",
        "unwanted": f"extra == '{theirs}' or extra != '{ours}'",
        "never": f"extra == '{ours}' and extra == '{theirs}'",
    }
    for name in ("web", *markers):
        world.python(name)
    conflict = ", ".join(f'{{ package = "{sides[0]}", {side} }}' for side in sides[1:])
    needs = ", ".join(f'{{ name = "{name}", marker = "{m}" }}' for name, m in markers.items())
    lock = uv_header('{ name = "web", extra = ["cpu"] }', top=f"conflicts = [[{conflict}]]")
    lock += world.uv_package("web", needs=needs) + "".join(map(world.uv_package, markers))
    report = world.check(put("uv.lock", lock))
    assert set(packages(report)) == {"web 1.0", "wanted 1.0"}
    assert not report.not_checked


def test_exclude_leaves_packages_out_and_expect_is_not_checked(world):
    world.python("demo", tags=[MAC], binary="ext-rpath.so", requires=["base"])
    world.python("base", tags=[MAC], files={"demo/liba.dylib": fixture("liba.dylib")})
    world.python("intel", tags=[MAC], binary="ext-x86_64.so")
    world.python("cuda", tags=[LINUX])
    lock = world.uv_lock("demo", "base", "intel", "cuda")
    report = world.check(lock, exclude=("base", "intel-*.whl", "cu*"))
    assert (problems(report), set(packages(report))) == ([], {"demo 1.0"})
    assert "--exclude left out 3 packages: base, cuda and intel." in report.notices
    gaps = world.check(lock, expect=("demo*",)).not_checked
    assert any("The files that `expect` names" in gap.reason for gap in gaps)


@pytest.mark.parametrize(
    ("folder", "verdict"), [("own", "pass"), (f"packages/ab/cd/{'e' * 60}", "incomplete")]
)
def test_a_pylocks_address_tells_a_private_namesake_from_a_wrong_hash(world, folder, verdict):
    world.python("demo")
    url = f"{world.untrusted}/{folder}/demo-1.0-py3-none-any.whl"
    entry = f'name = "demo"\nwheels = [{{url = "{url}", hashes = {{sha256 = "00"}}}}]\n'
    put("pylock.toml", f'lock-version = "1.0"\ncreated-by = "pip"\n[[packages]]\n{entry}')
    assert world.check("pylock.toml").verdict == verdict


def test_lockstep_applies_to_a_locks_versions(world):
    world.python("core", "2.1")
    world.python("text", "2.0")
    lock = world.uv_lock(("core", "2.1"), ("text", "2.0"))
    [finding] = world.check(lock, lockstep=(("core", "text"),)).findings
    assert (finding.severity, finding.rule) == ("error", "version-mismatch")


def test_a_remembered_pass_holds_only_for_its_settings(world):
    files = {"demo/liba.dylib": fixture("liba-minos14.dylib")} | module("demo", "ext-rpath.so")
    world.python("demo", tags=[MAC], files=files)
    lock = world.uv_lock("demo")
    assert problems(world.check(lock)) == []
    assert problems(world.check(lock, min_macos=MacOS(13))) == [("error", "min-os", "demo")]


def test_the_cache_is_within_its_limit_afterwards(world, tmp_path):
    world.python("demo", tags=[MAC], binary="ext.so")
    put("requirements.txt", "demo")
    world.check("requirements.txt", python=("3.12",), limits=Limits(cache_bytes=500))
    assert sum(f.stat().st_size for f in (tmp_path / "cache").rglob("*") if f.is_file()) <= 500


def test_a_second_run_asks_the_registry_nothing(world):
    world.python("pure")
    world.python("native", tags=[MAC], binary="ext.so")
    lock = world.uv_lock("pure", "native")
    first = world.check(lock)
    world.registry.requests.clear()
    assert packages(world.check(lock)) == packages(first)
    assert not world.registry.requests
