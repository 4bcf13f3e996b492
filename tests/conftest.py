import os
import signal
from pathlib import Path

import pytest
import scrapy
from hypothesis import HealthCheck, settings

import scrapy_htmlplain

CHECKOUT = Path(__file__).parents[1] / "scrapy_htmlplain"
LOADED = Path(scrapy_htmlplain.__file__).parent
BUILD = "compiled" if scrapy_htmlplain.COMPILED else "interpreted"

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")
# A shell's background job ignores Ctrl-C, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_report_header():
    return f"scrapy_htmlplain: {BUILD}, from {LOADED}"


def pytest_sessionstart():
    """Refuse to test another build than the one meant, or one made from older sources."""
    expected = os.environ.get("HTMLPLAIN_EXPECT", BUILD)
    if expected != BUILD:
        raise pytest.UsageError(f"expected the {expected} package, but {LOADED} is {BUILD}")
    for source in [*CHECKOUT.rglob("*.py"), *CHECKOUT.rglob("*.json")]:
        copy = LOADED / source.relative_to(CHECKOUT)
        if not copy.exists() or copy.read_bytes() != source.read_bytes():
            raise pytest.UsageError(f"{copy} is out of date: run `pip install .` again")


def pytest_collection_modifyitems(config, items):
    """Leave out the tests that are for another build or another Scrapy."""
    lacking = {
        "compiled": not scrapy_htmlplain.COMPILED,
        "new_scrapy": scrapy.version_info < (2, 20),
    }
    marks = [name for name, is_lacking in lacking.items() if is_lacking]
    others = [item for item in items if any(map(item.get_closest_marker, marks))]
    config.hook.pytest_deselected(items=others)
    items[:] = [item for item in items if item not in others]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _failed_if_skipped_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _failed_if_skipped_in_ci((yield))


def _failed_if_skipped_in_ci(report):
    if report.skipped and os.environ.get("CI") == "true":
        report.outcome, report.longrepr = "failed", f"no test may skip in CI: {report.longrepr}"
    return report
