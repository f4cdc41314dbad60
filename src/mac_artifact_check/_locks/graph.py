"""Follows a lock's dependencies from the project's own."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import TypeVar

_Node = TypeVar("_Node", bound=Hashable)
_MOST_NAMED = 3  # it also keeps the walk linear in the size of the lock


def reach(
    direct: Iterable[tuple[_Node, str]], dependencies: Callable[[_Node], Iterable[_Node]]
) -> dict[_Node, tuple[str, ...]]:
    """Every node that is reached, with the names of the nearest direct dependencies that do so."""
    reached: dict[_Node, tuple[str, ...]] = {}
    edges: dict[_Node, list[_Node]] = {}
    pending = deque(direct)
    while pending:
        node, name = pending.popleft()
        names = reached.get(node, ())
        if name not in names and len(names) < _MOST_NAMED:
            reached[node] = (*names, name)
            if node not in edges:
                edges[node] = list(dependencies(node))
            pending.extend((each, name) for each in edges[node])
    return reached


def reach_by_name(
    needs: Mapping[str, Iterable[str]], direct: Iterable[str] = ()
) -> dict[str, tuple[str, ...]]:
    """As `reach`. Without `direct`, the packages that no other needs are taken to be direct."""
    needed = {each for name, names in needs.items() for each in names if each != name}
    roots = list(direct) or [name for name in needs if name not in needed]
    return reach(((name, name) for name in roots), lambda name: needs.get(name, ()))
