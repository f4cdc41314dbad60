import pytest

from mac_artifact_check._ecosystems.table import ECOSYSTEMS
from tests.release.support import LINUX, conda, gaps, npm, of_rule, publish, tag, wheels
from tests.support import macho_edit
from tests.support.builders import check, faults, fixture

GOOD, EMPTY = fixture("liba.dylib"), fixture("liba-empty.dylib")
MISMATCH = ["error:version-mismatch"]


def linking(*rpaths):
    return macho_edit.resign(macho_edit.set_rpaths(fixture("ext-rpath.so"), *rpaths))


@pytest.fixture
def user(tmp_path):
    """Makes a wheel whose extension links engine's library."""

    def make(*requires, extension=None, tags=()):
        files = {"ext.so": extension or linking("@loader_path/engine")}
        return wheels(tmp_path / "user", *tags, files=files, requires=requires)

    return make


@pytest.fixture
def engine(tmp_path, registry):
    """Makes and publishes one version of the library's wheel."""

    def make(version, library=GOOD, *tags, name="engine", path="engine/liba.dylib", **options):
        files = {path: library} if library else {"engine/__init__.py": ""}
        folder = tmp_path / f"{name}-{version}"
        publish(registry, wheels(folder, *tags, files=files, name=name, version=version, **options))
        return folder

    return make


@pytest.fixture
def fetching(online):
    return lambda *specs, **settings: online(*specs, fetch_dependencies=True, **settings)


def downloads(registry):
    return [path.split("-")[1] for path, _ in registry.requests if path.startswith("/files/")]


def test_only_the_ends_of_what_links_point_to_are_fetched(user, engine, registry, online, fetching):
    for version in ("0.9", "1.0", "1.5", "1.9", "2.0"):
        engine(version, GOOD if version in ("1.0", "1.9") else EMPTY)
    registry.add_pypi("numpy-2.0-py3-none-any.whl")
    wheel = user("engine>=1", "engine<2", "numpy", 'engine<1; sys_platform == "win32"')
    assert faults(online(wheel)) == ["warning:unresolved-library"]
    assert not registry.requests
    report = fetching(wheel)
    assert (faults(report), report.not_checked) == ([], ())
    assert downloads(registry) == ["1.0", "1.9"]
    assert report.notices == ("Fetched and checked against engine 1.0, engine 1.9.",)


@pytest.mark.parametrize(
    ("oldest", "newest", "culprit"),
    [(EMPTY, GOOD, "1.0"), (GOOD, EMPTY, "2.0"), (GOOD, None, "2.0"), (EMPTY, EMPTY, "1.0")],
    ids=["old-symbol", "new-symbol", "new-library", "both"],
)
def test_an_allowed_version_that_does_not_fit(user, engine, fetching, oldest, newest, culprit):
    engine("1.0", oldest)
    engine("2.0", newest)
    report = fetching(user("engine"))
    assert faults(report) == MISMATCH
    (finding,) = of_rule(report, "version-mismatch")
    assert f"with engine {culprit}," in finding.message
    assert finding.symbols == (("_a",) if newest else ())


@pytest.mark.parametrize("path", ["engine/lib/liba.dylib", "engine/libother.dylib"])
def test_a_link_that_misses_in_every_version_is_no_mismatch(user, engine, fetching, path):
    engine("1.0", path=path)
    assert faults(fetching(user("engine"))) == ["error:unresolved-library"]


def test_a_flat_symbol_points_to_its_requirement(user, engine, fetching):
    flat = macho_edit.rename_symbol(fixture("ext.so"), "_PyModuleDef_Init", "_engine_allocate2")
    wheel = user("engine", extension=flat)
    engine("1.0")
    assert faults(check(wheel)) == ["warning:missing-symbol"]
    assert faults(fetching(wheel)) == MISMATCH


def test_a_requirement_with_no_native_code_is_not_blamed(user, engine, fetching):
    flat = macho_edit.rename_symbol(fixture("ext.so"), "_PyModuleDef_Init", "_engine_allocate2")
    engine("1.0", None)
    assert faults(fetching(user("engine", extension=flat))) == ["error:missing-symbol"]


def test_a_requirement_that_is_split_in_two_is_followed(user, engine, fetching):
    engine("1.0", None, requires=["engine-libs==1.0", "numpy"])
    engine("1.0", name="engine_libs")
    assert faults(fetching(user("engine"))) == []


def test_a_part_of_the_same_project_is_fetched_though_no_link_names_it(user, engine, fetching):
    engine("1.0", name="demo_essentials", path="shared/liba.dylib")
    wheel = user("demo-essentials>=1", extension=linking("@loader_path/shared"))
    assert faults(fetching(wheel)) == []


