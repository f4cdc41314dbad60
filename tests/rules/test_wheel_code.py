"""Findings that come from evaluating a wheel's Python code."""

import pytest

from mac_artifact_check._doubts.wheels import CodeDoubt
from tests.macho.support import make_trie, with_trie
from tests.rules.wheels import (
    ANY,
    CORE,
    EXT,
    HERE,
    IMPORTED,
    LIBA,
    binary,
    finding,
    importing,
    judge,
    linking,
    outcome,
    table,
)
from tests.support import macho_edit
from tests.support.builders import fixture

INIT = "demo/__init__.py"
INTEL, ELF = fixture("liba-x86_64.dylib"), fixture("ext-linux.so")
AS_ANY = {"tag": ANY}
BY_MACHINE = "ctypes.CDLL(here / f'{sys.platform}-{platform.machine()}' / 'liba.dylib')"
LOAD = "ctypes.CDLL(here / 'liba.dylib')"
OTHERS = {"demo/darwin-x86_64/liba.dylib": INTEL}
MOVED = {"demo/lib/liba.dylib": LIBA}
FOREIGN = "note:wrong-arch"
FOR_LINUX = {"demo/liba.so": ELF.replace(b"PyInit", b"NoInit")}
FILLER = {f"demo/m{number}.py": "" for number in range(70)}
SQLITE = "def load(connection):\n    connection.load_extension(str(here / 'liba'))"
BY_SUFFIX = (
    "from importlib.machinery import EXTENSION_SUFFIXES\n"
    "paths = [here / f'liba{ending}' for ending in EXTENSION_SUFFIXES]\n"
    "ctypes.CDLL([path for path in paths if path.exists()][0])"
)


def code(*lines, name=INIT):
    return {name: HERE + "\n".join(lines)}


def caught(line):
    return f"try:\n    {line}\nexcept Exception:\n    pass"


def in_function(line, name="load"):
    return f"def {name}():\n    {line}"


