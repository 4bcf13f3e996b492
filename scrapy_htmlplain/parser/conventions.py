"""The tags, classes and attributes by which generators name constructs, as tables.

Supporting another generator usually means one more name here. `render/constructs` reads the
elements; the parser only marks those with a class that may be in these tables.
"""

from typing import Final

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
CODE_TOOLTIP: Final = 1 << 13  # hidden only inside a block of code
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
OFF_SCREEN: Final = 1 << 26  # words for screen readers
TOOLTIP: Final = 1 << 27
EDIT_LINK: Final = 1 << 28  # of a wiki's section
EMOJI: Final = 1 << 29
FIGURE: Final = 1 << 30
INSERTION: Final = 1 << 31
HAS_ROLE: Final = 1 << 32  # one that stands for a tag
WORD_ITEM: Final = 1 << 33  # a paragraph that Word shows as an item of a list
EDITOR_LIST: Final = 1 << 34  # a list or an item whose nesting or state is in its attributes
INLINE_PAGE: Final = 1 << 35  # an `iframe` with `srcdoc`
NO_TEX: Final = 1 << 36  # MathJax leaves its text alone
# Classes of these kinds count on any tag, and the others only on a tag with `READ_CLASS`.
ON_ANY_TAG: Final = OFF_SCREEN | EDIT_LINK | EDITOR_LIST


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
        FIGURE: "figure",
        INSERTION: "ins",
    }
)
BY_ROLE: Final = _by_name(
    {
        TAB: "tab",
        PANEL: "tabpanel",
        ADMONITION: "doc-notice doc-tip",
        NOTES: "doc-endnotes doc-footnote",
        TOOLTIP: "tooltip",
        HAS_ROLE: """cell columnheader grid gridcell heading list listitem row rowheader table
            treegrid""",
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
            urvanov-syntax-highlighter-nums-content urvanov-syntax-highlighter-toolbar""",
        CODE_TOOLTIP: "ttdeci ttdef ttdoc ttname twoslash-popup-container",
        SIGNATURE_OF_API: """deffn deffnx deftp deftypefn deftypefnx deftypevr defvr
            member-signature memproto sig-object tsd-signature type-signature""",
        API_ENTRY: """attribute class classmethod data def exception function method
            staticmethod""",
        ADMONITION: """admonition admonitionblock alert attention callout caution
            confluence-information-macro custom-block custom-container danger hint-container
            important kg-callout-card markdown-alert note notecard starlight-aside theme-admonition
            tip warning""",
        NOTES: """footnote footnote-definition footnote-list footnotes footnotes-list references
            wp-block-footnotes""",
        TAB_SET: "tabbed-set vp-code-group",
        PANEL: "tab-pane",
        OFF_SCREEN: """a-offscreen aok-offscreen element-invisible elementor-screen-only is-srOnly
            show-for-sr sr-only srOnly u-hiddenVisually u-srOnly""",
        EDIT_LINK: "editsection mw-editsection mw-editsection-like secedit wiki-edit-section",
        NO_TEX: "mathjax_ignore tex2jax_ignore",
        EMOJI: "emoji emojione emoticon smiley smilie smilies wp-smiley",
        WORD_ITEM: """MsoListBullet MsoListNumber MsoListParagraph MsoListParagraphCxSpFirst
            MsoListParagraphCxSpLast MsoListParagraphCxSpMiddle""",
        EDITOR_LIST: """bulleted-list inline-task-list li-bullet-0 numbered-list ql-indent-1
            ql-indent-2 ql-ui to-do-list""",
    }
)
# These are `OFF_SCREEN` in any letter case, and after a site's own prefix, as in `price__sr-text`.
HINT_ENDS: Final = b"""visually-hidden visuallyhidden screen-reader-text screen-reader-only
    screen-reader screenreader-text screenreader-only screenreader assistive-text -sr-only _sr-only
    -sr-text _sr-text""".split()
TEX_ATTRIBUTES: Final = [
    b"data-latex",
    b"data-tex",
    b"data-math",
    b"data-formula",
    b"data-equation",
    b"data-equation-content",
]
