"""The chart of any result, and a chart as a file."""

import json

from metacog_core.analyses.folded_x import FoldedX
from metacog_core.analyses.metrics import Metrics
from metacog_core.analyses.result import Result
from metacog_core.analyses.scatter import Scatter
from metacog_core.charts.distribution import distribution_chart
from metacog_core.charts.folded_x import folded_x_chart
from metacog_core.charts.scatter import scatter_chart
from metacog_core.charts.theme import Chart, Look
from metacog_core.errors import MetacogError

FIGURE_FORMATS = ("png", "svg", "pdf", "json")
_PRINT_DPI = 300


def chart_of(result: Result) -> Chart:
    """Coloured by agent, or else by the first grouping column."""
    look = Look(colour="agent" if "agent" in result.by else next(iter(result.by), None))
    match result:
        case Metrics():
            return distribution_chart(result, look)
        case Scatter():
            return scatter_chart(result, look)
        case FoldedX():
            return folded_x_chart(result, look)
    raise TypeError(f"No chart for {type(result).__name__}")


def figure_file(chart: Chart, extension: str) -> bytes:
    import vl_convert

    spec = chart.to_dict()
    match extension:
        case "png":
            return vl_convert.vegalite_to_png(spec, ppi=_PRINT_DPI)
        case "svg":
            return vl_convert.vegalite_to_svg(spec).encode()
        case "pdf":
            return vl_convert.vegalite_to_pdf(spec)
        case "json":
            return json.dumps(spec).encode()
    raise MetacogError(f"A figure's file name must end in .{', .'.join(FIGURE_FORMATS)}.")
