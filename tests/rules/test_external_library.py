import pytest

from tests.rules.wheels import (
    ANY,
    CORE,
    EXT,
    GUARDED,
    binary,
    finding,
    judge,
    severity,
    table,
    versions,
    weakly,
)
from tests.support.builders import faults, fixture

HOME = "/Users/builder/work/lib/liba.dylib"
BREWED = {EXT: fixture("ext-homebrew.so")}
PLUGIN = {"demo/plugins/libb.dylib": binary("libb.dylib", "/opt/homebrew/lib/liba.dylib")}


def framework(name, version="A"):
    return f"/System/Library/Frameworks/{name}.framework/Versions/{version}/{name}"


def needing(path):
    return {EXT: binary("ext.so", also=[path])}


NEW = needing(framework("FoundationModels"))
CASES = {
    "a module reaches it, however guarded": ("error", CORE | GUARDED | BREWED),
    "a plug-in": ("warning", CORE | PLUGIN),
    "a plug-in and nothing else": ("error", PLUGIN),
    "a side tool": ("warning", CORE | {"demo/tool": fixture("tool-homebrew")}),
    "a tool in bin": ("error", CORE | {"demo-1.0.data/scripts/tool": fixture("tool-homebrew")}),
    "/usr/local": ("error", needing("/usr/local/lib/liba.dylib")),
    "/Library/Frameworks": ("error", needing("/Library/Frameworks/R.framework/R")),
    "a system library": (None, needing("/usr/lib/libz.1.dylib")),
    "a system framework": (None, needing(framework("Accelerate"))),
    "never shipped with macOS": ("error", needing("/usr/lib/libomp.dylib")),
    "aborts when loaded": ("error", needing("/usr/lib/libcrypto.dylib")),
    "removed from macOS": ("error", needing(framework("Python", "2.7"))),
    "newer than the gate's start": ("error", NEW),
    "new, and the gate starts there": ("warning", NEW, {"min_macos": "26"}),
    "new, and so claimed": ("note", NEW, {"tag": "cp312-cp312-macosx_26_0_arm64"}),
    "new, and linked weakly": (
        None,
        {EXT: weakly(fixture("ext.so"), framework("FoundationModels"))},
    ),
    "missing only before the gate": ("warning", needing(framework("MetalFX"))),
}


@pytest.mark.parametrize(**table(CASES))
def test_severity(expected, files, options):
    assert severity("external-library", files, **options) == expected


@pytest.mark.parametrize(
    ("name", "tag", "expected"),
    [
        ("ext-home.so", "cp312-cp312-macosx_11_0_arm64", ["error:external-library"]),
        ("ext-home-x86_64.so", ANY, ["error:external-library", "error:wrong-arch"]),
    ],
)
def test_a_builders_home_gets_the_line_that_mends_it(name, tag, expected):
    report = judge({"demo/ext.so": fixture(name)}, tag=tag)
    assert faults(report) == expected
    (found,) = (f for f in report.findings if f.rule == "external-library")
    assert f"install_name_tool -change {HOME} @loader_path/liba.dylib demo/ext.so" in found.commands
    assert found.fix.count("`wheel unpack`") == found.fix.count("`wheel pack`") == 1
    assert "delocate" in found.prevention


def test_a_newer_system_library_is_not_to_be_copied():
    found = finding(NEW)
    assert found.message.endswith("needs FoundationModels, which was added in macOS 26.0")
    assert (versions(found), found.commands) == ("macOS 11.0 to 15.x", ())
    assert "-weak_framework" in found.advice and "needs macOS 26.0" in found.advice


def test_a_library_that_aborts_is_not_called_absent_or_copied():
    found = finding(needing("/usr/lib/libcrypto.dylib"))
    assert "ends any program" in found.message
    assert "cp /usr/lib" not in found.fix


def test_an_unknown_system_library_is_listed_as_not_checked():
    report = judge(needing("/usr/lib/libundocumented.dylib"))
    assert report.findings == ()
    assert "/usr/lib/libundocumented.dylib" in report.not_checked[0].reason


def test_python_itself_is_not_to_be_copied():
    found = finding(needing("/opt/homebrew/Frameworks/Python.framework/Versions/3.12/Python"))
    assert (found.commands, "dynamic_lookup" in found.advice) == ((), True)
