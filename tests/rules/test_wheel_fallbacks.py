"""Wheels whose code gets over a missing library, or only seems to."""

import pytest

from tests.rules.test_wheel_code import (
    AS_ANY,
    BY_MACHINE,
    FOREIGN,
    INIT,
    LOAD,
    MOVED,
    OTHERS,
    caught,
    code,
    in_function,
)
from tests.rules.wheels import CORE, LIBA, finding, judge, outcome, table

WARNS, FAILS = (f"{each}:missing-artifact {FOREIGN}" for each in ("warning", "error"))
BY_VARIABLE = "path = here / f'{sys.platform}-{platform.machine()}' / 'liba.dylib'"
INTEL_ONLY = "if platform.machine() != 'x86_64':\n    raise RuntimeError"


def back_end(kind, body=BY_MACHINE):
    tries = code(f"try:\n    from . import fast\nexcept {kind}:\n    pass")
    return tries | code(body, name="demo/fast.py") | OTHERS


def helper(*lines):
    return code("from ._lib import load", caught("load()")) | code(*lines, name="demo/_lib.py")


CASES = {
    "the importer catches the library's OSError": (WARNS, back_end("OSError"), AS_ANY),
    "it catches only ImportError": (FAILS, back_end("ImportError"), AS_ANY),
    "it catches what the module raises": (
        WARNS,
        back_end(
            "RuntimeError",
            f"{BY_VARIABLE}\nif not path.exists():\n    raise RuntimeError\nctypes.CDLL(path)",
        ),
        AS_ANY,
    ),
    "the import tries a public helper": (WARNS, helper(in_function(BY_MACHINE)) | OTHERS, AS_ANY),
    "the helper's path is a variable": (
        WARNS,
        helper(BY_VARIABLE, in_function("ctypes.CDLL(path)")) | OTHERS,
        AS_ANY,
    ),
    "the import only tests whether the variable's file exists": (
        "error:missing-artifact warning:wrong-arch",
        code(BY_VARIABLE, caught("os.access(path, os.X_OK)")) | OTHERS,
        AS_ANY,
    ),
    "another public function needs what the import only tries": (
        FAILS,
        code(in_function(BY_MACHINE), caught("load()"), in_function("load()", "solve")) | OTHERS,
        AS_ANY,
    ),
    "another package's context manager may catch it": (
        WARNS,
        code(f"import other\nwith other.optional():\n    {BY_MACHINE}") | OTHERS,
        AS_ANY,
    ),
    "a shell command may build it": ("", code("os.system(f'make -C {here}')", LOAD) | MOVED),
    "so may a program that runs in its folder": (
        "",
        code("os.chdir(here)\nos.system('make')", LOAD) | MOVED,
    ),
    "a module for Windows lacks its library": (
        "",
        code("if sys.platform == 'win32':\n    from . import win\nelse:\n    from . import mac")
        | code("ctypes.CDLL(here / 'liba.dll')", name="demo/win.py")
        | code(LOAD, name="demo/mac.py")
        | {"demo/liba.dylib": LIBA},
    ),
    "a module that nothing imports is for Intel": (
        "warning:missing-artifact",
        {INIT: ""} | code(INTEL_ONLY, name="demo/avx.py"),
        AS_ANY,
    ),
    "the package imports that module": (
        "error:missing-artifact",
        {INIT: "from . import avx"} | code(INTEL_ONLY, name="demo/avx.py"),
        AS_ANY,
    ),
    "setattr supplies a name": (
        "",
        CORE | code("setattr(sys.modules[__name__], 'made', 1)\nfrom . import made"),
    ),
    **{
        f"{call} has an answer that the code does not know": (
            "error:missing-artifact",
            code(f"{{'i386': 1, 'x86_64': 1, 'aarch64': 2}}[{call}]"),
            AS_ANY,
        )
        for call in ("platform.processor()", "os.uname().machine", "platform.uname()[4]")
    },
    "a submodule imports an extension that was left out": (
        "error:missing-artifact",
        CORE | {INIT: "from . import a", "demo/a.py": "from . import _native"},
    ),
    "a bare name is only the first try": (
        "",
        code(caught("ctypes.CDLL('liba.dylib')"), LOAD) | {"demo/liba.dylib": LIBA},
    ),
}


@pytest.mark.parametrize(**table(CASES))
def test_outcome(expected, files, options):
    assert outcome(files, **options) == expected


def test_a_bundled_library_is_not_found_by_its_bare_name():
    found = finding(code("ctypes.CDLL('liba.dylib')") | MOVED)
    assert (found.severity, found.rule, found.commands) == ("error", "loader-path", ())
    assert "by its full path" in found.fix


def test_an_import_that_gives_up_on_a_bundled_library_is_not_passed_in_silence():
    search = (
        "import ctypes.util\nif not (path := ctypes.util.find_library('a')):\n    raise OSError"
    )
    report = judge(code(search, "ctypes.CDLL(path)") | MOVED)
    assert "Whether its Python code finds demo/lib/liba.dylib" in str(report.not_checked)
