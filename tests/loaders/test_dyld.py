import pytest
from macholib import mach_o

from tests.rules.wheels import (
    EXT,
    IMPORTED,
    LIBA,
    binary,
    finding,
    linking,
    outcome,
    table,
    versions,
    weakly,
)
from tests.support import macho_edit as edit
from tests.support.builders import fixture

LOST = "error:unresolved-library"
ORPHAN = fixture("libb-norpath.dylib")  # links @rpath/liba.dylib, with no rpath of its own
INTEL = fixture("liba-x86_64.dylib")


def with_libb(*rpaths, also=()):
    return binary("ext-libb.so", rpaths=rpaths, also=also)


@pytest.mark.parametrize(
    ("link", "rpaths", "found"),
    [
        ("@loader_path/libs/liba.dylib", [], True),
        ("@loader_path/./libs//liba.dylib", [], True),
        ("@loader_path/../demo/libs/liba.dylib", [], True),
        ("@loader_path/missing/../libs/liba.dylib", [], False),
        ("@loader_path/LIBS/LibA.dylib", [], True),
        ("@loader_path/liba.dylib", ["@loader_path/libs"], False),
        ("@loader_path/libs/liba.dylib/", [], False),
        ("@loader_path/" + "../" * 9 + "demo/libs/liba.dylib", [], False),
        ("@rpath/libs/liba.dylib", ["@loader_path"], True),
        (
            "@rpath/liba.dylib",
            ["/Users/builder/lib", "@loader_path/no", "@loader_path/libs/"],
            True,
        ),
        ("@rpath/liba.dylib", [], False),
        ("@rpath/liba.dylib", ["libs", ".", "$ORIGIN/libs", "@rpath/libs"], False),
        ("@rpath/liba.dylib", ["@executable_path/libs"], False),
        ("@executable_path/libs/liba.dylib", [], False),
        ("libs/liba.dylib", [], False),
        ("liba.dylib", ["@loader_path/libs"], False),
    ],
)
def test_search(link, rpaths, found):
    files = IMPORTED | {EXT: linking(link, *rpaths), "demo/libs/liba.dylib": LIBA}
    assert outcome(files) == ("" if found else LOST)


