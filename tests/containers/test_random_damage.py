import random

import pytest

from fuzz.fuzz_containers import TARGETS, check


@pytest.mark.parametrize("target", TARGETS)
def test_damage_is_refused_or_harmless(target):
    chance, seeds = random.Random(0), list(TARGETS[target][1]())
    assert check(target, seeds[-1])
    outcomes = set()
    for _ in range(60):
        data = bytearray(chance.choice(seeds))
        for _ in range(chance.choice((1, 30))):
            data[chance.randrange(len(data))] = chance.randrange(256)
        outcomes.add(check(target, bytes(data)))
    assert False in outcomes
