import json

from mac_artifact_check._cli import main
from tests.support.builders import make_wheel


def test_each_output_gets_the_format_of_its_suffix(tmp_path, capsys):
    names = [tmp_path / name for name in ("r.json", "r.html", "r.out")]
    outputs = [f"--output={name}" for name in (*names, "-")]
    assert main(["check", str(make_wheel(tmp_path, {})), "--format=markdown", *outputs]) == 0
    data, page, plain = (name.read_text() for name in names)
    assert json.loads(data)["verdict"] == "pass" and "<html" in page
    assert plain == capsys.readouterr().out


def test_an_output_that_cannot_be_written_does_not_cost_the_others(tmp_path, capsys):
    outputs = ["--output", str(tmp_path), "--output", str(tmp_path / "r.json")]
    assert main(["check", str(make_wheel(tmp_path, {})), *outputs]) == 2
    assert json.loads((tmp_path / "r.json").read_text())["verdict"] == "pass"
    assert f"cannot write {tmp_path}" in capsys.readouterr().err
