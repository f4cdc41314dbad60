import pytest

from mac_artifact_check._report.render import render
from tests.corpus.score import CASES, SETS, holds, report_on, warned_among_clean

pytestmark = pytest.mark.published


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_case_holds(case):
    assert holds(case), render(report_on(case["id"]), "text")


def test_at_most_one_clean_wheel_in_four_has_a_warning():
    warned, clean = warned_among_clean(SETS["wheels"])
    assert 4 * warned <= clean
