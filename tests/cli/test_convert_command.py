import bz2
import csv
import gzip
import io
import json
import lzma
import os
import random
import signal
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from support.archives import html_response, warc
from support.crawls import ENVIRONMENT, HTMLPLAIN, htmlplain, run
from support.datasets import read_rows
from support.documents import docx_of, pdf_of

from scrapy_htmlplain import from_xexp
from scrapy_htmlplain.cli import main
from scrapy_htmlplain.outputs import OUTPUTS
from scrapy_htmlplain.search import open_index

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


@pytest.mark.parametrize(
    "content",
    [
        PAGE.encode(),
        PAGE.encode("utf-8-sig"),
        PAGE.encode("utf-16"),
        f'<meta charset="windows-1252">{PAGE}'.encode("cp1252"),
        PAGE.replace("><", ">\r\n<").encode(),
        gzip.compress(PAGE.encode(), mtime=0),
        bz2.compress(PAGE.encode()),
        lzma.compress(PAGE.encode()),
    ],
    ids=["utf-8", "bom", "utf-16", "cp1252", "crlf", "gzip", "bz2", "xz"],
)
def test_a_file_however_it_was_saved(convert, content):
    save({"page": content})
    assert convert("page").out == TEXT + "\n"


def test_standard_input():
    assert htmlplain("convert", input=PAGE).stdout == TEXT + "\n"


def test_every_output(convert):
    save({"a.html": PAGE})
    outputs = OUTPUTS.keys() - {"embedded_chunks"}  # which needs a model
    [record] = records(convert("a.html", "--to", ",".join(outputs), "--url", "https://x.test/").out)
    assert set(record) == {"source", *outputs}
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
    save({"a.html": "<p>a", "b.html": "GIF89a", "c.gz": gzip.compress(b"<p>c")[:-9], "d": "d"})
    result = convert("a.html", "b.html", "c.gz", "missing\x1b.html", "d", status=1)
    assert result.out == "==> a.html <==\na\n\n==> d <==\nd\n"
    for message in ("b.html: not HTML", "c.gz: it is cut", "missing.html: No such", "3 failed"):
        assert message in result.err


def test_several_processes_keep_the_order():
    save({f"site/{n:03}.html": f"<p>{n}" for n in range(200)} | {"site/100.html": "GIF89a"})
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


def test_an_archive_gives_status_and_time_and_counts_what_it_skips(convert):
    responses = [
        html_response("https://x.test/", "home"),
        ("https://x.test/gone", "404 Not Found", {"Content-Type": "text/html"}, b"<p>sorry"),
        ("https://x.test/part", "206 Partial", {"Content-Type": "text/html"}, b"<p>ha"),
    ]
    save({"in/a.warc.gz": warc(*responses), "in/b.css": "p {}", "in/.git/c.html": "<p>c"})
    result = convert("in", "-t", "status,fetched_at", "-O", "d.parquet")
    [row] = read_rows("d.parquet")
    assert (row["status"], row["fetched_at"]) == (200, "2024-05-06T07:08:09Z")
    skipped = "1 with an error or a redirect, 1 incomplete in the archive, 1 not HTML, 1 hidden"
    assert f"converted 1 page(s); skipped {skipped}" in result.err
    assert convert("in", "-t", "status").out == "200\n"


@pytest.mark.parametrize("compress", [False, True])
def test_several_processes_share_an_archive(convert, monkeypatch, compress):
    monkeypatch.setattr("scrapy_htmlplain.saved.warc._SLICE_BYTES", 500)
    monkeypatch.setattr("scrapy_htmlplain.cli.convert.workers.LARGEST_SLICE", 3000)
    responses = [html_response(f"https://x.test/{n}", n) for n in range(30)]
    inner = warc(*[html_response("https://x.test/in", "inner")] * 20, compress=compress)
    noise = random.Random(1).randbytes(5000)
    for body in (inner, noise):
        responses.insert(10, ("https://x.test/file", "200 OK", {"Content-Type": "font/x"}, body))
    save({"a.warc": warc(*responses, compress=compress, level=0)})
    lines = records(convert("a.warc", "a.warc", "--json", "-j", "2").out)
    assert [line["plain_text"] for line in lines] == [str(n) for n in range(30)] * 2


