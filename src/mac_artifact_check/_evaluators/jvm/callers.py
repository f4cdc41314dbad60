"""Who uses what. Only the classes whose bytes name the thing in question are parsed."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from typing import Any

from mac_artifact_check._classfile.bytecode import references
from mac_artifact_check._classfile.reader import CallSite, ClassFile, MemberRef, Method
from mac_artifact_check._evaluators.jvm.bounds import Budget
from mac_artifact_check._evaluators.jvm.classpath import ClassPath
from mac_artifact_check._evaluators.jvm.handlers import is_use_of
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
        self._holders: dict[tuple[bytes, ...], list[str]] = {}
        self._callers: dict[MemberRef, list[Method]] = {}
        self._marks = cache(_marks)

    def parse(self, name: str) -> ClassFile | None:
        if not self.class_path.is_parsed(name) and name in self.class_path.class_bytes:
            self.budget.spend(self.class_path.class_bytes.sizes[name] // 8)
        return self.class_path.find_class(name)

    def holding(self, *texts: bytes) -> list[str]:
        """Return the classes that hold every text. Each search narrows the next, and is kept."""
        if texts not in self._holders:
            classes = self.class_path.class_bytes
            if texts[:-1]:
                candidates = self.holding(*texts[:-1])
                self.budget.spend(sum(map(classes.sizes.__getitem__, candidates)) // 4096)
                self._holders[texts] = [n for n in candidates if classes.holds(n, texts[-1])]
            else:
                self.budget.spend(classes.size // 4096)
                self._holders[texts] = list(classes.holding(texts[0]))
        return self._holders[texts]

    def mentioning(self, owner: str) -> list[str]:
        """Return the classes that name this one. The search is narrowed package by package."""
        parts = owner.split("/")[:-1]
        packages = ("/".join(parts[:depth]) for depth in range(2, min(len(parts), _DEEPEST) + 1))
        usual = self.class_path.class_bytes.usual_start  # a search for this would narrow nothing
        telling = (p.encode(errors="surrogatepass") for p in packages if not usual.startswith(p))
        return self.holding(*telling, constant(owner))

    def methods_using(self, name: str, is_wanted: Callable[[Any], object]) -> list[Method]:
        """Return the methods of a class that use a constant, field or method that is wanted."""
        if (owner := self.parse(name)) is None:
            return []
        self.budget.spend(len(owner.constants) // 16)
        return self._users(owner, filter(is_wanted, self._marks(owner)))

    def _users(self, owner: ClassFile, constants: Iterable[Any]) -> list[Method]:
        wanted = set(constants)
        marks = {mark for each in wanted for mark in self._marks(owner).get(each, ())}
        self.budget.spend(len(marks) * len(owner.methods) // 16)
        likely = {m for mark in marks for m in owner.methods.values() if mark in m.code}
        methods = (method for method in owner.methods.values() if method in likely)
        return [method for method in methods if not wanted.isdisjoint(self._uses(method))]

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
                for each in classes
                if self.class_path.class_bytes.holds(each, name) and (owner := self.parse(each))
                for method in self._users(owner, [target])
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
        is_use = partial(is_use_of, MemberRef(owner, "<clinit>", "()V"))
        for name in self.mentioning(owner):
            if name != owner:
                yield from self.methods_using(name, is_use)


def _marks(owner: ClassFile) -> dict[Any, list[bytes]]:
    """Return, for each string and member, bytes of which code that uses it must hold one.

    A search for these spares decoding the methods that cannot use it.
    """
    marks: dict[Any, list[bytes]] = {}
    for index, each in enumerate(owner.constants):
        if isinstance(each, MemberRef | str):
            marks.setdefault(each, []).append(index.to_bytes(2))
            if index < 256 and isinstance(each, str):
                marks[each].append(_LOAD_CONSTANT + index.to_bytes(1))
        elif isinstance(each, CallSite) and each.bootstrap < len(owner.bootstraps):
            for argument in owner.bootstraps[each.bootstrap][1:4]:
                marks.setdefault(getattr(argument, "member", argument), []).append(
                    index.to_bytes(2)
                )
    return marks
