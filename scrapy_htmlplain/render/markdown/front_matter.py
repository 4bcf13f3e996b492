"""A page's metadata as YAML front matter, in which every string stays a string."""

import json
import re
from collections.abc import Mapping
from typing import Final

# YAML reads JSON, except for the characters that it forbids or takes for line ends.
_UNPRINTABLE: Final = re.compile(r"[\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")
_PLAIN_KEY: Final = re.compile(r"(?!(?:y|n|yes|no|on|off|true|false|null)$)[a-z][a-z0-9_]*")


def with_front_matter(markdown: str, fields: Mapping[str, object]) -> str:
    """Fields that are `None` or empty are left out, and with no others, so is the front matter."""
    lines = [
        f"{name if _PLAIN_KEY.fullmatch(name) else _yaml(name)}: {_yaml(value)}\n"
        for name, value in fields.items()
        if value not in (None, "", [], {})
    ]
    return f"---\n{''.join(lines)}---\n\n{markdown}" if lines else markdown


def _yaml(value: object) -> str:
    return _UNPRINTABLE.sub(_escaped, json.dumps(value, ensure_ascii=False, default=str))


def _escaped(character: re.Match[str]) -> str:
    return f"\\u{ord(character[0]):04x}"
