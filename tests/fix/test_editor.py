"""Edits to load commands and ordinals."""

import struct

import pytest
from macholib import mach_o

from mac_artifact_check._macho.facts import FLAT_ORDINAL, Link, SignatureState
from mac_artifact_check._macho.trie import Trie
from mac_artifact_check._remedy.macho import layout, links
from mac_artifact_check._remedy.refusal import RefusedError
from tests.fix.support import (
    LIBA,
    SYSTEM,
    edited,
    edited_with_remarks,
    providers,
    slices_of,
    with_room,
)
from tests.fixtures.macho.build import HOME_A
from tests.macho.support import image, make_trie
from tests.support import macho_edit as edit
from tests.support.builders import fixture

LONG = "@loader_path/" + "../" * 12 + "lib"


def sound(data):
    found = image(data)
    assert (found.signature.state, found.defects) == (SignatureState.VALID, ())
    return found


def with_table(data, field, table):
    """Put a table of LC_DYLD_INFO_ONLY into the header's padding."""
    data = edit.poke(data, 0x600, f"{len(table)}s", table)
    return edit.poke_command(data, mach_o.LC_DYLD_INFO_ONLY, field, "<2I", 0x600, len(table))


def test_a_renamed_link_keeps_its_kind_and_place():
    result = edited(fixture("libb-weak.dylib"), (links.relink, LIBA, "@loader_path/x/liba.dylib"))
    assert sound(result).links == (Link(SYSTEM), Link("@loader_path/x/liba.dylib", weak=True))


def test_an_edit_that_does_not_apply_changes_nothing():
    data = fixture("liba-fat.dylib")
    assert edited(data, (links.relink, "absent", "other"), (links.unlink, "absent")) == data


@pytest.mark.parametrize("name", ["libb.dylib", "libb-chained.dylib"])
def test_dropping_a_link_renumbers_the_others(name):
    result = edited(fixture(name), (links.unlink, SYSTEM))
    assert sound(result).links == (Link(LIBA),)
    before = providers(fixture(name))
    assert providers(result) == {k: FLAT_ORDINAL if v == SYSTEM else v for k, v in before.items()}


@pytest.mark.parametrize("name", ["libb.dylib", "libb-chained.dylib"])
def test_the_imports_of_a_dropped_link_become_flat(name):
    assert providers(edited(fixture(name), (links.unlink, LIBA)))["_a"] == FLAT_ORDINAL


@pytest.mark.parametrize(("dropped", "expected"), [(SYSTEM, LIBA), (LIBA, FLAT_ORDINAL)])
def test_an_ordinal_in_the_long_form_is_patched_at_its_length(dropped, expected):
    data = with_table(fixture("libb.dylib"), 16, b"\x20\x82\x00\x40_long\0\x51\x72\x00\x90\x00")
    assert providers(edited(data, (links.unlink, dropped)))["_long"] == expected


def test_passed_on_symbols_follow_their_link_and_keep_it_from_being_dropped():
    trie = make_trie((b"", [(b"_passed", 1)]), (b"\x08\x02_a\0", []))
    data = with_table(fixture("libb.dylib"), 40, trie)
    result = edited(data, (links.unlink, SYSTEM))
    assert Trie(image(result).export_trie).find("_passed")[:2] == (1, "_a")
    with pytest.raises(RefusedError, match="passes on symbols"):
        edited(data, (links.unlink, LIBA))


def test_merged_links_keep_the_strong_one():
    data = edit.add_link(fixture("libb-weak.dylib"), LIBA)
    assert sound(edited(data, (links.merge_repeated_links,))).links == (Link(SYSTEM), Link(LIBA))


def test_renaming_a_link_to_one_that_is_there_merges_them():
    result = edited(fixture("libb.dylib"), (links.relink, LIBA, SYSTEM))
    assert sound(result).links == (Link(SYSTEM),)
    assert providers(result)["_a"] == SYSTEM


def test_a_file_with_no_link_gains_one():
    result = edited(fixture("ext-nolibs-sdk0.so"), (links.add_link, SYSTEM))
    assert sound(result).links == (Link(SYSTEM),)


