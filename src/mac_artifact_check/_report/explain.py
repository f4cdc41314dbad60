"""The rules' own descriptions, for `explain` and for docs/rules.md.

To bring that page up to date: python -m mac_artifact_check._report.explain > docs/rules.md
"""

from mac_artifact_check._report.templating import load_template
from mac_artifact_check._rules.registry import RULES


def explain(rule: str | None = None) -> str:
    """The description of one rule, or with no rule given, a line for each of them."""
    return _render(index=not rule, rules=[RULES[rule]] if rule else [], page=False)


def rules_page() -> str:
    return _render(index=True, rules=list(RULES.values()), page=True)


def _render(**shown: object) -> str:
    return load_template("rules.md.j2").render(shown, every_rule=RULES.values())


if __name__ == "__main__":
    print(rules_page(), end="")
