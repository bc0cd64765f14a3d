"""Each participant as a point, beside the group's mean and interval."""

from collections.abc import Sequence

import altair as alt
import numpy as np
import pandas as pd

from metacog_core.analyses.metrics import Metrics
from metacog_core.analyses.result import group_names
from metacog_core.charts import theme
from metacog_core.measures.catalogue import Measure

_LONGEST_LABEL = 230
_ROWS_ON_SCREEN = 18


def distribution_chart(
    result: Metrics, look: theme.Look, measures: Sequence[Measure] | None = None
) -> theme.Chart:
    measures = measures or result.measures
    keys, scale = result.groups.keys, result.selection.scale
    facets = [look.facet] if look.facet in result.by and look.facet else []
    groups = theme.labelled(keys, look, facets)
    groups["row"] = group_names(keys.drop(columns=facets) if len(result.by) > 1 else keys)
    rows = list(dict.fromkeys(groups["row"]))
    people = np.array(group_names(result.cells.keys[["participant"]]))

    points, means, anchors = [], [], []
    for position, measure in enumerate(measures):
        in_panel = groups.assign(
            panel=[
                f"{measure.title} · {name}" if name else measure.title for name in groups["panel"]
            ],
            panel_order=groups["panel_order"] * len(measures) + position,
        )
        values, mean = result.cells.estimates[measure.name].values, result.means(measure)
        cells = in_panel.iloc[result.groups.of_row].assign(value=values, who=people)
        cells["is_alone"] = (mean.n == 1)[result.groups.of_row]
        points.append(cells[~np.isnan(values)])
        summary = in_panel.assign(
            value=mean.mean, low=mean.mean - mean.margin, high=mean.mean + mean.margin, n=mean.n
        )
        means.append(summary[mean.n > 1])
        # Invisible marks that give all of a measure's panels the same axis.
        ends = [*(measure.axis or (scale.low, scale.high)), *values[~np.isnan(values)]]
        panels = in_panel.drop_duplicates("panel")[["panel", "panel_order"]]
        is_reference = int(measure.reference is not None)
        line = measure.reference if is_reference else ends[0]
        anchors.append(
            panels.assign(low=min(ends), high=max(ends), value=line, is_reference=is_reference)
        )
    dots = pd.concat(points)
    total, dots = len(dots), dots.iloc[theme.sampled(len(dots))]

    panel_count = len(measures) * (int(groups["panel_order"].max()) + 1)
    columns = min(panel_count, 2 if len(measures) == 2 or panel_count == 4 else 3)
    label_width = min(10 + int(5.5 * max(map(len, rows))), _LONGEST_LABEL)
    width = (theme.WIDTH - label_width) // columns - 32
    row_height = int(np.clip(330 / len(rows) / -(-panel_count // columns), 24, 90))
    dots = dots.assign(
        jitter=np.random.default_rng(0).uniform(-1, 1, len(dots)) * ~dots["is_alone"]
    )

    y = alt.Y("row:N", title=None, scale=alt.Scale(domain=rows))
    y = y.axis(labelLimit=_LONGEST_LABEL, ticks=False, domain=False, labelPadding=10)
    ticks = alt.Axis(
        title=None,
        orient="top" if len(rows) > _ROWS_ON_SCREEN else "bottom",
        tickCount=max(width // 70, 3),
    )

    def x(field: str) -> alt.X:
        return alt.X(f"{field}:Q", axis=ticks, scale=alt.Scale(zero=False, nice=False, padding=10))

    value = alt.Tooltip("value:Q", format=".3f")
    spread = alt.Scale(domain=[-1.7, 1.7])
    layers = [
        theme.layer("anchors").mark_rule(opacity=0).encode(x("low"), x2="high:Q"),
        theme.layer("anchors")
        .mark_rule(color=theme.GREY, strokeDash=[4, 4])
        .encode(x("value"), opacity=alt.Opacity("is_reference:Q", scale=None)),
        theme.layer("points")
        .mark_circle(
            size=alt.expr("datum.is_alone ? 90 : 36"), opacity=alt.expr("datum.is_alone ? 1 : 0.55")
        )
        .encode(
            x("value"),
            y,
            yOffset=alt.YOffset("jitter:Q", scale=spread),
            color=theme.colour(result, look, groups, legend=look.colour != "agent"),
            tooltip=["group:N", "who:N", value],
        ),
        theme.layer("means")
        .mark_rule(color=look.ink, strokeWidth=2)
        .encode(x("low"), y, x2="high:Q"),
        theme.layer("means")
        .mark_point(shape="diamond", size=70, filled=True, color=look.ink, opacity=1)
        .encode(
            x("value"),
            y,
            tooltip=["group:N", alt.Tooltip("value:Q", title="mean", format=".3f"), "n:Q"],
        ),
    ]
    chart = (
        alt.layer(*layers, data=alt.NamedData("rows"))
        .properties(width=width, height=row_height * len(rows))
        .facet(theme.panel(width), columns=columns)
        .resolve_scale(x="independent")
    )
    data = {"anchors": pd.concat(anchors), "points": dots, "means": pd.concat(means)}
    caption = "Each point is one participant."
    if len(data["means"]):
        caption += " Diamonds: means, with 95% intervals."
    return theme.finish(chart, data, result, look, caption, total)
