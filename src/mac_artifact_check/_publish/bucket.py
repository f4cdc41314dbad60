"""Copies of the report in S3."""

import hashlib
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlencode

from mac_artifact_check._clients.s3 import client, describe, is_aws, region_of
from mac_artifact_check._errors import DeliveryError, UsageError
from mac_artifact_check._model import Report
from mac_artifact_check._report.render import render

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client

_CONTENT_TYPES = {"html": "text/html; charset=utf-8", "json": "application/json"}
_WEEK = 7 * 24 * 3600  # the longest that a signature may last


class ReportLink(NamedTuple):
    """Two ways to reach one uploaded file."""

    label: str
    signed: str  # for anyone who has it
    # For the job summary, where the runner would mask the key id in a signed link.
    unsigned: str


def parse_destination(destination: str) -> tuple[str, str]:
    scheme, _, rest = destination.strip().partition("://")
    bucket, _, prefix = rest.partition("/")
    if scheme.lower() != "s3" or not bucket:
        raise UsageError(f"{destination!r} is not a destination such as s3://bucket/prefix")
    return bucket, prefix.strip("/")


def upload(report: Report, destination: str) -> tuple[str, list[ReportLink]]:
    """Returns the folder that was written, and a link to each file in it."""
    bucket, prefix = parse_destination(destination)
    s3 = client()
    from botocore.exceptions import BotoCoreError, ClientError

    files = {suffix: render(report, suffix).encode() for suffix in _CONTENT_TYPES}
    # Named for its content, so that no other run overwrites what a comment links to.
    folder = f"{prefix}/{hashlib.sha256(files['json']).hexdigest()[:16]}".lstrip("/")
    links = []
    try:
        s3 = client(region_of(s3, bucket))
        for suffix, content in files.items():
            key = f"{folder}/report.{suffix}"
            s3.put_object(Bucket=bucket, Key=key, Body=content, ContentType=_CONTENT_TYPES[suffix])
            links.append(link_to(s3, bucket, key, f"{suffix.upper()} report"))
    except (BotoCoreError, ClientError, ValueError) as failure:
        raise DeliveryError(describe(failure)) from None
    return f"s3://{bucket}/{folder}/", links


def link_to(s3: "S3Client", bucket: str, key: str, label: str) -> ReportLink:
    signed = s3.generate_presigned_url("get_object", {"Bucket": bucket, "Key": key}, _WEEK)
    plain, _, signature = signed.partition("?")
    # A session token must not be shown, and its link would stop working when the session does.
    if not signature or "x-amz-security-token=" in signature.lower():
        return ReportLink(label, plain, plain)
    query = urlencode({"region": s3.meta.region_name, "prefix": key})
    console = f"https://s3.console.aws.amazon.com/s3/object/{bucket}?{query}"
    return ReportLink(label, signed, console if is_aws(s3) else plain)
