"""The dataset writer: every format and compression, the lock, and all or nothing."""

import json
import os
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from support.crawls import ENVIRONMENT, run
from support.datasets import FIELDS, page_row, read_urls, write_dataset

from scrapy_htmlplain.datasets.formats.appending import OldFile
from scrapy_htmlplain.datasets.targets import DatasetError, Target
from scrapy_htmlplain.datasets.writer import DatasetWriter
from scrapy_htmlplain.ledger.baseline import Baseline, OldDataset

APPENDABLE = ["d.jsonl", "d.CSV", "d.parquet", "d.jsonl.gz", "d.csv.BZ2", "d.jl.xz", "d.csv.zst"]
NAMES = [*APPENDABLE, "d.json", "d.xml.gz"]
PRELUDE = """
from scrapy_htmlplain.datasets.targets import DatasetError, Target
from scrapy_htmlplain.datasets.writer import DatasetWriter
"""


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize(
    ("text", "name", "kind", "path"),
    [
        ("a.NDJSON.Gz", "a.NDJSON.Gz", "jsonl", "a.NDJSON.Gz"),
        ("a.data:CSV", "a.data", "csv", "a.data"),
        ("12:30.xml", "12:30.xml", "xml", "12:30.xml"),
        ("file:///a%20b.json", "/a b.json", "json", "/a b.json"),
        ("-", "standard output", "jsonl", None),
        ("-:csv", "standard output", "csv", None),
        ("/dev/stdout:xml", "standard output", "xml", None),
        (os.devnull, os.devnull, "jsonl", None),
        ("ftp://me:p@s/s@127.0.0.1/a.csv", "ftp://127.0.0.1/a.csv", "csv", None),
    ],
)
def test_targets(text, name, kind, path):
    target = Target.parse(text)
    assert (target.name, target.format, target.path) == (name, kind, path and Path(path))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("d.txt", "format is unknown"),
        ("-:yaml", "format is unknown"),
        ("d.parquet.gz", "compressed already"),
        ("d.jsonl.zip", "end its name with .gz"),
        ("%(time)s.jsonl", "placeholders"),
        ("folder.csv", "it is a folder"),
        ("file/d.csv", "Not a directory"),
        ("x" * 300 + ".csv", "too long"),
        ("nope://me:secret@127.0.0.1/d.csv", "no storage for nope"),
        ("ftp://me:secret/x@127.0.0.1/d.csv", "malformed"),
    ],
)
def test_what_cannot_be_written_is_refused_at_once(text, message):
    Path("folder.csv").mkdir()
    Path("file").touch()
    with pytest.raises(DatasetError, match=message) as caught:
        DatasetWriter(Target.parse(text), FIELDS)
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize("name", NAMES)
def test_the_old_file_stays_until_the_new_one_is_published(name):
    write_dataset(name, "a", "b")
    before = files()
    writer = DatasetWriter(Target.parse(name), FIELDS)
    writer.write(page_row("c"))
    partial = writer.abandon()
    assert files()[name] == before[name]
    assert read_urls(partial, name) == ["c"]
    assert write_dataset(name, "d").abandon() is None
    assert (read_urls(name), list(files())) == (["d"], [name])


@pytest.mark.parametrize("name", NAMES)
def test_no_rows(name):
    assert DatasetWriter(Target.parse(name), FIELDS).abandon() is None
    assert not files()
    write_dataset(name)
    assert read_urls(name) == []


@pytest.mark.parametrize("name", APPENDABLE)
def test_appending_is_all_or_nothing(name):
    for urls in (["a"], [], ["b", "c"]):
        write_dataset(name, *urls, append=True)
    writer = DatasetWriter(Target.parse(name, append=True), FIELDS)
    writer.write(page_row("d"))
    assert read_urls(writer.abandon(), name) == ["a", "b", "c", "d"]
    assert read_urls(name) == ["a", "b", "c"]


