"""Power and interval width against the number of items, with a line for each size of group."""

import altair as alt
import numpy as np
import pandas as pd

from metacog_core.analyses.plan.analysis import Plan
from metacog_core.charts import axes, panels, theme
from metacog_core.charts.layers import assemble, dashed_rule, layer, tooltip
from metacog_core.charts.theme import Chart, FigureStyle


def power_chart(result: Plan, style: FigureStyle) -> Chart:
    y = axes.share_axis(alt.Y, "Power", axes.padded_scale(0, 1))
    caption = f"The power to see {result.subject}. The dashed line is the aim."
    return _curves(result, style, "power", y, result.power, caption)


def width_chart(result: Plan, style: FigureStyle) -> Chart:
    y = axes.number_axis(alt.Y, "Half-width of the 95% interval", alt.Scale(zero=True))
    caption = f"The dashed line is {result.subject}."
    return _curves(result, style, "half_width", y, result.difference, caption)


def _curves(
    result: Plan, style: FigureStyle, column: str, y: alt.Y, reference: float, caption: str
) -> Chart:
    table = result.table("power")
    labels = [f"{size:,}" for size in table["participants"]]
    points = pd.DataFrame({"colour": labels, "x": table["items"], "y": table[column]})
    points = points.assign(panel="", panel_order=0)
    sizes = np.unique(table["items"]).tolist()
    scale = alt.Scale(type="log", domain=[sizes[0] / 1.1, sizes[-1] * 1.1], nice=False)
    x = axes.number_axis(alt.X, "Items", scale, values=sizes, labelOverlap=True)
    colours = dict(zip(dict.fromkeys(labels), style.palette, strict=False))
    base = layer(
        "points", x, y, color=theme.fixed_colour("colour", colours, f"{result.unit}s".title())
    )
    numbers = [tooltip("x", "items", "d"), tooltip("y", column.replace("_", "-"), ".3f")]
    layers = [
        dashed_rule(layer("reference", y)),
        base.mark_line(strokeWidth=2),
        base.mark_circle(size=55, opacity=1).encode(tooltip=numbers),
    ]
    data = {"reference": panels.each_panel(points).assign(y=reference), "points": points}
    return assemble(
        result, style, layers, data, panels.grid_for(points, style, height=260), caption
    )
