import shutil
from pathlib import Path

import pytest

from tests.support.builders import make_zip
from tests.support.registry import Registry


@pytest.mark.parametrize("glob", ["broken-*", "old", "dist/old/", "./dist/old/*.whl"])
def test_a_file_or_folder_is_left_out_and_named(cli, sound, broken, glob):
    Path("dist/old").mkdir(parents=True)
    shutil.move(sound, "dist")
    shutil.move(broken, "dist/old")
    assert cli("check", "dist").code == 1
    code, out, _ = cli("check", "dist", "--exclude", glob)
    assert code == 0 and "--exclude left out 1 file" in out


def test_it_applies_inside_a_zip_of_packages(cli, tmp_path, sound, broken):
    bundle = make_zip(tmp_path / "all.zip", {w.name: w.read_bytes() for w in (sound, broken)})
    assert cli("check", bundle, "--exclude", "broken-*").code == 0


def test_an_excluded_file_is_not_downloaded(cli, sound):
    with Registry() as server:
        assert cli("check", sound, f"{server.url}/big.zip", "--exclude", "*.zip").code == 0
    assert server.requests == []


def test_leaving_everything_out_is_no_pass(cli, broken):
    assert cli("check", broken, "--exclude", "*.whl").code == 2
