"""Starts a JVM on the given jars, and calls the code that loads their native libraries."""

import os
import shutil
from pathlib import Path

from mac_artifact_check._doubts.runs import RunDoubt
from mac_artifact_check._loaders.jvm.plan import JarPlan, plan_jars
from mac_artifact_check._runtime.job import Job
from mac_artifact_check._runtime.observation import CannotRunError, Kind, Observation, Step, Trial
from mac_artifact_check._runtime.probe import PROBES, probe
from mac_artifact_check._runtime.sandbox import Sandbox


def try_jar(job: Job, box: Sandbox) -> Trial:
    _choose_jdk(box)
    available = [*job.siblings, *job.companions]
    plan = job.plan if isinstance(job.plan, JarPlan) else plan_jars([job.package], available)[0]
    # The plan leaves out rivals, such as a shaded variant, and may leave out this host's natives.
    others = [jar for jar in available if jar in plan.class_path.packages or jar.skip_reason]
    jars = [str(box.stage(jar, f"jars/{n}")) for n, jar in enumerate([job.package, *others])]
    box.environment["CLASSPATH"] = os.pathsep.join([*jars, "."])

    observations, program, gaps = [], "", []
    for owner, method, component in plan.loader_calls:
        resource = f"{owner.replace('.', '/')}.class"
        if not any(resource in jar.files for jar in (job.package, *others)):
            gaps.append(f"{owner} was not called: it is nested, or not on the class path")
            continue
        class_path = os.pathsep.join([str(_compiled_probe(box)), *jars])
        java = ["java", *_options(box), "-cp", class_path, "Load"]
        is_spare = bool(plan.why_spare(component))
        step = Step("call", f"{owner}.{method}", optional=is_spare, main=not is_spare)
        probed = probe(box, step, java, owner, method)
        seen, program = probed.observation, probed.program
        if seen.failure or seen.loaded or seen.borrowed:
            observations.append(seen._replace(doubt=_doubt(seen)))
        else:
            gaps.append(f"{seen.step.target} returned without loading a native library")
    if not plan.loader_calls and (plan.entries or plan.misses):
        gaps.append("its native libraries were not loaded: no method without arguments loads them")
    return Trial((*observations, *box.test()), program, tuple(gaps))


def _choose_jdk(box: Sandbox) -> None:
    if home := box.environment.get("JAVA_HOME"):
        box.prepend_path(Path(home, "bin"))
    if not shutil.which("java", path=box.environment["PATH"]):
        raise CannotRunError("Java is not installed")


def _options(box: Sandbox) -> list[str]:
    """The JVM's options. They name the home and temporary folders, since it reads no variable."""
    return [
        f"-Duser.home={box.environment['HOME']}",
        f"-Djava.io.tmpdir={box.environment['TMPDIR']}",
        "-Djava.awt.headless=true",
        "-XX:+IgnoreUnrecognizedVMOptions",  # JDK 8 does not know the next one
        "-XX:-CreateCoredumpOnCrash",
        "-XX:-UsePerfData",
    ]


def _compiled_probe(box: Sandbox) -> Path:
    folder = box.cache / "java"
    if not folder.exists():
        folder.mkdir()
        if error := box.install(["javac", "-d", folder, PROBES / "Load.java"]):
            folder.rmdir()
            raise CannotRunError(f"a JDK is needed, and javac says: {error}")
    return folder


def _doubt(observation: Observation) -> RunDoubt | None:
    if not observation.failure:
        return None
    kind = observation.failure.cause.kind
    if kind is Kind.NO_MODULE:
        return RunDoubt.ABSENT_CLASS
    if kind is Kind.OTHER and observation.loaded:
        return RunDoubt.NOT_USED_ALONE
    return None
