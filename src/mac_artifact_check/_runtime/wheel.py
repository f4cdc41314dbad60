"""Installs a wheel and imports it, each extension module in a process of its own."""

from collections import Counter
from collections.abc import Mapping

from mac_artifact_check._doubts.runs import RunDoubt
from mac_artifact_check._runtime import wheel_install
from mac_artifact_check._runtime.job import Job
from mac_artifact_check._runtime.observation import UNCATCHABLE, Kind, Observation, Step, Trial
from mac_artifact_check._runtime.probe import Probed, probe
from mac_artifact_check._runtime.sandbox import Sandbox
from mac_artifact_check._runtime.wheel_modules import import_steps, is_guarded, parents
from mac_artifact_check._text import count


def try_wheel(job: Job, box: Sandbox) -> Trial:
    survey = wheel_install.install(job.package, job.companions, job.siblings, box)
    pythons_own = {*survey.observation.borrowed, *survey.observation.hosts_own}
    steps = {step.target: step for step in import_steps(job.package, job.plan, box.host)}
    observations: list[Observation] = []
    failed: set[str] = set()
    tolerated: set[str] = set()
    untried: Counter[str] = Counter()
    for name, step in steps.items():
        if blocker := next((parent for parent in parents(name) if parent in failed), None):
            untried[blocker] += 1
            continue
        step = step._replace(optional=step.optional or name in tolerated)
        probed = probe(box, step, wheel_install.python(box), "import", name)
        observation = _explained(probed, steps, pythons_own)
        if (
            not (job.plan or step.main)
            and _is_refusal(observation)
            and is_guarded(job.package, name)
        ):
            observation = observation._replace(step=step._replace(optional=True))
        observations.append(observation)
        if observation.failure:
            failed.add(name)
        elif step.main:  # it was imported, so whatever failed on the way is guarded
            tolerated.update(probed.journal["refused"])
    gaps = (
        f"{count(number, 'extension module')} of {name} not tried, as importing it fails"
        for name, number in untried.items()
    )
    return Trial((*observations, *box.test()), survey.program, tuple(gaps))


def _is_refusal(observation: Observation) -> bool:
    return bool(observation.failure and observation.failure.cause.kind not in UNCATCHABLE)


def _explained(probed: Probed, steps: Mapping[str, Step], pythons_own: set[str]) -> Observation:
    observation = probed.observation
    name = probed.culprit
    return observation._replace(
        culprit=steps.get(name, Step("import", name)) if name else None,
        doubt=_doubt(observation, steps),
        borrowed=tuple(image for image in observation.borrowed if image not in pythons_own),
        hosts_own=(*observation.hosts_own, *sorted(pythons_own & {*observation.borrowed})),
    )


def _doubt(observation: Observation, steps: Mapping[str, Step]) -> RunDoubt | None:
    if not observation.failure:
        return None
    kind, subject = observation.failure.cause
    vendored = subject in observation.step.target.split(".")
    if (
        kind is Kind.NO_MODULE
        and not vendored
        and steps.keys().isdisjoint([subject, *parents(subject)])
    ):
        return RunDoubt.UNDECLARED_MODULE
    if kind in (Kind.NO_MODULE, Kind.OTHER) and not observation.step.main:
        return RunDoubt.NOT_USED_ALONE
    return None
