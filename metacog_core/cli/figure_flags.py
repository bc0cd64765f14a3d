"""The flags that save an analysis's figure, and say how it looks."""

from typing import Any

import click

from metacog_core.analyses.common.figure_options import FigureOptions, SharedFigureOptions
from metacog_core.analyses.common.record import Analysis
from metacog_core.analyses.common.result import Result
from metacog_core.cli.option_flags import flag_for
from metacog_core.cli.options import OUTPUT_FILE, Decorator
from metacog_core.cli.output import tell, write_file

# Every command takes every flag, but its help lists only these and those that its figures take.
_ALWAYS_LISTED = (*SharedFigureOptions.model_fields, "rows", "overlay", "names")


def figure_flags(analysis: Analysis[Result]) -> list[Decorator]:
    figure, flags = FigureOptions.described(), list[Decorator]()
    if analysis.table().chart:
        text = "Also save the table's figure, as .png, .svg, .pdf or .json."
        flags += [click.option("--chart", type=OUTPUT_FILE, help=text)]
        flags.append(click.option("--width", metavar="MM", help=figure["width"].option.help))
        flags += [
            flag_for(field, hidden=name not in (*_ALWAYS_LISTED, *analysis.figure_choices))
            for name, field in figure.items()
            if name not in ("measures", "width")
        ]
    if "measures" in analysis.options.model_fields:
        flags.append(flag_for(figure["measures"], "--plot"))
    return flags


def save_figure(result: Result, given: dict[str, Any]) -> None:
    if path := given.get("chart"):
        from metacog_core.charts.figures import draw, figure_file, style_of

        chosen = {name: given[name] for name in FigureOptions.model_fields if name != "measures"}
        figure = FigureOptions.checked(chosen | {"measures": given.get("plot", ())})
        chart = draw(result, given["table"], style := style_of(result, figure, None))
        write_file(path, [figure_file(chart, path.suffix.lower().removeprefix("."))])
        taken = {*SharedFigureOptions.model_fields, *style.choices}
        unused = (FigureOptions.described()[name] for name in figure.changed() if name not in taken)
        tell(*(f"{field.flag} does not apply to this figure." for field in unused))