PATHS = {
    "the library is where the code looks": (
        FOREIGN,
        code(BY_MACHINE) | OTHERS | {"demo/darwin-arm64/liba.dylib": LIBA},
        AS_ANY,
    ),
    "it is under aarch64": (
        f"error:loader-path {FOREIGN}",
        code(BY_MACHINE) | OTHERS | {"demo/darwin-aarch64/liba.dylib": LIBA},
        AS_ANY,
    ),
    "only Intel is served": (
        f"error:missing-artifact {FOREIGN}",
        code(BY_MACHINE) | OTHERS,
        AS_ANY,
    ),
    "a public function meets it": (
        f"error:missing-artifact {FOREIGN}",
        code(in_function(BY_MACHINE)) | OTHERS,
        AS_ANY,
    ),
    "the library was moved": ("error:loader-path", code(LOAD) | MOVED),
    "it has another platform word in its name": (
        "error:loader-path",
        code("ctypes.CDLL(here / f'liba_{platform.machine()}.dylib')")
        | {"demo/liba_aarch64.dylib": LIBA},
    ),
    "a private function is the only way to the wheel's native code": (
        "error:loader-path",
        code(in_function(LOAD, "_load")) | MOVED,
    ),
    "another module gives that function the right folder": (
        "",
        code("def load(folder=here):\n    ctypes.CDLL(folder / 'liba.dylib')", name="demo/ffi.py")
        | code("from .ffi import load", in_function("load(here / 'lib')", "start"))
        | MOVED,
    ),
    "another module gives it the wrong path": (
        "error:loader-path",
        code("def load(path):\n    ctypes.CDLL(path)", name="demo/ffi.py")
        | code("from .ffi import load", in_function("load(here / 'liba.dylib')", "start"))
        | MOVED,
    ),
    "the loader lies deep in a large package": (
        "error:loader-path",
        CORE | FILLER | code(LOAD, name="demo/x/y/z.py") | {"demo/x/y/lib/liba.dylib": LIBA},
    ),
    "SQLite adds the ending": ("", code(SQLITE) | {"demo/liba.dylib": LIBA}),
    "SQLite's extension was moved": ("error:loader-path", code(SQLITE) | MOVED),
    "the import works only on Linux": (
        "error:missing-artifact note:wrong-platform",
        code("if sys.platform != 'linux':\n    raise OSError", "ctypes.CDLL(here / 'liba.so')")
        | FOR_LINUX,
        AS_ANY,
    ),
    "only Linux gets to import the extension": (
        "error:missing-artifact note:wrong-platform",
        code("assert (sys.platform, platform.machine()) == ('linux', 'x86_64')\nfrom . import ext")
        | {"demo/ext.cpython-312-x86_64-linux-gnu.so": ELF},
        AS_ANY,
    ),
    **{
        f"{tag} knows the ending {ending}": (
            "",
            code(BY_SUFFIX) | {f"demo/liba.{ending}.so": LIBA},
            {"tag": f"{tag}-macosx_11_0_arm64"},
        )
        for tag, ending in {
            "cp314-cp314t": "cpython-314t-darwin",
            "cp315-cp315t": "abi3t-darwin",
            "cp315-abi3.abi3t": "abi3t",
            "pp311-pypy311_pp73": "pypy311-pp73-darwin",
        }.items()
    },
    **{
        f"{tag} is evaluated as a Python that installs it": (
            "",
            code("ctypes.CDLL(here / f'liba{sys.version_info[1]}.dylib')")
            | {"demo/liba11.dylib": LIBA},
            {"tag": f"{tag}-macosx_11_0_arm64"},
        )
        for tag in ("cp310.cp311-none", "graalpy311-none")
    },
    "the path has the macOS that Python was built for": (
        "",
        code("import sysconfig", "ctypes.CDLL(here / sysconfig.get_platform() / 'liba.dylib')")
        | {"demo/macosx-14.0-arm64/liba.dylib": LIBA},
    ),
    "a table has that macOS": (
        "",
        code("import sysconfig", "{'macosx-14.0-arm64': 1}[sysconfig.get_platform()]", LOAD)
        | {"demo/liba.dylib": LIBA},
    ),
    "the path is wrong whichever macOS that is": (
        "error:loader-path",
        code("import sysconfig", f"if sysconfig.get_platform().startswith('macosx'): {LOAD}")
        | MOVED,
    ),
    "a glob finds nothing": (
        "error:loader-path",
        code("ctypes.CDLL(list(here.glob('*.dylib'))[0])") | MOVED,
    ),
    "a fallback finds it": (
        "",
        code(f"try:\n    {LOAD}\nexcept OSError:\n    ctypes.CDLL(here / 'lib/liba.dylib')")
        | MOVED,
    ),
    "the package's start tells the module where to look": (
        "",
        code("os.environ['DEMO'] = str(here / 'lib')\nfrom . import a")
        | code("ctypes.CDLL(f'{os.getenv(\"DEMO\", here)}/liba.dylib')", name="demo/a.py")
        | MOVED,
    ),
    "no control confirms the miss": ("", code(LOAD), AS_ANY),
    "the code fetches the library first": (
        FOREIGN,
        code("import other\nother.fetch(here)", BY_MACHINE) | OTHERS,
        AS_ANY,
    ),
    "a Mac never imports the module": (
        "",
        code("if sys.platform == 'linux':\n    from . import a")
        | code(LOAD, name="demo/a.py")
        | MOVED,
    ),
    "the code takes a Mac for aarch64": (
        "error:missing-artifact",
        code("bits = {'x86_64': 64, 'aarch64': 64}[platform.machine()]"),
        AS_ANY,
    ),
    "the code fails everywhere": ("", code("platform.machine()\nraise OSError"), AS_ANY),
    "a variable names a program only on Intel": (
        "error:missing-artifact warning:wrong-arch",
        code("tool = here / f'darwin-{platform.machine()}' / 'liba.dylib'") | OTHERS,
        AS_ANY,
    ),
}
LONG_SHARED_MODULE = b"\0" + b"a" * 200 + b"__mypyc\0"
MODULES = {
    "import needs a module that is absent": ("error:missing-artifact", IMPORTED),
    "native code may create what a stub describes": ("", CORE | IMPORTED | {"demo/ext.pyi": ""}),
    "it has a stub, and no native code": (
        "error:missing-artifact",
        IMPORTED | {"demo/ext.pyi": ""},
    ),
    "an unrelated requirement": ("error:missing-artifact", IMPORTED, {"requires": ["six>=1"]}),
    **{
        f"{tag} does not import CPython's module": (
            "",
            code(f"if not {test}:\n    from . import ext"),
            {"tag": f"{tag}-macosx_11_0_arm64"},
        )
        for tag, test in {
            "pp39-pypy39_pp73": "'PyPy' in sys.version",
            "pp310-pypy310_pp73": "sys.implementation.name == 'pypy'",
            "pp311-pypy311_pp73": "platform.python_implementation() == 'PyPy'",
            "graalpy311-graalpy242_311_native": "sys.implementation.name == 'graalpy'",
        }.items()
    },
    "an extension may supply it": ("", CORE | {INIT: "from .core import ext\nfrom . import made"}),
    "the package extends its path": ("", {INIT: "__path__ += ['/x']\nimport demo.made"}),
    "a finder may supply it": ("", {INIT: "import sys\nsys.meta_path.append(1)\nimport demo.made"}),
    "a file that is no module is not imported": (
        "",
        {INIT: "", "demo/hook-a.b.py": "import demo.x"},
    ),
    "only a module for Windows needs it": (
        "",
        {INIT: "import os\nif os.name == 'nt':\n    from . import win"}
        | {"demo/win.py": "from . import _win32"},
    ),
    "its absence is caught": ("", {INIT: caught("from . import ext")}),
    "mypyc's shared module is absent": (
        "error:missing-artifact",
        IMPORTED | {EXT: importing("_PyImport_ImportModule") + b"\0ab12__mypyc\0"},
    ),
    "mypyc's shared module has a long name, which follows many stray suffixes": (
        "error:missing-artifact",
        IMPORTED
        | {EXT: importing("_PyImport_ImportModule") + b"\0__mypyc" * 30 + LONG_SHARED_MODULE},
    ),
}
TOOL = "here / 'bin' / f'tool-{platform.machine()}'"
RUN = f"subprocess.call([{TOOL}, *sys.argv[1:]])"
INTEL_TOOL = {"demo/bin/tool-x86_64": fixture("tool-x86_64")}
MISNAMED_TOOL = {"demo/bin/tool-aarch64": fixture("tool")}


