"""How charts look: the user's choices of style, the colours and the fonts.

Charts are laid out in pixels, and no text is smaller than `SMALLEST_FONT`. A file is then scaled
to its width in millimetres.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import cycle
from typing import Any, NamedTuple, TypeVar

import altair as alt
import pandas as pd

from metacog_core.analyses.common.figure_options import WIDTHS, FigureOptions
from metacog_core.analyses.common.result import Result
from metacog_core.domain.errors import MetacogError
from metacog_core.measures.measure import Measure

# A chart with a title is wrapped in a second one, since the first has its caption for a title.
Chart = alt.FacetChart | alt.VConcatChart
# A chart, or a part of one, as plain Vega-Lite.
Spec = dict[str, Any]

SMALLEST_FONT = 10
# At this scale the smallest font is 6.2 pt.
PIXELS_PER_MM = 72 / 25.4 / 0.62
# A laptop shows a figure as it is saved for two columns.
WIDTH = round(WIDTHS["two-columns"] * PIXELS_PER_MM)
GREY = "#8a8f98"
OUTCOMES = {"Correct": "#009E73", "Incorrect": "#D55E00"}
# Okabe and Ito's palette without black and yellow, and then two of Paul Tol's colours. These eight
# are safe for colour-blind readers, and the rest rely on shapes and names too. All are visible on
# light and dark backgrounds.
_PALETTE = (
    *("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#999933", "#AA4499"),
    *("#8C564B", "#6A5ACD", "#777777", "#7FBF3F", "#C2185B", "#17BECF", "#B39DDB", "#2E7D32"),
    *("#F08080", "#4F7C8A", "#D4C200", "#A6761D"),
)
MOST_COLOURS, SAFE_COLOURS = len(_PALETTE), 8
_BLUE_ON_DARK = "#4477EE"
_NARROW = 560

_Value = TypeVar("_Value")


class Screen(NamedTuple):
    """The page that a chart is shown on."""

    width: int = WIDTH
    dark: bool = False
    # Whether points can be clicked, in the charts that have any to click.
    selectable: bool = False


class Choice(NamedTuple):
    """An option that a chart takes: what it does unasked, and the values that it can draw."""

    default: Any
    among: Sequence[str] = ()


@dataclass(frozen=True)
class FigureStyle:
    """How a chart is drawn: the user's choices, and where it is going to be shown."""

    colour: str | None = "agent"
    facet: str | None = None
    rows: str | None = None
    # The measures to draw, if not all that the result has.
    measures: tuple[Measure, ...] = ()
    options: FigureOptions = field(default_factory=FigureOptions)
    # None stands for a file.
    screen: Screen | None = None
    # The options that the chart has asked for so far.
    choices: dict[str, Choice] = field(default_factory=dict)

    def choose(self, name: str, default: _Value, among: Sequence[str] = ()) -> _Value:
        """The user's value of an option, or else the default. Asking puts it in "Edit figure"."""
        self.choices[name] = Choice(default, among)
        chosen: _Value | None = getattr(self.options, name)
        if among and chosen is not None and chosen not in among:
            raise MetacogError(f"This figure has no {chosen}. Choose {' or '.join(among)}.")
        return default if chosen is None else chosen

    @property
    def for_file(self) -> bool:
        return self.screen is None

    @property
    def millimetres(self) -> float:
        return self.options.width or WIDTHS["two-columns"]

    @property
    def width(self) -> int:
        """The pixels that the whole figure may fill. Past two columns, the type grows instead."""
        if self.screen:
            return self.screen.width
        page = min(self.millimetres, WIDTHS["two-columns"]) * PIXELS_PER_MM
        return round(page * max(1, self.millimetres / WIDTHS["slide"]))

    @property
    def is_narrow(self) -> bool:
        return self.width < _NARROW

    @property
    def dark(self) -> bool:
        return bool(self.screen and self.screen.dark)

    @property
    def selectable(self) -> bool:
        return bool(self.screen and self.screen.selectable)

    @property
    def grey(self) -> bool:
        return self.options.greyscale

    @property
    def ink(self) -> str:
        return "#fafafa" if self.dark else "#262730"

    @property
    def palette(self) -> tuple[str, ...]:
        return (_BLUE_ON_DARK, *_PALETTE[1:]) if self.dark else _PALETTE

    @property
    def font_size(self) -> int:
        """The size of labels. Titles are one larger."""
        return 11 if self.is_narrow else 12

    @property
    def config(self) -> dict[str, Any]:
        """The chart's Vega-Lite configuration."""
        ink, size, grid = self.ink, self.font_size, "#31333f" if self.dark else "#e9ebef"
        text = {
            **{"labelColor": ink, "labelFontSize": size, "labelLineHeight": size + 1},
            **{"titleColor": ink, "titleFontSize": size + 1, "titleFontWeight": 400},
            # Names are shortened beforehand. Vega would make some identical, and cut emoji in two.
            **{"labelLimit": 0, "titleLimit": 0},
        }
        legend = {key: value for key, value in text.items() if key != "labelLineHeight"}
        lines = {"gridColor": grid, "domainColor": GREY, "tickColor": GREY}
        caption = {"color": GREY if self.dark else "#666a73", "fontSize": size, "fontWeight": 400}
        return {
            "font": "Helvetica, Arial, sans-serif",
            "background": "transparent" if self.dark else "white",
            "view": {"stroke": None},
            # Otherwise Vega-Lite would put titles into each mark's spoken description, as code.
            "mark": {"aria": False},
            "axis": text | lines | {"labelSeparation": 4},
            "legend": legend | {"titleOrient": "left", "offset": 10},
            "header": text | {"labelFontWeight": 600, "labelPadding": 6},
            "title": caption | {"orient": "bottom", "anchor": "start", "offset": 12},
        }


def group_colour(
    result: Result, style: FigureStyle, shown: pd.DataFrame, *, legend: bool = True
) -> Any:
    """Colour the groups. A label keeps its colour under every filter, if there are enough.

    With a legend, `assemble` also tells the groups apart by shape, dash and name.
    """
    palette, present = style.palette, set(shown["colour"])
    if style.colour is None or present <= {""}:
        return alt.value(palette[0])
    levels = enumerate(dict.fromkeys([*result.selection.levels(style.colour), *sorted(present)]))
    colours = {label: palette[i % len(palette)] for i, label in levels if label in present}
    if len(set(colours.values())) < len(colours):
        colours = dict(zip(colours, cycle(palette)))
    colour = fixed_colour("colour", colours, style.colour)
    # Without a column for it, the agent is only the file's name, which no reader of a paper needs.
    first, *others = result.selection.datasets
    legend &= bool(others) or style.colour in first.database.columns
    return colour if legend and len(colours) <= len(palette) else colour.legend(None)


def fixed_colour(
    field: str, colours: Mapping[str, str], title: str | None = None, **legend_options: Any
) -> alt.Color:
    """Give each value of a field the colour that is listed for it, with a legend."""
    scale = alt.Scale(domain=list(colours), range=list(colours.values()))
    legend = alt.Legend(orient="top", symbolOpacity=1, **legend_options)
    return alt.Color(f"{field}:N", title=title, scale=scale, legend=legend)
