"""Small model-written pages that state what each field means.

The labelled sets disagree on some of this, and hold few pages as bare as these.
"""

_PROSE = "<p>" + "Work on the harbour wall went on through two summers and one winter. " * 4
_TOP = "<html lang=en><title>The wall | Notes</title>"
_MENU = "<header><a href=/>Notes</a><nav>" + "<a href=/x>Section</a> " * 70 + "</nav></header>"
_LIST = "<p>Stone and lime.</p>" * 60

_TITLES = {
    "<title>Tides - how to read a table</title>": "Tides - how to read a table",
    "<title>Tides: how to read a table | Notes</title>": "Tides: how to read a table",
    "<title>Tides - a guide for sailors - Notes</title>": "Tides - a guide for sailors",
    "<title>Tides</title><h1>Subscribe to our letter</h1>": "Tides",
    "<title>Notes</title><meta property=og:site_name content=Notes><h1>Tides</h1>": "Tides",
    "<title>Notes</title><meta property=og:site_name content=Notes><h2>Neaps</h2>": "Neaps",
    "<title>Notes</title><h1><a href=/>Notes</a></h1><h2>Neaps</h2>": "Neaps",
    "<title>Spring tides | Notes</title><h1><span>Sea</span> Spring tides</h1>": "Spring tides",
    "<h1><span>Spring</span> tides are back</h1>": "Spring tides are back",
    "<h1>Tides</h1><h2 class=title>How to read a table</h2>": "Tides",
}
# The markup after the headline and after the text; the author; the date.
_SIGNATURES = [
    ("<p>By Tom Reed</p>", "", "Tom Reed", ""),
    ("<p>By Tom Reed, 4 May 2023</p>", "", "Tom Reed", "2023-05-04"),
    ("<p>By <a href=t>Tom Reed</a> and <a href=e>Eva Holm</a></p>", "", "Tom Reed, Eva Holm", ""),
    ("<p class=byline>Tom Reed</p>", "", "Tom Reed", ""),
    ("<p><a rel=author href=/t>Tom Reed</a></p>", "", "Tom Reed", ""),
    ("<p><a class=username href=/user/9>tom_r</a></p>", "", "tom_r", ""),
    ("<p>作者：李华</p>", "", "李华", ""),
    ("<p>Harbour Works</p>", "", "", ""),
    ("<p>May 4, 2023</p>", "", "", "2023-05-04"),
    ("<p>The storm came on 31 January 1953.</p>", "", "", ""),
    ("<p>On <time>31 January 1953</time> the sea broke through the wall.</p>", "", "", ""),
    ("<p>By New Year, the sea had broken through the wall.</p>", "", "", ""),
    ("<p>See <i>Harbour Walls</i>, by Eva Holm, for the whole story.</p>", "", "", ""),
    ("<p>31 January 1953</p>", "", "", ""),
    ("<table><tr><th>Opened<td>4 May 1923<tr><th>Length<td>300 m</table>", "", "", ""),
    ("<meta name=date content=2023-05-04>", "", "", "2023-05-04"),
    ("<link rel=canonical href=https://notes.test/2023/05/04/wall>", "", "", "2023-05-04"),
    ("<meta name=author content='Tom Reed'>", "", "Tom Reed", ""),
    ("<meta name=dc.creator content='Tom Reed'>", "", "Tom Reed", ""),
    ("<meta name=author content='Notes Media'><p class=byline>By Tom Reed</p>", "", "Tom Reed", ""),
    ('<script type=application/ld+json>{"@type":"Article","author":"Tom"}</script>', "", "Tom", ""),
    ("", f"{_LIST}<p class=author>Written by Tom Reed</p>", "Tom Reed", ""),
    ("", f"{_LIST}<h2>Author</h2><p>Tom Reed <code>tom@notes.test</code></p>", "Tom Reed", ""),
    ("<ul><li><p><a href=w>Harbour Walls</a>, by Eva Holm</p></ul>", "", "", ""),
    ("", "<p>Author: Tom Reed</p><p>Published: 4 May 2023</p>", "Tom Reed", "2023-05-04"),
    ("<h2>Part</h2><p>Stone.</p>" * 12 + "<p>Author(s): Tom Reed</p>", "", "Tom Reed", ""),
    ("", "<div class=comment><b class=author>Eva Holm</b> <time>2 June 2024</time></div>", "", ""),
    ("", "<aside><a href=x>More on walls</a> <p>By Eva Holm</p><p>2 June 2024</p></aside>", "", ""),
]


def convention_pages() -> list[tuple[str, dict[str, str]]]:
    """Each page's markup, and the right values of some fields."""
    found = [(head + _PROSE, {"title": title}) for head, title in _TITLES.items()]
    for byline, end, author, date in _SIGNATURES:
        body = f"<h1>The wall</h1>{byline}{_PROSE * 2}</p>{end}"
        for page in (_TOP + body, f"{_TOP}{_MENU}<article>{body}</article>"):
            found.append((page, {"author": author, "published": date}))
    return found