def command(*lines):
    return code("import subprocess", in_function("\n    ".join(lines), "main"))


PROGRAMS = {
    **{
        f"only Intel has the program, and main {ending}": (
            f"error:missing-artifact {FOREIGN}",
            command(*lines) | INTEL_TOOL,
            AS_ANY,
        )
        for ending, lines in {
            "exits with its status": [f"sys.exit({RUN})"],
            "raises its status": [f"raise SystemExit({RUN})"],
            "never expects it to return": [f"os.execv({TOOL}, sys.argv)", "sys.exit(1)"],
            "exits with the error": [f"try: {RUN}", "except OSError as error: sys.exit(error)"],
        }.items()
    },
    "Apple Silicon runs the user's own copy, and exits with its status": (
        FOREIGN,
        command(
            f"if platform.machine() == 'x86_64': sys.exit({RUN})",
            "raise SystemExit(subprocess.call(['tool']))",
        )
        | INTEL_TOOL,
        AS_ANY,
    ),
    "the function fails whether or not it has run the program": (
        FOREIGN,
        command(f"if platform.machine() == 'x86_64': {RUN}", "raise OSError") | INTEL_TOOL,
        AS_ANY,
    ),
    "the program has another platform word in its name": (
        f"error:loader-path {FOREIGN}",
        command(RUN) | INTEL_TOOL | MISNAMED_TOOL,
        AS_ANY,
    ),
    "the code first tests for that program": (
        f"error:loader-path {FOREIGN}",
        command(f"assert ({TOOL}).exists()", RUN) | INTEL_TOOL | MISNAMED_TOOL,
        AS_ANY,
    ),
    "one function's unknown program does not excuse another's miss": (
        "error:loader-path",
        code(
            "import subprocess\ndef _run(name):\n    subprocess.call([here / 'bin' / name])",
            in_function("_run('tool')", "main"),
        )
        | {"demo/other/tool": fixture("tool")},
    ),
    "what the import may have built is there for every function": (
        "",
        code(
            "import subprocess\nsubprocess.call([sys.executable, 'build.py'])",
            in_function("return here / 'tool'", "first"),
            in_function(RUN, "main"),
        )
        | MISNAMED_TOOL,
    ),
}
INTEL_ONLY = {"demo/mac/liba.dylib": INTEL}
HANDS_OVER = "import tcl\ndef start(root):\n    root.call('lappend', 'auto_path', here / 'mac')"
OPENED = {
    "import opens an Intel library": (
        "error:wrong-arch",
        code("ctypes.CDLL(here / 'darwin-x86_64/liba.dylib')") | OTHERS,
        AS_ANY,
    ),
    "its folder goes to another language": (
        "error:wrong-arch",
        code(HANDS_OVER) | INTEL_ONLY,
        AS_ANY,
    ),
    "the package offers its path": (
        "error:wrong-arch",
        code("LIBRARY = str(here / 'darwin-x86_64/liba.dylib')") | OTHERS,
        AS_ANY,
    ),
    "the code picks an Intel program for Apple Silicon in particular": (
        "error:wrong-arch warning:wrong-arch",
        {INIT: "", "demo/arm64/tool": fixture("tool")}
        | code("LIBRARY = here / platform.processor() / 'liba.dylib'", name="demo/paths.py")
        | {"demo/arm/liba.dylib": INTEL, "demo/i386/liba.dylib": INTEL},
        AS_ANY,
    ),
    "a folder of Python code is no evidence": (
        "warning:wrong-arch",
        code(HANDS_OVER) | INTEL_ONLY | {"demo/mac/attach.py": ""},
        AS_ANY,
    ),
    "the failure is caught": (
        "warning:wrong-arch",
        code(caught("ctypes.CDLL(here / 'mac/liba.dylib')")) | INTEL_ONLY,
        AS_ANY,
    ),
    "only an Intel Mac opens it": (
        FOREIGN,
        code("if platform.machine() == 'x86_64':\n    ctypes.CDLL(here / 'mac/liba.dylib')")
        | INTEL_ONLY,
        AS_ANY,
    ),
    "import opens a Linux library": (
        "error:wrong-platform",
        code("ctypes.CDLL(here / 'liba.so')") | FOR_LINUX,
        AS_ANY,
    ),
    "import opens a broken library beside a sound core": (
        "error:unresolved-library",
        CORE
        | code("ctypes.CDLL(here / 'libb.dylib')")
        | {"demo/libb.dylib": fixture("libb-norpath.dylib")},
    ),
}
FIND = "import ctypes.util\nlib = ctypes.CDLL(ctypes.util.find_library('{}'))"
STRET = "lib.objc_msgSend_stret.restype = None"
SYSTEM = {
    "libcrypto aborts, whatever is caught": (
        "error:external-library",
        code("import ctypes.util", caught("ctypes.CDLL(ctypes.util.find_library('crypto'))")),
    ),
    "a Mac skips it": (
        "",
        code("if sys.platform != 'darwin':\n    ctypes.CDLL('libcrypto.dylib')"),
    ),
    "arm64 has no _stret functions": ("error:missing-symbol", code(FIND.format("objc"), STRET)),
    "only Intel looks them up": (
        "",
        code(FIND.format("objc"), f"if platform.machine() != 'arm64':\n    {STRET}"),
    ),
    "the code asks first": (
        "",
        code(FIND.format("objc"), f"if hasattr(lib, 'objc_msgSend_stret'):\n    {STRET}"),
    ),
}
CLASH = {"demo/Lock.py": "old = 1", "demo/lock.py": "new = 1"}
FRAMEWORK = "demo/A.framework"
LINKED_FROM_VERSION = binary("libb.dylib", "@loader_path/../../../liba.dylib")
PLUG_INS = {
    "demo/plugins/liba.dylib": LIBA,
    "demo/plugins/libb.dylib": fixture("libb-norpath.dylib"),
}
PYPY_EXPORTS = make_trie((b"", [(b"__cffi_pypyinit_e", 1)]), (b"\0\0", []))
FOR_PYPY = macho_edit.resign(with_trie(fixture("ext.so"), PYPY_EXPORTS))
SHAPES = {
    "a clash hides an imported module": (
        "error:name-collision",
        CLASH | {INIT: "from . import lock"},
    ),
    "a clash hides an exported module": (
        "error:name-collision",
        CLASH | {INIT: "__all__ = ['lock']"},
    ),
    "a clash hides an unused module": ("warning:name-collision", CLASH | {INIT: ""}),
    "copies of a framework's symlinks": (
        "",
        {"demo/liba.dylib": LIBA}
        | {
            f"{FRAMEWORK}/{at}A": LINKED_FROM_VERSION
            for at in ("", "Versions/Current/", "Versions/A/")
        },
    ),
    "a plug-in links a sibling, and nothing loads plug-ins": (
        "warning:unresolved-library",
        CORE | PLUG_INS,
    ),
    "native code loads all the plug-ins in a folder": (
        "note:unresolved-library",
        PLUG_INS | {EXT: importing("_dlopen", also_binds="_opendir")},
    ),
    "a cffi module for PyPy has an init function of its own": (
        "",
        {INIT: "from . import e", "demo/e.pypy311-pp73-darwin.so": FOR_PYPY},
        {"tag": "pp311-pypy311_pp73-macosx_11_0_arm64"},
    ),
    "a program that nothing runs has no exec bit": (
        "warning:not-executable",
        CORE | {"demo/tool": fixture("tool")},
        {"modes": {"demo/tool": 0o100600}},
    ),
    "a program that the code runs has none": (
        "error:not-executable",
        CORE
        | code("import subprocess", in_function("subprocess.run([here / 'tool'])"))
        | {"demo/tool": fixture("tool")},
        {"modes": {"demo/tool": 0o100600}},
    ),
    "the code opens a requirement's library first": (
        "warning:unresolved-library",
        code(
            "from importlib.util import find_spec",
            "ctypes.CDLL(pathlib.Path(find_spec('z3').origin).parent / 'liba.dylib')",
            "from . import ext",
        )
        | {EXT: linking("@rpath/liba.dylib")},
        {"requires": ["z3-solver"]},
    ),
}


