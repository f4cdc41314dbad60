"""Runs a class path's own methods on a modelled JDK. Nothing real is read, written or loaded."""

from collections.abc import Callable, Container, Hashable, Mapping, Sequence
from types import MappingProxyType

from mac_artifact_check._classfile.reader import Access, ClassName, MemberRef, Method, signature
from mac_artifact_check._evaluators.jvm import mistakes, stand_ins
from mac_artifact_check._evaluators.jvm.bounds import CALL_STEPS, DEPTH, Budget, ExhaustedError
from mac_artifact_check._evaluators.jvm.frame import Frame
from mac_artifact_check._evaluators.jvm.guesses import Guesses
from mac_artifact_check._evaluators.jvm.models import REPLACED
from mac_artifact_check._evaluators.jvm.values import (
    HOLE,
    NULL_POINTER,
    UNKNOWN,
    Instance,
    Lambda,
    ThrownError,
    UndecidedError,
    Value,
    zero,
)
from mac_artifact_check._evaluators.jvm.world import LINK_ERROR, World

NOTHING_ASSUMED: Mapping[MemberRef, bool] = MappingProxyType({})
_LOGGING = ("Logger", "Log", "LoggerFactory", "LogFactory", "LogManager")
_DISPATCH_BY_HANDLE_KIND = {6: "static", 7: "special"}
_CONSTRUCTOR_HANDLE = 8
_TO_STRING = MemberRef("java/lang/Object", "toString", "()Ljava/lang/String;")