@pytest.mark.parametrize(
    ("arguments", "is_replaced"),
    [
        ("a.html a.html bad.html", True),
        ("a.html bad.html worse.html", False),
        ("a.html a.html typo", False),
        ("a.html a.html cut.warc", False),
        ("a.html typo --accept-loss", True),
    ],
)
def test_a_run_that_mostly_failed_leaves_the_old_dataset(convert, arguments, is_replaced):
    cut = warc(html_response("https://x.test/", "words"))[:-30]
    save({"a.html": PAGE, "bad.html": "%PDF-", "cut.warc": cut, "d.jsonl": '{"source":"old"}\n'})
    save({"worse.html": "%PDF-"})
    result = convert(*arguments.split(), "-O", "d.jsonl", status=1)
    assert read_rows("d.jsonl")[0]["source"] == ("a.html" if is_replaced else "old")
    if not is_replaced:
        assert "d.jsonl.partial" in result.err
        assert read_rows("d.jsonl.partial", "d.jsonl")[0]["source"] == "a.html"


def test_a_panic_costs_only_its_page(convert, monkeypatch):
    class Panic(BaseException):
        pass

    def title(document, _):
        if document.text() == "bad":
            raise Panic
        return "fine"

    monkeypatch.setitem(OUTPUTS, "title", title)
    save({"a.html": "<p>bad", "b.html": "<p>good"})
    result = convert("a.html", "b.html", "-t", "title", status=1)
    assert (result.out, "a.html: Panic" in result.err) == ("fine\n", True)


@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 143), (signal.SIGKILL, -9)])
def test_a_stopped_run_leaves_the_old_file_and_no_lock(convert, number, status):
    save({f"in/{n}.html": "<p>a" for n in range(400)} | {"d.jsonl": "{}\n"})
    os.mkfifo("slow")
    command = [*HTMLPLAIN, "convert", "in", "slow", "-j", "2", "-O", "d.jsonl"]
    process = subprocess.Popen(command, stderr=subprocess.PIPE, env=ENVIRONMENT)
    with Path("slow").open("wb"):
        process.send_signal(number)
        errors = process.communicate(timeout=60)[1]  # which waits for the workers too
    assert (process.returncode, read_rows("d.jsonl")) == (status, [{}])
    assert (b"d.jsonl.partial" in errors) == (number == signal.SIGTERM)
    convert("in/1.html", "-O", "d.jsonl")
    assert sorted(path.name for path in Path().iterdir()) == ["d.jsonl", "in", "slow"]


@pytest.mark.parametrize(
    "arguments",
    [
        "s/sub -t html -d s",
        "s -t html -d s/sub",
        "s -d s",
        "s -O s/a.txt",
        "s -O link",
        "s -o hard",
        "s -O elsewhere.txt",
        "s/a.html.partial -O s/a.html",
    ],
)
def test_no_input_is_written_over(convert, arguments):
    names = ["s/a.html", "s/sub/a.html", "s/sub/b.html", "s/sub/sub/b.html", "s/a.txt"]
    files = {n: f"<!doctype html><p>{n}" for n in [*names, "elsewhere.txt", "s/a.html.partial"]}
    save(files)
    Path("link").symlink_to("s/a.html")
    Path("hard").hardlink_to("s/a.html")
    Path("s/far.html").symlink_to("../elsewhere.txt")
    assert "is an input too" in convert(*arguments.split(), status=1).err
    inputs = [name for name in files if name.startswith(arguments.split()[0])]
    assert all(Path(name).read_text() == files[name] for name in [*inputs, "elsewhere.txt"])


def test_standard_input_is_not_written_over():
    save({"a.html": PAGE})
    with Path("a.html").open() as file:
        assert "is an input too" in htmlplain("convert", "-O", "a.html", stdin=file).stderr
    assert Path("a.html").read_text() == PAGE


