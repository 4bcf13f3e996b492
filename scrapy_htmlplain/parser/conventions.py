"""The tags, classes and attributes by which generators name constructs, as tables.

Supporting another generator usually means one more name here. `render/constructs` reads the
elements; the parser only marks those whose class may be in these tables, while it has it at hand.
"""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64, u8, u64

from .scanning import (
    APOSTROPHE,
    GREATER,
    near_below,
    near_equal,
    slot_of,
    stops_in,
    word_at,
)

# What an element can be. Its reader has the last word.
TYPESET: Final = 1  # a formula as a program drew it, with its source in or beside it
MATH: Final = 1 << 1  # holds TeX, or a picture of it
DISPLAYED: Final = 1 << 2  # beside either of those
CARRIES_TEX: Final = 1 << 3  # in an attribute
CODE_LINES: Final = 1 << 4  # code, if it holds lines
CODE: Final = 1 << 5  # code, if it has several lines of text
LINE: Final = 1 << 6
EDITOR_PART: Final = 1 << 7  # never a part of the code
SIGNATURE_OF_API: Final = 1 << 8
API_ENTRY: Final = 1 << 9  # a `dl` whose terms are signatures
ADMONITION: Final = 1 << 10
NOTES: Final = 1 << 11
TAB_SET: Final = 1 << 12  # holds labels and, in the same order, panels
TAB: Final = 1 << 14
PANEL: Final = 1 << 15
CONTROLS: Final = 1 << 16  # names an element that it folds or unfolds
FOLDED: Final = 1 << 17  # hidden by an attribute
KEEPS_LINES: Final = 1 << 18  # by its style
MATHML: Final = 1 << 19
SCRIPT: Final = 1 << 20
PICTURE: Final = 1 << 21
RAISED: Final = 1 << 22  # or lowered
PREFORMATTED: Final = 1 << 23
CODE_TAG: Final = 1 << 24
READ_CLASS: Final = 1 << 25  # of a tag that generators give their names to
LEAD_IN: Final = 1 << 26  # a class that generators put before a telling one


def _by_name(table: dict[int, str]) -> dict[bytes, int]:
    kinds: dict[bytes, int] = {}
    for kind, names in table.items():
        for name in names.encode().split():
            kinds[name] = kinds.get(name, 0) | kind
    return kinds


BY_TAG: Final = _by_name(
    {
        READ_CLASS: "aside details div dl dt figure h3 h4 img ol p section span table",
        MATHML: "math m:math mml:math",
        TYPESET: "mjx-container",
        MATH: "d-math math-renderer tex-math",
        SCRIPT: "script",
        PICTURE: "img",
        RAISED: "sub sup",
        PREFORMATTED: "listing plaintext pre xmp",
        CODE_TAG: "code",
    }
)
BY_ROLE: Final = _by_name(
    {
        TAB: "tab",
        PANEL: "tabpanel",
        ADMONITION: "doc-notice doc-tip",
        NOTES: "doc-endnotes doc-footnote",
    }
)
BY_CLASS: Final = _by_name(
    {
        TYPESET: """katex katex-display mwe-math-element MathJax MathJax_CHTML MathJax_Display
            MathJax_MathML MathJax_Preview MathJax_SVG MathJax_SVG_Display MJXc-display""",
        MATH: """arithmatex equation formula formulaDsp formulaInl katex-eq latex math math-block
            math-container math-display math-inline math-tex mathjax mwe-math-fallback-image-display
            mwe-math-fallback-image-inline mwe-math-fallback-source-display
            mwe-math-fallback-source-inline ql-formula ql-img-displayed-equation
            ql-img-inline-formula tex wp-katex-eq ztext-math""",
        DISPLAYED: """display formulaDsp js-display-math katex-display math-block math-display
            MathJax_Display MathJax_SVG_Display MJXc-display mwe-math-element-block
            mwe-math-fallback-image-display mwe-math-fallback-source-display
            ql-img-displayed-equation""",
        CODE_LINES: """ace_text-layer cm-content code code-block codeblock CodeMirror-code
            crayon-pre fragment highlight hljs js-file-line-container ql-code-block-container
            react-code-lines syntaxhighlighter urvanov-syntax-highlighter-pre view-lines""",
        CODE: "code-block codeblock hljs programlisting sourceCode w3-code",
        LINE: """ace_line blob-code cm-line code-line codeline CodeMirror-line crayon-line ec-line
            gatsby-highlight-code-line giallo-l highlight-line hljs-ln-code line
            ql-code-block react-file-line
            token-line urvanov-syntax-highlighter-line view-line""",
        EDITOR_PART: """ace_gutter cm-gutters CodeMirror-gutter-wrapper CodeMirror-gutters
            CodeMirror-measure crayon-nums-content crayon-toolbar gist-meta
            ttdeci ttdef ttdoc ttname twoslash-popup-container
            urvanov-syntax-highlighter-nums-content urvanov-syntax-highlighter-toolbar""",
        SIGNATURE_OF_API: """deffn deffnx deftp deftypefn deftypefnx deftypevr defvr
            member-signature memproto sig-object tsd-signature type-signature""",
        API_ENTRY: """attribute class classmethod data def exception function method
            staticmethod""",
        ADMONITION: """admonition admonitionblock alert attention callout caution custom-block
            custom-container danger hint-container important kg-callout-card markdown-alert note
            notecard starlight-aside theme-admonition tip warning""",
        NOTES: """footnote footnote-definition footnote-list footnotes footnotes-list references
            wp-block-footnotes""",
        TAB_SET: "tabbed-set vp-code-group",
        PANEL: "tab-pane",
        LEAD_IN: "docutils hljs-ln-line info kg-card mjx-chtml py section sig",
    }
)
TEX_ATTRIBUTES: Final = [
    b"data-latex",
    b"data-tex",
    b"data-math",
    b"data-formula",
    b"data-equation",
    b"data-equation-content",
]

_LAST_BYTE: Final[u64] = 1 << 63
_SLOT_BITS: Final = 16
_KNOWN_STARTS: Final = vec[u8]([0] * (1 << _SLOT_BITS >> 3))  # a bit for each slot


def _slot(source: bytes, at: i64) -> i64:
    """By the first seven bytes of a name, or by a shorter name and no more."""
    word = word_at(source, at)
    stops = stops_in(word, near_below(word, APOSTROPHE + 1) | near_equal(word, GREATER))
    # The bits below the first stop; with no stop, all but the last byte's. No branch is needed.
    stops |= _LAST_BYTE
    return slot_of(word & ((~stops & (stops - 1)) >> 7), _SLOT_BITS)


def _fill_known_starts() -> None:
    for name in [*BY_CLASS, b""]:  # the last for a value that starts with a space
        slot = _slot(name, 0)
        _KNOWN_STARTS[slot >> 3] |= u8(1 << (slot & 7))


_fill_known_starts()


def may_be_known_class(source: bytes, at: i64) -> bool:
    """Generators put their own name first, so the parser asks this of the first class alone."""
    slot = _slot(source, at)
    index = slot >> 3  # a plain index lets mypyc skip reference counting
    return i64(_KNOWN_STARTS[index]) >> (slot & 7) & 1 != 0
