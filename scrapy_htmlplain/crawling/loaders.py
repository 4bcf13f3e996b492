"""An ItemLoader processor that converts the HTML fragments a loader has found."""

from collections.abc import Mapping
from typing import Any

from itemloaders.utils import arg_to_iter

from scrapy_htmlplain import parse
from scrapy_htmlplain.outputs import OUTPUTS, OutputOptions, check_choices


class ConvertHtml:
    """Turns each value into one output: `Field(input_processor=ConvertHtml("markdown"))`.

    The keyword arguments are those of `OutputOptions`. It also works inside `MapCompose`.
    """

    def __init__(self, output: str = "plain_text", **options: Any) -> None:
        check_choices("output", [output], OUTPUTS)
        self._render = OUTPUTS[output]
        self._options = OutputOptions(**options)

    def __call__(self, values: Any, loader_context: Mapping[str, Any] | None = None) -> list[Any]:
        url = getattr((loader_context or {}).get("response"), "url", None)
        return [
            self._render(parse(value, url=url), self._options)
            for value in arg_to_iter(values)
            if value is not None
        ]
