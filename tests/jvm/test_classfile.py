import pytest
from hypothesis import given
from hypothesis import strategies as st

from mac_artifact_check._classfile.bytecode import decode, references
from mac_artifact_check._classfile.reader import (
    MalformedClassError,
    MemberRef,
    read_class,
    signature,
)
from tests.jvm.jars import classes

SAMPLES = classes("Mapped", "Referenced", "Computed")


def mutated(data, edits):
    data = bytearray(data)
    for position, byte in edits:
        data[position % len(data)] = byte
    return bytes(data)


EDITS = st.lists(st.tuples(st.integers(0, 5000), st.integers(0, 255)), min_size=1, max_size=4)


def test_a_method_reference_counts_as_a_call():
    parsed = read_class(SAMPLES["demo/Referenced.class"])
    assert (parsed.name, parsed.parent) == ("demo/Referenced", "java/lang/Object")
    code = decode(parsed, parsed.methods["load", "()V"])
    used = (each for instruction in code.values() for each in references(instruction))
    called = [each for each in used if isinstance(each, MemberRef)]
    assert ("java/lang/System", "load", "(Ljava/lang/String;)V") in called


def test_signature():
    assert signature("(J[[La/B;I)La/C;") == (("J", "[[La/B;", "I"), "La/C;")


def test_every_truncation_is_refused():
    data = SAMPLES["demo/Mapped$Os.class"]
    for length in range(len(data)):
        with pytest.raises(MalformedClassError):
            read_class(data[:length])


@given(st.sampled_from(sorted(SAMPLES)), EDITS)
def test_a_damaged_class_is_read_or_refused(name, edits):
    try:
        parsed = read_class(mutated(SAMPLES[name], edits))
        decoded = {method: decode(parsed, method) for method in parsed.methods.values()}
    except MalformedClassError:
        return
    for method, code in decoded.items():
        assert all(offset < step.next <= len(method.code) for offset, step in code.items())