def test_versions_that_rule_each_other_out_are_not_paired(user, engine, fetching):
    engine("1.0", EMPTY)
    engine("2.0")
    engine("1.0", None, name="wrapper", requires=["engine>=2"])
    extension = linking("@loader_path/engine", "@loader_path/wrapper")
    assert faults(fetching(user("engine", extension=extension))) == MISMATCH
    assert faults(fetching(user("engine", "wrapper", extension=extension))) == []


def test_only_the_requirement_at_fault_is_named_and_only_once(user, engine, fetching):
    engine("1.0", EMPTY)
    engine("1.5", None, name="wrapper")
    engine("2.0", None)
    extension = linking("@loader_path/wrapper", "@loader_path/engine")
    (finding,) = fetching(user("wrapper", "engine", extension=extension)).findings
    assert finding.message.startswith("with engine 1.0 and 2.0, ")
    assert finding.message.endswith("cannot find liba.dylib and 1 symbol")
    assert "wrapper" not in str(finding)


@pytest.mark.parametrize(("holder", "untried"), [(2, False), (10, True)])
def test_what_the_code_imports_first_is_tried(
    tmp_path, registry, engine, fetching, holder, untried
):
    """No name ties the link to the requirement that loads the library."""
    names = [f"dep{letter}" for letter in "abcdefghijk"]
    for name in names:
        files = {f"{name}/__init__.py": ""}
        if name == names[holder]:
            files = {f"{name}/liba.dylib": GOOD, f"{name}/ext.so": linking("@loader_path")}
            files[f"{name}/__init__.py"] = "from . import ext"
        publish(registry, wheels(tmp_path / name, files=files, name=name))
    code = "".join(f"import {name}\n{name}.start()\n" for name in names) + "from . import ext"
    files = {"demo/__init__.py": code, "demo/ext.so": linking()}
    report = fetching(wheels(tmp_path / "user", files=files, requires=names))
    assert faults(report) == ["error:unresolved-library"] * untried
    assert ("Whether depk, which its code also loads" in gaps(report)) == untried
    assert len(downloads(registry)) == (10 if untried else 4)


def test_each_python_gets_its_own_wheel(user, engine, fetching):
    engine("1.0", EMPTY, tag("cp311"))
    engine("2.0", GOOD, tag("cp311"), tag())
    (finding,) = of_rule(fetching(user("engine", tags=[tag("cp311"), tag()])), "version-mismatch")
    assert "cp311" in finding.artifact


def test_an_extra_that_does_not_fit_is_a_warning(user, engine, fetching):
    engine("1.0", EMPTY)
    assert faults(fetching(user('engine; extra == "fast"'))) == ["warning:version-mismatch"]


@pytest.mark.parametrize(("linux", "reason"), [(True, "Apple Silicon wheel"), (False, "no such")])
def test_what_is_not_published_stays_unverified(user, engine, fetching, linux, reason):
    if linux:
        engine("1.0", GOOD, tag("cp312", LINUX))
    report = fetching(user("engine"))
    assert faults(report) == ["error:missing-dependency"] * linux + ["warning:unresolved-library"]
    assert reason in gaps(report)
    assert "--fetch-dependencies" not in str(report)


def test_a_failed_download_is_incomplete(user, engine, registry, fetching):
    engine("1.0")
    del registry.replies[f"/files/engine-1.0-{tag()}.whl"]
    report = fetching(user("engine"))
    assert report.verdict == "incomplete"
    assert "cannot fetch engine" in gaps(report)


def test_a_name_that_is_only_guessed_is_never_fetched(tmp_path, registry, fetching):
    link = macho_edit.change_link(
        fixture("ext-rpath.so"), "@rpath/liba.dylib", "@rpath/libengine.dylib"
    )
    files = {"ext.so": macho_edit.resign(link), "demo.py": "import engine\n"}
    assert "does not require it" in gaps(fetching(wheels(tmp_path, files=files)))
    assert not registry.requests


def test_a_given_companion_is_not_fetched(user, engine, registry, fetching):
    assert faults(fetching(user("engine"), companions=[engine("1.0")])) == []
    assert not registry.requests


@pytest.mark.parametrize(
    ("requires", "expected"),
    [
        (["engine>=2"], MISMATCH),
        (["Engine ==1.0"], []),
        (['engine>=2; python_version < "3.9"'], []),
        (['engine>=2; extra == "new"'], ["warning:version-mismatch"]),
        (['engine>=2; extra == "new"', 'engine<2; extra == "old"'], []),
    ],
)
def test_a_companion_outside_the_range(user, engine, requires, expected):
    assert faults(check(user(*requires), companions=[engine("1.0+cpu")])) == expected


def test_another_artifact_outside_the_range_is_not_linked_against(user, engine):
    wheel, unfit = user("engine>=2"), engine("1.0", EMPTY)
    expected = ["warning:unresolved-library", "warning:version-mismatch"]
    assert faults(check(wheel, unfit)) == expected
    assert faults(check(wheel, unfit, engine("2.0"))) == []


