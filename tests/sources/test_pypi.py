import pytest

from mac_artifact_check._sources.pypi import oldest_and_newest
from mac_artifact_check._sources.specs import previous, resolve
from tests.sources.helpers import failure, fetched, names

ARM = "cp312-cp312-macosx_11_0_arm64"


@pytest.fixture(params=[False, True], ids=["json", "html"])
def add(request, registry):
    def add(version, tag=ARM, **fields):
        name = f"My_Demo-{version}-{tag}.whl" if tag else f"My_Demo-{version}.tar.gz"
        registry.add_pypi(name, html=request.param, **fields)
        return name

    return add


def test_only_wheels_for_apple_silicon_are_fetched(add, settings):
    platforms = ("macosx_11_3_arm64", "macosx_10_9_x86_64.macosx_10_9_universal2", "any")
    wanted = [add("1.0", f"py3-none-{each}") for each in (*platforms, "macosx_11_0_aarch64")]
    others = ("macosx_10_9_x86_64", "manylinux2014_aarch64", "win_arm64", "ios_13_0_arm64_iphoneos")
    named = [*(add("1.0+cpu", f"py3-none-{each}") for each in others), add("1.0", None)]
    add("2.0")
    sources = resolve("pkg:pypi/my.demo@1.0.0", settings).files
    assert {source.name for source in sources if not source.fetch and source.sha256} == set(named)
    assert names("pkg:pypi/my.demo@1.0.0", settings) == wanted


def test_latest_is_the_highest_final_release_that_is_not_yanked(add, settings):
    add("2.0rc1")
    assert fetched("pkg:pypi/my-demo", settings)[0].version == "2.0rc1"
    add("1.10"), add("1.9"), add("1.11", yanked=True)
    assert [file.version for file in fetched("pkg:pypi/my-demo", settings)] == ["1.10"]


def test_a_yanked_file_is_checked_only_when_pinned(add, settings):
    yanked = add("1.0", yanked="bad\nbuild")
    assert "every version is yanked" in failure("pkg:pypi/my-demo", settings)
    assert names("pkg:pypi/my-demo@1.0", settings) == [yanked]
    assert resolve("pkg:pypi/my-demo@1.0", settings).notices == [
        rf"{yanked} is yanked (bad\nbuild)"
    ]
    sdist = add("1.0", None)
    sources, [notice] = resolve("pkg:pypi/my-demo", settings)
    assert [source.name for source in sources] == [sdist] and notice.endswith("left out")


def test_one_file_by_name(add, settings):
    linux = add("1.0", "py3-none-linux_x86_64")
    add("1.0"), add("2.0")
    assert names(f"pkg:pypi/my-demo?file_name={linux}", settings) == [linux]
    assert "no file of that name" in failure(f"pkg:pypi/my-demo@2.0?file_name={linux}", settings)


def test_unknown_names(add, settings):
    add("1.0")
    assert "no such project" in failure("pkg:pypi/other", settings)
    for version in ("9", "banana"):
        assert "the latest is 1.0" in failure(f"pkg:pypi/my-demo@{version}", settings)


def test_a_file_with_no_digest_is_pointed_out(add, settings):
    add("1.0", hashes={})
    assert "could not be verified" in resolve("pkg:pypi/my-demo", settings).notices[0]


def test_a_later_kind_of_index_is_refused(registry, settings):
    page = '{"meta": {"api-version": "2.0"}, "name": "a", "files": []}'
    registry.serve("/pypi/a/", page, {"Content-Type": "application/vnd.pypi.simple.v1+json"})
    assert "cannot read the index" in failure("pkg:pypi/a", settings)


@pytest.mark.parametrize(
    ("suffix", "checked", "expected"),
    [
        ("@2.0", "", "1.10"),
        ("", "2.0", "1.10"),
        ("", "2.0+g1a2b", "1.10"),
        ("@2.0rc2", "", "2.0rc1"),
        ("@1.10", "", "1.9"),
        ("@1.9", "", None),
        ("", "", None),
    ],
)
def test_previous(suffix, checked, expected, add, settings):
    add("1.10"), add("2.0"), add("1.9"), add("2.0rc1"), add("1.11", yanked=True)
    found = previous(f"pkg:pypi/my-demo{suffix}", settings, checked)
    assert found == (expected and f"pkg:pypi/my-demo@{expected}")


def test_previous_follows_a_named_file(add, settings):
    add("1.0", "cp311-cp311-macosx_11_0_arm64"), add("1.0", "cp312-cp312-macosx_10_9_x86_64")
    mirror = f"repository_url={settings.pypi_url}"
    spec = f"pkg:pypi/my-demo@2.0?file_name={add('2.0')}&{mirror}"
    assert previous(spec, settings, "") == f"pkg:pypi/my-demo@1.0?{mirror}"
    twin = add("1.0", "cp312-cp312-macosx_10_9_universal2")
    assert previous(spec, settings, "") == f"pkg:pypi/my-demo@1.0?file_name={twin}&{mirror}"


@pytest.mark.parametrize(
    ("specifier", "python", "expected"),
    [
        ("", "cp312", [f"2.0-{ARM}", "4.0-cp39-abi3-macosx_11_0_arm64"]),
        (">=1,<3", "cp312", [f"2.0-{ARM}"]),
        ("<4", "cp312", [f"2.0-{ARM}", "3.0-cp312-cp312-macosx_14_0_arm64"]),
        ("<4", "cp311", ["2.0-py3-none-any"]),
        (">=3", "cp313t", ["5.0-py3-none-any"]),
        (">=4", "py3", ["4.0-cp39-abi3-macosx_11_0_arm64", "5.0-py3-none-any"]),
        ("==3.*", "cp39-abi3", ["3.0-cp312-cp312-macosx_14_0_arm64"]),
        ("==6.0rc1", "cp312", [f"6.0rc1-{ARM}"]),
        ("<2", "cp312", []),
    ],
)
def test_the_ends_of_a_requirement(specifier, python, expected, add, settings):
    add("1.0", "cp312-cp312-macosx_10_9_x86_64"), add("1.5", yanked=True)
    add("2.0", "py3-none-any"), add("2.0")
    add("3.0"), add("3.0", "cp312-cp312-macosx_14_0_arm64")
    add("4.0", "cp39-abi3-macosx_11_0_arm64")
    add("5.0", "py3-none-any", requires_python=">=3.13"), add("6.0rc1")
    specs = oldest_and_newest("My_Demo", specifier, python, settings)
    assert [names(spec, settings) for spec in specs] == [[f"My_Demo-{n}.whl"] for n in expected]
