"""Who uses what. Only the classes whose bytes name the thing in question are parsed."""

from collections.abc import Callable, Iterator
from typing import Any

from mac_artifact_check._classfile.bytecode import references
from mac_artifact_check._classfile.reader import CallSite, ClassFile, ClassName, MemberRef, Method
from mac_artifact_check._evaluators.jvm.bounds import Budget
from mac_artifact_check._evaluators.jvm.classpath import ClassPath
from mac_artifact_check._evaluators.jvm.stand_ins import is_load

_CALLBACKS = ("run", "call", "get", "invoke")  # of a class whose instances are handed on
_DEEPEST = 12  # of the packages by which a search is narrowed
_LOAD_CONSTANT = b"\x12"  # the one instruction that gives a constant's index in one byte


def constant(text: str) -> bytes:
    """Return a string as a constant pool holds it."""
    encoded = text.encode(errors="surrogatepass")
    return b"\1" + (len(encoded) & 0xFFFF).to_bytes(2) + encoded


class CallGraph:
    def __init__(self, class_path: ClassPath, budget: Budget) -> None:
        self.class_path, self.budget = class_path, budget
        self._mentions: dict[bytes, dict[str, bytes]] = {}
        self._callers: dict[MemberRef, list[Method]] = {}

    def parse(self, name: str) -> ClassFile | None:
        if not self.class_path.is_parsed(name):
            self.budget.spend(len(self.class_path.class_bytes.get(name, b"")) // 8)
        return self.class_path.find_class(name)

    def holding(self, *texts: bytes) -> dict[str, bytes]:
        """Return the classes that hold every text. Each search narrows the next, and is kept."""
        classes, key = self.class_path.class_bytes, b""
        for text in texts:
            if (key := key + b"\0" + text) not in self._mentions:
                self.budget.spend(sum(map(len, classes.values())) // 4096)
                self._mentions[key] = {n: data for n, data in classes.items() if text in data}
            classes = self._mentions[key]
        return classes

    def mentioning(self, owner: str) -> dict[str, bytes]:
        """Return the classes that name this one. The search is narrowed package by package."""
        parts = owner.encode(errors="surrogatepass").split(b"/")[:-1]
        packages = (b"/".join(parts[:depth]) for depth in range(2, min(len(parts), _DEEPEST) + 1))
        return self.holding(*packages, constant(owner))

    def methods_using(self, name: str, is_wanted: Callable[[Any], object]) -> list[Method]:
        """Return the methods of a class that use a constant, field or method that is wanted."""
        if (owner := self.parse(name)) is None:
            return []
        self.budget.spend(len(owner.constants) // 16)
        marks = _marks(owner, is_wanted)
        self.budget.spend(len(marks) * len(owner.methods) // 16)
        likely = (m for m in owner.methods.values() if any(mark in m.code for mark in marks))
        return [method for method in likely if any(map(is_wanted, self._uses(method)))]

    def _uses(self, method: Method) -> Iterator[Any]:
        self.budget.spend(len(method.code) // 16)
        return (used for each in self.class_path.code(method).values() for used in references(each))

    def direct_callers(self, target: MemberRef) -> list[Method]:
        """Return the methods that call this one by this very name, or make a lambda of it."""
        if target not in self._callers:
            classes, name = self.mentioning(target.owner), constant(target.name)
            self.budget.spend(4 * len(classes))
            self._callers[target] = [
                method
                for each, data in classes.items()
                if name in data
                for method in self.methods_using(each, lambda used: used == target)
            ]
        return self._callers[target]

    def callers(self, method: Method) -> list[Method]:
        """Return the methods whose calls may reach this one."""
        owner, name, descriptor = method.member
        if name == "<clinit>":  # only the JVM calls it
            return []
        declaring = (c for c in self.class_path.ancestors(owner) if (name, descriptor) in c.methods)
        targets = [MemberRef(each.name, name, descriptor) for each in declaring]
        if name == "<init>":
            targets = [method.member]
        elif name in _CALLBACKS and "$" in owner:
            targets += [each.member for each in self.constructors(owner)]
        callers = dict.fromkeys(each for target in targets for each in self.direct_callers(target))
        # Those who ask JNA for a library are loaders in their own right.
        return [each for each in callers if not is_load(method.member, each.member.owner)]

    def constructors(self, owner: str) -> list[Method]:
        found = self.parse(owner)
        return [m for (name, _), m in found.methods.items() if name == "<init>"] if found else []

    def initialisers_of(self, owner: str) -> Iterator[Method]:
        """Yield the methods of other classes that make the JVM initialise this one."""

        def is_use(used: Any) -> bool:
            return isinstance(used, MemberRef) and used.owner == owner

        for name in self.mentioning(owner):
            if name != owner:
                yield from self.methods_using(name, is_use)


def _marks(owner: ClassFile, is_wanted: Callable[[Any], object]) -> list[bytes]:
    """Return bytes of which a method's code must hold one if it uses a wanted constant."""
    marks = []
    for index, each in enumerate(owner.constants):
        used = [each]
        if isinstance(each, CallSite) and each.bootstrap < len(owner.bootstraps):
            used = [getattr(a, "member", a) for a in owner.bootstraps[each.bootstrap][1:4]]
        if each is not None and not isinstance(each, ClassName) and any(map(is_wanted, used)):
            marks.append(index.to_bytes(2))
            marks += [_LOAD_CONSTANT + index.to_bytes(1)] if index < 256 else []
    return marks
