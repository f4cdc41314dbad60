"""Whether a method catches a library's failure to load, and carries on without it."""

from functools import partial

from mac_artifact_check._classfile.bytecode import Instruction, references
from mac_artifact_check._classfile.reader import MemberRef, Method

LINK_ERRORS = ("java/lang/UnsatisfiedLinkError", "java/lang/LinkageError")
ANY_ERROR = (*LINK_ERRORS, "java/lang/Error", "java/lang/Throwable")
_EXITS = (
    MemberRef("java/lang/System", "exit", "(I)V"),
    MemberRef("java/lang/Runtime", "exit", "(I)V"),
    MemberRef("java/lang/Runtime", "halt", "(I)V"),
)


def is_use_of(used: MemberRef, reference: object) -> bool:
    """Any use of a class counts as a use of its initialiser."""
    if not isinstance(reference, MemberRef):
        return False
    return reference.owner == used.owner if used.name == "<clinit>" else reference == used


def survives(
    method: Method, code: dict[int, Instruction], used: MemberRef, caught: tuple[str, ...]
) -> bool:
    """Whether each use is inside a `try` that catches one of these errors and can then return."""
    is_use = partial(is_use_of, used)
    guards = [each for each in method.handlers if each.catches in caught]
    if not guards:
        return False
    returning = _offsets_that_can_return(code)
    guards = [each for each in guards if each.target in returning]
    uses = [offset for offset, each in code.items() if any(map(is_use, references(each)))]
    return bool(uses) and all(any(g.start <= use < g.end for g in guards) for use in uses)


def insists(code: dict[int, Instruction], branches: list[Instruction]) -> bool:
    """Whether one side of some branch can only end in an exception."""
    returning = _offsets_that_can_return(code)
    return not all(returning.issuperset(_targets(each)) for each in branches)


def _offsets_that_can_return(code: dict[int, Instruction]) -> set[int]:
    before: dict[int, list[int]] = {}
    for offset, instruction in code.items():
        for target in _targets(instruction):
            before.setdefault(target, []).append(offset)
    pending = [offset for offset, each in code.items() if each.operation == "return"]
    found = set(pending)
    while pending:
        fresh = set(before.get(pending.pop(), ())) - found
        found |= fresh
        pending += fresh
    return found


def _targets(instruction: Instruction) -> tuple[int, ...]:
    operation, operands, following = instruction
    if operation == "switch":
        return *operands[0].values(), operands[1]
    if operation in ("goto", "branch"):
        return (operands[0],) if operation == "goto" else (operands[0], following)
    exits = operation == "invoke" and operands[0] in _EXITS
    return () if exits or operation in ("return", "throw") else (following,)
