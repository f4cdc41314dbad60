import logging

import pytest

from mac_artifact_check._evaluators.jvm.mistakes import LOGGER
from tests.support.builders import make_zip


@pytest.fixture(autouse=True)
def _no_mistake_in_the_evaluator(request, caplog):
    """Sound bytecode never makes a model raise. The product would only call the result unknown."""
    with caplog.at_level(logging.DEBUG, LOGGER.name):
        yield
    if "damaged" not in request.node.name:
        mistakes = [each for each in caplog.get_records("call") if each.name == LOGGER.name]
        assert not mistakes, logging.Formatter().format(mistakes[0])


@pytest.fixture
def jar(tmp_path):
    return lambda members, name="demo-1.0.jar": make_zip(tmp_path / name, members)