def test_its_own_output_in_the_folder_is_no_input(convert):
    save({"in/a.html": "<p>a"})
    for _ in range(2):
        assert "skipped" not in convert("in", "-O", "in/all.txt.gz").err
    assert gzip.decompress(Path("in/all.txt.gz").read_bytes()) == b"a\n"


def test_filters_and_selectors_that_never_matched(convert):
    rules = '{"x.test": {"exclude": [".ad", ".typo"]}}'
    pages = {"in/a.html": "<p>same words<p class=ad>Buy", "in/b.html": "<p>same words"}
    save(pages | {"in/c.html": "<p>tiny", "rules.json": rules})
    options = "--url https://x.test/ --site-rules rules.json --drop-duplicates exact --min-chars 5"
    result = convert("in", *options.split())
    assert result.out == "same words\n"
    assert "dropped 1 duplicate(s), 1 too short" in result.err
    assert "'.typo' for x.test matched on no page" in result.err
    assert "'.ad'" not in result.err


def test_an_index_follows_its_folder(convert):
    def found():
        with open_index("site.db") as index:
            return sorted(hit.url.removeprefix("https://x.test/") for hit in index.search("ferry"))

    save({f"in/{n}.html": f"<p>ferry number {n}" for n in range(7)})
    save({"in/0.html": "<meta name=robots content=noindex><p>ferry"})
    command = ["in", "--index", "site.db", "--url", "https://x.test/"]
    assert convert(*command).out == ""
    Path("in/1.html").unlink()
    assert "0 written, 5 unchanged, 1 removed" in convert(*command).err
    for n in (2, 3, 4):
        Path(f"in/{n}.html").unlink()
    assert "--accept-loss" in convert(*command, status=1).err
    assert len(found()) == 5
    convert(*command, "--accept-loss")
    assert found() == ["5.html", "6.html"]
    convert("in/5.html", "--index", "site.db")
    assert Path("in/5.html").resolve().as_uri() in found()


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
        ("a.html -t text", "choose from url, "),
        ("a.html --encoding nope", "unknown encoding 'nope'"),
        ("a.html --include p[", "p["),
        ("a.html -O a.html", "is an input too"),
        (". -O a.html", "is an input too"),
        ("a.html -t html -d .", "would overwrite the inputs"),
        ("a.html -o old.json", "cannot add to old.json"),
        ("typo.html -O old.json", "typo.html: No such file"),
        ("a.html -t embedded_chunks", "needs a model"),
        ("a.html --embed model", "needs an index"),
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
    assert not {"scrapy", "twisted", "pyarrow", "opensearchpy"} & set(loaded)


def test_documents_on_several_cores_and_a_bad_one_costs_only_itself():
    papers = {"in/a.pdf": pdf_of("Mooring"), "in/b.pdf": pdf_of("Fees", encrypt="secret")}
    save(
        papers | {"in/c.docx": docx_of("Leave"), "in/d.markdown": "*Fuel*", "in/e.html": "<p>Home"}
    )
    assert "4 document(s), which --documents converts" in htmlplain("convert", "in").stderr
    for _ in range(2):  # the second run must not take the first one's files for documents
        result = htmlplain(
            "convert", "in", "--documents", "-t", "markdown", "-d", "in/out", "-j", "2"
        )
        assert result.returncode == 1
        assert "b.pdf: the PDF is locked with a password" in result.stderr
        written = {path.name: path.read_text().strip() for path in Path("in/out").iterdir()}
        assert written == {"a.md": "Mooring", "c.md": "Leave", "d.md": "*Fuel*", "e.md": "Home"}


def test_a_named_markdown_file_is_read_as_markdown_and_never_written_over(convert):
    save({"a.md": "Title\n=====\n\n* one\n* two\n"})
    assert convert("a.md", "-t", "markdown").out == "# Title\n\n- one\n- two\n"
    assert "is an input too" in convert("a.md", "-t", "markdown", "-d", ".", status=1).err
    assert Path("a.md").read_text().startswith("Title\n=")
