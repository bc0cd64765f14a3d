"""Spells out the characters that a figure cannot hold.

A figure is drawn as SVG, and XML forbids them. The renderer meets one by ending the process.
"""

import re
from typing import Any

import altair as alt

_FORBIDDEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_NUMBERS = (int, float)


def with_drawable_text(part: Any) -> Any:
    """Treat a chart's data, titles and scales alike, so that its labels still match each other."""
    if isinstance(part, str):
        return _FORBIDDEN.sub(lambda found: ascii(found[0])[1:-1], part)
    if isinstance(part, dict):
        # Most values are the numbers and plain labels of thousands of rows, and need no call.
        return part | {
            key: with_drawable_text(value)
            for key, value in part.items()
            if not (value.isprintable() if isinstance(value, str) else isinstance(value, _NUMBERS))
        }
    if isinstance(part, list | tuple):
        return [with_drawable_text(value) for value in part]
    if isinstance(part, alt.SchemaBase):
        # Going through to_dict and from_dict would take longer than making the chart.
        for name, value in part._kwds.items():
            part[name] = with_drawable_text(value)
    return part
