"""Makes `/#/guide` and `/#/api` two requests. Scrapy's fingerprint leaves out every fragment."""

from hashlib import sha1

from scrapy import Request
from scrapy.utils.request import RequestFingerprinter

from scrapy_htmlplain.urls import route_of


class RouteFingerprinter(RequestFingerprinter):
    def fingerprint(self, request: Request) -> bytes:
        usual = super().fingerprint(request)
        route = route_of(request.url)
        return sha1(usual + route.encode()).digest() if route else usual
