import pytest
from hypothesis import given
from hypothesis import strategies as st

from mac_artifact_check._errors import UsageError
from mac_artifact_check._settings import Settings
from mac_artifact_check._versions import ERAS, MacOS, MacOSRange, union, within

RELEASES = [MacOS(major, minor) for major in (11, 12, 15, 26, 27) for minor in (0, 3, 4, 99)]
RANGES = st.lists(st.sampled_from(RELEASES), min_size=1, max_size=2).map(
    lambda ends: MacOSRange(*sorted(ends))
)


def span(first, last=None):
    return MacOSRange(MacOS.parse(first), last and MacOS.parse(last, upper=True))


@pytest.mark.parametrize(
    ("text", "expected"), [("15", (15, 0)), ("15.4", (15, 4)), (" 15.4.1\r\n", (15, 4))]
)
def test_parse(text, expected):
    assert MacOS.parse(text) == expected


@pytest.mark.parametrize("text", ["", "Sonoma", "15.", "-15", "15,4", "1.2.3.4", "9" * 5000])
def test_anything_else_is_refused(text):
    with pytest.raises(UsageError, match="not a macOS version"):
        MacOS.parse(text)


@pytest.mark.parametrize(("earlier", "later"), [("15.3", "15.4"), ("12", "13"), ("15", "26")])
def test_neighbours(earlier, later):
    earlier, later = MacOS.parse(earlier, upper=True), MacOS.parse(later)
    assert (later.previous(), earlier.next()) == (earlier, later)


@pytest.mark.parametrize(
    ("ends", "text"),
    [
        (["11"], "every macOS"),
        (["15.4"], "macOS 15.4 and later"),
        (["11", "15.3"], "macOS 11.0 to 15.3"),
        (["15.4", "15"], "macOS 15.4 to 15.x"),
        (["15.4", "15.4"], "macOS 15.4"),
    ],
)
def test_wording(ends, text):
    assert str(span(*ends)) == text


def test_the_eras_leave_no_gap():
    assert union(ERAS) == (span("11", "27"),)


@given(st.lists(RANGES, max_size=4), RANGES)
def test_ranges_behave_as_sets(ranges, bounds):
    def members(spans):
        return {version for version in RELEASES if any(each.covers(version) for each in spans)}

    assert members(union(ranges)) == members(ranges)
    assert members(within(ranges, bounds)) == members(ranges) & members([bounds])


@pytest.mark.parametrize(
    ("settings", "claimed", "gate"),
    [
        ({}, MacOS(11), span("15.4", "27")),
        ({}, MacOS(26), span("26", "27")),
        ({"min_macos": MacOS(12)}, MacOS(11), span("12", "27")),
        ({"min_macos": MacOS(12)}, MacOS(14), span("14", "27")),
        ({"max_macos": MacOS.parse("14", upper=True)}, None, span("14", "14")),
    ],
)
def test_gate(settings, claimed, gate):
    assert Settings(**settings).gate(claimed) == gate
