"""`s3://BUCKET/KEY`, or a folder, prefix or glob of keys."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from fnmatch import fnmatchcase
from functools import partial
from posixpath import dirname
from typing import TYPE_CHECKING, NamedTuple

from mac_artifact_check._clients import http, s3
from mac_artifact_check._errors import SourceError
from mac_artifact_check._settings import Settings
from mac_artifact_check._sources.cache import safe_name
from mac_artifact_check._sources.display import display
from mac_artifact_check._sources.download import Stream, store
from mac_artifact_check._sources.resolution import LocalFile, Resolution, SourceFile

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client


class _Object(NamedTuple):
    bucket: str
    key: str
    etag: str
    size: int


def resolve(spec: str, settings: Settings) -> Resolution:
    bucket, _, key = spec.removeprefix("s3://").partition("/")
    if not re.fullmatch(r"[\w.-]+", bucket):
        raise SourceError(f"{display(spec)} is not of the form s3://BUCKET/KEY")
    client = s3.client()
    with _translating_errors(spec):
        objects = _exact(client, bucket, key) or _matching(client, bucket, key)
    if not objects:
        raise SourceError(f"no object matches {display(spec)}")
    return Resolution(
        [
            SourceFile(safe_name(each.key), partial(_fetch, client, each, settings))
            for each in objects
        ]
    )


@contextmanager
def _translating_errors(spec: str) -> Iterator[None]:
    from botocore import exceptions
    from urllib3.exceptions import HTTPError

    try:
        yield
    except (exceptions.BotoCoreError, exceptions.ClientError, HTTPError) as failure:
        cut_short = (exceptions.IncompleteReadError, exceptions.ResponseStreamingError, HTTPError)
        kind = http.DroppedError if isinstance(failure, cut_short) else SourceError
        raise kind(f"could not fetch {display(spec)}: {s3.describe(failure)}") from None


def _exact(client: "S3Client", bucket: str, key: str) -> list[_Object]:
    """The object with this very key, if any. Reading it needs no right to list the bucket."""
    if not key or key.endswith("/"):
        return []
    try:
        head = client.head_object(Bucket=bucket, Key=key)
    except client.exceptions.ClientError as refusal:
        if refusal.response["ResponseMetadata"]["HTTPStatusCode"] in (403, 404):
            return []
        raise
    return [_Object(bucket, key, head["ETag"], head["ContentLength"])]


def _matching(client: "S3Client", bucket: str, key: str) -> list[_Object]:
    prefix = re.split(r"[*?[]", key)[0]
    pages = client.get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=prefix)
    listed = [
        _Object(bucket, entry["Key"], entry["ETag"], entry["Size"])
        for page in pages
        for entry in page.get("Contents", ())
        if not entry["Key"].endswith("/")
    ]
    # A folder comes before a prefix, so that v1.2 does not take in v1.20.
    in_folder = [each for each in listed if each.key.startswith(f"{key.rstrip('/')}/")]
    if in_folder or prefix == key:
        return in_folder or listed
    patterns = (key, key.replace("**/", ""))
    return [each for each in listed if any(fnmatchcase(each.key, glob) for glob in patterns)]


def _fetch(client: "S3Client", wanted: _Object, settings: Settings) -> list[LocalFile]:
    address, name = f"s3://{wanted.bucket}/{wanted.key}", safe_name(wanted.key)

    @contextmanager
    def open_stream() -> Iterator[Stream]:
        with _translating_errors(address):
            # botocore verifies the checksum that was stored with the object, if one was.
            reply = client.get_object(Bucket=wanted.bucket, Key=wanted.key, IfMatch=wanted.etag)
            with closing(reply["Body"]) as body:
                yield Stream(body.iter_chunks(http.CHUNK_BYTES), wanted.size)

    settings.limits.enforce("file_bytes", wanted.size, name)
    key = f"{client.meta.endpoint_url} {address} {wanted.etag}"
    got = store(open_stream, name, settings, key=key)
    folder = safe_name(dirname(address))
    return [LocalFile(got.path, name, got.sha256, has_modes=False, folder=folder)]
