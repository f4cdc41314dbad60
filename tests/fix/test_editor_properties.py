"""Whatever is asked of the editor, code and data stay as they are."""

from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from mac_artifact_check._macho.facts import FLAT_ORDINAL, SignatureState
from mac_artifact_check._remedy.macho import layout, links
from mac_artifact_check._remedy.refusal import RefusedError
from tests.fix.support import (
    LIBA,
    SYSTEM,
    edited,
    first_section_offset,
    providers,
    slices_of,
    with_room,
)
from tests.fixtures.macho.build import THIN
from tests.macho.support import image
from tests.support import macho_edit as edit
from tests.support.builders import fixture

FILES = st.sampled_from([name for name, recipe in THIN.items() if recipe.arch == "arm64"])
NAMES = st.sampled_from([LIBA, SYSTEM, "@loader_path", "@loader_path/é"]) | st.text(
    "ab/.", min_size=1, max_size=200
)
STEPS = st.lists(
    st.tuples(st.just(links.relink), NAMES, NAMES)
    | st.tuples(
        st.sampled_from([links.add_link, links.unlink, links.add_rpath, links.delete_rpath]), NAMES
    )
    | st.tuples(
        st.sampled_from(
            [
                links.merge_repeated_links,
                links.drop_repeated_rpaths,
                layout.clear_zero_fill_offsets,
                layout.align_string_pool,
            ]
        )
    ),
    max_size=5,
)


def code_and_data(data):
    linkedit = next(command for command in edit.commands(data) if command[8:18] == b"__LINKEDIT")
    start = first_section_offset(data)
    return start, data[start : int.from_bytes(linkedit[40:48], "little")]


def expected_provider(name, steps):
    for function, *arguments in steps:
        if function in (links.relink, links.unlink) and arguments[0] == name:
            name = arguments[1] if function is links.relink else FLAT_ORDINAL
    return name


@settings(max_examples=100)
@given(FILES, STEPS, st.integers(0, 400), st.booleans())
def test_no_edit_changes_a_byte_of_code_or_data(name, steps, room, universal):
    data, intel = with_room(fixture(name), room), fixture("ext-home-x86_64.so")
    try:
        result = slices_of(edited(edit.make_fat(intel, data) if universal else data, *steps))
    except RefusedError as refusal:
        assert "bytes too small" in str(refusal)
        return
    assert code_and_data(result["arm64"]) == code_and_data(data)
    assert code_and_data(result.get("x86_64", intel)) == code_and_data(intel)
    before, after = image(data), image(result["arm64"])
    assert after.signature.state is SignatureState.VALID
    assert after.export_trie == before.export_trie
    assert providers(result["arm64"]) == {
        k: expected_provider(v, steps) for k, v in providers(data).items()
    }


@settings(max_examples=60)
@given(FILES, STEPS, st.lists(st.tuples(st.integers(0, 1500), st.integers(0, 255)), max_size=4))
def test_a_damaged_file_is_edited_or_refused_and_never_grows_much(name, steps, damage):
    data = bytearray(fixture(name))
    for offset, value in damage:
        data[offset] = value
    with suppress(RefusedError):
        assert len(edited(bytes(data), *steps)) < len(data) + 4096
