"""How big chunks come out, in characters and in a model's tokens, and whether formulas survive.

python benchmarks/chunk_sizes.py SET... [--every N] [--tokenizer NAME] [--max-tokens N]
"""

import re
import time
from statistics import median

from tokenizers import Tokenizer

from corpus import read_arguments
from scrapy_htmlplain import parse

SMALL = 200
FORMULA = re.compile(r"(?<![\\$])(\$\$?)(?:\\.|[^\\$\n])+\1")


def divided_formulas(document, chunks, markdown):
    whole = document.markdown(main=True) if markdown else document.text(main=True)
    texts = "\0".join(chunk["text"] for chunk in chunks)
    return [found[0] for found in FORMULA.finditer(whole) if found[0] not in texts]


def main():
    arguments = read_arguments(
        __doc__,
        tokenizer={"default": "sentence-transformers/all-MiniLM-L6-v2"},
        **{"max-tokens": {"type": int, "default": 256}},
    )
    tokenizer = Tokenizer.from_pretrained(arguments.tokenizer).compile()

    def tokens(text):
        return len(tokenizer.encode(text, truncation=None, padding=None))

    budgets = {
        "1,500 characters": (len, 1500, {}),
        f"{arguments.max_tokens} tokens": (
            tokens,
            arguments.max_tokens,
            {"max_tokens": arguments.max_tokens, "tokenizer": tokenizer},
        ),
    }
    for name, pages in arguments.sets.items():
        documents = [
            parse(page.body, url=f"https://example.com/{page.path.name}") for page in pages
        ]
        for document in documents:
            document.text(main=True)  # selects once, for all the rows
        print(f"\n{name}: {len(pages):,} pages\n")
        print(
            f"| Budget | Format | Chunks | Median | Largest | Under {SMALL} characters "
            "| Formulas divided | Of them, would fit | CPU s |\n|---|---|" + "--:|" * 7
        )
        for budget, (size_of, limit, options) in budgets.items():
            for markdown in (False, True):
                start = time.process_time()
                found = [document.chunks(markdown=markdown, **options) for document in documents]
                seconds = time.process_time() - start
                texts = [chunk["text"] for chunks in found for chunk in chunks]
                sizes = list(map(size_of, texts))
                divided = [
                    formula
                    for document, chunks in zip(documents, found, strict=True)
                    for formula in divided_formulas(document, chunks, markdown)
                ]
                print(
                    f"| {budget} | {'Markdown' if markdown else 'Text'} | {len(texts):,} "
                    f"| {median(sizes):,.0f} | {max(sizes):,} "
                    f"| {sum(len(text) < SMALL for text in texts) / len(texts):.1%} "
                    f"| {len(divided)} | {sum(size_of(formula) <= limit for formula in divided)} "
                    f"| {seconds:.1f} |"
                )


if __name__ == "__main__":
    main()
