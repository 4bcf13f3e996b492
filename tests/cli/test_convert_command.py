import csv
import gzip
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from support.crawls import ENVIRONMENT, HTMLPLAIN, htmlplain, run
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from scrapy_htmlplain import from_xexp
from scrapy_htmlplain.cli import main
from scrapy_htmlplain.outputs import OUTPUTS

PAGE = '<!DOCTYPE html><title>Café</title><h1>Menu</h1><p>Crème <a href="b.html">brûlée</a>'
TEXT = "Menu\nCrème brûlée"


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def convert(capsys):
    def convert(*arguments, status=0):
        assert main(["convert", *arguments]) == status
        return capsys.readouterr()

    return convert


def save(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)


def records(text):
    return [json.loads(line) for line in text.splitlines()]


def written(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def warc(*responses, compress=True):
    archive = io.BytesIO()
    writer = WARCWriter(archive, gzip=compress)
    writer.write_record(writer.create_warcinfo_record("test", {}))
    for url, status, headers, body in responses:
        http = StatusAndHeaders(status, list(headers.items()), protocol="HTTP/1.1")
        record = writer.create_warc_record(
            url, "response", io.BytesIO(body), len(body), http_headers=http
        )
        writer.write_record(record)
    return archive.getvalue()


def html_response(url, text):
    return url, "200 OK", {"Content-Type": "text/html"}, f"<p>{text}".encode()


@pytest.mark.parametrize(
    "content",
    [
        PAGE.encode(),
        PAGE.encode("utf-8-sig"),
        PAGE.encode("utf-16"),
        f'<meta charset="windows-1252">{PAGE}'.encode("cp1252"),
        PAGE.replace("><", ">\r\n<").encode(),
        gzip.compress(PAGE.encode(), mtime=0),
    ],
    ids=["utf-8", "bom", "utf-16", "cp1252", "crlf", "gzip"],
)
def test_a_file_however_it_was_saved(convert, content):
    save({"page": content})
    assert convert("page").out == TEXT + "\n"


def test_standard_input():
    assert htmlplain("convert", input=PAGE).stdout == TEXT + "\n"


def test_every_output(convert):
    save({"a.html": PAGE})
    [record] = records(convert("a.html", "--to", ",".join(OUTPUTS), "--url", "https://x.test/").out)
    assert set(record) == {"source", *OUTPUTS}
    assert (record["source"], record["title"]) == ("a.html", "Café")
    assert record["links"][0]["url"] == "https://x.test/b.html"
    assert from_xexp(convert("a.html", "-t", "xexp").out).text() == TEXT
    assert convert("a.html", "-t", "markdown").out.startswith("# Menu\n")


def test_options_reach_the_output(convert):
    save({"a.html": "<p class=ad>Buy</p><pre>при  вет</pre>".encode("koi8-r")})
    options = ["--encoding", "koi8-r", "--exclude", ".ad", "--rules", "classic"]
    assert convert("a.html", *options).out == "при вет\n"


def test_a_folder_gives_its_pages_and_nothing_else(convert):
    save(
        {
            "site/a.HTM": "<p>a",
            "site/deep/b.html.gz": gzip.compress(b"<p>b"),
            "site/view.php?id=1": "<!doctype html><p>c",
            "site/style.css": "p {}",
            "site/README.md": "<p align=center>Not a page",
            "site/._a.html": b"\x00\x05\x16\x07" * 20,
        }
    )
    lines = records(convert("site", "--json", "--url", "https://x.test/docs").out)
    assert [(line["url"], line["plain_text"]) for line in lines] == [
        ("https://x.test/docs/a.HTM", "a"),
        ("https://x.test/docs/view.php%3Fid%3D1", "c"),
        ("https://x.test/docs/deep/b.html.gz", "b"),
    ]


def test_bad_files_are_reported_and_the_rest_converted(convert):
    save({"a.html": "<p>a", "b.html": "%PDF-1.7", "c.gz": gzip.compress(b"<p>c")[:-9], "d": "d"})
    result = convert("a.html", "b.html", "c.gz", "missing\x1b.html", "d", status=1)
    assert result.out == "==> a.html <==\na\n\n==> d <==\nd\n"
    for message in ("b.html: not HTML", "c.gz: Compressed", "missing.html: No such", "3 failed"):
        assert message in result.err


def test_several_processes_keep_the_order():
    save({f"site/{n:03}.html": f"<p>{n}" for n in range(200)} | {"site/100.html": "%PDF-"})
    result = htmlplain("convert", "site", "--json", "-j", "2")
    texts = [record["plain_text"] for record in records(result.stdout)]
    assert texts == [str(n) for n in range(200) if n != 100]
    assert result.returncode == 1


def test_a_file_for_each_page_and_none_overwritten(convert):
    save({"in/a.html": "<p>1", "in/a.htm": "<p>2", "in/a-2.html": "<p>3", "in/b/c.html": "<p>4"})
    convert("in", "-d", "out", "-t", "markdown")
    assert written("out") == {"a-2.md": "3\n", "a.md": "2\n", "a-3.md": "1\n", "b/c.md": "4\n"}


def test_an_output_folder_inside_the_input_is_not_read(convert):
    save({"in/a.html": "<p>a"})
    for _ in range(2):
        convert("in", "-d", "in/out", "-t", "html")
    assert list(written("in/out")) == ["a.html"]


def test_datasets(convert):
    save({"a.html": PAGE, "b.html": "<p>=1+1\u2028two"})
    for name in ("d.jsonl", "d.json", "d.csv", "d.parquet"):
        convert("a.html", "b.html", "-t", "plain_text,xexp", "-O", name)
    datasets = [
        records(Path("d.jsonl").read_text()),
        json.loads(Path("d.json").read_text()),
        list(csv.DictReader(io.StringIO(Path("d.csv").read_text()))),
        pq.read_table("d.parquet").to_pylist(),
    ]
    for rows in datasets:
        assert [row["source"] for row in rows] == ["a.html", "b.html"]
        assert rows[0]["plain_text"] == from_xexp(rows[0]["xexp"]).text() == TEXT
    assert datasets[2][1]["plain_text"].startswith("'=")

    convert("a.html", "-o", "d.jsonl")
    convert("a.html", "-o", "d.parquet")
    assert len(records(Path("d.jsonl").read_text())) == pq.read_table("d.parquet").num_rows == 3


@pytest.mark.parametrize("packing", ["plain", "each record", "whole"])
def test_a_warc_archive(convert, packing):
    zipped = gzip.compress("<p>привет".encode("koi8-r"))
    headers = {
        "Content-Type": "text/html; charset=koi8-r",
        "Content-Encoding": "gzip",
        "Transfer-Encoding": "chunked",
    }
    archive = warc(
        html_response("https://x.test/", "home"),
        ("https://x.test/ru", "200 OK", headers, b"%x\r\n%s\r\n0\r\n\r\n" % (len(zipped), zipped)),
        ("https://x.test/gone", "404 Not Found", {"Content-Type": "text/html"}, b"<p>sorry"),
        ("https://x.test/logo", "200 OK", {"Content-Type": "image/png"}, b"\x89PNG"),
        compress=packing == "each record",
    )
    save({"in/crawl.warc": gzip.compress(archive) if packing == "whole" else archive})
    assert [(r["url"], r["plain_text"]) for r in records(convert("in", "--json").out)] == [
        ("https://x.test/", "home"),
        ("https://x.test/ru", "привет"),
    ]


@pytest.mark.parametrize("compress", [False, True])
@pytest.mark.parametrize("kept", [30, 120, 280, -30])
def test_an_archive_cut_short_is_reported_after_its_whole_pages(convert, compress, kept):
    last = warc(html_response("https://x.test/2", "two " * 50), compress=compress)
    last = last[len(warc(compress=compress)) :]
    whole = warc(html_response("https://x.test/1", "one"), compress=compress)
    save({"a.warc": whole + last[:kept]})
    result = convert("a.warc", status=1)
    assert result.out == "one\n"
    assert "a.warc: " in result.err


def test_an_archives_urls_stay_inside_the_output_folder(convert):
    urls = ["https://x.test/", "https://x.test/../../up.html", "https://x.test/?page=2"]
    save({"a.warc.gz": warc(*[html_response(url, n) for n, url in enumerate(urls)])})
    convert("a.warc.gz", "-d", "out")
    assert written("out") == {
        "x.test/index.txt": "0\n",
        "x.test/up.txt": "1\n",
        "x.test/index-2.txt": "2\n",
    }


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a.html -t text", "choose from url, title, plain_text"),
        ("a.html --encoding nope", "unknown encoding 'nope'"),
        ("a.html --include p[", "p["),
        ("a.html -O a.html", "is an input too"),
        (". -O a.html", "is an input too"),
        ("a.html -t html -d .", "would overwrite the inputs"),
        ("a.html -o old.json", "cannot add to old.json"),
        ("typo.html -O old.json", "typo.html: No such file"),
        ("empty", "found no HTML pages"),
        ("http://127.0.0.1/", "use `htmlplain crawl`"),
    ],
)
def test_refusals_name_the_cause_and_harm_no_file(convert, arguments, message):
    files = {"a.html": PAGE, "old.json": "[1]", "empty/notes.txt": "notes"}
    save(files)
    assert message in convert(*arguments.split(), status=1).err
    assert written(".") == files


def test_a_closed_pipe_ends_it_quietly():
    save({"a.html": PAGE})
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run(
        [*HTMLPLAIN, "convert", "a.html"], stdout=writer, stderr=subprocess.PIPE, env=ENVIRONMENT
    )
    os.close(writer)
    assert result.returncode == 141
    assert b"Error" not in result.stderr


def test_it_starts_without_the_heavy_libraries():
    save({"a.html": PAGE})
    script = (
        "import sys, scrapy_htmlplain.cli as c; c.main(['convert', 'a.html']); print(*sys.modules)"
    )
    loaded = run([sys.executable, "-c", script]).stdout.split()
    assert "Menu" in loaded
    assert not {"scrapy", "twisted", "pyarrow", "warcio", "opensearchpy"} & set(loaded)
