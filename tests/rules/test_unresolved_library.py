import pytest

from tests.rules.wheels import (
    CORE,
    EXT,
    GUARDED,
    IMPORTED,
    LIBA,
    binary,
    finding,
    judge,
    linking,
    outcome,
    severity,
    table,
)
from tests.support.builders import fixture

NEEDY = fixture("ext-norpath.so")
TORCH = IMPORTED | {EXT: linking("@rpath/libtorch.dylib")}
PLUGIN = {
    "demo/plugins/libb.dylib": binary("libb.dylib", "@loader_path/liba.dylib"),
    "demo/liba.dylib": LIBA,
}
TOOL = fixture("tool-rpath")
CASES = {
    "top-level module": ("error", CORE | {"ext.so": NEEDY}),
    "module imported unguarded": ("error", CORE | IMPORTED | {EXT: NEEDY}),
    "optional back end": ("warning", CORE | GUARDED | {EXT: NEEDY}),
    "guarded, but nothing else loads": ("error", GUARDED | {EXT: NEEDY}),
    "guarded, but the library is shipped": (
        "error",
        CORE | GUARDED | {EXT: NEEDY, "demo/x/liba.dylib": LIBA},
    ),
    "guarded, but by @loader_path": (
        "error",
        CORE | GUARDED | {EXT: linking("@loader_path/liba.dylib")},
    ),
    "the only library": ("error", {"demo/libb.dylib": fixture("libb.dylib")}),
    "a plug-in's add-on": ("warning", CORE | {"demo/libb.dylib": fixture("libb.dylib")}),
    "a spare copy's dangling link": ("warning", CORE | PLUGIN),
    "dangling, and named by file": ("error", CORE | PLUGIN | {"demo/a.py": "open('libb.dylib')"}),
    "dangling, and named by quoted stem": ("error", CORE | PLUGIN | {"demo/a.py": "load('libb')"}),
    "dangling, with a bare identifier": ("warning", CORE | PLUGIN | {"demo/a.py": "libb = 1"}),
    "dangling, with no core": ("error", PLUGIN),
    "side tool": ("warning", CORE | {"demo/tool": TOOL}),
    "tool in bin": ("error", CORE | {"demo-1.0.data/scripts/tool": TOOL}),
    "tool with no core": ("error", {"demo/tool": TOOL}),
    "a requirement probably has it": ("warning", TORCH, {"requires": ["torch>=2"]}),
    "an unrelated requirement": ("error", TORCH, {"requires": ["numpy"]}),
    "a requirement for Linux": ("error", TORCH, {"requires": ["torch; sys_platform == 'linux'"]}),
    "a requirement for this Mac": (
        "warning",
        TORCH,
        {"requires": ["torch; platform_machine == 'arm64'"]},
    ),
    "the companion lacks it": (
        "error",
        TORCH,
        {"requires": ["torch"], "beside": {"torch": {"torch/a.py": ""}}},
    ),
    "the companion has it": (
        None,
        {EXT: linking("@loader_path/../torch/liba.dylib")},
        {"beside": {"torch": {"torch/liba.dylib": LIBA}}},
    ),
    "only the project's own name hints": (
        "error",
        IMPORTED | {EXT: linking("@rpath/libdemo.dylib")},
        {"requires": ["demo-utils"]},
    ),
    "shipped outranks a requirement": (
        "error",
        {EXT: linking("@loader_path/libtorch.dylib"), "demo/x/libtorch.dylib": LIBA},
        {"requires": ["torch"]},
    ),
    "leftover rpaths and install names": (
        None,
        {
            EXT: linking("@rpath/liba.dylib", "/opt/homebrew/lib", "@loader_path"),
            "demo/liba.dylib": binary("liba.dylib", id="/DLC/liba.dylib"),
        },
    ),
}


@pytest.mark.parametrize(**table(CASES))
def test_severity(expected, files, options):
    assert severity("unresolved-library", files, **options) == expected


def test_an_absent_companion_is_named_and_listed_as_not_checked():
    report = judge(TORCH, requires=["numpy", "torch"])
    assert report.verdict == "pass"
    assert report.findings[0].advice.startswith(
        "Add torch to the check with `--with pkg:pypi/torch`"
    )
    assert "torch" in report.not_checked[0].reason


def test_a_companion_is_not_judged():
    assert outcome(CORE, beside={"other": {"ext.so": NEEDY, "x.dylib": "text"}}) == ""


def test_one_finding_covers_every_file_and_shows_the_chain():
    module, library = fixture("ext-libb.so"), fixture("libb.dylib")
    files = {EXT: module, "demo/libs/libb.dylib": library, "demo/more/ext.so": NEEDY}
    found = finding(files)
    assert found.message == "2 files cannot find liba.dylib once installed"
    assert found.paths == ("demo/libs/libb.dylib", "demo/more/ext.so")
    assert found.chain == (EXT, "demo/libs/libb.dylib", "@rpath/liba.dylib")
    assert dict(found.details)["users see"] == "Library not loaded: @rpath/liba.dylib"


def test_no_command_is_given_where_only_the_library_is_lacking():
    found = finding({EXT: linking("@loader_path/liba.dylib")})
    assert (found.commands, found.advice.startswith("Put the library")) == ((), True)