TWO_PARENTS = {
    "demo/libb.dylib": ORPHAN,
    "demo/deep/liba.dylib": LIBA,
    "demo/with.dylib": binary(
        "liba.dylib", id="with", also=["@loader_path/libb.dylib"], rpaths=["@loader_path/deep"]
    ),
    "demo/without.dylib": binary("liba.dylib", id="without", also=["@loader_path/libb.dylib"]),
}
BOTH = ["@loader_path/with.dylib", "@loader_path/without.dylib"]
LIBS = {"demo/libs/libb.dylib": ORPHAN, "demo/libs/liba.dylib": LIBA}
CHAINS = {
    "rpaths are inherited, relative to their owner": (
        "",
        LIBS | {EXT: with_libb("@loader_path/libs")},
    ),
    "rpaths are not passed upwards": (
        LOST,
        {
            EXT: with_libb("@loader_path", also=["@rpath/libc.2.dylib"]),
            "demo/libb.dylib": binary("libb.dylib", rpaths=["@loader_path/x"]),
            "demo/x/liba.dylib": LIBA,
            "demo/x/libc.2.dylib": binary("liba.dylib", id="c"),
        },
    ),
    "a file's own rpaths come first": (
        "",
        {
            EXT: with_libb("@loader_path"),
            "demo/libb.dylib": binary("libb.dylib", rpaths=["@loader_path/x"]),
            "demo/x/liba.dylib": LIBA,
            "demo/liba.dylib": fixture("liba-empty.dylib"),
        },
    ),
    "the first match wins, though it lacks the symbol": (
        "error:missing-symbol",
        {
            EXT: linking("@rpath/liba.dylib", "@loader_path", "@loader_path/x"),
            "demo/x/liba.dylib": LIBA,
            "demo/liba.dylib": fixture("liba-empty.dylib"),
        },
    ),
    "a refused candidate does not end the search": (
        "note:wrong-arch",
        {
            EXT: linking("@rpath/liba.dylib", "@loader_path", "@loader_path/x"),
            "demo/x/liba.dylib": LIBA,
            "demo/liba.dylib": INTEL,
        },
    ),
    "the first parent has the rpath": ("", TWO_PARENTS | {EXT: binary("ext.so", also=BOTH)}),
    "the second parent's rpath comes too late": (
        LOST,
        TWO_PARENTS | {EXT: binary("ext.so", also=BOTH[::-1])},
    ),
    "direct links are all mapped before any recursion": (
        "",
        LIBS
        | {
            EXT: binary(
                "ext-libb.so",
                "@loader_path/libs/libb.dylib",
                rpaths=[],
                also=["@loader_path/libs/liba.dylib"],
            )
        },
    ),
    "a cycle ends": (
        "",
        LIBS
        | {
            EXT: with_libb("@loader_path/libs"),
            "demo/libs/liba.dylib": binary("liba.dylib", also=["@rpath/libb.dylib"]),
        },
    ),
    "an absolute install name answers for its link": (
        "",
        {
            EXT: linking("@loader_path/liba.dylib", also=["@loader_path/libb.dylib"]),
            "demo/liba.dylib": binary("liba.dylib", id="/DLC/liba.dylib"),
            "demo/libb.dylib": binary("libb.dylib", "/DLC/liba.dylib"),
        },
    ),
    "a missing weak library is passed over": (
        "",
        {EXT: weakly(fixture("ext.so"), "/opt/x/libx.dylib")},
    ),
    "a weak library that loads needs its own links": (
        LOST,
        {EXT: weakly(fixture("ext.so"), "@loader_path/libb.dylib"), "demo/libb.dylib": ORPHAN},
    ),
    "a weak link excuses weak imports": (
        "",
        {EXT: with_libb("@loader_path"), "demo/libb.dylib": fixture("libb-weak.dylib")},
    ),
    "a weak link excuses no strong import": (
        "error:missing-symbol",
        {
            EXT: edit.change_link(
                fixture("ext-norpath.so"), "@rpath/liba.dylib", kind=mach_o.LC_LOAD_WEAK_DYLIB
            )
        },
    ),
    "an upward link is required": (
        LOST,
        {EXT: edit.add_link(fixture("ext.so"), "@rpath/libx.dylib", mach_o.LC_LOAD_UPWARD_DYLIB)},
    ),
    "a lazy link is ignored": (
        "",
        {EXT: edit.add_link(fixture("ext.so"), "@rpath/libx.dylib", mach_o.LC_LAZY_LOAD_DYLIB)},
    ),
    "a program is its own executable path": (
        "",
        {
            "demo/__init__.py": "",
            "demo/bin/tool": fixture("tool-rpath"),
            "demo/lib/liba.dylib": LIBA,
        },
    ),
    "an rpath may lead to the system": (
        "",
        {EXT: binary("ext-zlib-sdk14.so", "@rpath/libz.1.dylib", rpaths=["/usr/lib"])},
    ),
}


@pytest.mark.parametrize(**table(CHAINS))
def test_chain(expected, files, options):
    assert outcome(IMPORTED | files, **options) == expected


@pytest.mark.parametrize(
    ("link", "rule"),
    [
        ("/opt/homebrew/opt/zlib/lib/libz.1.dylib", "external-library"),
        ("@rpath/libc++.1.dylib", "unresolved-library"),
        ("libz.1.dylib", "unresolved-library"),
        ("/Users/me/Security.framework/Versions/A/Security", "external-library"),
    ],
)
def test_the_system_stands_in_only_for_an_old_sdk(link, rule):
    def built_with(sdk):
        return {EXT: binary("ext.so", also=[link], sdk=sdk)}

    assert outcome(built_with("13.3")) == outcome(built_with("0")) == f"note:{rule}"
    found = finding(built_with("14.0"))
    assert (found.severity, found.rule, versions(found)) == ("error", rule, "macOS 13.0 and later")
    assert outcome(built_with("14.0"), max_macos="12") == f"warning:{rule}"