@pytest.mark.parametrize(**table(PATHS | PROGRAMS | MODULES | OPENED | SYSTEM | SHAPES))
def test_outcome(expected, files, options):
    assert outcome(files, **options) == expected


@pytest.mark.parametrize(
    ("doubt", "files", "options"),
    [
        (CodeDoubt.CARRIES_ON, code(caught(LOAD)) | MOVED, {}),
        (CodeDoubt.ONLY_IF_CALLED, CORE | code(in_function(LOAD, "_load")) | MOVED, {}),
        (CodeDoubt.MAY_BE_UNREACHED, {INIT: "", "demo/a.py": "import demo.gone"}, {}),
        (CodeDoubt.NOT_CONFIRMED, code(LOAD), {}),
        (CodeDoubt.REQUIREMENT_MAY_HAVE_IT, IMPORTED, {"requires": ["engine==1.0"]}),
        (CodeDoubt.REQUIREMENT_MAY_HAVE_IT, IMPORTED, {"requires": ["demo-core>=1"]}),
        (
            CodeDoubt.PATH_MAY_BE_UNUSED,
            CORE | code("tool = here / f'darwin-{platform.machine()}' / 'liba.dylib'") | OTHERS,
            {},
        ),
    ],
)
def test_a_doubt_lowers_the_finding(doubt, files, options):
    (found,) = [each for each in judge(files, **options).findings if each.rule != "wrong-arch"]
    assert (found.severity, doubt.why in found.severity_reason) == ("warning", True)


