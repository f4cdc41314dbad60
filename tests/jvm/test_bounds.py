"""The questions about a class path's faults share one allowance of steps."""

import pytest

from mac_artifact_check._doubts.jars import JarDoubt
from mac_artifact_check._evaluators.jvm.bounds import Budget, ExhaustedError
from mac_artifact_check._loaders.jvm import analysis
from tests.jvm.jars import classes
from tests.jvm.test_fat_jars import BROKEN, pom
from tests.support.builders import check, doubts


def test_a_search_that_runs_out_leaves_the_rest_to_those_after_it():
    budget = Budget(100)
    with budget.at_most(30):
        budget.spend(10)
    with pytest.raises(ExhaustedError), budget.at_most(30):
        budget.spend(31)
    assert budget.left == 59


def test_once_it_is_spent_the_need_for_a_dependency_is_said_to_be_unchecked(jar, monkeypatch):
    members = BROKEN | classes("Indirect") | pom("org.demo", "demo") | pom("com.acme", "tool")
    path = jar(members, "tool-1.0-all.jar")
    assert doubts(check(path)) == set()
    monkeypatch.setattr(analysis, "FOLLOW_UP_STEPS", 0)
    assert doubts(check(path)) == {JarDoubt.BUNDLED_PAST_BOUND}
