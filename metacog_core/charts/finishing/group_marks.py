"""Tells groups apart by shape and dash as well as by colour, and turns colours into greys."""

import re
from typing import Any

import numpy as np

from metacog_core.charts.finishing.draft import Draft, Layer
from metacog_core.charts.theme import SAFE_COLOURS, Spec


def _polygon(corners: int, turn: float = 0, notch: float | None = None) -> str:
    """A polygon, or with a notch a star, as heavy as a circle. Vega's own are much lighter."""
    radii = np.tile([1, notch] if notch else [1], corners)
    angles = np.radians(turn) + np.linspace(0, 2 * np.pi, len(radii), endpoint=False)
    area = (radii * np.roll(radii, 1)).sum() * np.sin(2 * np.pi / len(radii)) / 2
    x, y = np.sqrt(2.6 / area) * radii * [np.sin(angles), -np.cos(angles)]
    return "M" + "L".join(f"{a:z.2f},{b:z.2f}" for a, b in zip(x, y, strict=True)) + "Z"


_SHAPES = (
    *("circle", _polygon(3), _polygon(4, 45), _polygon(3, 180), _polygon(4, 0, 0.38)),
    *(_polygon(4), _polygon(5, 0, 0.45), _polygon(3, 90), _polygon(4, 45, 0.38), _polygon(3, 270)),
)
_DASHES = ([1, 0], [6, 3], [2, 2], [8, 3, 2, 3], [12, 4], [1, 4], [6, 2, 2, 2, 2, 2])
_LINE_KEY = {"symbolType": "stroke", "symbolSize": 700, "clipHeight": 12}
_FILLED = ("bar", "rect", "arc")
_COLOUR = re.compile("#[0-9a-fA-F]{6}")
# The settings of a specification whose values are colours.
_COLOUR_KEY = re.compile("color|fill|stroke|value|range", re.IGNORECASE)


def keyed_colours(draft: Draft) -> list[tuple[Layer, Spec]]:
    """The layers whose colours are listed in a legend, and so carry meaning by themselves."""
    return [
        (layer, colour)
        for layer, colour in draft.channels("color")
        if colour.get("legend", {}) is not None
        and {"domain", "range"} <= set(colour.get("scale", {}))
        and colour["type"] == "nominal"
    ]


def add_shapes_and_dashes(draft: Draft) -> None:
    style = draft.style
    keyed = [
        (layer, c) for layer, c in keyed_colours(draft) if style.grey or c["field"] == "colour"
    ]
    taken = {name for name in ("shape", "strokeDash") if any(draft.channels(name))}
    has_points = "shape" not in taken and any(layer.kind == "circle" for layer, _ in keyed)
    # Points whose size varies may be too small to show a shape. The legend then shows the dashes.
    shows_points = has_points and not any("size" in layer.encoding for layer, _ in keyed)
    has_dashes = False
    for layer, colour in keyed:
        domain, colours = colour["scale"]["domain"], colour["scale"]["range"]
        # A group keeps its shape under a filter, as it keeps its colour.
        is_group = set(colours) <= set(style.palette) and not style.grey
        places = list(map(style.palette.index, colours)) if is_group else range(len(domain))
        if layer.kind == "circle" and has_points and len(domain) > 1:
            layer.mark |= {"type": "point", "filled": True}
            layer.encoding["shape"] = _like(colour, [_SHAPES[i % len(_SHAPES)] for i in places])
        is_solid = "strokeDash" not in {*taken, *layer.mark, *layer.encoding}
        if layer.kind == "line" and is_solid and (style.grey or len(domain) > SAFE_COLOURS):
            dashes = [_DASHES[i % len(_DASHES)] for i in places]
            layer.encoding["strokeDash"], has_dashes = _like(colour, dashes), True
    for layer, colour in keyed if has_dashes else ():
        if not shows_points:
            for channel in (colour, layer.encoding.get("strokeDash", {})):
                channel["legend"] = colour.get("legend", {}) | _LINE_KEY
        name = "strokeDash" if shows_points else "shape"
        if (hidden := layer.scaled(name)) and hidden["field"] == colour["field"]:
            # Vega-Lite merges the legends of equal fields or domains, even one that is turned off.
            layer.transform.append({"calculate": f"datum.{hidden['field']}", "as": "unlisted"})
            backwards = {part: values[::-1] for part, values in hidden["scale"].items()}
            hidden |= {"field": "unlisted", "legend": None, "scale": backwards}


def _like(colour: Spec, values: list[Any]) -> Spec:
    """Another channel for the same field, which shares the colour's legend."""
    return colour | {"scale": {"domain": colour["scale"]["domain"], "range": values}}


def make_grey(draft: Draft) -> None:
    """Colours of equal lightness would merge, so those of a scale are spread from dark to light."""
    coloured = [pair for name in ("color", "fill", "stroke") for pair in draft.channels(name)]
    is_filled = any(layer.kind in _FILLED and "opacity" not in layer.mark for layer, _ in coloured)
    for layer, colour in coloured:
        scale = colour.setdefault("scale", {})
        if "range" not in scale or colour["type"] == "quantitative":
            if scale.pop("scheme", None):
                scale["range"] = [_grey(30), _grey(245)]
            continue
        count = len(scale["range"])
        if colour["field"] == "colour" and colour.get("legend", {}) is None:
            levels = [150 if is_filled else 70] * count
        elif is_filled:
            # Black text and whiskers can be read on all of these.
            levels = list(np.linspace(115, 225 if count > 2 else 200, count))
            if count > 2 and layer.kind in _FILLED:
                layer.mark = {"stroke": "#262730", "strokeWidth": 0.5} | layer.mark
        else:
            levels = [(0, 135, 80, 170)[i % 4 if count <= 4 else i % 3] for i in range(count)]
        scale["range"] = [_grey(255 - level if draft.style.dark else level) for level in levels]
    for layer in draft.layers:
        layer.mark, layer.encoding = without_hue(layer.mark), without_hue(layer.encoding)


def without_hue(part: Any, key: str = "") -> Any:
    if isinstance(part, dict):
        return {name: without_hue(value, name) for name, value in part.items()}
    if isinstance(part, list):
        return [without_hue(value, key) for value in part]
    if isinstance(part, str) and _COLOUR_KEY.search(key) and _COLOUR.fullmatch(part):
        return _grey(float(np.dot(list(bytes.fromhex(part[1:])), (0.299, 0.587, 0.114))))
    return part


def _grey(level: float) -> str:
    return "#" + f"{round(level):02x}" * 3
