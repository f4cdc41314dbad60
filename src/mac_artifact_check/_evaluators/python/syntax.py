"""Parses a module a block at a time, so that only the part that is reached costs anything."""

import ast
import re
import string
import warnings
from collections.abc import Iterator

from mac_artifact_check._evaluators.python import bounds

_BLOCK_CHARACTERS = 8192
_STATEMENT_START = re.compile(r"\n(?!(?:else|elif|except|finally)\b)(?=[A-Za-z_@])")
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)\s*(?::[^=\n]*)?=(?!=)")
_MARKS = (string.punctuation.replace("_", "") + "\n").encode()


def count_marks(text: str) -> int:
    """Returns how much syntax the text may hold. Words alone can nest too, as in `a or a or a`."""
    data = text.encode(errors="replace")
    return max(len(data) - len(data.translate(None, _MARKS)), len(data) // 16)


class ParseBudget:
    def __init__(self) -> None:
        self.marks = bounds.TOTAL_MARKS


class ParsedSource:
    """One module's text, and the statements that have been parsed from it so far."""

    def __init__(self, text: str, budget: ParseBudget) -> None:
        self.text, self._budget = text, budget
        self._blocks: list[tuple[list[ast.stmt], int]] = []
        self._position = self._line = 0
        self._trouble_ends = 0  # up to here, something is too large or does not parse
        self._stuck = False

    def blocks(self) -> Iterator[tuple[list[ast.stmt], int]]:
        """Yields top-level statements with their marks.

        Raises PastBoundError on reaching a part that is too large or that this Python cannot parse.
        """
        index = 0
        while index < len(self._blocks) or self._position < len(self.text):
            if index == len(self._blocks):
                self._stuck = self._stuck or not self._parse_next()
                if self._stuck:
                    raise bounds.PastBoundError
            yield self._blocks[index]
            index += 1

    def _parse_next(self) -> bool:
        # A cut inside a string or a bracket never parses, so the block grows until it does.
        size = _BLOCK_CHARACTERS
        while self._budget.marks > 0 and self._position >= self._trouble_ends:
            end = self._next_start(self._position + size)
            text = self.text[self._position : end]
            is_large = (marks := count_marks(text)) > bounds.BLOCK_MARKS
            if not is_large and self._accept(text, end, marks):
                return True
            if is_large or end == len(self.text):
                self._trouble_ends = end
            size = 2 * len(text)
        return self._parse_one_statement()

    def _parse_one_statement(self) -> bool:
        """If the statement is a huge table, its name gets an unknown value."""
        end = self._position
        while self._budget.marks > 0 and end < len(self.text):
            end = self._next_start(end + (end - self._position) // 8)
            text = self.text[self._position : end]
            if (marks := count_marks(text)) > bounds.BLOCK_MARKS:
                table = _ASSIGNMENT.match(text)
                return bool(table and self._accept(f"{table[1]} = ...", end, 1))
            if self._accept(text, end, marks):
                return True
        return False

    def _next_start(self, position: int) -> int:
        found = _STATEMENT_START.search(self.text, position)
        return found.end() if found else len(self.text)

    def _accept(self, text: str, end: int, marks: int) -> bool:
        self._budget.marks -= 1 + self._line // 256
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse("\n" * self._line + text)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            self._budget.marks -= marks // 4
            return False
        self._budget.marks -= marks
        self._blocks.append((tree.body, marks))
        self._line += self.text.count("\n", self._position, end)
        self._position = end
        return True
