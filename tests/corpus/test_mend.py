"""`fix` on the corpus's smaller artifacts. `python -m tests.corpus.mend` tries them all."""

import pytest

from tests.corpus.mend import is_mended, is_sound, is_unchanged

pytestmark = pytest.mark.published


@pytest.mark.parametrize(
    "case_id",
    [
        "apple-foundation-models-0.1.7",
        "onnxruntime-1.12.0",
        "pykvfinder-0.7.3",
        "regex-2021.10.8",
        "tensorflow-addons-0.18.0",
    ],
)
def test_its_own_bytes_mend_it(case_id, tmp_path):
    assert is_mended(case_id, tmp_path)


@pytest.mark.parametrize("case_id", ["regex-2021.10.8-twin", "pykvfinder-0.7.3-twin"])
def test_a_sound_artifact_comes_out_the_same(case_id, tmp_path):
    assert is_sound(case_id)
    assert is_unchanged(case_id, tmp_path)
