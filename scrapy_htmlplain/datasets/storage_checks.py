"""Asks a remote storage whether it could take a file, before hours are spent on making one.

Nothing is written. A key may be allowed to upload and nothing else, so a refusal to list is fine.
"""

import ftplib
import ssl
from contextlib import suppress
from importlib import import_module
from typing import Any, Final

from scrapy.extensions.feedexport import FTPFeedStorage, GCSFeedStorage, S3FeedStorage

_SECONDS_TO_ANSWER: Final = 30
_SURE_S3_FAILURES: Final = (
    *("NoSuchBucket", "InvalidAccessKeyId", "SignatureDoesNotMatch", "ExpiredToken"),
    "InvalidToken",
)


def check_storage(storage: Any) -> None:
    """Raises whatever the upload would. Of a project's own storage, nothing is known."""
    if isinstance(storage, FTPFeedStorage):
        _check_ftp(storage)
    elif isinstance(storage, S3FeedStorage):
        _check_s3(storage)
    elif isinstance(storage, GCSFeedStorage):
        _check_gcs(storage)


def _check_ftp(storage: Any) -> None:
    is_secure = getattr(storage, "tls", False)  # Scrapy 2.14 has no FTPS
    with ftplib.FTP_TLS(context=ssl.create_default_context()) if is_secure else ftplib.FTP() as ftp:
        ftp.connect(storage.host, storage.port, _SECONDS_TO_ANSWER)
        ftp.login(storage.username, storage.password)


def _check_s3(storage: Any) -> None:
    client = storage.s3_client
    try:
        client.list_objects_v2(Bucket=storage.bucketname, Prefix=storage.keyname, MaxKeys=1)
    except client.exceptions.ClientError as error:
        details = error.response.get("Error", {})
        if details.get("Code") in _SURE_S3_FAILURES:
            raise OSError(details.get("Message") or details["Code"]) from None


def _check_gcs(storage: Any) -> None:
    try:
        client = import_module("google.cloud.storage").Client(project=storage.project_id)
    except ImportError:
        raise ImportError("gs:// needs: pip install google-cloud-storage") from None
    bucket = client.bucket(storage.bucket_name)
    with suppress(import_module("google.api_core.exceptions").Forbidden):
        if not bucket.exists(timeout=_SECONDS_TO_ANSWER, retry=None):
            raise OSError("there is no such bucket")
