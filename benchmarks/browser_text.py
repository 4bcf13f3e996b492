"""Records what Chromium shows of each page, as the reference for plain text.

    python benchmarks/browser_text.py SET... [--every N]

It writes `document.body.innerText`, unedited, to `SET/inner-text/NAME.txt`, and skips pages that
have one. Scripts and style sheets are off, as no converter reads them, and nothing is fetched.
"""

import shutil

from playwright.sync_api import sync_playwright

from corpus import read_arguments

ADDRESS = "http://page.invalid/"
HEADERS = {
    "Content-Type": "text/html; charset=utf-8",
    # The sandbox also keeps a `meta` refresh from leaving the page.
    "Content-Security-Policy": "sandbox; default-src 'none'; style-src-attr 'unsafe-inline'",
}
NO_NETWORK = ["--host-resolver-rules=MAP * ~NOTFOUND", "--disable-background-networking"]
PAGES_A_TAB = 50  # bounds the browser's memory
INNER_TEXT = """html => {
    document.open(), document.write(html), document.close();
    return document.body?.innerText ?? "";
}"""


def open_empty_page(tab):
    """Its policy holds for whatever is written into it, which is far faster than loading each."""
    tab.route("**/*", lambda route: route.abort())
    tab.route(ADDRESS, lambda route: route.fulfill(body="", headers=HEADERS))
    tab.goto(ADDRESS)


def main():
    pages = [page for pages in read_arguments(__doc__).sets.values() for page in pages]
    pages = [page for page in pages if not page.inner_text_file.exists()]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=NO_NETWORK
        )
        context = browser.new_context(java_script_enabled=False, offline=True)
        for start in range(0, len(pages), PAGES_A_TAB):
            with context.new_page() as tab:
                open_empty_page(tab)
                for page in pages[start : start + PAGES_A_TAB]:
                    text = tab.evaluate(INNER_TEXT, page.html)
                    page.inner_text_file.parent.mkdir(exist_ok=True)
                    page.inner_text_file.write_bytes(text.encode(errors="replace"))
        print(f"{len(pages)} pages read by Chromium {browser.version}")


if __name__ == "__main__":
    main()
