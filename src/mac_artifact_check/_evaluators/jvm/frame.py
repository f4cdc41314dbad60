"""One call of one method: its stack, its locals, and what each instruction does to them."""

import operator
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from mac_artifact_check._classfile.bytecode import width
from mac_artifact_check._classfile.reader import (
    CallSite,
    ClassName,
    Handle,
    MemberRef,
    Method,
    signature,
)
from mac_artifact_check._evaluators.jvm import arithmetic
from mac_artifact_check._evaluators.jvm.bounds import ARRAY_LENGTH, ExhaustedError
from mac_artifact_check._evaluators.jvm.values import (
    NULL_POINTER,
    UNKNOWN,
    Instance,
    Lambda,
    ThrownError,
    Value,
    array,
    concat,
    zero,
)

if TYPE_CHECKING:
    from mac_artifact_check._evaluators.jvm.machine import Machine

_ARGUMENT, _CONSTANT = "\1", "\2"  # in a string concatenation's recipe


class Frame:
    """A method named `do_X` carries out operation X, and returns an offset if it jumps."""

    def __init__(self, machine: "Machine", method: Method, arguments: Sequence[Value]) -> None:
        self.machine, self.method = machine, method
        self.code = machine.class_path.code(method)
        self.stack: list[Value] = []
        kinds = signature(method.member.descriptor)[0]
        if "J" in kinds or "D" in kinds:
            kinds = ("L",) * (len(arguments) - len(kinds)) + kinds
            pairs = zip(kinds, arguments, strict=True)
            arguments = [value for kind, value in pairs for _ in range(width(kind))]
        self.locals = dict(enumerate(arguments))
        self.offset = 0
        self.passes: dict[int, int] = {}  # by offset: how often a branch was guessed

    def run(self) -> Value:
        code, budget = self.code, self.machine.budget
        while True:
            budget.left -= 1
            if budget.left < 0:
                raise ExhaustedError
            operation, operands, following = code[self.offset]
            if operation == "return":
                return self.pop(operands[0]) if operands[0] else None
            try:
                target = _OPERATIONS[operation](self, *operands)
            except ThrownError as thrown:
                if (target := self._handler(thrown.exception)) is None:
                    raise
                self.stack = [thrown.exception]
            self.offset = following if target is None else target

    def _handler(self, exception: Instance) -> int | None:
        for start, end, target, catches in self.method.handlers:
            self.machine.budget.spend(1)
            if start <= self.offset < end and (
                catches is None or self.machine.is_instance(exception, catches) is True
            ):
                return target
        return None

    def push(self, value: Value, slots: int = 1) -> None:
        self.stack += [value] * slots

    def pop(self, slots: int = 1) -> Value:
        if slots == 2:
            self.stack.pop()
        return self.stack.pop()

    def _pop_object(self) -> Value:
        if (value := self.stack.pop()) is None:
            raise ThrownError(NULL_POINTER)
        return value

    def _pop_arguments(self, kinds: Sequence[str]) -> list[Value]:
        if not kinds:
            return []
        self.machine.budget.spend(len(kinds) // 4)
        return [self.pop(width(kind)) for kind in reversed(kinds)][::-1]

    def _guess(self, targets: Sequence[int]) -> int:
        passes = self.passes.get(self.offset, 0)
        self.passes[self.offset] = passes + 1
        self.machine.budget.spend(4 * len(targets))
        return self.machine.guesses.choose((self.method, self.offset), targets, self.code, passes)

    def do_constant(self, value: Value, slots: int) -> None:
        if isinstance(value, str):
            value = concat([value])
        elif not (value is None or isinstance(value, int | float | ClassName)):
            value = UNKNOWN
        self.push(value, slots)

    def do_load(self, index: int, slots: int) -> None:
        self.stack += [self.locals[index]] * slots

    def do_store(self, index: int, slots: int) -> None:
        self.locals[index] = self.pop(slots)

    def do_increment(self, index: int, amount: int) -> None:
        self.locals[index] = arithmetic.calculate("add", "I", self.locals[index], amount)

    def do_shuffle(self, count: int, pattern: Sequence[int]) -> None:
        taken = [self.stack.pop() for _ in range(count)][::-1]
        self.stack += [taken[index] for index in pattern]

    def do_arithmetic(self, name: str, kind: str) -> None:
        right = self.pop(1 if "sh" in name else width(kind))
        self.push(arithmetic.calculate(name, kind, self.pop(width(kind)), right), width(kind))

    def do_negate(self, kind: str) -> None:
        self.push(arithmetic.calculate("sub", kind, 0, self.pop(width(kind))), width(kind))

    def do_convert(self, source: str, target: str) -> None:
        self.push(arithmetic.convert(self.pop(width(source)), target), width(target))

    def do_compare(self, slots: int) -> None:
        right, left = self.pop(slots), self.pop(slots)
        decided = isinstance(left, int | float) and isinstance(right, int | float)
        self.push((left > right) - (left < right) if decided else UNKNOWN)

    def do_branch(self, target: int, relation: str, count: int) -> int | None:
        by_identity = relation in ("same", "different")
        right = self.pop() if count == 2 else None if by_identity else 0
        left = self.pop()
        if by_identity:
            if (same := arithmetic.same(left, right)) is not UNKNOWN:
                return target if same == (relation == "same") else None
        elif isinstance(left, int) and isinstance(right, int):
            return target if getattr(operator, relation)(left, right) else None
        following = self.code[self.offset].next
        # An unknown object is seldom null.
        return self._guess([target, following] if relation == "different" else [following, target])

    def do_switch(self, cases: dict[int, int], default: int) -> int:
        if isinstance(key := self.pop(), int):
            return cases.get(key, default)
        return self._guess([*cases.values(), default])

    def do_goto(self, target: int) -> int:
        return target

    def do_subroutine(self, target: int) -> int:
        self.push(self.code[self.offset].next)
        return target

    def do_resume(self, index: int) -> int:
        return operator.index(self.locals[index])

    def do_throw(self) -> None:
        exception = self._pop_object()
        raise ThrownError(exception if isinstance(exception, Instance) else "java/lang/Exception")

    def do_new(self, kind: ClassName) -> None:
        self.machine.initialise(kind.name)
        self.push(Instance(kind.name))

    def do_cast(self, kind: ClassName) -> None:
        """Casts are taken to succeed."""

    def do_instance_of(self, kind: ClassName) -> None:
        self.push(self.machine.is_instance(self.pop(), kind.name))

    def do_new_array(self, element: ClassName | int) -> None:
        length = self.pop()
        if not (isinstance(length, int) and 0 <= length <= ARRAY_LENGTH):
            return self.push(UNKNOWN)
        self.machine.budget.spend(length // 32)
        return self.push(array([None if isinstance(element, ClassName) else 0] * length))

    def do_new_grid(self, kind: ClassName, dimensions: int) -> None:
        self._pop_arguments("I" * dimensions)
        self.push(UNKNOWN)

    def _pop_items(self) -> list[Value] | None:
        holder = self._pop_object()
        is_known = isinstance(holder, Instance) and isinstance(holder.state, list)
        return holder.state if is_known else None

    def do_array_length(self) -> None:
        items = self._pop_items()
        self.push(UNKNOWN if items is None else len(items))

    def do_array_load(self, slots: int) -> None:
        index, items = self.pop(), self._pop_items()
        if items is None or not isinstance(index, int):
            return self.push(UNKNOWN, slots)
        return self.push(items[_checked(index, items)], slots)

    def do_array_store(self, slots: int) -> None:
        value, index, items = self.pop(slots), self.pop(), self._pop_items()
        if items and isinstance(index, int):
            items[_checked(index, items)] = value
        elif items:
            self.machine.budget.spend(len(items) // 32)
            items[:] = [UNKNOWN] * len(items)

    def do_get_static(self, field: MemberRef) -> None:
        self.push(self.machine.get_static(field), width(field.descriptor))

    def do_put_static(self, field: MemberRef) -> None:
        self.machine.put_static(field, self.pop(width(field.descriptor)))

    def do_get_field(self, field: MemberRef) -> None:
        holder, value = self._pop_object(), UNKNOWN
        if isinstance(holder, Instance):
            followed = holder.complete and self.machine.class_path.find_class(field.owner)
            value = holder.fields.get(field.name, zero(field.descriptor) if followed else UNKNOWN)
        self.push(value, width(field.descriptor))

    def do_put_field(self, field: MemberRef) -> None:
        value, holder = self.pop(width(field.descriptor)), self._pop_object()
        if isinstance(holder, Instance):
            holder.fields[field.name] = value

    def do_invoke(self, member: MemberRef, dispatch: str) -> None:
        kinds, result = signature(member.descriptor)
        arguments = self._pop_arguments(kinds)
        if dispatch != "static":
            arguments.insert(0, self._pop_object())
        value = self.machine.invoke(member, dispatch, arguments)
        if member[:2] == ("java/lang/String", "<init>"):  # strings are values, not instances
            self.machine.budget.spend(len(self.stack) // 32)
            self.stack = [value if item is arguments[0] else item for item in self.stack]
        self.push(value, width(result))

    def do_invoke_dynamic(self, site: CallSite, factory: Handle, given: Sequence[Any]) -> None:
        kinds, result = signature(site.descriptor)
        arguments, value = self._pop_arguments(kinds), UNKNOWN
        if factory.member.owner == "java/lang/invoke/LambdaMetafactory":
            value = Lambda(site.name, given[2], arguments)
            self.machine.called.add(value.target.member)
        elif factory.member.owner == "java/lang/invoke/StringConcatFactory":
            recipe = given[1] if len(given) > 1 else _ARGUMENT * len(kinds)
            self.machine.budget.spend((len(recipe) + len(given)) // 8)
            fill = {_ARGUMENT: map(self.machine.text, arguments, kinds), _CONSTANT: iter(given[2:])}
            value = concat([next(fill[c], "") if c in fill else c for c in recipe])
            self.machine.budget.spend(len(value) // 32)
        self.push(value, width(result))


def _checked(index: int, items: list[Value]) -> int:
    if not 0 <= index < len(items):
        raise ThrownError("java/lang/ArrayIndexOutOfBoundsException")
    return index


_OPERATIONS: dict[str, Callable[..., int | None]] = {
    name.removeprefix("do_"): method for name, method in vars(Frame).items() if name[:3] == "do_"
}
