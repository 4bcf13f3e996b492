"""An item comes back from its record as it went in."""

from decimal import Decimal

import attrs
import pydantic
from hypothesis import given, settings
from hypothesis import strategies as st

from scrapy_htmlplain.ledger.records import item_of, to_record

KEYS = st.text() | st.integers() | st.binary() | st.dates()
SCALARS = KEYS | st.none() | st.booleans() | st.datetimes() | st.times() | st.just(Decimal("1.10"))
SCALARS |= st.floats(allow_nan=False, allow_infinity=False) | st.just("\ud800")
VALUES = st.recursive(
    SCALARS, lambda each: st.lists(each) | st.dictionaries(KEYS, each), max_leaves=8
)


@settings(max_examples=60)
@given(st.dictionaries(st.text(), VALUES | st.sets(KEYS), max_size=4))
def test_values(item):
    assert item_of(to_record(item)) == item


@attrs.frozen
class Price:
    cents: int = attrs.field(converter=lambda euros: euros * 100)


class Product(pydantic.BaseModel):
    name: str


def test_classes_come_back_without_being_converted_again():
    for item in (Price(3), Product(name="Oar"), {"price": Price(3)}):
        assert item_of(to_record(item)) == item


def test_a_class_that_is_not_loaded_or_is_no_item_gives_a_dict():
    record = to_record(Product(name="Oar"))
    for other in (b"nowhere:Product", b"decimal:Decimal"):
        assert item_of(record.replace(f"{__name__}:Product".encode(), other)) == {"name": "Oar"}
