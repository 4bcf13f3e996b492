"""From PDF to Markdown, beside the library that we build on and markitdown. Start-up is included.

    python benchmarks/documents.py FOLDER [--markitdown PYTHON]

Each side converts the folder's PDF files in one run. Our time includes that of our worker process.
"""

import argparse
import resource
import subprocess
import sys
from pathlib import Path

import pypdfium2

OURS = """
import sys
from scrapy_htmlplain.cli import main
assert main(["convert", "--to", "main_markdown", "--jobs", "1", *sys.argv[1:]]) == 0
"""
LITEPARSE = """
import sys
from liteparse import LiteParse
parser = LiteParse(ocr_enabled=False, quiet=True, output_format="markdown")
for name in sys.argv[1:]:
    print(parser.parse(name).text)
"""
MARKITDOWN = """
import sys
from markitdown import MarkItDown
converter = MarkItDown()
for name in sys.argv[1:]:
    print(converter.convert(name).markdown)
"""


def cpu_seconds(python, code, files):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([python, "-c", code, *files], capture_output=True, check=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--markitdown", metavar="PYTHON", help="also time it, with this Python")
    parser.add_argument("--repeat", type=int, default=3, help="runs; the best counts")
    args = parser.parse_args()
    files = sorted(args.folder.rglob("*.pdf"))
    pages = sum(len(pypdfium2.PdfDocument(file)) for file in files)
    print(f"{len(files)} files, {pages} pages")
    best = {
        name: min(cpu_seconds(sys.executable, code, files) for _ in range(args.repeat))
        for name, code in (("htmlplain", OURS), ("liteparse", LITEPARSE))
    }
    if args.markitdown:  # one run takes as long as many of the others
        best["markitdown"] = cpu_seconds(args.markitdown, MARKITDOWN, files)
    for name, seconds in best.items():
        ratio = seconds / best["htmlplain"]
        print(f"{name:12} {pages / seconds:6.1f} pages a CPU second, in {ratio:5.2f}x our time")


if __name__ == "__main__":
    main()
