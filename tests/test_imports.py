"""Imports run one way, and converting a page never loads Scrapy."""

import ast
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest
from support.crawls import run

PACKAGE = Path(__file__).parents[1] / "scrapy_htmlplain"
# A module may import from its own part and from earlier rows.
LAYERS = [
    {"parser", "garbage_collection", "language", "byte_formats"},
    {"render", "sources", "urls", "statuses"},
    {"selection"},
    {"extract", "site_rules"},
    {"document"},
    {"outputs", "documents"},
    {"datasets", "filters", "saved", "search"},
    {"options"},
    {"ledger"},
    {"scrapy_support", "datatrove"},
    {"fetching"},
    {"crawling"},
    {"spider"},
    {"cli", "langchain"},
]
LEVELS = {part: level for level, parts in enumerate(LAYERS) for part in parts}
FIRST_WITH_SCRAPY = LEVELS["datasets"]
MODULES = sorted(path.relative_to(PACKAGE) for path in PACKAGE.rglob("*.py"))


def imports(module):
    """Each name that it imports, and whether that happens as the module loads."""
    tree = ast.parse((PACKAGE / module).read_text(encoding="utf-8"))
    package = ".".join([PACKAGE.name, *module.parts[:-1]])
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((alias.name, node in tree.body) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield resolve_name("." * node.level + (node.module or ""), package), node in tree.body


@pytest.mark.parametrize("module", [m for m in MODULES if m != Path("__init__.py")], ids=str)
def test_imports_run_downwards(module):
    own = module.parts[0].removesuffix(".py")
    for name, is_at_load in imports(module):
        top, _, rest = name.partition(".")
        part = rest.partition(".")[0] or "document"
        if top == PACKAGE.name and part != own:
            # The table of outputs names the embedder, and loads it only on use.
            is_lazy_output = own == "outputs" and not is_at_load
            assert LEVELS[part] < LEVELS[own] or is_lazy_output, f"{module} imports {name}"
        assert top != "scrapy" or LEVELS[own] >= FIRST_WITH_SCRAPY, f"{module} imports {name}"


def test_converting_to_a_dataset_never_loads_scrapy(tmp_path):
    (tmp_path / "a.html").write_text("<p>Tides")
    code = (
        "import sys; from scrapy_htmlplain.cli import main;"
        "main(['convert', 'a.html', '-t', 'main_markdown,chunks,metadata', '-O', 'a.jsonl']);"
        "print('scrapy' in sys.modules)"
    )
    assert run([sys.executable, "-c", code], tmp_path).stdout == "False\n"
    assert "Tides" in (tmp_path / "a.jsonl").read_text()
