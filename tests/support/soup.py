"""Pieces of markup, right and wrong, to be strung together at random."""

from hypothesis import strategies as st

TAGS = """
    a b body br button caption col dd details dialog div dl dt font form h1 h2 head html i iframe
    img input li main math mi nav noscript o:p ol optgroup option p plaintext pre rt ruby script
    select span style svg table tbody td template textarea th title tr ul x-y foreignObject
""".split()  # noqa: SIM905
ODDMENTS = [
    *("<", ">", "</", "/>", "<!--", "-->", "<![CDATA[", "]]>", "<?", "<!DOCTYPE html>", "<!"),
    *(
        "&",
        "&amp;",
        "&lt",
        "&copy",
        "&eacute;",
        "&#",
        "&#65;",
        "&#x110000;",
        "&#13;",
        "&nbsp;",
        ";",
    ),
    *(" ", "\n", "\r\n", "\r", "\t", "\0", "\x1b", "\xad", "\u2003", "\uffff", "\ud800", "\ufeff"),
    *('"', "'", "=", "word", "Two words.", "語。", "*", "`", "|", "¶", "1."),
    *("<p ", "<a href=", '<a href="#x">', "<div hidden>", '<h2 id="x" class=x>', " x:y=1 ", " @ "),
    *('<b style="white-space:pre">', "<td colspan=3>", '<img src="i" alt="a">', "<ol start=7>"),
]
PIECES = [f"<{tag}>" for tag in TAGS] + [f"</{tag}>" for tag in TAGS] + ODDMENTS

soups = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)
