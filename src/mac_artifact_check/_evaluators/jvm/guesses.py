"""Which way to go at a branch on an unknown value, so that a few runs cover the most code."""

from collections import Counter
from collections.abc import Sequence
from random import Random

from mac_artifact_check._classfile.bytecode import Instruction
from mac_artifact_check._classfile.reader import Method

Site = tuple[Method, int]
_LOOKAHEAD = 40
_PATIENCE = 8  # passes through one branch before even a way that throws is taken


class Guesses:
    """Shared by the runs of one entry on one platform."""

    def __init__(self) -> None:
        self._taken: Counter[tuple[Site, int]] = Counter()
        self._ways: dict[Site, int] = {}
        self._this_run: dict[Site, int] = {}
        self._random = Random(0)
        self._runs = 0

    @property
    def made(self) -> bool:
        return bool(self._this_run)

    @property
    def ways_taken(self) -> int:
        return len(self._taken)

    @property
    def ways_left(self) -> int:
        return sum(self._ways.values()) - len(self._taken)

    def start_run(self) -> None:
        self._this_run = {}
        self._runs += 1

    def choose(
        self, site: Site, targets: Sequence[int], code: dict[int, Instruction], passes: int
    ) -> int:
        """`targets` come likeliest first. `passes` counts earlier visits in this call: a loop."""
        if passes < _PATIENCE:
            targets = [target for target in targets if not _throws(code, target)] or targets
            if len(targets) == 1:
                return targets[0]
        if site not in self._this_run:
            order = list(range(len(targets)))
            if self._runs > 2:  # or else neighbouring branches would always flip together
                self._random.shuffle(order)
            choice = min(order, key=lambda way: self._taken[site, way])
            self._taken[site, choice] += 1
            self._this_run[site], self._ways[site] = choice, len(targets)
        return targets[(self._this_run[site] + passes) % len(targets)]


def _throws(code: dict[int, Instruction], offset: int) -> bool:
    """Whether the code from here runs straight into a throw, as a failed sanity check does."""
    for _ in range(_LOOKAHEAD):
        instruction = code.get(offset)
        if not instruction or instruction.operation in ("branch", "switch", "return", "goto"):
            return False
        if instruction.operation == "throw":
            return True
        offset = instruction.next
    return False
