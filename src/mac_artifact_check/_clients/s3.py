"""The S3 client, set up by AWS's own variables and files. boto3 is slow to import."""

from typing import TYPE_CHECKING

from mac_artifact_check._clients.addresses import redact
from mac_artifact_check._errors import SourceError
from mac_artifact_check._text import printable

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client


def client(region: str | None = None) -> "S3Client":
    """A client for AWS or AWS_ENDPOINT_URL, anonymous where there are no credentials.

    With a `region`, the links that it signs name that region's own host.
    """
    try:
        import boto3
        from botocore import UNSIGNED
        from botocore.config import Config
        from botocore.exceptions import BotoCoreError, ClientError
    except ImportError:
        raise SourceError("S3 needs the boto3 package, which is not installed") from None
    try:
        session = boto3.Session()
        config = Config(
            signature_version="s3v4" if session.get_credentials() else UNSIGNED,
            request_checksum_calculation="when_required",  # other stores refuse the newer ones
            retries={"mode": "standard"},
            connect_timeout=15,
        )
        made = session.client("s3", region, config=config)
        if region and is_aws(made):  # otherwise boto3 signs links for the global host
            regional = config.merge(Config(s3={"addressing_style": "virtual"}))
            return session.client("s3", region, config=regional)
        return made
    except (BotoCoreError, ClientError, ValueError) as failure:
        raise SourceError(f"cannot set up S3: {describe(failure)}") from None


def is_aws(s3: "S3Client") -> bool:
    return s3.meta.endpoint_url.endswith(".amazonaws.com")


def region_of(s3: "S3Client", bucket: str) -> str | None:
    """Where the bucket is. S3 says so even to a caller who may not list it."""
    try:
        headers = s3.head_bucket(Bucket=bucket)["ResponseMetadata"]["HTTPHeaders"]
    except s3.exceptions.ClientError as refusal:
        headers = refusal.response["ResponseMetadata"]["HTTPHeaders"]
    return headers.get("x-amz-bucket-region")


def describe(failure: Exception) -> str:
    """One of boto3's failures on one line, without the secrets that an address can hold."""
    words = str(failure).split()
    return printable(" ".join(redact(word) if "://" in word else word for word in words))
