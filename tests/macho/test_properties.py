"""Whatever the bytes, the reader gives facts that later stages can trust, or a LimitError."""

from hypothesis import given, settings
from hypothesis import strategies as st
from macholib import mach_o

from fuzz.fuzz_macho import check
from mac_artifact_check._macho.facts import SignatureState
from mac_artifact_check._macho.trie import Trie
from tests.macho.support import image, make_trie, read, with_binds, with_table, with_trie
from tests.support import macho_edit as edit
from tests.support.builders import fixture

LIBRARY, CHAINED = fixture("libb.dylib"), fixture("libb-chained.dylib")
SEEDS = [LIBRARY, CHAINED, fixture("tool"), fixture("liba-fat.dylib"), fixture("liba-fat64.dylib")]
SEEDS.append(edit.remove_commands(LIBRARY, mach_o.LC_DYLD_INFO_ONLY))
WORDS = st.sampled_from([0, 1, 8, 0x7FFFFFFF, 0xFFFFFFFF]) | st.integers(0, 0xFFFFFFFF)


@settings(max_examples=400)
@given(
    st.integers(0, len(SEEDS) - 1), st.lists(st.tuples(st.integers(-200, 400), WORDS), max_size=4)
)
def test_changed_headers_and_tables(seed, changes):
    data = SEEDS[seed]
    for word, value in changes:
        data = edit.poke(data, 4 * word % (len(data) - 3), "<I", value)
    check(data)


@given(st.binary(max_size=80))
def test_any_table(table):
    check(with_binds(LIBRARY, table))
    check(with_trie(LIBRARY, table))
    check(with_table(CHAINED, mach_o.LC_DYLD_CHAINED_FIXUPS, 8, table))


@given(st.integers(0, len(LIBRARY) - 1))
def test_every_truncation_is_damage(size):
    assert read(LIBRARY[:size]).damage


@given(st.integers(2000, 49_000), st.integers(1, 255))
def test_every_changed_byte_spoils_the_signature(offset, mask):
    changed = edit.poke(LIBRARY, offset, "B", LIBRARY[offset] ^ mask)
    assert image(changed).signature.state is SignatureState.STALE
    assert image(edit.resign(changed)).signature.state is SignatureState.VALID


@given(st.sets(st.text("ab_", min_size=1, max_size=5)), st.text("ab_", max_size=5))
def test_trie_holds_exactly_its_names(names, probe):
    prefixes = sorted({""} | {name[: end + 1] for name in names for end in range(len(name))})

    def node(prefix):
        edges = [(p[-1].encode(), i) for i, p in enumerate(prefixes) if p and p[:-1] == prefix]
        return b"\0\0" * (prefix in names), edges

    trie = Trie(make_trie(*map(node, prefixes)))
    assert set(trie) == names
    assert bool(trie.find(probe)) == (probe in names)
