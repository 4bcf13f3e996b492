"""Which of a site's URLs are worth fetching."""

import re
from collections import Counter
from typing import Final
from urllib.parse import unquote

from scrapy.linkextractors import IGNORED_EXTENSIONS

from scrapy_htmlplain.urls import Site

# Scrapy's list, less the endings that pages have too, as in /wiki/Node.js.
_FILE_EXTENSIONS: Final = frozenset(IGNORED_EXTENSIONS) - {"ai", "au", "js", "ps", "rb", "sh"} | {
    *("avif", "deb", "epub", "flac", "gz", "mkv", "msi", "rpm", "tgz", "ttf", "whl", "woff2", "zst")
}
# These give one page any number of URLs.
_VISITOR_PARAMETER: Final = re.compile(
    r"(?:utm_\w+|fbclid|gclid|msclkid|mc_[ce]id|phpsessid|jsessionid)=", re.I
)
_SESSION_IN_PATH: Final = re.compile(r";jsessionid=[^/?]*", re.I)
_MAX_SEGMENT_REPEATS: Final = 4


def objection(site: Site, local: str | None) -> str | None:
    """Why a link with this local part is not followed, as a stat's name; None if it is."""
    if local is None:
        return "offsite"
    path = local.partition("?")[0]
    if not f"{unquote(path)}/".startswith(unquote(site.folder)):
        return "outside_folder"
    segments = path.split("/")
    _, dot, extension = segments[-1].rpartition(".")
    if dot and extension.lower() in _FILE_EXTENSIONS:
        return "file"
    # A wrong relative link on a server that answers anything: /a/b/a/b/a/b/...
    if max(Counter(segments[1:]).values()) > _MAX_SEGMENT_REPEATS:
        return "trap"
    return None


def without_visitor_ids(local: str) -> str:
    path, _, query = _SESSION_IN_PATH.sub("", local).partition("?")
    query = "&".join(part for part in query.split("&") if not _VISITOR_PARAMETER.match(part))
    return f"{path}?{query}" if query else path
