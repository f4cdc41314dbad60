import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mac_artifact_check._evaluators.python.computer import INTEL_MAC, LINUX
from mac_artifact_check._evaluators.python.record import Act
from tests.python.support import FOLDER, evaluate

LIBRARY = f"{FOLDER}/libs/liba.dylib"
BAD = "CDLL(here / 'libs/bad.dylib')"
IDIOMS = {
    "os.path": "CDLL(os.path.join(os.path.dirname(__file__), 'libs', 'liba.dylib'))",
    "formatting": "CDLL('%s/libs/{}.{e}'.format('liba', e='dylib') % here)",
    "a table": "CDLL(here / 'libs' / {'Darwin': 'liba.dylib'}.get(platform.system(), 'x'))",
    "an override that is not set": "CDLL(os.environ.get('LIB') or here / 'libs/liba.dylib')",
    "another letter case": "CDLL(here / 'Libs/LIBA.dylib')",
    "for and else": "for n in 'ba':\n p = here / f'libs/lib{n}.dylib'\n if p.exists(): break\n"
    "else: raise OSError\nCDLL(p)",
    "a generator": "def g():\n yield here / 'x'\n yield here / 'libs/liba.dylib'\n"
    "CDLL(next(p for p in g() if p.is_file()))",
    "a glob": "CDLL(sorted(here.rglob('lib*.dylib'))[0])",
    "a walk": "for top, _, names in os.walk(here):\n"
    " if 'liba.dylib' in names: CDLL(f'{top}/liba.dylib')",
    "a pattern": "import re\nfor n in os.listdir(here / 'libs'):\n"
    " if m := re.match(r'lib(\\w)\\.', n): CDLL(here / f'libs/lib{m[1]}.dylib')",
    "resources": "import contextlib, importlib.resources as r\n"
    "CDLL(contextlib.ExitStack().enter_context(r.as_file(r.files(__name__) / 'libs/liba.dylib')))",
    "a spec": "from importlib.util import find_spec\n"
    "CDLL(Path(find_spec('demo').origin).parent / 'libs/liba.dylib')",
    "chdir": "os.chdir(here / 'libs')\nCDLL('./liba.dylib')",
    "cffi": "import cffi\ncffi.FFI().dlopen(str(here / 'libs/liba.dylib'))",
    "an op loader": "other.ops.load_library(str(here / 'libs/liba.dylib'))",
    "a property": "class A:\n name = 'liba'\n @property\n def lib(self): return self.load(CDLL)\n"
    "class B(A):\n def load(self, how): return how(here / f'libs/{self.name}.dylib')\nB().lib",
    "a subclass of CDLL": "class L(CDLL):\n"
    " def __init__(self): super().__init__(here / 'libs/liba.dylib')\nL()",
    "an INI file": "import configparser\n"
    "c = configparser.ConfigParser({'top': str(here / 'libs')})\n"
    "c.read(here / 'paths.ini')\nCDLL(c.get('mac', 'lib'))",
    "match": "match platform.system(), platform.machine():\n case 'Darwin', 'x86_64': pass\n"
    " case 'Darwin', 'arm64' | 'aarch64': CDLL(here / 'libs/liba.dylib')",
    "a fallback": f"try: {BAD}\nexcept OSError: CDLL(here / 'libs/liba.dylib')",
    "either of two names": "n = 'liba' if other.x else 'liba'\nCDLL(here / f'libs/{n}.dylib')",
}


@pytest.mark.parametrize("source", IDIOMS.values(), ids=IDIOMS)
def test_an_idiom_leads_to_the_library(source):
    record = evaluate(source)
    assert [each.subject for each in record.of(Act.LOADS) if not each.failed] == [LIBRARY]
    assert (record.crash, record.complete) == (None, True)


