import pytest

from mac_artifact_check._macos import symbols
from mac_artifact_check._macos.tables import read_lines, read_pairs
from mac_artifact_check._versions import FIRST_ARM64, NEWEST_KNOWN, MacOS

SYSTEM, CXX = "/usr/lib/libSystem.B.dylib", "/usr/lib/libc++.1.dylib"
ACCELERATE = "/System/Library/Frameworks/Accelerate.framework/Versions/A/Accelerate"
HASH_MEMORY = "__ZNSt3__113__hash_memoryEPKvm"


@pytest.mark.parametrize(
    ("library", "symbol", "expected"),
    [
        (SYSTEM, "_strchrnul", MacOS(15, 4)),
        ("/usr/lib/system/libsystem_kernel.dylib", "_mkfifoat", MacOS(13)),
        (SYSTEM, "_preadv", None),
        (SYSTEM, "_never_heard_of", None),
        (CXX, "__ZNSt3__18to_charsEPcS0_d", MacOS(13, 3)),
        (CXX, "__ZTVNSt3__114basic_ifstreamIcNS_11char_traitsIcEEEE", MacOS(12)),
        (CXX, "__ZTVNSt3__113basic_istreamIcNS_11char_traitsIcEEEE", None),
        (CXX, "__ZTINSt3__117bad_function_callE", MacOS(13, 3)),
        (CXX, "__ZNKSt3__117bad_function_call4whatEv", MacOS(15, 4)),
        ("/usr/lib/libc++abi.dylib", "___cxa_init_primary_exception", MacOS(15)),
        (ACCELERATE, "_dgemm$NEWLAPACK$ILP64", MacOS(13, 3)),
        (ACCELERATE, "_dgemm_", None),
    ],
)
def test_introduced(library, symbol, expected):
    assert symbols.introduced(library, symbol) == expected
    assert symbols.introduced_anywhere(symbol) == expected
    dated = symbols.introduced_among(library, iter([symbol, "_other"]))
    assert dated == ({symbol: expected} if expected else {})


@pytest.mark.parametrize("library", ["@rpath/libc++.1.dylib", "/opt/lib/libc++.1.dylib", SYSTEM])
def test_dates_hold_only_for_the_systems_own_library(library):
    assert symbols.introduced(library, HASH_MEMORY) is None


def test_a_symbol_in_no_known_release_has_a_lower_bound():
    assert symbols.introduced(CXX, HASH_MEMORY) > MacOS(26)
    assert symbols.is_lower_bound(HASH_MEMORY)
    assert not symbols.is_lower_bound("_strchrnul")


@pytest.mark.parametrize(
    "symbol",
    [
        *("_malloc", "_cos", "_dispatch_async", "___stack_chk_guard", "dyld_stub_binder"),
        *("__Unwind_Resume", "___cxa_rethrow_primary_exception", "__Znwm", "__ZTISt9exception"),
        *("_objc_msgSend", "_objc_retain_x19", "_sel_registerName", "_OBJC_CLASS_$_NSObject"),
    ],
)
def test_exported_by_system(symbol):
    assert symbols.exported_by_system(symbol)


@pytest.mark.parametrize(
    "symbol", ["", "_omp_get_max_threads", "_inflate", "_class_of_mine", "__ZNSt3__14noneEv"]
)
def test_not_exported_by_system(symbol):
    assert not symbols.exported_by_system(symbol)


@pytest.mark.parametrize(
    ("library", "symbol", "expected"),
    [
        ("/usr/lib/libz.1.dylib", "_inflateInit2_", True),
        ("/usr/lib/libz.1.dylib", "_zng_inflate", False),
        ("/usr/lib/libiconv.2.dylib", "_iconv_open", True),
        ("/usr/lib/libiconv.2.dylib", "_libiconv", False),
        ("/usr/lib/libiconv.2.dylib", "_libiconv_set_relocation_prefix", None),
        ("/usr/lib/libsqlite3.dylib", "_sqlite3_open", True),
        ("/usr/lib/libsqlite3.dylib", "_sqlite3_load_extension", False),
        ("/usr/lib/libm.dylib", "_cos", True),
        (SYSTEM, "_never_heard_of", None),
        ("/usr/lib/libunheard.dylib", "_a", None),
    ],
)
def test_exported_by(library, symbol, expected):
    assert symbols.exported_by(library, symbol) is expected


@pytest.mark.parametrize("family", ["libSystem", "libc++"])
def test_dated_symbols_are_exports_with_real_versions(family):
    dates = read_pairs(f"{family}.introduced.txt")
    assert dates.keys() <= set(read_lines(f"{family}.exports.txt"))
    for first in (MacOS.parse(text.removesuffix("+")) for text in dates.values()):
        assert FIRST_ARM64 < first <= NEWEST_KNOWN
        assert not 16 <= first.major <= 25


def test_a_framework_s_class_is_dated_only_in_a_file_built_for_that_macos():
    metal = "/System/Library/Frameworks/Metal.framework/Versions/A/Metal"
    name = "_OBJC_CLASS_$_MTLResidencySetDescriptor"
    assert symbols.introduced_in_framework(metal, name, MacOS(15, 2)) == MacOS(15)
    assert symbols.introduced_in_framework(metal, name, MacOS(14)) is None
    assert symbols.introduced_in_framework("@rpath/Metal.framework/Metal", name, MacOS(15)) is None
    assert (
        symbols.introduced_in_framework(metal, "_OBJC_CLASS_$_MTLCompileOptions", MacOS(27)) is None
    )
