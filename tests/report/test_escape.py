"""Whatever an artifact or a stored report says, it stays text."""

import json
import re
import shlex
from dataclasses import fields, is_dataclass, replace

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from mac_artifact_check._report.escape import (
    log_safe,
    markdown_cell,
    markdown_code,
    markdown_text,
    shell_line,
)
from mac_artifact_check._report.markdown import render_markdown
from mac_artifact_check._report.render import render
from mac_artifact_check._text import printable, shell_word
from tests.report.markup import parse_html, parse_markdown
from tests.report.samples import full_report

PIECES = [
    *" `|\\*_~()[]<>#-+=!&$:.'\"\n\r\t\x00\x1b\x85\u2028\u202e\ud800",
    *("``", "```", "` ", " `", "(`", "1. ", "1) ", "    ", "---", "a", "word", "é"),
    *("@octocat", "#12", "GH-12", "o/r#1", "deadbeef1", ":tada:", "&#64;x", "$x$", "[^1]"),
    *("http://e.org", "www.e.org", "a@e.org", "[a](b)", "![a](b)", "[!NOTE]", "[x]"),
    *("<img src=x onerror=y>", "</details>", "</pre>", "<script>", "<!-- marker -->"),
    *("::error::x", "\n::stop-commands::x", "##[error]", "\x1b[2J"),
]
hostile = st.lists(st.sampled_from(PIECES), max_size=10).map("".join) | st.text(max_size=20)
GITHUB_ACTS_ON = re.compile(r"@|#\d|GH-\d|:\w+:|://|www\.|[0-9a-f]{7}|\$|\[!")
_ENUMERATED = {"severity", "history", "evidence", "outcome"}


def filled(value, text):
    """The same report with `text` in every string."""
    if isinstance(value, str):
        return text
    if is_dataclass(value):
        names = [field.name for field in fields(value) if field.name not in _ENUMERATED]
        return replace(value, **{name: filled(getattr(value, name), text) for name in names})
    if names := getattr(value, "_fields", None):
        free = [name for name in names if name not in _ENUMERATED]
        return value._replace(**{name: filled(getattr(value, name), text) for name in free})
    return tuple(filled(item, text) for item in value) if isinstance(value, tuple) else value


def assert_harmless_in_a_log(output):
    assert "##[" not in output
    for line in output.split("\n"):
        assert line.isprintable()
        assert not line.lstrip().startswith("::")


@settings(max_examples=1000)
@given(hostile)
@example("x.y(`<b>`)")
def test_a_sentence_is_one_paragraph_of_words_and_code(text):
    page = parse_markdown(markdown_text(text))
    assert page.tags.count("p") <= 1
    assert set(page.tags) <= {"p", "code"}
    assert not page.comments
    assert not GITHUB_ACTS_ON.search(page.prose)
    assert re.findall(r"[^\s`\\]", page.text) == re.findall(r"[^\s`\\]", printable(text))


@settings(max_examples=500)
@given(hostile.filter(str.strip))
@example("a\\|b")
def test_a_name_in_a_table_reads_as_it_is_spelled(text):
    page = parse_markdown(f"| a | b |\n|-|-|\n| {markdown_cell(markdown_code(text))} | end |")
    spelled = printable(text).replace("##[", "##\\[").replace("<!--", "<\\!--")
    assert spelled in page.text
    assert page.prose.split() == ["a", "b", "end"]


@settings(max_examples=60)
@given(hostile, st.none() | st.integers(0, 4000))
@example("::error::x", None)
@example("```\n<!-- marker -->", None)
def test_markdown(text, limit):
    markdown = render_markdown(filled(full_report(), text), max_bytes=limit)
    assert limit is None or len(markdown.encode()) <= limit
    assert "<!--" not in markdown
    assert_harmless_in_a_log(markdown)
    page = parse_markdown(markdown)
    tame = parse_markdown(render_markdown(filled(full_report(), "a.b")))
    assert set(page.tags) <= {*tame.tags, "blockquote"}
    assert not GITHUB_ACTS_ON.search(page.prose)
    if limit is None:
        assert page.tags.count("details") == tame.tags.count("details")


@settings(max_examples=60)
@given(hostile)
def test_html(text):
    html = render(filled(full_report(), text), "html")
    assert_harmless_in_a_log(html)
    page, tame = parse_html(html), parse_html(render(full_report(), "html"))
    assert set(page.tags) <= set(tame.tags)
    assert page.attributes <= tame.attributes
    assert not page.comments
    assert printable(text) in page.text


@pytest.mark.parametrize("format", ["text", "json", "sarif"])
@settings(max_examples=60)
@given(text=hostile)
@example(text="::error::x\n##[error]")
def test_the_other_formats_in_a_log(format, text):
    output = render(filled(full_report(), text), format, verbose=True)
    assert_harmless_in_a_log(output)
    if format == "json":
        assert json.loads(output)["findings"][0]["message"] == text


@given(hostile)
@example("  :::a\n###[b")
def test_log_safe(text):
    assert_harmless_in_a_log(log_safe(text))
    assert log_safe(log_safe(text)) == log_safe(text)


def test_ordinary_text_is_left_alone():
    assert log_safe("std::vector é\n  # [1]") == "std::vector é\n  # [1]"
    sentence = "8 libraries (e.g. NumPy's) don't load on macOS 15.4, Intel-only or not."
    assert markdown_text(sentence) == sentence
    assert markdown_text("needs @rpath/a.dylib (see __init__.py).") == (
        "needs `@rpath/a.dylib` (see `__init__.py`)."
    )


def test_a_placeholder_stays_in_one_piece_and_an_architecture_is_a_word():
    sentence = "i386 and x86_64 code in <install folder>/lib"
    assert markdown_text(sentence) == "i386 and x86_64 code in `<install folder>/lib`"


def test_a_defused_command_means_the_same_to_a_shell():
    name = "a##[error]<!-- marker -->.so"
    line = shell_line(f"codesign {shell_word(name)}")
    assert "##[" not in line and "<!--" not in line
    assert shlex.split(line) == ["codesign", name]