def test_a_misplaced_library_is_explained_and_moved():
    found = finding(code(LOAD) | MOVED)
    assert found.message.endswith("the code asks for demo/liba.dylib")
    assert ("code", "demo/__init__.py, line 3") in found.details
    assert "mv demo/lib/liba.dylib demo/liba.dylib" in found.commands


def test_a_path_that_cannot_be_worked_out_is_reported_as_not_checked():
    report = judge(code("import other\nctypes.CDLL(other.path('liba'))") | MOVED)
    assert not report.findings
    assert "Whether its Python code finds demo/lib/liba.dylib" in str(report.not_checked)


@pytest.mark.parametrize(
    ("files", "gap"),
    [
        (code("import other\nother.load('liba.dylib')") | MOVED, "finds demo/lib/liba.dylib"),
        (CORE | code("import other\nother.load('liba.dylib')") | MOVED, "finds demo/lib/liba"),
        (code("def load(name):\n    ctypes.CDLL(name)") | FOR_LINUX, "a Mac needs demo/liba.so"),
        (code("import other\nother.load(here / 'lib/liba.dylib')") | MOVED, ""),
        (code(LOAD) | {"demo/liba.dylib": LIBA, "demo/liba.1.dylib": LIBA}, ""),
    ],
    ids=["named", "beside extensions", "only for Linux", "handed over", "a symlink's copy"],
)
def test_a_library_that_no_code_was_seen_to_open_is_listed(files, gap):
    reasons = " ".join(each.reason for each in judge(files, tag=ANY).not_checked)
    assert gap in reasons if gap else not reasons


