"""Copies of the report in S3."""

import hashlib
from typing import Any

from mac_artifact_check._clients.s3 import client, describe
from mac_artifact_check._errors import DeliveryError, UsageError
from mac_artifact_check._model import Report
from mac_artifact_check._report.render import render

_CONTENT_TYPES = {"html": "text/html; charset=utf-8", "json": "application/json"}
_WEEK = 7 * 24 * 3600  # the longest that a signature may last


def parse_destination(destination: str) -> tuple[str, str]:
    scheme, _, rest = destination.strip().partition("://")
    bucket, _, prefix = rest.partition("/")
    if scheme.lower() != "s3" or not bucket:
        raise UsageError(f"{destination!r} is not a destination such as s3://bucket/prefix")
    return bucket, prefix.strip("/")


def upload(report: Report, destination: str) -> tuple[str, list[tuple[str, str]]]:
    """Returns the folder that was written, and a labelled link to each file in it."""
    bucket, prefix = parse_destination(destination)
    s3 = client()
    from botocore.exceptions import BotoCoreError, ClientError

    files = {suffix: render(report, suffix).encode() for suffix in _CONTENT_TYPES}
    # Named for its content, so that no other run overwrites what a comment links to.
    folder = f"{prefix}/{hashlib.sha256(files['json']).hexdigest()[:16]}".lstrip("/")
    links = []
    try:
        for suffix, content in files.items():
            key = f"{folder}/report.{suffix}"
            s3.put_object(Bucket=bucket, Key=key, Body=content, ContentType=_CONTENT_TYPES[suffix])
            links.append((f"{suffix.upper()} report", _link(s3, bucket, key)))
    except (BotoCoreError, ClientError, ValueError) as failure:
        raise DeliveryError(describe(failure)) from None
    return f"s3://{bucket}/{folder}/", links


def _link(s3: Any, bucket: str, key: str) -> str:
    """Signed, unless that would show a session token and stop working when the session does."""
    url: str = s3.generate_presigned_url("get_object", {"Bucket": bucket, "Key": key}, _WEEK)
    return url.partition("?")[0] if "x-amz-security-token=" in url.lower() else url
