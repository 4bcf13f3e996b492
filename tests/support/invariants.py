"""What must hold for any input at all. The property tests and the fuzzer both check it."""

import json
import re

from scrapy_htmlplain import CLASSIC, from_xexp, parse

URL = "http://example.test/docs/page"
NOT_IN_TEXT = re.compile("[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
SPECIAL_NODES = {"*COMMENT*", "*DECL*", "*PI*", "&"}


def every_output(source, **options):
    doc = parse(source, url=URL, **options)
    return {
        "text": doc.text(),
        "classic": doc.text(rules=CLASSIC),
        "main": doc.text(main=True),
        "chosen": doc.text(include="p, td, li:not(:first-child)", exclude="b > *, .x"),
        "xexp": doc.xexp(),
        "sexp": doc.sexp(),
        "html": doc.html(),
        "selected": doc.selector().xpath("string()").get(),
        "markdown": doc.markdown(),
        "main_markdown": doc.markdown(main=True),
        "metadata": doc.metadata(),
        "links": doc.links(),
        "tables": doc.tables(),
        "posts": doc.posts(),
        "chunks": doc.chunks(max_chars=40),
    }


def check_xexp(tree):
    assert tree[0] == "*TOP*"
    pending = [(tree, 1)]
    while pending:
        node, depth = pending.pop()
        assert depth <= 200
        for index, child in enumerate(node[1:], 1):
            if isinstance(child, str):
                assert child
                assert index == 1 or not isinstance(node[index - 1], str)
            elif child[0] == "@":
                assert index == 1
                assert depth + 2 <= 200
                names = [attribute[0] for attribute in child[1:]]
                assert len(set(names)) == len(names)
                assert not {"@", *SPECIAL_NODES} & set(names)
            elif child[0] not in SPECIAL_NODES:
                assert child[0][0].isalpha()
                pending.append((child, depth + 1))


def check(source, **options):
    outputs = every_output(source, **options)
    serialised = json.dumps(outputs, ensure_ascii=False)
    serialised.encode()  # a lone surrogate raises
    assert not re.search(r"(?<!\\)(\\\\)*\\u0000", serialised)
    for name in ("text", "classic", "main", "chosen"):
        assert not NOT_IN_TEXT.search(outputs[name])
    check_xexp(outputs["xexp"])
    assert from_xexp(outputs["xexp"]).xexp() == outputs["xexp"]
    assert parse(outputs["html"]).xexp() == outputs["xexp"]
    chunks = [chunk["text"] for chunk in outputs["chunks"]]
    assert all(0 < len(chunk) <= 40 for chunk in chunks)
    assert "".join("".join(chunks).split()) == "".join(outputs["main"].split())