def test_the_first_of_repeated_rpaths_stays():
    data = edit.set_rpaths(fixture("ext.so"), "a", "b", "a", "c", "b", "a")
    assert sound(edited(data, (links.drop_repeated_rpaths,))).rpaths == ("a", "b", "c")


def test_a_zero_fill_section_loses_its_file_offset():
    def zero_filled(command):
        return edit.poke(command, 72 + 64, "<I", 1) if command[8:15] == b"__DATA\0" else command

    data = edit.map_commands(fixture("ext.so"), zero_filled)
    assert [defect.kind for defect in image(data).defects] == ["zero-fill-offset"]
    sound(edited(data, (layout.clear_zero_fill_offsets,)))


def test_a_string_pool_is_aligned_only_if_it_is_the_last_table():
    data = fixture("ext.so")
    start, size = struct.unpack_from("<2I", edit.find_command(data, mach_o.LC_SYMTAB), 16)
    odd = edit.poke_command(data, mach_o.LC_SYMTAB, 16, "<2I", start - 4, size + 4)
    result = edited(odd, (layout.align_string_pool,))
    sound(result)
    assert result[start + 4 : start + 4 + size] == data[start : start + size]
    not_last = edit.poke_command(data, mach_o.LC_SYMTAB, 16, "<2I", start - 4, 8)
    with pytest.raises(RefusedError, match="other tables follow"):
        edited(not_last, (layout.align_string_pool,))


def test_each_slice_with_the_link_is_edited_and_intel_code_stays_unsigned():
    data = edit.make_fat(fixture("ext-home-x86_64.so"), fixture("ext-home.so"))
    result = slices_of(edited(data, (links.relink, HOME_A, LIBA)))
    assert sound(result["arm64"]).links == image(result["x86_64"]).links
    assert edit.find_command(result["x86_64"], mach_o.LC_CODE_SIGNATURE) is None


def test_other_slices_are_copied_and_arm64_is_put_on_its_boundary():
    intel = fixture("ext-x86_64.so")
    result = edited(edit.make_fat(fixture("ext-unsigned.so"), intel, alignment=4096))
    sound(result)
    assert slices_of(result)["x86_64"] == intel


def test_a_universal_file_with_wide_offsets_keeps_them():
    result = edited(fixture("liba-fat64.dylib"), (links.add_rpath, "x"))
    assert (result[:4], sound(result).rpaths) == (b"\xca\xfe\xba\xbf", ("x",))


def test_an_edit_that_does_not_fit_is_refused_with_the_shortfall():
    data = with_room(fixture("ext.so"), 8)
    with pytest.raises(RefusedError, match=r"16 bytes too small.*-headerpad_max_install_names"):
        edited(data, (links.add_rpath, "@12345678"))


def test_only_the_build_machines_rpaths_make_way():
    rpaths = ("/opt/homebrew/lib", "/Users/builder/a", "/Users/builder/b")
    data = with_room(edit.set_rpaths(fixture("ext.so"), *rpaths), 0)
    result, remarks = edited_with_remarks(data, (links.add_rpath, "@loader_path"))
    assert sound(result).rpaths == ("/opt/homebrew/lib", "/Users/builder/b", "@loader_path")
    assert "/Users/builder/a was removed" in remarks[0]


def test_long_links_into_one_folder_share_an_rpath():
    data = with_room(edit.add_link(fixture("ext-norpath.so"), "@rpath/libb.dylib"), 72)
    steps = [(links.relink, f"@rpath/{n}", f"{LONG}/{n}") for n in ("liba.dylib", "libb.dylib")]
    result = sound(edited(data, *steps))
    assert (result.links, result.rpaths) == (image(data).links, (LONG,))


def test_the_source_version_makes_way_for_a_first_signature():
    version = struct.pack("<2IQ", mach_o.LC_SOURCE_VERSION, 16, 0)
    result = edited(with_room(edit.add_command(fixture("ext-unsigned.so"), version), 0))
    sound(result)
    assert version not in edit.commands(result)
