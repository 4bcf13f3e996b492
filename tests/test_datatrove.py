"""The extractor step under datatrove's own local executor."""

import json
import sys

import pytest
from datatrove.data import Document as Sample
from support.crawls import run

from scrapy_htmlplain.datatrove import HtmlPlainExtractor

TEXT = "The ferry leaves at dawn and takes two hours to reach the island, if the sea is calm."
HTML = f"<title>Times</title><main><p>{TEXT} <a href=fares>Fares</a><p class=ad>Buy now</main>"


def warc(pages):
    def record(url, html):
        reply = f"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n{html}".encode()
        head = (
            f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Record-ID: <{url}>\r\n"
            f"WARC-Target-URI: {url}\r\nWARC-Date: 2024-05-03T10:42:00Z\r\n"
            f"WARC-Identified-Payload-Type: text/html\r\nContent-Length: {len(reply)}\r\n\r\n"
        )
        return head.encode() + reply + b"\r\n\r\n"

    return b"".join(record(url, html) for url, html in pages.items())


SCRIPT = """
from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.readers import WarcReader
from datatrove.pipeline.writers import JsonlWriter
from scrapy_htmlplain.datatrove import HtmlPlainExtractor

if __name__ == "__main__":
    step = HtmlPlainExtractor(fields=["title"], exclude=".ad", min_chars=50, drop_duplicates="near")
    pipeline = [WarcReader("warcs"), step, JsonlWriter("text", compression=None)]
    LocalPipelineExecutor(pipeline, tasks=2, logging_dir="logs").run()
"""


def test_a_pipeline_in_two_processes(tmp_path):
    (tmp_path / "extract.py").write_text(SCRIPT)
    (tmp_path / "warcs").mkdir()
    for name in "ab":
        pages = {"page": HTML, "copy": HTML, "short": "<p>Hi", "blank": "<img>"}
        pages = {f"https://{name}.example/{path}": html for path, html in pages.items()}
        (tmp_path / f"warcs/{name}.warc").write_bytes(warc(pages))
    result = run([sys.executable, "extract.py"], cwd=tmp_path)
    assert result.returncode == 0, result.stderr

    rows = [json.loads(file.read_text()) for file in sorted(tmp_path.glob("text/*.jsonl"))]
    assert [(row["text"], row["metadata"]["title"], row["metadata"]["url"]) for row in rows] == [
        (f"{TEXT} Fares", "Times", f"https://{name}.example/page") for name in "ab"
    ]
    stats = json.loads((tmp_path / "logs/stats.json").read_text())[1]["stats"]
    counts = [stats[f"dropped_{why}"] for why in ("duplicate", "too_short", "empty")]
    assert counts == [2, 2, 2]


def test_markdown_has_absolute_links_and_a_bad_page_costs_only_itself():
    step = HtmlPlainExtractor("markdown", {"title": "headline"})
    samples = [Sample(None, "bad"), Sample(HTML, "good", metadata={"url": "https://a.example/"})]
    [sample] = step.run(samples)
    assert "[Fares](https://a.example/fares)" in sample.text
    assert sample.metadata["headline"] == "Times"
    assert step.stats["dropped_error"].total == 1
    assert step.extract("<p><b>Hi</b>") == "**Hi**"


@pytest.mark.parametrize(
    "arguments", [{"output": "links"}, {"fields": "titel"}, {"exclude": "p["}, {"min_chars": -1}]
)
def test_a_bad_argument_is_refused_before_any_task_starts(arguments):
    with pytest.raises(ValueError):
        HtmlPlainExtractor(**arguments)
