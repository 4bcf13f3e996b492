"""WARC archives as warcio writes them."""

import gzip
import io

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter


def record(url, status, headers, body, **warc_headers):
    archive = io.BytesIO()
    writer = WARCWriter(archive, gzip=False)
    writer.write_record(
        writer.create_warc_record(
            url,
            "response",
            io.BytesIO(body),
            len(body),
            http_headers=StatusAndHeaders(status, list(headers.items()), protocol="HTTP/1.1"),
            warc_headers_dict={
                "WARC-Date": "2024-05-06T07:08:09Z",
                "WARC-Record-ID": "<urn:test>",
                **warc_headers,
            },
        )
    )
    return archive.getvalue()


def warc(*responses, compress=True, level=6):
    records = [record(*response) for response in responses]
    return b"".join(gzip.compress(each, level, mtime=0) if compress else each for each in records)


def html_response(url, text):
    return url, "200 OK", {"Content-Type": "text/html"}, f"<p>{text}".encode()
