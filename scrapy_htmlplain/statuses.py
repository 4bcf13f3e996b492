"""What HTTP statuses say about a page."""

from typing import Final

NOT_MODIFIED: Final = 304
GONE_STATUSES: Final = (404, 410)
#: Answers that say more about the server's state than about the page. A later try may succeed.
TRANSIENT_STATUSES: Final = frozenset((408, 425, 429, *range(500, 1000)))
