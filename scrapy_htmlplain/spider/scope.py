"""Which of a site's URLs are worth fetching, as far as the URL alone tells."""

from collections import Counter
from enum import StrEnum
from typing import Final
from urllib.parse import unquote

from scrapy.linkextractors import IGNORED_EXTENSIONS

from scrapy_htmlplain.documents.media_types import DOCUMENT_SUFFIXES
from scrapy_htmlplain.urls import Site

# Scrapy's list, less the endings that pages have too, as in /wiki/Node.js.
_FILE_EXTENSIONS: Final = frozenset(IGNORED_EXTENSIONS) - {"ai", "au", "js", "ps", "rb", "sh"} | {
    *("avif", "deb", "epub", "flac", "gz", "mkv", "msi", "rpm", "tgz", "ttf", "whl", "woff2", "zst")
}
_MAX_SEGMENT_REPEATS: Final = 4


class Reason(StrEnum):
    """Why a link is not followed. The values name stats."""

    OFFSITE = "offsite"
    OUTSIDE_FOLDER = "outside_folder"
    EXCLUDED = "excluded"
    NOFOLLOW = "nofollow"
    FILE = "file"
    DOCUMENT = "document"
    ACTION = "action"
    LOGIN = "login"
    VARIANT = "variant"
    SHAPE = "shape"
    TRAP = "trap"


def objection(site: Site, local: str | None, reads_documents: bool) -> Reason | None:
    """Why a link with this local part is not followed; None if it is."""
    if local is None:
        return Reason.OFFSITE
    path = local.partition("#")[0].partition("?")[0]
    if not f"{unquote(path)}/".startswith(unquote(site.folder)):
        return Reason.OUTSIDE_FOLDER
    segments = path.split("/")
    _, dot, extension = segments[-1].lower().rpartition(".")
    if dot and extension in _FILE_EXTENSIONS:
        if f".{extension}" not in DOCUMENT_SUFFIXES:
            return Reason.FILE
        if not reads_documents:
            return Reason.DOCUMENT
    # A wrong relative link on a server that answers anything: /a/b/a/b/a/b/...
    if max(Counter(segments[1:]).values()) > _MAX_SEGMENT_REPEATS:
        return Reason.TRAP
    return None