@pytest.mark.parametrize(
    ("tags", "reason"),
    [
        ([tag("cp311")], "it is for another Python"),
        ([tag("cp312", LINUX)], "it is not for Apple Silicon"),
        ([tag("cp311"), tag(), tag("cp312", LINUX)], None),
    ],
)
def test_a_companion_that_is_not_used_is_named(user, engine, tags, reason):
    said = gaps(check(user("engine"), companions=[engine("1.0", GOOD, *tags)]))
    assert f"engine 1.0, given with --with, was not used: {reason}" in said if reason else not said


def test_a_second_version_and_another_kind_of_companion_are_named(tmp_path, user, engine):
    companions = [engine("1.0"), engine("2.0"), npm(tmp_path, "other", "1.0.0")]
    said = gaps(check(user("engine"), companions=companions))
    assert "engine 2.0, given with --with, was not used: version 1.0 came first" in said
    assert "other 1.0.0, given with --with, was not used" in said


@pytest.mark.parametrize(("version", "expected"), [("1.0.7", []), ("1.1", MISMATCH)])
def test_lockstep(user, engine, fetching, version, expected):
    wheel, other, lockstep = user("engine"), engine(version), (("Demo", "engine"),)
    assert faults(check(wheel, companions=[other], lockstep=lockstep)) == expected
    assert faults(check(wheel, other, lockstep=lockstep)) == expected
    assert faults(fetching(wheel, lockstep=lockstep)) == expected
    assert "matches that of engine" in gaps(check(wheel, lockstep=lockstep))


@pytest.mark.parametrize(
    ("versions", "expected"),
    [("1.0.0", []), ("~1.0.0", []), ("^1.0.0", ["warning:version-mismatch"]), ("1.x || 2.x", None)],
)
def test_npm(tmp_path, registry, fetching, versions, expected):
    """Node binds lazily, so this addon fails only at the first call."""
    for version, library in (("1.0.0", GOOD), ("1.2.0", EMPTY), ("2.0.0", GOOD)):
        package = npm(tmp_path, "engine", version, {"liba.dylib": library})
        registry.add_npm("engine", version, package.read_bytes())
    addon = {"demo.node": linking("@loader_path/../engine")}
    report = fetching(npm(tmp_path, "demo", "1.0.0", addon, dependencies={"engine": versions}))
    assert ("was not fetched" in gaps(report)) == (expected is None)
    assert [f for f in faults(report) if "mismatch" in f] == (expected or [])


@pytest.mark.parametrize(
    ("versions", "expected"), [(">=1.0,<2.0a0", []), (">=1.0", MISMATCH), ("1.* *_cpu", None)]
)
def test_conda(tmp_path, registry, fetching, versions, expected):
    for version, library in (("1.0", GOOD), ("1.5", GOOD), ("2.0", EMPTY)):
        package = conda(tmp_path, "engine", version, {"lib/liba.dylib": library})
        registry.add_conda(package.name, package.read_bytes())
    files = {"lib/libb.dylib": fixture("libb-chained.dylib")}
    report = fetching(conda(tmp_path, "demo", "1.0", files, depends=[f"engine {versions}"]))
    assert ("was not fetched" in gaps(report)) == (expected is None)
    assert [f for f in faults(report) if "mismatch" in f] == (expected or [])


@pytest.mark.parametrize(
    ("format", "versions", "inside", "outside"),
    [
        ("wheel", ">=2.5,<3", "2.6.0.dev1", "3.0"),
        ("npm", "^1.2.0", "1.3.0-beta.1", "2.0.0"),
        ("npm", ">= 2.0.0", "2.0.0", "1.0.0"),
        ("npm", ">=v2.0.0", "2.0.0", "1.0.0"),
        ("npm", ">=  1.2  < 2 || ~> 3.1", "3.1.4", "2.0.0"),
        ("conda", "~=1.2", "1.9", "2.0"),
        ("conda", "~=1.2.3", "1.2.9", "1.2.2"),
        ("conda", "=1.2=h123_0", "1.2.1", "1.3"),
        ("conda", ">=1.3.1, <2.0a0", "1.10", "2.0"),
        ("conda", "3.12.* *_cp312", "3.12.4", "3.120"),
        ("conda", "1.0|>=3,!=3.1", "3.0", "3.1"),
    ],
)
def test_ranges(format, versions, inside, outside):
    allows = ECOSYSTEMS[format].allows
    assert allows(versions, inside) is True
    assert allows(versions, outside) is False
    assert allows("workspace:*", outside) is None


def test_a_range_that_cannot_be_read_is_not_checked(tmp_path):
    addon = npm(
        tmp_path, "demo", "1.0.0", {"a.node": fixture("ext.so")}, dependencies={"dep": "next"}
    )
    report = check(addon, companions=[npm(tmp_path, "dep", "1.0.0")])
    assert faults(report) == []
    assert "Whether dep 1.0.0 fits the requirement dep next" in gaps(report)
