"""The tags, classes and attributes by which generators name constructs, as tables.

Supporting another generator usually means one more name here.
"""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64, u8

from ...parser.attributes import Attributes
from ...parser.scanning import SPACE, byte_at, matches, skip_blanks
from ..byte_runs import leading_class, name_hash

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
_LEAD_IN: Final = 1 << 26  # a class that generators put before a telling one


def _by_name(table: dict[int, str]) -> dict[str, int]:
    kinds: dict[str, int] = {}
    for kind, names in table.items():
        for name in names.split():
            kinds[name] = kinds.get(name, 0) | kind
    return kinds


BY_TAG: Final = _by_name(
    {
        READ_CLASS: "aside code details div dl dt figure h3 h4 ol p section span table",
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
_BY_ROLE: Final = _by_name(
    {
        TAB: "tab",
        PANEL: "tabpanel",
        ADMONITION: "doc-notice doc-tip",
        NOTES: "doc-endnotes doc-footnote",
    }
)
BY_ROLE: Final = {name.encode(): kinds for name, kinds in _BY_ROLE.items()}
_BY_CLASS: Final = _by_name(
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
            CodeMirror-measure crayon-nums-content crayon-toolbar gist-meta ttc
            urvanov-syntax-highlighter-nums-content urvanov-syntax-highlighter-toolbar""",
        SIGNATURE_OF_API: """code-header member-signature memproto sig-object tsd-signature
            type-signature""",
        API_ENTRY: "attribute class classmethod data exception function method staticmethod",
        ADMONITION: """admonition admonitionblock alert attention callout caution custom-block
            custom-container danger hint-container important kg-callout-card markdown-alert note
            notecard starlight-aside theme-admonition tip warning""",
        NOTES: """footnote footnote-definition footnote-list footnotes footnotes-list references
            wp-block-footnotes""",
        TAB_SET: "tabbed-set vp-code-group",
        PANEL: "tab-pane",
        _LEAD_IN: "docutils hljs-ln-line info kg-card mjx-chtml notranslate py section sig",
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

_SLOTS: Final = 1 << 14
_KNOWN_STARTS: Final = vec[u8]([0] * _SLOTS)
for _name in _BY_CLASS:
    _KNOWN_STARTS[name_hash(_name.encode(), 0) & (_SLOTS - 1)] = 1


def by_class(attributes: Attributes, element: i64, start: i64) -> i64:
    """What the classes of an element, whose attributes are at `start`, say that it is.

    Generators put their own name first. So unless the first class starts as a known one does, the
    others are not read, which would take longer than writing the page's text.
    """
    at = leading_class(attributes.source, start)
    if not at:
        if not attributes.seek(element, b"class"):
            return 0
        at = attributes.value_start
    if byte_at(attributes.source, at) == SPACE:
        at = skip_blanks(attributes.source, at)
    if not _KNOWN_STARTS[name_hash(attributes.source, at) & (_SLOTS - 1)]:
        return 0
    return by_every_class(attributes, element)


def by_every_class(attributes: Attributes, element: i64) -> i64:
    kinds: i64 = 0
    for name in (attributes.get(element, b"class") or "").split():
        kinds |= _BY_CLASS.get(name, 0)
    return kinds & ~_LEAD_IN


def is_tex_attribute(attributes: Attributes) -> bool:
    if matches(attributes.source, attributes.name_start, b"data-"):
        for name in TEX_ATTRIBUTES:
            if attributes.is_named(name):
                return True
    return False
