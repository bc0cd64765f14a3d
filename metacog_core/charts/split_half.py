"""Reliabilities with their intervals, and against the number of trials."""

import altair as alt
import numpy as np
import pandas as pd

from metacog_core.analyses.common.halves import USABLE
from metacog_core.analyses.common.wording import group_names, varying_labels
from metacog_core.analyses.split_half.analysis import SplitHalf
from metacog_core.charts import axes, panels, theme
from metacog_core.charts.interval_rows import interval_rows_chart
from metacog_core.charts.layers import assemble, dashed_rule, layer, tooltip
from metacog_core.charts.theme import Chart, FigureStyle

_BAR = f"The dashed line at {USABLE} is a common bar for comparing individuals."


def halves_chart(result: SplitHalf, style: FigureStyle) -> Chart:
    return _coefficients(result, style, "halves", "Split-half reliability")


def retest_chart(result: SplitHalf, style: FigureStyle) -> Chart:
    return _coefficients(result, style, "retest", "Retest reliability (ICC)")


def _coefficients(result: SplitHalf, style: FigureStyle, name: str, title: str) -> Chart:
    table, titles = result.table(name), [measure.title for measure in result.measures]
    # The labels come first, and the estimate and its interval last.
    labels = table.iloc[:, : table.columns.tolist().index("measure")]
    points = table.iloc[:, -3:].set_axis(["value", "low", "high"], axis=1)
    points = points.assign(row=titles * (len(table) // len(titles)))
    if len(table) > len(titles):
        panel = pd.Series(group_names(varying_labels(labels)))
        points = points.assign(panel=panel, panel_order=pd.factorize(panel)[0])
    points = axes.cut_to_possible(points, -1, 1)
    lowest = np.nanmin([0, *points["value"], *points["low"]])
    caption = f"With 95% intervals. {_BAR}"
    return interval_rows_chart(result, style, points, title, caption, USABLE, domain=[lowest, 1])


def lengths_chart(result: SplitHalf, style: FigureStyle) -> Chart:
    table, keys = result.table("lengths"), result.halves.groups.keys
    groups = panels.label_groups(keys, style).iloc[np.arange(len(table)) * len(keys) // len(table)]
    points = groups.assign(x=table["trials"].to_numpy(), y=table["r"].to_numpy())
    points = points.assign(predicted=table["predicted"].to_numpy())
    titles = [measure.title for measure in result.measures]
    points = pd.concat(
        panels.subpanel(points[(table["measure"] == measure.name).to_numpy()], titles, position)
        for position, measure in enumerate(result.measures)
    )
    sizes = sorted(set(table["trials"].tolist()))
    scale = alt.Scale(type="log", domain=[sizes[0], sizes[-1]], nice=False, padding=8)
    x = axes.number_axis(alt.X, "Trials per participant", scale, values=sizes, labelOverlap=True)
    y = axes.number_axis(alt.Y, "Reliability", axes.padded_scale(np.nanmin([0, *table["r"]]), 1))
    base = layer(
        "points",
        x,
        color=theme.group_colour(result, style, points, legend=points["colour"].nunique() > 1),
        detail="series:N",
    )
    numbers = [tooltip("x", "trials", "d"), tooltip("y", "measured", ".2f")]
    layers = [
        dashed_rule(layer("bar", y)),
        base.mark_line(strokeWidth=1.6).encode(axes.with_field(y, "predicted")),
        base.mark_circle(size=55, opacity=1).encode(y, tooltip=["group:N", *numbers]),
    ]
    data = {"bar": panels.each_panel(points).assign(y=USABLE), "points": points}
    caption = f"Points are measured, and lines predicted from the halves by Spearman–Brown. {_BAR}"
    return assemble(
        result, style, layers, data, panels.grid_for(points, style, height=240), caption
    )
