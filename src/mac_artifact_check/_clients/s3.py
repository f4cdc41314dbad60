"""The S3 client, set up by AWS's own variables and files. boto3 is slow to import."""

from typing import TYPE_CHECKING

from mac_artifact_check._clients.addresses import redact
from mac_artifact_check._errors import SourceError
from mac_artifact_check._text import printable

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client


def client() -> "S3Client":
    """A client for AWS or AWS_ENDPOINT_URL, anonymous where there are no credentials."""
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
        return session.client("s3", config=config)
    except (BotoCoreError, ClientError, ValueError) as failure:
        raise SourceError(f"cannot set up S3: {describe(failure)}") from None


def describe(failure: Exception) -> str:
    """One of boto3's failures on one line, without the secrets that an address can hold."""
    words = str(failure).split()
    return printable(" ".join(redact(word) if "://" in word else word for word in words))
