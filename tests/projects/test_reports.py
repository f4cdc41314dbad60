import json

import pytest

from mac_artifact_check._publish.job import annotate_report
from mac_artifact_check._report.render import render
from mac_artifact_check._report.stored import load_report
from tests.projects.support import LINUX, edges, put, uv_header


@pytest.fixture
def report(world):
    world.python("web")
    world.python("other")
    world.python("cuda", tags=[LINUX])
    tables = world.uv_package("cuda") + world.uv_package("other")
    tables += world.uv_package("web", needs=edges("cuda"))
    return world.check(put("a,b/uv.lock", uv_header(edges("web", "other")) + tables))


@pytest.mark.parametrize(
    ("format", "row"),
    [
        ("text", "error    cuda 1.0  missing-dependency  a,b/uv.lock:12  needed by web\n"),
        ("markdown", "| `cuda 1.0` | `missing-dependency` | web | `a,b/uv.lock:12` |\n"),
        ("html", "error: missing-dependency</td><td>web</td><td><code>a,b/uv.lock:12</code>"),
    ],
)
def test_a_row_for_each_problem_and_a_line_for_the_rest(report, format, row):
    text = render(report, format)
    assert row in text
    assert "No problem was found in 2 other packages." in text
    assert "other-1.0" not in text


def test_sarif_and_annotations_point_at_the_locks_line(report, capsys):
    [result] = json.loads(render(report, "sarif"))["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "a%2Cb/uv.lock"},
        "region": {"startLine": 12},
    }
    annotate_report(report)
    assert (
        "::error title=missing-dependency,file=a%2Cb/uv.lock,line=12::" in capsys.readouterr().out
    )


def test_it_survives_being_stored(report):
    assert load_report(put("report.json", render(report, "json"))) == report


def test_two_locks_keep_their_own_lines(world):
    world.python("cuda", tags=[LINUX])
    report = world.check(*(world.uv_lock("cuda", path=f"{name}/uv.lock") for name in "ab"))
    assert [dict(each.details)["listed at"] for each in report.findings] == [
        "a/uv.lock:12",
        "b/uv.lock:12",
    ]
