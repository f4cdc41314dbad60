"""The fixtures, and the edits that other tests make to them."""

from mac_artifact_check._macho.facts import Link, SignatureState
from tests.fixtures.macho import build
from tests.macho.support import image
from tests.support import macho_edit as edit
from tests.support.builders import FIXTURES, fixture


def test_every_committed_binary_is_in_the_catalogue():
    names = {path.name for path in FIXTURES.glob("[!.]*") if path.is_file()} - {"build.py"}
    assert names == {*build.THIN, *build.FAT, build.OBJECT, build.ELF}


def test_edits_take_effect_and_leave_the_file_sound():
    data = edit.change_link(fixture("libb.dylib"), "@rpath/liba.dylib", "/a/longer/path/liba.dylib")
    data = edit.set_install_name(edit.set_rpaths(data, "one", "two"), "libc.dylib")
    data = edit.rename_symbol(edit.set_sdk(edit.set_minos(data, "12.3"), "26"), "_a", "_z")
    found = image(data)
    assert (found.install_name, found.rpaths) == ("libc.dylib", ("one", "two"))
    assert found.links[1] == Link("/a/longer/path/liba.dylib")
    assert (found.minos, found.sdk) == ((12, 3), (26, 0))
    assert "_z" in {symbol.name for symbol in found.imports}
    assert (found.signature.state, found.defects) == (SignatureState.VALID, ())
