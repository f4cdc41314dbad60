import json

import pytest

from mac_artifact_check._sources.specs import resolve
from tests.sources.helpers import failure, names

HTML = {"Content-Type": "text/html"}
WHEELS = [f"demo-{version}-py3-none-any.whl" for version in ("1.0", "2.0")]
LINKS = [f'<a href="/files/{name}">{name}</a>\n' for name in WHEELS]
PAGE = f"<html><body>{''.join(LINKS)}</body></html>"
INDEX = "/conda/conda-forge/osx-arm64/repodata.json"


@pytest.mark.parametrize(
    ("end", "sized"), [(PAGE.index(LINKS[1]), False), (PAGE.index("2.0"), True)]
)
def test_half_a_project_page_is_a_failed_download(registry, settings, end, sized):
    registry.serve("/pypi/demo/", PAGE[:end], HTML, sized=sized)
    assert "cut short" in failure("pkg:pypi/demo", settings)


@pytest.mark.parametrize(
    ("page", "sized"), [(PAGE, False), ("<html>" + "".join(LINKS), True), ("".join(LINKS), False)]
)
def test_a_whole_page_is_read_with_or_without_closing_tags(registry, settings, page, sized):
    registry.serve("/pypi/demo/", page, HTML, sized=sized)
    assert [file.name for file in resolve("pkg:pypi/demo", settings).files] == WHEELS[1:]


def repodata(**info):
    files = {f"demo-{version}-0.conda": {} for version in (1, 2)}
    return json.dumps({"info": info, "packages.conda": files, "repodata_version": 2})


def test_half_a_channel_index_is_a_failed_download(registry, settings):
    registry.serve(INDEX, repodata().partition("demo-2")[0], sized=False)
    assert "cut short" in failure("pkg:conda/demo", settings)


def test_a_channel_may_keep_its_files_on_another_host(registry, elsewhere, settings):
    elsewhere.serve("/pool/demo-2-0.conda", b"conda")
    registry.serve(INDEX, repodata(base_url=f"{elsewhere.url}/pool"))
    assert names("pkg:conda/demo", settings) == ["demo-2-0.conda"]
    assert elsewhere.hits("/pool/demo-2-0.conda") == 1


def test_a_channel_may_keep_its_files_in_another_folder(registry, settings):
    registry.serve("/conda/conda-forge/pool/demo-2-0.conda", b"conda")
    registry.serve(INDEX, repodata(base_url="../pool/"))
    assert names("pkg:conda/demo", settings) == ["demo-2-0.conda"]
