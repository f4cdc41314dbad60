import subprocess
from collections import defaultdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mac_artifact_check._evaluators.jvm import bounds
from mac_artifact_check._evaluators.jvm.hosts import APPLE_SILICON, INTEL_MAC, LINUX
from mac_artifact_check._evaluators.jvm.trace import trace_entry
from mac_artifact_check._evaluators.jvm.values import HOLE, fits
from mac_artifact_check._evaluators.regex_cost import worst_case
from tests.fixtures.java.build import build
from tests.jvm.jars import JAVA, class_path, classes
from tests.jvm.test_classfile import EDITS, mutated
from tests.support.tools import need

LOADERS = ["Plain", "Mapped", "Referenced", "Computed", "Pair", "Together"]
HOSTS = [APPLE_SILICON, INTEL_MAC, LINUX]
MOST_STEPS = bounds.RUNS * bounds.RUN_STEPS


def trace(members, name, host=APPLE_SILICON, method="load"):
    """What the entry does, and the steps that it took."""
    path, budget = class_path(members), bounds.Budget(2 * MOST_STEPS)
    if not (entry := path.find_method(f"demo/{name}", method, "()V")):
        return None, 0
    traced = trace_entry(path, entry, host, budget, {entry.member})
    return traced, 2 * MOST_STEPS - budget.left


@pytest.mark.parametrize(
    ("name", "asked"),
    [
        ("Plain", ["native/osx-aarch64/liba.dylib"]),
        ("Mapped", ["demo/darwin/arm64/liba.dylib"]),
        ("Referenced", ["META-INF/mac-aarch_64/liba.dylib", "META-INF/mac/liba.dylib"]),
    ],
)
def test_what_is_asked_for_on_apple_silicon(name, asked):
    assert list(trace(classes(name), name)[0].requests) == asked


@pytest.mark.parametrize("concatenation", ["indyWithConstants", "inline"])
def test_a_real_jvm_asks_for_the_same(tmp_path, concatenation):
    need("javac")
    build(tmp_path, f"-XDstringConcat={concatenation}")
    platforms = ",".join(f"{host.os_name}:{host.os_arch}" for host in HOSTS)
    java = [need("java"), f"-Djava.io.tmpdir={tmp_path}", JAVA / "Oracle.java"]
    output = subprocess.check_output([*java, tmp_path, platforms, ",".join(LOADERS)], text=True)
    real = defaultdict(list)
    for line in output.splitlines():
        _, arch, name, resource = line.split(":")
        real[arch, name].append(resource)
    members = classes(*LOADERS, root=tmp_path)
    assert real == {
        (host.os_arch, name): list(trace(members, name, host)[0].requests)
        for host in HOSTS
        for name in LOADERS
    }


@pytest.mark.parametrize("method", ["loop", "recurse", "growText", "growList", "backtrack"])
def test_a_hostile_method_ends_within_the_bounds(method):
    traced, steps = trace(classes("Hostile"), "Hostile", method=method)
    assert not traced.loaded
    assert 0 < steps <= bounds.RUN_STEPS * 1.1


@pytest.mark.parametrize("pattern", ["(a+)+$", "(a|a)*b", r"(a)\1", "((a*)){9}", "(?x)(a+) +"])
def test_a_pattern_that_may_explode_is_not_run(pattern):
    assert worst_case(pattern, 30) is None


@given(st.sampled_from(LOADERS), EDITS)
def test_damaged_code_is_evaluated_within_the_bounds_and_alike_each_time(name, edits):
    members = classes(name)
    members[f"demo/{name}.class"] = mutated(members[f"demo/{name}.class"], edits)
    (first, steps), (second, again) = trace(members, name), trace(members, name)
    assert steps == again <= MOST_STEPS * 1.1
    assert first is None or first.requests == second.requests


@given(st.lists(st.text("ab/", max_size=3), min_size=2), st.text("ab/", max_size=3))
def test_a_template_fits_every_filling(parts, filling):
    assert fits(HOLE.join(parts), filling.join(parts))
    assert not fits(HOLE.join(parts) + "!", filling.join(parts))
