"""What one entry method does on one platform, over all of its runs."""

from collections.abc import Container, Hashable, Mapping
from dataclasses import dataclass, field
from posixpath import dirname

from mac_artifact_check._classfile.reader import Access, MemberRef, Method, signature
from mac_artifact_check._evaluators.jvm.bounds import RUN_STEPS, RUNS, Budget, ExhaustedError
from mac_artifact_check._evaluators.jvm.classpath import ClassPath
from mac_artifact_check._evaluators.jvm.guesses import Guesses
from mac_artifact_check._evaluators.jvm.hosts import JvmHost
from mac_artifact_check._evaluators.jvm.library_names import library_key
from mac_artifact_check._evaluators.jvm.machine import NOTHING_ASSUMED, Machine
from mac_artifact_check._evaluators.jvm.values import HOLE, UNKNOWN, Instance, ThrownError
from mac_artifact_check._evaluators.jvm.world import Binding, World


@dataclass(eq=False)
class Trace:
    host: JvmHost
    requests: dict[str, None] = field(default_factory=dict)  # in order; a hole is unknown text
    found: dict[str, None] = field(default_factory=dict)  # the requests that are native files
    loaded: dict[str, None] = field(default_factory=dict)  # in order
    refused: dict[str, None] = field(default_factory=dict)
    extracted: dict[str, str] = field(default_factory=dict)  # the resource in each file
    listed: dict[str, None] = field(default_factory=dict)  # folders that were taken whole
    aliases: dict[str, str] = field(default_factory=dict)  # the resource under each second name
    bindings: dict[Binding, None] = field(default_factory=dict)
    asked_by_jna: set[str] = field(default_factory=set)
    entered: set[MemberRef] = field(default_factory=set)
    called: set[MemberRef] = field(default_factory=set)
    properties_read: set[str] = field(default_factory=set)
    raised_flags: set[MemberRef] = field(default_factory=set)  # static booleans left true
    # The exception and the exits of each run that got to an assumed method.
    bad_ends: list[set[Hashable]] = field(default_factory=list)
    failure: str = ""  # the exception that ended the first run, if every run ended in one
    guessed: bool = False
    doubtful: bool = False  # a run was cut short, or lost track of the platform
    writes_unseen: bool = False
    loads_unseen: bool = False

    @property
    def templates(self) -> list[str]:
        return [name for name in self.requests if HOLE in name]

    @property
    def misses(self) -> list[str]:
        return [name for name in self.requests if name not in self.found]

    @property
    def names_libraries(self) -> bool:
        """Whether it asks for a native file, and every name that it asks for is known."""
        is_library = (name.endswith((".dylib", ".jnilib", ".so")) for name in self.requests)
        return bool(self.found or any(is_library)) and not self.templates

    def absorb(self, machine: Machine) -> None:
        world = machine.world
        self.requests |= world.requests
        self.found |= {name: None for name in world.requests if name in world.class_path.natives}
        self.loaded |= dict.fromkeys(world.loaded)
        self.refused |= dict.fromkeys(world.refused)
        self.extracted |= world.extracted
        self.listed |= world.listed
        self.aliases |= world.aliases
        self.called |= machine.called
        self.bindings |= dict.fromkeys(world.bindings)
        self.asked_by_jna |= world.asked_by_jna
        self.entered |= machine.entered
        self.properties_read |= world.properties_read
        self.raised_flags |= {flag for flag, value in machine.flags.items() if value == 1}
        self.guessed |= machine.guesses.made
        self.doubtful |= world.lost_platform
        self.loads_unseen |= world.loads_unseen
        self.writes_unseen |= world.writes_unseen or machine.cut_short


def trace_entry(
    class_path: ClassPath,
    entry: Method,
    host: JvmHost,
    budget: Budget,
    on_the_way: Container[MemberRef],
    assumed: Mapping[MemberRef, bool] = NOTHING_ASSUMED,
) -> Trace:
    """Run the entry, and again with other guesses while that might show more."""
    trace, guesses, failures = Trace(host), Guesses(), []
    progress = []
    for run in range(RUNS):
        guesses.start_run()
        allowance = Budget(RUN_STEPS)
        machine = Machine(World(class_path, host), guesses, allowance, on_the_way, assumed)
        try:
            _enter(machine, entry)
            failures.append("")
        except ThrownError as thrown:
            failures.append(_describe(thrown.exception))
        except ExhaustedError:
            failures.append("")
            trace.doubtful = trace.writes_unseen = True
        trace.absorb(machine)
        if not machine.entered.isdisjoint(assumed):
            trace.bad_ends.append({*machine.exits, failures[-1]} - {""})
        budget.spend(RUN_STEPS - allowance.left + 100)
        succeeded = machine.world.loaded and not failures[-1]
        progress.append((guesses.ways_taken, len(trace.requests), len(trace.loaded)))
        is_stale = progress.count(progress[-1]) > (2 if guesses.ways_left else 1)
        # Once whole names of libraries are asked for, other guesses seldom change them.
        if run >= 2 and progress[-3][1:] == progress[-1][1:] and trace.names_libraries:
            is_stale |= not _passes_over_a_build(trace, class_path)
        is_done = succeeded and (run or not _leaves_neighbours(trace, class_path))
        if not guesses.made or allowance.left < 0 or is_done or is_stale:
            break
    trace.failure = failures[0] if all(failures) else ""
    return trace


def _leaves_neighbours(trace: Trace, class_path: ClassPath) -> bool:
    """Whether other guesses might load more: a loadable file lies unasked beside a loaded one."""
    folders = set(map(dirname, trace.loaded))
    return any(
        dirname(name) in folders and name not in trace.found and trace.host.can_load(file)
        for name, file in class_path.natives.items()
    )


def _passes_over_a_build(trace: Trace, class_path: ClassPath) -> bool:
    """Whether it asks for a library, and not for the build of it that this host can load."""
    keys = set(map(library_key, trace.requests)) - set(map(library_key, trace.loaded))
    return any(
        library_key(name) in keys and name not in trace.found and trace.host.can_load(file)
        for name, file in class_path.natives.items()
    )


def _enter(machine: Machine, entry: Method) -> None:
    owner, name, descriptor = entry.member
    arguments = [UNKNOWN] * len(signature(descriptor)[0])
    machine.initialise(owner)
    if name == "<init>":
        machine.construct(entry.member, arguments)
    elif not entry.access & Access.STATIC:
        kind = machine.class_path.concrete(owner)
        receiver = Instance(kind, UNKNOWN, complete=False)
        constructor = MemberRef(kind, "<init>", "()V")
        if (found := machine.class_path.find_method(*constructor)) and found.member == constructor:
            receiver = machine.construct(constructor, [])
        machine.invoke(entry.member, "special", [receiver, *arguments])
    elif name != "<clinit>":
        machine.invoke(entry.member, "static", arguments)


def _describe(exception: Instance) -> str:
    name = exception.type.replace("/", ".")
    message = exception.state if isinstance(exception.state, str) else ""
    return f"{name}: {message.replace(HOLE, '…')[:300]}" if message.strip(HOLE) else name
