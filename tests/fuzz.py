"""Coverage-guided fuzzing of the parser and every renderer. Needs atheris and an interpreted copy:

    PYTHONPATH=. python tests/fuzz.py CORPUS_FOLDER -max_total_time=1200 -max_len=400

Keep each finding as a case in `test_any_input.py`.
"""

import sys

import atheris

with atheris.instrument_imports(include=["scrapy_htmlplain"]):
    from support.invariants import check, every_output
    from support.soup import PIECES

    every_output("<p>Loads the modules that are imported on first use.")


def test_one_input(data):
    """Half of all byte values stand for a piece of markup, so mutations stay interesting."""
    if data.startswith(b"\0"):
        check(data[1:])
    else:
        pieces = (chr(n) if n < 128 else PIECES[(n - 128 + data[0]) % len(PIECES)] for n in data)
        check("".join(pieces))


atheris.Setup(sys.argv, test_one_input)
atheris.Fuzz()
