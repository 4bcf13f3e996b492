import mimetypes
from pathlib import Path
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.http import Response
from scrapy.responsetypes import responsetypes

BUNDLED_SITE = "http://garden.localhost/"
FOLDER = Path(__file__).resolve().with_name("site")


class BundledSiteMiddleware:
    """Answers for the bundled site from its folder, so that the example runs offline."""

    def process_request(self, request: Request) -> Response | None:
        if not request.url.startswith(BUNDLED_SITE):
            return None
        file = (FOLDER / urlsplit(request.url).path.lstrip("/")).resolve()
        if file.is_dir():
            file /= "index.html"
        if not (file.is_file() and file.is_relative_to(FOLDER)):
            return Response(request.url, status=404)
        content_type = mimetypes.guess_type(file)[0] or "application/octet-stream"
        kind = responsetypes.from_mimetype(content_type)
        return kind(request.url, headers={"Content-Type": content_type}, body=file.read_bytes())