@pytest.mark.parametrize(
    ("files", "is_listed"),
    [
        (command(f"os.spawnv(os.P_WAIT, {TOOL}, [])") | MISNAMED_TOOL, True),
        (code(f"async def main():\n    await start({TOOL})") | MISNAMED_TOOL, True),
        (command(RUN) | {"demo/bin/tool-arm64": fixture("tool")}, False),
        (code("# a tool") | MISNAMED_TOOL, False),
        (code("name = 'tool'") | {"demo-1.0.data/scripts/tool": fixture("tool")}, False),
    ],
    ids=["spawned", "async", "started", "not named", "in bin"],
)
def test_a_named_program_that_no_code_was_seen_to_start_is_listed(files, is_listed):
    assert ("Whether its Python code finds" in str(judge(files).not_checked)) == is_listed


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        ("import six", "warning"),
        ("import six\nprint(six)", "error"),
        ("from . import text\ndef later():\n    import six", "error"),
    ],
    ids=["unused", "used", "used by the module that imports it first"],
)
def test_an_unused_import_may_be_there_for_its_libraries(start, expected):
    files = {INIT: f"{start}\nfrom . import ext", "demo/text.py": "import six\nsix.text_type"}
    found = outcome(files | {EXT: importing("_pcre_exec")}, requires=["six"])
    assert found == f"{expected}:missing-symbol"


@pytest.mark.parametrize(("start", "expected"), [("import pydemo", "warning"), ("", "error")])
def test_a_namesake_holds_a_library_only_if_it_is_loaded_first(start, expected):
    files = {INIT: f"{start}\nfrom . import ext", EXT: linking("@rpath/libdemo-api.dylib")}
    assert outcome(files, requires=["pydemo"]) == f"{expected}:unresolved-library"
