"""The report as one page that needs no other file and runs no script."""

from functools import cache

from jinja2 import Template
from markupsafe import Markup, escape

from mac_artifact_check._model import Report
from mac_artifact_check._report.escape import split_code
from mac_artifact_check._report.templating import load_template
from mac_artifact_check._report.view import View
from mac_artifact_check._text import printable


def render_html(report: Report) -> str:
    page = _template().render(vars(View(report)))
    # The page may be printed in a job log. A browser reads these as the same characters.
    return page.replace("##[", "##&#91;").replace("::", ":&#58;")


@cache
def _template() -> Template:
    return load_template("report.html.j2", _printable, prose=_prose)


def _printable(value: object) -> str:
    return value if isinstance(value, Markup) else printable(str(value))


def _prose(text: str) -> Markup:
    return Markup().join(
        Markup("<code>{}</code>").format(part) if code else escape(part)
        for part, code in split_code(text)
    )
