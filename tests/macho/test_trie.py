import struct

import pytest

from mac_artifact_check._macho.encoding import MalformedError
from mac_artifact_check._macho.trie import Export, Trie
from tests.macho.support import make_trie, read, with_trie
from tests.support.builders import fixture

DEFINED = b"\0\0"
LEAF = (DEFINED, [])


def test_a_prefix_of_an_export_is_no_export():
    trie = Trie(make_trie((b"", [(b"_a", 1)]), (b"", [(b"b", 2), (b"c", 3)]), LEAF, LEAF))
    assert [name for name in ("", "_", "_a", "_ab", "_abc", "_ac") if trie.find(name)] == [
        "_ab",
        "_ac",
    ]


def test_no_trie():
    assert Trie(b"").find("_a") is None
    assert list(Trie(b"")) == []


def test_empty_edge_holds_an_export_and_children():
    nodes = (b"", [(b"_crc32", 1)]), (b"", [(b"_z", 2), (b"", 3)]), LEAF, (DEFINED, [(b"c", 4)])
    trie = Trie(make_trie(*nodes, LEAF))
    assert sorted(trie) == ["_crc32", "_crc32_z", "_crc32c"]
    assert all(map(trie.find, trie))
    assert trie.find("_crc32_y") is None


def test_edges_that_start_alike():
    trie = Trie(make_trie((b"", [(b"_one", 1), (b"_two", 2)]), LEAF, LEAF))
    assert sorted(trie) == ["_one", "_two"]
    assert all(map(trie.find, trie))


def test_forwarded_exports():
    trie = Trie(make_trie((b"", [(b"a", 1), (b"b", 2)]), (b"\x08\2\0", []), (b"\x08\1_c\0", [])))
    assert (trie.find("a"), trie.find("b")) == (Export(2), Export(1, "_c"))


@pytest.mark.parametrize("label", [b"", b"_"])
def test_cycle_is_damage_and_lookups_end(label):
    data = make_trie((b"", [(label, 1)]), (b"", [(label, 0)]))
    assert Trie(data).find("____") is None
    assert "cycle" in read(with_trie(fixture("liba.dylib"), data)).damage


@pytest.mark.parametrize(
    "data",
    [b"\0", b"\x7f\0", b"\0\1_a", b"\0\1_a\0\x7f", b"\0\2_a\0\0", b"\xff" * 20],
    ids=["no count", "long info", "open label", "child outside", "too few edges", "open number"],
)
def test_broken_nodes(data):
    assert Trie(data).find("_a") is None
    assert read(with_trie(fixture("liba.dylib"), data)).damage


def test_a_chain_of_empty_edges_is_not_walked_for_every_lookup():
    chain = [(b"", [(b"", index + 1)]) for index in range(1000)]
    assert Trie(make_trie(*chain, (b"", [(b"_a", 1001)]), LEAF)).find("_a") is None


def test_nodes_that_share_their_bytes_are_refused():
    """Each child's export info reaches to one long label, which would be copied for every one."""
    root_size = 2 + 100 * 4
    root = b"\0\x64" + b"".join(
        struct.pack("4B", n + 1, 0, (root_size + n) & 0x7F | 0x80, (root_size + n) >> 7)
        for n in range(100)
    )
    children = bytes(range(102, 2, -1)) + b"\0\0\0" + b"\1" + b"x" * 10_000 + b"\0\0"
    trie = Trie(root + children)
    assert [trie.find(chr(n + 1)) for n in range(100)].count(None) > 90
    with pytest.raises(MalformedError):
        trie.validate()
