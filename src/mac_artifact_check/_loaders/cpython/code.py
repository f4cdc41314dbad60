"""Answers questions about a wheel's own Python code. The code is evaluated, never run.

The evaluator is imported only once a question needs it, and most sound wheels have none.
"""

import re
from collections.abc import Sequence
from functools import cached_property
from posixpath import basename
from typing import TYPE_CHECKING

from mac_artifact_check._formats.package import File, Package
from mac_artifact_check._loaders.cpython.results import Reach
from mac_artifact_check._loaders.cpython.sources import SourceSearch, module_name
from mac_artifact_check._loaders.cpython.suspects import loader_modules, name_words
from mac_artifact_check._loaders.plan import Plan

if TYPE_CHECKING:
    from mac_artifact_check._loaders.cpython.environment import PythonEnvironment
    from mac_artifact_check._loaders.cpython.packages import OtherPackages
    from mac_artifact_check._loaders.cpython.reach import CodeReach
    from mac_artifact_check._loaders.cpython.survey import LoaderSurvey

_IMPORT_AS = re.compile(r"\bimport (?:\w++\.)*+(\w++) as (\w+)")


class PythonCode:
    def __init__(self, plan: Plan, wheel: Package, beside: Sequence[Package]) -> None:
        self._plan, self._wheel, self._beside = plan, wheel, beside
        self._search = SourceSearch(wheel)

    @cached_property
    def _environment(self) -> "PythonEnvironment":
        from mac_artifact_check._loaders.cpython.environment import PythonEnvironment

        return PythonEnvironment(self._plan, self._wheel, self._beside)

    def _fresh_reach(self) -> "CodeReach":
        """Each has a budget of its own, so that one kind of question cannot starve another."""
        from mac_artifact_check._loaders.cpython.reach import CodeReach

        return CodeReach(self._environment, self._search)

    @cached_property
    def files(self) -> "CodeReach":
        return self._fresh_reach()

    @cached_property
    def packages(self) -> "OtherPackages":
        from mac_artifact_check._loaders.cpython.packages import OtherPackages

        return OtherPackages(self.files, self._search)

    def reach(self, file: File, *, is_module: bool = False) -> Reach:
        return self.files.of(file, is_module) if self._search.files else Reach.UNSEEN

    def survey(self, spare: Sequence[File], *, has_extensions: bool) -> "LoaderSurvey | None":
        """Prepares to evaluate the code that may open the spare files, if there is any."""
        suspects = loader_modules(self._wheel, self._search, spare, has_extensions=has_extensions)
        if not any(suspects):
            return None
        from mac_artifact_check._loaders.cpython.survey import LoaderSurvey

        return LoaderSurvey(self._fresh_reach(), suspects, spare, has_extensions=has_extensions)

    def names(self, file: File) -> bool:
        """Says whether the source has the file's name or its quoted stem.

        This is the last resort, for a file that evaluated code was not seen to open.
        """
        leaf = basename(file.path)
        stem = leaf.partition(".")[0]
        quoted = rb"[\"'/]%b[\"'.{%%]" % re.escape(stem).encode()
        is_distinct = "." in leaf and not stem.startswith("lib")
        return bool(
            self._search.matching(stem, re.escape(leaf).encode() if is_distinct else quoted)
        )

    def names_program(self, file: File) -> bool:
        """Says whether a string in the source has the program's name, less any platform in it."""
        return any(
            self._search.matching(word, rb"[\"'/]%b[-_.]?[\"'{%%]" % re.escape(word).encode())
            for word in name_words(file)
        ) or self.names(file)

    def imported_in_place_of(self, file: File) -> list[str]:
        """Returns the neighbouring modules that a source imports under the same name as this."""
        package, dot, leaf = module_name(file.name).rpartition(".")
        found = []
        for source in self._search.with_word(leaf):
            pairs = _IMPORT_AS.findall(self._search.data(source.path).decode(errors="replace"))
            aliases = {alias for name, alias in pairs if name == leaf}
            found += [name for name, alias in pairs if alias in aliases and name != leaf]
        return [package + dot + name for name in found]
