import pytest

from mac_artifact_check._action.lists import split_list


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a.whl \r\n\r\n  b.jar\t\n", ["a.whl", "b.jar"]),
        ("a.whl,b.jar, c.zip ,\n,", ["a.whl", "b.jar", "c.zip"]),
        ("my files/é.whl", ["my files/é.whl"]),
        ("one, two/x.whl, b.jar", ["one, two/x.whl", "b.jar"]),
        ("b.jar,one, two/*.whl", ["b.jar", "one, two/*.whl"]),
        ("pkg:pypi/a,pkg:pypi/b,c.whl", ["pkg:pypi/a", "pkg:pypi/b", "c.whl"]),
        ("https://h/a,b.whl, c.whl", ["https://h/a,b.whl", "c.whl"]),
        (
            "s3://b/a,release:v1,https://h/a,d/*.whl",
            ["s3://b/a", "release:v1", "https://h/a", "d/*.whl"],
        ),
        ("pkg:maven/g/a?classifier=x,y,", ["pkg:maven/g/a?classifier=x,y"]),
    ],
)
def test_split(tmp_path, monkeypatch, text, expected):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "one, two").mkdir()
    (tmp_path / "one, two" / "x.whl").touch()
    assert split_list(text) == expected
