"""A document past a limit costs only itself."""

import pickle
import sys
from contextlib import closing

import pytest
from support.crawls import run
from support.documents import SENTENCE, pdf_of

from scrapy_htmlplain.documents import converter as module
from scrapy_htmlplain.documents.converter import DocumentConverter
from scrapy_htmlplain.documents.limits import DocumentError, DocumentLimits, Problem
from scrapy_htmlplain.documents.media_types import MARKDOWN, PDF, PLAIN_TEXT


@pytest.mark.parametrize(
    ("limits", "body", "kind", "problem", "message"),
    [
        (DocumentLimits(size=500), pdf_of("a"), PDF, Problem.TOO_LARGE, "more than 500 bytes"),
        (DocumentLimits(size=500), b"&" * 400, PLAIN_TEXT, Problem.TOO_LARGE, "more than 500"),
        (
            DocumentLimits(pages=2),
            pdf_of(*"abc"),
            PDF,
            Problem.TOO_LARGE,
            "3 pages; the limit is 2",
        ),
        (
            DocumentLimits(seconds=0.2),
            b"*a* " * 3_000_000,
            MARKDOWN,
            Problem.TOO_SLOW,
            "0.2 seconds",
        ),
        (
            DocumentLimits(memory=150 << 20),
            b"*a* " * 3_000_000,
            MARKDOWN,
            Problem.DAMAGED,
            "150 MiB",
        ),
    ],
    ids=["size", "size of markup", "pages", "time", "memory"],
)
def test_the_next_document_is_converted(limits, body, kind, problem, message):
    with closing(DocumentConverter(limits=limits)) as converter:
        with pytest.raises(DocumentError, match=message) as caught:
            converter.parse(body, kind)
        assert pickle.loads(pickle.dumps(caught.value)).problem == problem
        assert converter.parse(b"Tides", PLAIN_TEXT).text() == "Tides"


def test_each_future_gets_its_own_document():
    with closing(DocumentConverter(processes=2)) as converter:
        futures = [converter.submit(b"Berth %d" % n, PLAIN_TEXT, f"/{n}") for n in range(20)]
        found = [(future.result().text(), future.result().url) for future in futures]
    assert found == [(f"Berth {n}", f"/{n}") for n in range(20)]


def test_without_the_extra_the_message_names_it(monkeypatch):
    monkeypatch.setattr(module, "_LIBRARIES", ("a_library_that_is_missing",))
    with pytest.raises(DocumentError, match=r"scrapy-htmlplain\[documents\]"):
        module.shared_converter().parse(pdf_of("a"), PDF)
    assert module.shared_converter().parse(b"Tides", PLAIN_TEXT).text() == "Tides"


def test_the_callers_process_never_loads_a_reader(tmp_path):
    (tmp_path / "a.pdf").write_bytes(pdf_of(SENTENCE))
    code = (
        "import sys; from scrapy_htmlplain.saved import read_pages;"
        "print(next(read_pages('a.pdf')).parse().text());"
        "print({'liteparse', 'pypdfium2', 'scrapy'} & set(sys.modules))"
    )
    assert run([sys.executable, "-c", code], tmp_path).stdout == f"{SENTENCE}\nset()\n"
