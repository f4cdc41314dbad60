"""The manual says what the program does."""

import json
import re
from pathlib import Path

import pytest

from mac_artifact_check import api
from mac_artifact_check._cli.arguments import build_parsers
from mac_artifact_check._config.options import FILE_KEYS, build_settings
from mac_artifact_check._limits import Limits
from mac_artifact_check._report.explain import rules_page
from mac_artifact_check._report.stored import SCHEMA_PATH
from mac_artifact_check._rules.registry import RULES

DOCS = Path(__file__).parents[2] / "docs"


def page(name):
    return (DOCS / name).read_text(encoding="utf-8")


def undocumented(names, name):
    return {each for each in names if not re.search(f"`{each}[` ]", page(name))}


def test_the_rules_page_is_up_to_date():
    advice = "run: python -m mac_artifact_check._report.explain > docs/rules.md"
    assert page("rules.md") == rules_page(), advice


def test_explain_lists_every_rule(cli):
    assert [line.split()[0] for line in cli("explain").out.splitlines()[:-2]] == list(RULES)


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
def test_explain_describes_a_rule(cli, rule):
    words = " ".join(cli("explain", rule.id).out.split())
    for text in (rule.summary, rule.cause, rule.severity, rule.remedy):
        assert " ".join(text.split()) in words


def test_every_flag_key_and_limit_is_documented():
    helps = "".join(parser.format_help() for parser in build_parsers()[1].values())
    flags = re.findall(r"^  (--[a-z0-9-]+)", helps, re.MULTILINE)
    limits = [name.replace("_", "-") for name in Limits._fields]
    assert "--with" in flags
    assert not undocumented([*flags, *FILE_KEYS], "cli.md")
    assert not undocumented(limits, "security.md")


def test_the_example_config_is_valid():
    example = re.search(r"```toml\n(.*?)```", page("cli.md"), re.DOTALL)[1]
    Path("pyproject.toml").write_text(example)
    assert build_settings({}).ignore[0].reason


def test_every_json_key_is_described_in_the_schema():
    schema = json.loads(SCHEMA_PATH.read_text())
    parts = (schema, *schema["$defs"].values())
    keys = [pair for part in parts for pair in part.get("properties", {}).items()]
    assert keys
    assert [key for key, definition in keys if not definition.get("description")] == []


def test_every_python_name_is_documented():
    assert not undocumented(api.__all__, "reports.md")


def anchors(path):
    titles = re.findall(r"^#+ (.+)", path.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize(
    "path", [*DOCS.glob("*.md"), *DOCS.parent.glob("*.md")], ids=lambda p: p.name
)
def test_links_lead_somewhere(path):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", path.read_text(encoding="utf-8"))
    targets = [(path.parent / file if file else path, anchor) for file, anchor in links]
    broken = [(t.name, a) for t, a in targets if not t.exists() or (a and a not in anchors(t))]
    assert broken == []