class Machine:
    """One run.

    `on_the_way` holds the methods that lead to a load: they are never cut short. Those in
    `assumed` are not run. They return if it maps them to true, and else fail to load a library.
    """

    def __init__(
        self,
        world: World,
        guesses: Guesses,
        budget: Budget,
        on_the_way: Container[MemberRef] = (),
        assumed: Mapping[MemberRef, bool] = NOTHING_ASSUMED,
    ) -> None:
        self.world, self.guesses, self.budget = world, guesses, budget
        self.class_path = world.class_path
        self.entered: set[MemberRef] = set()
        self.called: set[MemberRef] = set()  # as calls and lambdas name them, followed or not
        self.callers: list[MemberRef] = []
        self.exits: set[Hashable] = set()  # each is an error status, with the calls that led to it
        self.flags: dict[MemberRef, Value] = {}  # the static booleans that were assigned
        self.cut_short = False  # some call was given up, so its effects are missing
        self._on_the_way, self._assumed = on_the_way, assumed
        self._statics: dict[str, dict[str, Value]] = {}
        self._abandoned: set[str] = set()  # classes whose initialiser was not followed to its end
        self._depth = 0
        self._rationed = False

    def initialise(self, name: str) -> None:
        if name in self._statics or not (found := self.class_path.find_class(name)):
            return
        self.budget.spend(len(found.fields) // 8)
        self._statics[name] = {
            field: value if isinstance(value, int | float | str) else UNKNOWN
            for field, value in found.fields.items()
            if value is not None
        }
        if found.parent:
            self._deeper(lambda: self.initialise(str(found.parent)))
        if not (initialiser := found.methods.get(("<clinit>", "()V"))):
            return
        try:
            if (
                name.endswith(_LOGGING)
                or name in REPLACED
                or self._deeper(lambda: self._run(initialiser, [])) is UNKNOWN
            ):
                self._abandoned.add(name)
        except (ThrownError, ExhaustedError) as failure:
            self._abandoned.add(name)
            # Elsewhere a gap in the models is a likelier cause than a real failure.
            if isinstance(failure, ExhaustedError) or initialiser.member in self._on_the_way:
                raise

    def _search(self, name: str) -> tuple[str, ...]:
        """A class's lineage, with a step paid for each class that a lookup may go through."""
        lineage = self.class_path.lineage(name)
        self.budget.spend(len(lineage))
        return lineage

    def _declaring(self, field: MemberRef) -> str | None:
        self._search(field.owner)
        if owner := self.class_path.declaring(field):
            self.initialise(owner)
        return owner

    def get_static(self, field: MemberRef) -> Value:
        if (owner := self._declaring(field)) is None:
            return stand_ins.static_field(self, field)
        unset = UNKNOWN if owner in self._abandoned else zero(field.descriptor)
        return self._statics[owner].get(field.name, unset)

    def put_static(self, field: MemberRef, value: Value) -> None:
        if owner := self._declaring(field):
            self._statics[owner][field.name] = value
            if field.descriptor == "Z":
                self.flags[field] = value

    def is_instance(self, value: Value, kind: str) -> Value:
        if value is None:
            return False
        if not isinstance(value, Instance | str):
            return UNKNOWN
        lineage = self._search(stand_ins.type_of(value))
        return kind in lineage or stand_ins.inherits(self, lineage, kind)

    def text(self, value: Value, kind: str = "L") -> str:
        """String.valueOf, with a hole for what is unknown."""
        if isinstance(value, Instance | ClassName):
            value = self.invoke(_TO_STRING, "virtual", [value])
        if isinstance(value, int):
            if kind == "Z" or isinstance(value, bool):
                return "true" if value else "false"
            return chr(value & 0xFFFF) if kind == "C" else str(value)
        return "null" if value is None else value if isinstance(value, str) else HOLE

    def construct(self, constructor: MemberRef, arguments: Sequence[Value]) -> Instance:
        self.initialise(constructor.owner)
        instance = Instance(constructor.owner)
        self.invoke(constructor, "special", [instance, *arguments])
        return instance

    def apply(self, function: Value, name: str, *arguments: Value) -> Value:
        """Call the one method of a functional interface."""
        if isinstance(function, Lambda):
            return self._deeper(lambda: self._call_lambda(function, arguments))
        for owner in self.class_path.ancestors(stand_ins.type_of(function)):
            self.budget.spend(len(owner.methods) // 8)
            for (own_name, descriptor), method in owner.methods.items():
                if own_name == name and len(signature(descriptor)[0]) == len(arguments):
                    return self.invoke(method.member, "virtual", [function, *arguments])
        return UNKNOWN

    def invoke(self, member: MemberRef, dispatch: str, arguments: list[Value]) -> Value:
        """Call a method. Unless it is static, the first argument is its receiver."""
        return self._deeper(lambda: self._dispatch(member, dispatch, arguments))

    def _deeper(self, call: Callable[[], Value]) -> Value:
        self.budget.spend(1)
        if self._depth >= DEPTH:
            self.cut_short = True
            return UNKNOWN
        self._depth += 1
        try:
            return call()
        finally:
            self._depth -= 1

    def _call_lambda(self, function: Lambda, arguments: Sequence[Value]) -> Value:
        kind, member = function.target
        if kind == _CONSTRUCTOR_HANDLE:
            return self.construct(member, [*function.captured, *arguments])
        dispatch = _DISPATCH_BY_HANDLE_KIND.get(kind, "virtual")
        return self.invoke(member, dispatch, [*function.captured, *arguments])

    def _dispatch(self, member: MemberRef, dispatch: str, arguments: list[Value]) -> Value:
        owner, name, descriptor = member
        self.called.add(member)
        if owner.endswith(_LOGGING) and member not in self._on_the_way:
            return False if descriptor.endswith("Z") else UNKNOWN
        if dispatch == "virtual":
            receiver = arguments[0]
            if receiver is None:
                raise ThrownError(NULL_POINTER)
            if isinstance(receiver, Lambda) and name == receiver.method:
                return self._call_lambda(receiver, arguments[1:])
            owner = stand_ins.type_of(receiver) or owner
        self._search(owner)
        if name == "dlopen" and arguments and isinstance(arguments[0], str):
            self.world.open_library(arguments[0])  # a binding of the C function
            return UNKNOWN
        if not stand_ins.replaces(member, self.callers[-1].owner if self.callers else ""):
            method = self.class_path.find_method(owner, name, descriptor)
            if method and method.access & Access.NATIVE:
                return self._call_native(method)
            if method and method.code:
                if dispatch == "static":
                    self.initialise(method.member.owner)
                return self._run(method, arguments)
        return stand_ins.call(self, MemberRef(owner, name, descriptor), dispatch, arguments)

    def _call_native(self, method: Method) -> Value:
        """Some loaders call a native method to learn whether the library is there already."""
        self.initialise(method.member.owner)
        if not (self.world.loaded or self.world.loads_unseen):
            raise ThrownError(LINK_ERROR)
        return UNKNOWN

    def _run(self, method: Method, arguments: list[Value]) -> Value:
        """A call off the way gets a ration of steps, so that it cannot starve the loader."""
        if self._rationed or method.member in self._on_the_way:
            return self._interpret(method, arguments)
        reserve = max(0, self.budget.left - CALL_STEPS)
        self.budget.left -= reserve
        self._rationed = True
        try:
            return self._interpret(method, arguments)
        except ExhaustedError:
            if not reserve:
                raise
            return self._give_up(method, arguments)
        finally:
            self.budget.left += reserve
            self._rationed = False

    def _interpret(self, method: Method, arguments: list[Value]) -> Value:
        if method.member not in self.entered:
            self.budget.spend(len(method.code) // 16)
            self.entered.add(method.member)
        if method.member in self._assumed:
            if not self._assumed[method.member]:
                raise ThrownError(LINK_ERROR)
            self.world.loads_unseen = True
            return UNKNOWN
        self.callers.append(method.member)
        try:
            return Frame(self, method, arguments).run()
        except UndecidedError:
            return self._give_up(method, arguments)
        except mistakes.ILL_TYPED:
            mistakes.record(method.member)
            return self._give_up(method, arguments)
        finally:
            self.callers.pop()

    def _give_up(self, method: Method, arguments: list[Value]) -> Value:
        self.cut_short = True
        if method.member.name == "<init>" and arguments and isinstance(arguments[0], Instance):
            arguments[0].complete = False
        return UNKNOWN