@pytest.mark.parametrize("name", NAMES)
def test_old_urls(name, monkeypatch):
    def old_urls():
        writer = DatasetWriter(Target.parse(name), FIELDS)
        writer.abandon()
        file = OldFile(Path(name), writer.target.compression)
        baseline = Baseline(OldDataset(file, writer.target.format, writer.columns))
        return [url for url, _, _ in baseline.pages()]

    monkeypatch.setattr("scrapy_htmlplain.datasets.reading._BLOCK_CHARS", 20)
    assert old_urls() == []
    write_dataset(name, "a", "é", "c")
    assert old_urls() == ["a", "é", "c"]
    Path(name).write_bytes(b"\xff no dataset")
    assert old_urls() == []


def test_rows_that_another_program_added_meanwhile_are_not_replaced():
    write_dataset("d.jsonl", "a")
    writer = DatasetWriter(Target.parse("d.jsonl", append=True), FIELDS)
    writer.write(page_row("b"))
    with Path("d.jsonl").open("a") as file:
        file.write('{"url": "theirs"}\n')
    with pytest.raises(DatasetError, match="changed by another program"):
        writer.publish()
    assert read_urls(writer.abandon(), "d.jsonl") == ["a", "b"]
    assert read_urls("d.jsonl") == ["a", "theirs"]


def test_a_second_writer_is_refused_until_the_first_is_killed():
    write_dataset("d.jsonl", "a")
    Path("link.jsonl").symlink_to("d.jsonl")
    script = f"""{PRELUDE}
writer = DatasetWriter(Target.parse("d.jsonl"), {{}})
writer.write({{"url": "x" * 10**6}})
print(flush=True)
input()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], env=ENVIRONMENT, **pipes) as first:
        first.stdout.readline()
        with pytest.raises(DatasetError, match="another run is writing"):
            write_dataset("link.jsonl", "b")
        first.send_signal(signal.SIGKILL)
    write_dataset("link.jsonl", "c", append=True)
    assert read_urls("d.jsonl") == ["a", "c"]
    assert Path("link.jsonl").is_symlink()
    assert sorted(files()) == ["d.jsonl", "link.jsonl"]


def test_a_full_disk_is_an_error_and_leaves_the_old_files():
    names = ["d.jsonl", "d.csv.gz", "d.parquet"]
    for name in names:
        write_dataset(name, "a")
    before = files()
    script = f"""{PRELUDE}
import os, resource
resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))
for name in {names}:
    for append in (False, True):
        writer = DatasetWriter(Target.parse(name, append), {{"url": "url"}})
        try:
            for _ in range(2000):
                writer.write({{"url": os.urandom(200).hex()}})
            writer.publish()
        except DatasetError as error:
            print(str(error).endswith("File too large"), writer.abandon())
"""
    result = run([sys.executable, "-B", "-c", script])
    assert (result.stdout, result.stderr) == ("True None\n" * 6, "")
    assert files() == before


def test_permissions_are_kept():
    write_dataset("d.csv", "a")
    Path("d.csv").chmod(0o600)
    write_dataset("d.csv", "b")
    assert stat.S_IMODE(Path("d.csv").stat().st_mode) == 0o600


def test_a_pipe_stays_a_pipe():
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    write_dataset("pipe", "a")
    assert json.loads(os.read(reader, 10_000))["url"] == "a"
    os.close(reader)
    assert Path("pipe").is_fifo()


def test_a_descriptor_is_written_to_and_not_replaced():
    with Path("log").open("a") as file:
        print('{"url": "a"}', file=file, flush=True)
        write_dataset(f"/dev/fd/{file.fileno()}", "b")
    assert read_urls("log", "d.jsonl") == ["a", "b"]


def test_a_terminal_gets_no_controls():
    screen, terminal = os.openpty()
    write_dataset(f"{os.ttyname(terminal)}:csv", "\x1b[2J\x9b")
    shown = b""
    while b"2J" not in shown:
        shown += os.read(screen, 10_000)
    assert rb"\u001b[2J\u009b" in shown
    with pytest.raises(DatasetError, match="terminal"):
        write_dataset(f"{os.ttyname(terminal)}:parquet")
    os.close(screen)
    os.close(terminal)


def test_scrapys_options():
    options = {"fields_to_export": {"url": "Adresse"}, "encoding": "utf-16", "indent": 4}
    write_dataset("d.json", "é", "b", **options)
    expected = '[\n{\n    "Adresse": "é"\n},\n{\n    "Adresse": "b"\n}\n]'
    assert Path("d.json").read_text("utf-16") == expected
