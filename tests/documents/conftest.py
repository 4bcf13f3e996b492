import pytest

from scrapy_htmlplain.documents.converter import shared_converter
from scrapy_htmlplain.documents.media_types import document_type


@pytest.fixture
def convert():
    def convert(body, name="", url="https://x.test/file"):
        return shared_converter().parse(body, document_type("", body, name), url)

    return convert
