"""Records what Chromium shows of each page, as the reference for plain text.

    python benchmarks/browser_text.py SET... [--every N]

It writes `document.body.innerText`, unedited, to `SET/inner-text/NAME.txt`, and skips pages that
have one. Scripts and style sheets are off, as no converter reads them, and nothing is fetched.
"""

import sys
from pathlib import Path

from corpus import read_arguments

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.shown_words import offline_browser, open_empty_page

PAGES_A_TAB = 50  # bounds the browser's memory
INNER_TEXT = """html => {
    document.open(), document.write(html), document.close();
    return document.body?.innerText ?? "";
}"""


def main():
    pages = [page for pages in read_arguments(__doc__).sets.values() for page in pages]
    pages = [page for page in pages if not page.inner_text_file.exists()]
    with offline_browser() as context:
        for start in range(0, len(pages), PAGES_A_TAB):
            with context.new_page() as tab:
                open_empty_page(tab)
                for page in pages[start : start + PAGES_A_TAB]:
                    text = tab.evaluate(INNER_TEXT, page.html)
                    page.inner_text_file.parent.mkdir(exist_ok=True)
                    page.inner_text_file.write_bytes(text.encode(errors="replace"))
        print(f"{len(pages)} pages read by Chromium {context.browser.version}")


if __name__ == "__main__":
    main()
