"""Who calls what. Only the classes whose bytes name a callee's class are parsed."""

from collections import defaultdict
from collections.abc import Iterator

from mac_artifact_check._classfile.bytecode import callees
from mac_artifact_check._classfile.reader import ClassFile, MemberRef, Method
from mac_artifact_check._evaluators.jvm.bounds import Budget
from mac_artifact_check._evaluators.jvm.classpath import ClassPath
from mac_artifact_check._evaluators.jvm.jdk import jna

_LOADS = {
    "java/lang/System": ("load", "loadLibrary"),
    "java/lang/Runtime": ("load", "loadLibrary"),
    "java/lang/foreign/SymbolLookup": ("libraryLookup",),
    **jna.LOADS,
}
_CALLBACKS = ("run", "call", "get")  # of a class whose instances are handed to the JDK


def _constant(text: str) -> bytes:
    """A string as a constant pool holds it."""
    encoded = text.encode(errors="surrogatepass")
    return b"\1" + (len(encoded) & 0xFFFF).to_bytes(2) + encoded


_TAKES_A_STRING = _constant("(Ljava/lang/String;)V")
_SIGNS = [
    (
        owner.encode().removeprefix(b"com/sun") if owner in jna.LOADS else _constant(owner),
        [_constant(name) for name in names],
        _TAKES_A_STRING if names == ("load", "loadLibrary") else b"",
    )
    for owner, names in _LOADS.items()
]


def is_load(callee: MemberRef, caller: str) -> bool:
    if callee.owner.startswith("java/"):
        return callee.name in _LOADS.get(callee.owner, ())
    return jna.is_public_api(callee, caller)


def _loads(owner: ClassFile) -> list[MemberRef]:
    """The loading methods that a class calls or makes a method reference of."""
    return [c for c in owner.constants if isinstance(c, MemberRef) and is_load(c, owner.name)]


def uses_jni(owner: ClassFile) -> bool:
    return any(member.owner.startswith("java/") for member in _loads(owner))


def _may_load(data: bytes) -> bool:
    for owner, names, descriptor in _SIGNS:
        if owner in data and descriptor in data and any(name in data for name in names):
            return True
    return False


class CallGraph:
    def __init__(self, class_path: ClassPath, budget: Budget) -> None:
        self._class_path, self._budget = class_path, budget
        self._callers: dict[MemberRef, dict[Method, None]] = defaultdict(dict)
        self._mentions = {b"": class_path.class_bytes}
        self._indexed: set[str] = set()

    def loading_classes(self) -> Iterator[ClassFile]:
        """The classes that call for a native library to be loaded, or refer to such a method."""
        for name, data in self._class_path.class_bytes.items():
            if _may_load(data) and (found := self._parse(name)) and _loads(found):
                yield found

    def loading_methods(self, owner: ClassFile) -> list[Method]:
        return [
            method
            for method in owner.methods.values()
            if any(is_load(callee, owner.name) for callee in callees(self._class_path.code(method)))
        ]

    def callers(self, method: Method) -> list[Method]:
        owner, name, descriptor = method.member
        declaring = self._class_path.ancestors(owner)
        targets = [
            MemberRef(c.name, name, descriptor)
            for c in declaring
            if (name, descriptor) in c.methods
        ]
        if name == "<clinit>":  # only the JVM calls it
            return []
        if name == "<init>":
            targets = [method.member]
        elif name in _CALLBACKS and "$" in owner and (found := self._class_path.find_class(owner)):
            targets += [m.member for m in found.methods.values() if m.member.name == "<init>"]
        for target in targets:
            self._index_callers_of(target)
        callers = dict.fromkeys(caller for target in targets for caller in self._callers[target])
        # Those who ask JNA for a library are loaders in their own right.
        return [each for each in callers if not is_load(method.member, each.member.owner)]

    def _parse(self, name: str) -> ClassFile | None:
        self._budget.spend(len(self._class_path.class_bytes[name]) // 8)
        return self._class_path.find_class(name)

    def _mentioning(self, owner: str) -> dict[str, bytes]:
        """Narrowed by project and then by package, so that few searches cover every class."""
        parts = owner.encode(errors="surrogatepass").split(b"/")[:-1]
        classes = self._mentions[b""]
        for text in (b"/".join(parts[:2]), b"/".join(parts), _constant(owner)):
            if text not in self._mentions:
                self._budget.spend(sum(map(len, classes.values())) // 4096)
                self._mentions[text] = {n: data for n, data in classes.items() if text in data}
            classes = self._mentions[text]
        return classes

    def _index_callers_of(self, target: MemberRef) -> None:
        classes, wanted = self._mentioning(target.owner), _constant(target.name)
        self._budget.spend(4 * len(classes))
        for name, data in classes.items():
            if name not in self._indexed and wanted in data:
                self._indexed.add(name)
                found = self._parse(name)
                for method in found.methods.values() if found else ():
                    for callee in callees(self._class_path.code(method)):
                        self._callers[callee][method] = None
