"""How large a page may be. One past a limit raises `PageTooLarge`."""

from typing import Final

# Offsets into the source are 32-bit.
MAX_SOURCE_BYTES: Final = 1_000_000_000
# The default for a page from the web, in a crawl and in `htmlplain explain`.
MAX_PAGE_BYTES: Final = 24 * 1024 * 1024
# Elements, texts, comments, attributes and character references. Each takes as little as two
# bytes of markup, and hundreds in an xexp or a list of links.
MAX_NODES: Final = 2_000_000
# Every relative link and picture repeats the page's URL or its `<base>`.
MAX_REPEATED_URL_CHARS: Final = 64_000_000


class PageTooLarge(ValueError):
    pass


def check_size(size: int) -> None:
    if size > MAX_SOURCE_BYTES:
        raise PageTooLarge(f"the page has {size:,} bytes; the limit is {MAX_SOURCE_BYTES:,}")


def check_nodes(count: int, limit: int) -> None:
    if count > limit:
        raise PageTooLarge(
            f"the page has more than {limit:,} nodes (elements, attributes, texts and references)"
        )


def check_repeated_url(length: int, repeats: int) -> None:
    if length * repeats > MAX_REPEATED_URL_CHARS:
        raise PageTooLarge(
            f"the page has {repeats:,} links and pictures under a URL of {length:,} characters; "
            f"the limit is {MAX_REPEATED_URL_CHARS:,} characters in all"
        )
