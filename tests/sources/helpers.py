import hashlib

import pytest

from mac_artifact_check._errors import SourceError
from mac_artifact_check._sources.specs import resolve


def sha256(body):
    return hashlib.sha256(body).hexdigest()


def fetched(spec, settings):
    sources = resolve(str(spec), settings).files
    return [file for source in sources if source.fetch for file in source.fetch()]


def names(spec, settings):
    return [file.name for file in fetched(spec, settings)]


def failure(spec, settings, kind=SourceError):
    with pytest.raises(kind) as raised:
        fetched(spec, settings)
    assert str(raised.value).isprintable()
    return str(raised.value)
