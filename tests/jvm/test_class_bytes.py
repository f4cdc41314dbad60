from hypothesis import given
from hypothesis import strategies as st

from mac_artifact_check._evaluators.jvm.class_bytes import ClassBytes

TEXTS = st.text("ab", max_size=5)


@given(st.dictionaries(TEXTS, TEXTS.map(str.encode)), TEXTS.filter(bool), st.integers(1, 4))
def test_a_search_finds_what_a_search_of_each_class_does(classes, text, per_piece):
    contents = list(classes.values())
    pieces = (b"".join(contents[n : n + per_piece]) for n in range(0, len(contents), per_piece))
    joined = ClassBytes({name: len(data) for name, data in classes.items()}, pieces)
    holders = [name for name, data in classes.items() if text.encode() in data]
    assert dict(joined) == classes
    assert list(joined.holding(text.encode())) == holders
    assert [name for name in classes if joined.holds(name, text.encode())] == holders
    assert list(joined.starting_with(text)) == sorted(n for n in classes if n.startswith(text))
    assert 2 * sum(name.startswith(joined.usual_start) for name in classes) >= len(classes)
