"""Saves a chart as a file of exactly its width in millimetres, with no text under 6 pt."""

import copy
import json
import math
import re
from pathlib import Path
from typing import Any

import altair as alt

from metacog_core.charts.fonts import may_lack_fonts, require_fonts, with_system_fonts
from metacog_core.charts.theme import PIXELS_PER_MM, SMALLEST_FONT, Chart, FigureStyle, Spec
from metacog_core.domain.errors import MetacogError

FIGURE_FORMATS = ("png", "svg", "pdf", "json")
_PRINT_DPI, _SMALLEST_POINTS = 300, 6
_POINTS_PER_MM = 72 / 25.4
_ROOT = re.compile(r'<svg ([^>]*?)width="([\d.]+)" height="([\d.]+)" viewBox="[^"]*">')
_NARROWEST_PANEL, _ATTEMPTS = 40, 3
# A figure that is much narrower than its file, such as one square panel, is enlarged this much.
_MOST_ENLARGED = 1.3
_MOST_PNG_PIXELS = 250_000_000


class _Sized:
    """Altair's own `save` knows nothing of millimetres."""

    def save(self: Any, fp: Any, format: Any = None, *more: Any, **settings: Any) -> None:
        extension = format or Path(str(fp)).suffix.lower().removeprefix(".")
        if more or settings.keys() - {"ppi"} or extension not in ("png", "svg", "pdf"):
            if extension in ("png", "pdf"):
                check_fonts(spec_of(self))
            alt.TopLevelMixin.save(self, fp, format, *more, **settings)
            return
        content = figure_file(self, extension, settings.get("ppi", _PRINT_DPI))
        if isinstance(fp, str | Path):
            Path(fp).write_bytes(content)
        else:
            fp.write(content.decode() if hasattr(fp, "encoding") else content)


class SizedFacetChart(_Sized, alt.FacetChart):
    pass


class SizedVConcatChart(_Sized, alt.VConcatChart):
    pass


def size_of(style: FigureStyle, columns: int) -> dict[str, Any]:
    """What a chart keeps in its `usermeta`, so that it can be saved."""
    return {
        "millimetres": style.millimetres,
        "may_widen": style.options.width is None,
        "pixels": style.width,
        "columns": columns,
    }


def spec_of(chart: Chart) -> Spec:
    """The Vega-Lite specification. Its check against the schema is slow, and left to the tests."""
    return chart.to_dict(validate=False)


def figure_file(chart: Chart, extension: str, ppi: float = _PRINT_DPI) -> bytes:
    return file_of_spec(spec_of(chart), extension, ppi)


def file_of_spec(spec: Spec, extension: str, ppi: float = _PRINT_DPI) -> bytes:
    """This may narrow the panels in `spec`, to make room for the labels."""
    import vl_convert

    if extension not in FIGURE_FORMATS:
        raise MetacogError(f"A figure's file name must end in .{', .'.join(FIGURE_FORMATS)}.")
    if extension == "json":
        return json.dumps(spec).encode()
    svg, size = _fitted(spec), spec["usermeta"]
    root = _ROOT.search(svg)
    assert root
    drawn, height = float(root[2]), float(root[3])
    millimetres = _allowed_width(drawn, size)
    width = max(drawn, size["pixels"] / _MOST_ENLARGED)

    def measured(across: float, unit: str = "") -> str:
        box = f"{(drawn - width) / 2:g} 0 {width:g} {height:g}"
        sides = f'width="{across:g}{unit}" height="{across * height / width:.3f}{unit}"'
        paper = f'<rect x="{(drawn - width) / 2:g}" width="{width:g}" height="{height:g}"'
        start = f'<svg {root[1]}{sides} viewBox="{box}">{paper} fill="white"/>'
        return start + svg[root.end() :]

    if extension == "svg":
        return measured(millimetres, "mm").encode()
    require_fonts(svg)
    if extension == "pdf":
        return vl_convert.svg_to_pdf(with_system_fonts(measured(millimetres * _POINTS_PER_MM)))
    pixels = round(millimetres / 25.4 * ppi)
    if pixels**2 * height / width > _MOST_PNG_PIXELS:
        raise MetacogError("This figure is too large for a PNG. Save it as PDF or SVG.")
    # The converter drops a fraction of a pixel.
    return vl_convert.svg_to_png(with_system_fonts(measured((pixels + 0.2) * 72 / ppi)), ppi=ppi)


def check_fonts(spec: Spec) -> None:
    """Raise the error that a PNG or a PDF would, if the chart has text that no font can draw."""
    if may_lack_fonts(spec):
        require_fonts(_fitted(copy.deepcopy(spec)))


def _fitted(spec: Spec) -> str:
    """Draw as SVG. Labels are only measured by drawing them, so the panels may have to give way."""
    import vl_convert

    size, panel = spec["usermeta"], spec.get("vconcat", [spec])[0]["spec"]
    for _ in range(_ATTEMPTS):
        svg = vl_convert.vegalite_to_svg(spec)
        root = _ROOT.search(svg)
        assert root
        if _smallest_points(drawn := float(root[2]), size["millimetres"]) >= _SMALLEST_POINTS:
            break
        narrower = panel["width"] - math.ceil((drawn - size["pixels"]) / size["columns"])
        if narrower < max(_NARROWEST_PANEL, panel["width"] * 0.7):
            break
        panel["width"] = narrower
    return svg


def _smallest_points(pixels: float, millimetres: float) -> float:
    return SMALLEST_FONT * millimetres * _POINTS_PER_MM / pixels


def _allowed_width(pixels: float, size: dict[str, Any]) -> float:
    millimetres: float = size["millimetres"]
    if _smallest_points(pixels, millimetres) >= _SMALLEST_POINTS:
        return millimetres
    needed = math.ceil(pixels / PIXELS_PER_MM)
    if size["may_widen"]:
        return needed
    raise MetacogError(
        f"At {millimetres:g} mm this figure's text would be under {_SMALLEST_POINTS} pt. Make it "
        f"about {needed} mm wide, or draw fewer columns of panels."
    )
