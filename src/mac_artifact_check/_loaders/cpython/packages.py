"""Which other distributions a wheel's code has loaded by the time that it opens a file."""

from collections.abc import Iterator
from functools import cache, cached_property
from itertools import takewhile

from mac_artifact_check._evaluators.python.outline import unused_imports
from mac_artifact_check._evaluators.python.record import Act, Event, RunRecord
from mac_artifact_check._evaluators.python.runs import Evaluator
from mac_artifact_check._formats.package import File
from mac_artifact_check._loaders.cpython.environment import place_of, shown
from mac_artifact_check._loaders.cpython.extensions import as_extension
from mac_artifact_check._loaders.cpython.reach import CodeReach
from mac_artifact_check._loaders.cpython.sources import SourceSearch, module_name

_TOP_LEVEL_MODULES = 4


class OtherPackages:
    """Its answers are top-level import names, or distribution names that the code looks up."""

    def __init__(self, reach: CodeReach, search: SourceSearch) -> None:
        self._reach, self._search = reach, search
        self._unused_imports = cache(self._find_unused_imports)

    @cached_property
    def _imports(self) -> list[RunRecord]:
        """The import of each top-level package, with all that it imports and nothing failing."""
        modules = [module_name(file.name) for file in self._search.files]
        shallowest = min((name.count(".") for name in modules), default=0)
        tops = [name for name in modules if name.count(".") == shallowest][:_TOP_LEVEL_MODULES]
        computer = self._reach.environment.computer()
        evaluator = Evaluator(computer.read)  # with a budget of its own
        return [each for top in tops for each in evaluator.run(computer, top).values()]

    def _before(self, file: File) -> Iterator[Event]:
        is_module = bool((extension := as_extension(file)) and extension.exports_init())
        self._reach.of(file, is_module)
        target = place_of(file)
        opening = (
            record
            for record in self._reach.seen.get(file.path, ())
            if any(event.subject == target for event in record.events)
        )
        for record in (*self._imports, *opening):
            yield from takewhile(lambda event: event.subject != target, record.events)

    def opened_before(self, file: File) -> list[str]:
        """Returns the packages from whose folders the code opens a library first."""
        events = (each for each in self._before(file) if each.act is Act.LOADS_UNKNOWN)
        return list(dict.fromkeys(each.subject for each in events if each.subject))

    def imported_before(self, file: File) -> list[str]:
        events = (each for each in self._before(file) if each.act is Act.USES_PACKAGE)
        return list(dict.fromkeys(each.subject for each in events))

    def only_imported_before(self, file: File) -> list[str]:
        """Returns the packages that a top-level module imports first and never uses.

        The only purpose of such an import is what it loads.
        """
        found = []
        for event in self._before(file):
            if event.act is Act.USES_PACKAGE and event.chain:
                source, line = event.chain[-1]
                is_top = "." not in module_name(shown(source))
                if is_top and (line, event.subject) in self._unused_imports(source):
                    found.append(event.subject)
        return list(dict.fromkeys(found))

    def _find_unused_imports(self, source: str) -> set[tuple[int, str]]:
        parsed = self._reach.evaluator.parsed(source)
        return unused_imports(parsed) if parsed else set()

    @cached_property
    def imported(self) -> set[str]:
        return {each.subject for record in self._imports for each in record.of(Act.USES_PACKAGE)}
