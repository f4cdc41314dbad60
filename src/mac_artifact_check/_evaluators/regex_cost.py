"""Bounds the work of a regular expression that comes from untrusted code, before it is run."""

import re

REGEX_PATHS = 2_000_000  # the most ways in which a pattern may try to match its subject

# An escape or a class, the start of a group, a repeat, or one character.
_TOKEN = re.compile(
    r"\\.|\[\^?(?:\\.|[^\\\[\]])+\]|\((?:\?(?:[:=!]|i[:)]))?|[*+?][?+]?|\{\d{1,2},?\d{0,2}\}|.",
    re.DOTALL,
)


def worst_case(pattern: str, length: int) -> int | None:
    """Return the most ways in which a backtracking search may try a subject of this length.

    Returns None for a repeated group, a back-reference, or syntax that is not recognised.
    """
    ways, branches, previous = length + 1, [1], ""
    for token in _TOKEN.findall(pattern):
        repeats = token[0] in "*+{"
        if (
            (repeats and previous == ")")
            or token in ("[", "{")
            or (token[0], previous) == ("?", "(")
            or (token[0] == "\\" and token[1:].isdigit())
            or (token == ")" and len(branches) == 1)
        ):
            return None
        if repeats or token[0] == "?":
            ways *= length + 1 if repeats else 2
        elif token[0] == "(" and token[-1] != ")":
            branches.append(1)
        elif token == "|":
            branches[-1] += 1
        elif token == ")":
            ways *= branches.pop()
        previous = token
    return ways * branches.pop()
