"""The URLs of pictures and videos that an element's children, or another site's player, give."""

import re
from typing import Final

from mypy_extensions import i64

from ...parser.tags import tag_id
from ..layout import Layout
from .targets import Targets
from .values import source_url

_IFRAME: Final = tag_id("iframe")
_PICTURE: Final = tag_id("picture")
_SOURCE: Final = tag_id("source")
_VIDEO: Final = tag_id("video")
_MOST_SOURCES: Final = 24
# Other frames hold advertisements, maps and forms.
_PLAYERS: Final = re.compile(
    rb"""(?:https?:)?//(?:[\w-]+\.)*(?:
    youtube(?:-nocookie)?\.com/(?:embed|v)/ | youtu\.be/ | vimeo\.com/ | dailymotion\.com/
    | wistia\.(?:com|net)/ | loom\.com/embed/ | player\.(?:bilibili|youku)\.com/ | v\.qq\.com/
    | (?:player|clips)\.twitch\.tv/ | players\.brightcove\.net/ | ted\.com/talks/
    | vidyard\.com/ | videopress\.com/ | streamable\.com/ | rumble\.com/embed/ | tiktok\.com/embed
    | jwplayer\.com/players/ | kaltura\.com/ | cloudflarestream\.com/ | asciinema\.org/
    | facebook\.com/plugins/video | [\w-]+/videos/embed/ )""",
    re.VERBOSE,
)


def picture_url(layout: Layout, image: i64, targets: Targets) -> bytes:
    """For an `img` with no URL of its own, that of a `source` in its `picture`."""
    picture = layout.tree.parent(image)
    if layout.tree.kind(picture) != _PICTURE:
        return b""
    return _first_source(layout, picture, targets)


def read_player(layout: Layout, player: i64, targets: Targets) -> tuple[bytes, bytes]:
    """The title and the escaped URL of what it plays. The URL is empty if there is none."""
    attributes, tag = layout.attributes, layout.tree.kind(player)
    url = source_url(attributes, player, targets)
    if tag == _IFRAME:
        if not _PLAYERS.match(url):
            return b"", b""
    elif attributes.seek(player, b"autoplay") and not attributes.seek(player, b"controls"):
        return b"", b""  # a moving background
    elif not len(url):
        url = _first_source(layout, player, targets)
    title = (
        layout.attribute(player, b"title").strip()
        or layout.attribute(player, b"aria-label").strip()
    )
    return (title or ("Video" if tag in (_IFRAME, _VIDEO) else "Audio")).encode(), url


def _first_source(layout: Layout, element: i64, targets: Targets) -> bytes:
    for node in range(element + 1, min(layout.tree.after(element), element + _MOST_SOURCES)):
        if layout.tree.kind(node) == _SOURCE:
            url = source_url(layout.attributes, node, targets)
            if len(url):
                return url
    return b""