SURE, POSSIBLE, NEVER = "sure", "possible", "never"
ESCAPES = {
    BAD: SURE,
    f"try: {BAD}\nexcept OSError: raise ImportError": SURE,
    f"try: {BAD}\nexcept KeyError: pass": SURE,
    f"try: {BAD}\nfinally: x = 1": SURE,
    f"try: lib = {BAD}\nexcept OSError: pass\nlib.start": SURE,
    f"if other.x: {BAD}\nelse: {BAD}": SURE,
    f"if other.x: raise ValueError\n{BAD}": SURE,
    f"try: {BAD}\nexcept (KeyError, Exception): pass": NEVER,
    f"class E(OSError): pass\ntry: raise E\nexcept OSError: pass\nelse: {BAD}": NEVER,
    f"if other.x and False: {BAD}": NEVER,
    f"def g():\n yield 1\n {BAD}\nnext(g())": NEVER,
    f"if other.x: {BAD}": POSSIBLE,
    f"for x in other.items: {BAD}": POSSIBLE,
    f"def f():\n if other.x: return\n {BAD}\nf()": POSSIBLE,
    f"for x in (1,):\n if other.x: continue\n {BAD}": POSSIBLE,
    f"ok = False\nfor x in (1, 2):\n if other.x:\n  ok = True\n  break\nif not ok: {BAD}": POSSIBLE,
    f"ok = False\nfor x in (1,):\n if other.x: break\n ok = True\nif ok: {BAD}": POSSIBLE,
    f"found = []\nif other.x: found.append(1)\nif not found: {BAD}": POSSIBLE,
    f"found = []\nother.fill(found)\nif not found: {BAD}": POSSIBLE,
    f"try: import maybe\nexcept ImportError: {BAD}": POSSIBLE,
    f"try:\n other.f()\n ok = True\nexcept Exception: ok = False\nif ok: {BAD}": POSSIBLE,
    f"@other.retry\ndef f(): {BAD}\nf()": POSSIBLE,
    f"if platform.mac_ver()[0] < '12': {BAD}": POSSIBLE,
}


@pytest.mark.parametrize(("source", "expected"), ESCAPES.items())
def test_a_failure_is_sure_only_if_every_branch_meets_it(source, expected):
    record = evaluate(source)
    assert (SURE if record.crash else POSSIBLE if record.risks else NEVER) == expected


@pytest.mark.parametrize(
    "source",
    ["[] in {1: 2}", "import Path\nPath.parent", "from demo import *\nfrom . import *"],
    ids=["an unhashable key", "a module named like a modelled class", "a module's own names"],
)
def test_odd_code_is_passed_over(source):
    record = evaluate(f"{source}\nCDLL(here / 'libs/liba.dylib')")
    assert record.of(Act.LOADS)[0].subject == LIBRARY


def test_each_platform_answers_for_itself():
    source = "CDLL(here / f'{sys.platform}-{platform.machine()}-{platform.processor()}')"
    hosts = ({}, {"host": INTEL_MAC}, {"host": LINUX})
    asked = [evaluate(source, **host).of(Act.LOADS)[0].subject for host in hosts]
    assert [path.rpartition("/")[2] for path in asked] == [
        "darwin-arm64-arm",
        "darwin-x86_64-i386",
        "linux-x86_64-x86_64",
    ]


def test_a_method_is_called_alone_with_its_defaults():
    source = "class A:\n def load(self, x, name='liba'): CDLL(here / f'libs/{name}.dylib')"
    assert evaluate(source, function="A.load").of(Act.LOADS)[0].subject == LIBRARY


def test_nothing_is_really_run(tmp_path):
    mark = tmp_path / "mark"
    evaluate(f"open({str(mark)!r}, 'w')\nos.system('touch {mark}')\nPath({str(mark)!r}).touch()")
    assert not mark.exists()


COSTLY = {
    "an endless loop": "while True: pass",
    "endless recursion": "def f(): f(); f()\nf()",
    "a doubling string": "s = 'ab'\nfor i in range(99): s += s",
    "a doubling tuple": "t = (1,)\nfor i in range(99): t = (t, t)\n{t: 1}\nstr(t)\nt == t[0]",
    "a squaring number": "n = 9\nfor i in range(99): n *= n\n9 ** 9 ** 9\n1 << 10 ** 12",
    "repetition": "'a' * 10 ** 12\n[0] * 10 ** 12\nlist(range(10 ** 12))\nmax(range(10 ** 12))",
    "wide fields": "'%999999999999d' % 1\nf'{1:999999999999}'\n'{:{}}'.format(1, 10 ** 12)",
    "backtracking": "import re\nre.match('(a+)+$', 'a' * 99 + 'b')",
    "a list that holds itself": "a = []\na.append(a)\nstr(a)\na == a[0]",
    "a 2 MB list": "TABLE = [" + "1," * 1_000_000 + "]",
}


@pytest.mark.parametrize("source", COSTLY.values(), ids=COSTLY)
def test_costly_code_is_passed_over_in_little_memory(source):
    tracemalloc.start()
    record = evaluate(f"{source}\nCDLL(here / 'libs/liba.dylib')")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert record.of(Act.LOADS)[0].subject == LIBRARY
    assert not record.crash
    assert peak < 30 << 20


LINES = [line for source in (*IDIOMS.values(), *ESCAPES) for line in source.split("\n")]


@given(st.lists(st.sampled_from([*IDIOMS.values(), *ESCAPES, *LINES]), max_size=6))
def test_any_mix_of_code_is_evaluated_alike_each_time(parts):
    assert evaluate("\n".join(parts)) == evaluate("\n".join(parts))
