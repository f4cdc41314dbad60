"""How far untrusted source is followed. Work is counted, not timed, so results never vary.

Source is measured in marks: its punctuation and line ends. They track the size of a syntax tree
far better than bytes do. Ordinary code has about one mark in every eight bytes.
"""

SOURCE_BYTES = 16 << 20  # a larger module is generated data, and is not read
ALL_SOURCE_BYTES = 128 << 20  # searched in one wheel
SEARCH_BYTES = 8 << 30  # all searches of one wheel together
BLOCK_MARKS = 40_000  # parsed at once, and so the largest top-level statement
RUN_MARKS = 100_000  # the source that one run reads; modules past it are unknown
WAKING_MARKS = 30_000  # past this much, it reads no module just because a name in it is used
TOTAL_MARKS = 300_000  # parsed for one kind of question about a wheel
STATEMENT_STEPS = 20_000  # one top-level statement, or one function that is tried alone
RUN_STEPS = 100_000  # one run of one module on one platform
TOTAL_STEPS = 300_000  # all runs for one kind of question about a wheel
DEPTH = 24  # calls and imports within one another
ITEMS = 2_000  # in a container or a loop
TURNS = 64  # of a `while` loop
STRING_LENGTH = 8192
MODULES = 30  # started from, for one question
FUNCTIONS = 40  # called alone, in one module
OPTIONS = 8  # values remembered for a variable that differs between branches


class PastBoundError(Exception):
    """The steps or the source allowed have been spent."""
