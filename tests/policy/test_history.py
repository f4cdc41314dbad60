"""History is decided for each path, without version numbers."""

import pytest

from mac_artifact_check._report.stored import to_json
from tests.rules.wheels import CORE, EXT, GUARDED, IMPORTED, LIBA, linking
from tests.support.builders import check, fixture, make_wheel

GOOD, UNSIGNED = fixture("ext.so"), fixture("ext-unsigned.so")
NEEDY = {EXT: fixture("ext-norpath.so")}


@pytest.fixture
def history(tmp_path):
    def compare(before, after, *others, **layout):
        old = make_wheel(tmp_path, before, **layout)
        new = make_wheel(tmp_path, after, version="1.1", **layout)
        report = check(new, *others, baseline=str(old))
        return [f.history for f in report.findings], [f.rule for f in report.mended]

    return compare


def test_a_fault_that_worsens_is_new_and_not_mended(history):
    assert history(GUARDED | CORE | NEEDY, IMPORTED | CORE | NEEDY) == (["new"], [])


def test_a_fault_that_eases_is_old_and_not_mended(history):
    assert history(IMPORTED | CORE | NEEDY, GUARDED | CORE | NEEDY) == (["old"], [])


def test_the_same_rule_in_another_file_is_new(history):
    before, after = (
        {"a/ext.so": UNSIGNED, "b/ext.so": GOOD},
        {"a/ext.so": GOOD, "b/ext.so": UNSIGNED},
    )
    assert history(before, after) == (["new"], ["bad-signature"])


def test_a_finding_is_new_if_any_of_its_paths_is(history):
    one, both = {"a/ext.so": UNSIGNED}, {"a/ext.so": UNSIGNED, "b/ext.so": UNSIGNED}
    assert history(one, both) == (["new"], [])
    assert history(both, one) == (["old"], [])


def test_another_missing_library_in_the_same_file_is_new(history):
    before, after = ({EXT: linking(f"/opt/lib{name}.dylib")} for name in "ab")
    assert history(before, after) == (["new"], ["external-library"])


@pytest.mark.parametrize(("library", "expected"), [("a", "old"), ("b", "new")])
def test_a_stored_report_excuses_only_the_same_fault(tmp_path, library, expected):
    old = make_wheel(tmp_path, {EXT: linking("/opt/liba.dylib")})
    (stored := tmp_path / "old.json").write_text(to_json(check(old)))
    new = make_wheel(tmp_path, {EXT: linking(f"/opt/lib{library}.dylib")}, version="1.1")
    assert [each.history for each in check(new, baseline=str(stored)).findings] == [expected]


@pytest.mark.parametrize(
    ("pythons", "mended"), [(["312"], []), (["311", "312"], ["missing-artifact"])]
)
def test_a_missing_wheel_is_not_mended_by_dropping_its_python(tmp_path, pythons, mended):
    make_wheel(tmp_path / "old", {EXT: GOOD})
    make_wheel(tmp_path / "old", {}, tag="cp311-cp311-manylinux2014_x86_64")
    for each in pythons:
        make_wheel(
            tmp_path / "new", {EXT: GOOD}, version="1.1", tag=f"cp{each}-cp{each}-macosx_11_0_arm64"
        )
    report = check(tmp_path / "new", baseline=str(tmp_path / "old"))
    assert [each.rule for each in report.mended] == mended


@pytest.mark.parametrize("later", ["2.0", "1.3.0rc1", "1.3.0.post2", "2.0.0-beta"])
def test_version_numbers_in_a_path_do_not_count(history, later):
    before, after = ({f"demo/v-{version}/ext.so": UNSIGNED} for version in ("1.2.3", later))
    assert history(before, after) == (["old"], [])


def test_a_warning_that_only_asked_for_a_package_is_not_mended(history, tmp_path):
    files = IMPORTED | {EXT: linking("@loader_path/../engine/liba.dylib")}
    engine = make_wheel(tmp_path, {"engine/liba.dylib": LIBA}, name="engine")
    assert history(files, files, engine, requires=["engine"]) == ([], [])
