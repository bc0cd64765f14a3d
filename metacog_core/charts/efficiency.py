"""The posteriors of the hierarchical M-ratio, and the model's fit to the ratings."""

from collections.abc import Sequence

import altair as alt
import numpy as np
import pandas as pd

from metacog_core.analyses.common.wording import group_names, varying_labels
from metacog_core.analyses.efficiency.analysis import Efficiency
from metacog_core.charts import axes, panels, theme
from metacog_core.charts.layers import (
    assemble,
    dashed_diagonal,
    dashed_rule,
    layer,
    points_to_draw,
    tooltip,
)
from metacog_core.charts.theme import Chart, FigureStyle
from metacog_core.domain.arrays import Floats, Ints
from metacog_core.domain.errors import UnsupportedError
from metacog_core.measures.detection import QUANTILE_BINS, m_ratio
from metacog_core.stats.density import bounded_density
from metacog_core.stats.group_posterior import quantiles
from metacog_core.store.grouping import group_rows

_POINTS = 81
_INTERVAL = "The bar is the 95% credible interval, and the point the median."


def groups_chart(result: Efficiency, style: FigureStyle) -> Chart:
    fits, fitted, curves = result.fits, _fitted(result), []
    for posterior in filter(None, (fit.posterior for fit in fits.of_groups)):
        edges, mass = posterior.mean_edges, posterior.mass.sum(axis=0)
        low, high = np.exp(quantiles(edges, mass, np.array([0.0005, 0.9995])))
        at = np.linspace(low, high, _POINTS)
        of_log = np.interp(np.log(at), (edges[1:] + edges[:-1]) / 2, mass / np.diff(edges))
        curves.append((at, of_log / at))
    keys = fits.groups.keys.iloc[fitted]
    caption = f"The posterior of each group's M-ratio, where 1 is ideal. {_INTERVAL}"
    names = group_names(varying_labels(keys))
    return _posteriors(
        result, style, names, curves, fits.m_ratios[:, fitted], "M-ratio", 1, caption
    )


def differences_chart(result: Efficiency, style: FigureStyle) -> Chart:
    column, pairs = result.pairs()
    joints = [result.fits.of_pair(*pair) for pair in pairs]
    gaps = [np.exp(joint.first) - np.exp(joint.second) for joint in joints]
    summaries = np.transpose([joint.summary(own) for joint, own in zip(joints, gaps, strict=True)])
    curves = [
        _density(own, joint.weights, middle - 2 * (middle - low), middle + 2 * (high - middle))
        for own, joint, (low, middle, high) in zip(gaps, joints, summaries.T, strict=True)
    ]
    names = _pair_names(result, column, pairs, " − ")
    caption = f"The posterior of the first M-ratio minus the second. {_INTERVAL}"
    return _posteriors(result, style, names, curves, summaries, "Difference in M-ratio", 0, caption)


def correlations_chart(result: Efficiency, style: FigureStyle) -> Chart:
    column, pairs = result.pairs(shared=True)
    joints = [result.fits.of_pair(*pair) for pair in pairs]
    summaries = np.transpose([joint.summary(joint.correlation) for joint in joints])
    curves = [_density(joint.correlation, joint.weights, -1, 1) for joint in joints]
    names = _pair_names(result, column, pairs, " and ")
    caption = f"The posterior of the correlation of log M-ratio over participants. {_INTERVAL}"
    return _posteriors(result, style, names, curves, summaries, "Correlation", 0, caption)


def participants_chart(result: Efficiency, style: FigureStyle) -> Chart:
    fits, _ = result.fits, _fitted(result)
    own = m_ratio(fits.counts).values
    cells = np.flatnonzero(~np.isnan(own + fits.shrunken[1]))
    if not len(cells):
        raise UnsupportedError("No participant has an M-ratio of their own to draw.")
    groups = group_rows(fits.cells.keys.iloc[cells], result.by)
    labels = panels.label_groups(groups.keys, style, list(varying_labels(groups.keys).columns))
    points = labels.iloc[groups.of_row].assign(x=own[cells], y=fits.shrunken[1, cells])
    ends = points["y"].min(), points["y"].max()
    grid = panels.grid_for(points, style, height=260)
    x = axes.number_axis(alt.X, "M-ratio fitted alone", alt.Scale(zero=False))
    y = axes.number_axis(alt.Y, "M-ratio within the group", alt.Scale(zero=False))
    colour = theme.group_colour(result, style, points, legend=False)
    layers = [dashed_diagonal(x, y), layer("points", x, y, color=colour).mark_circle(size=28)]
    data = {
        "diagonal": panels.diagonal(points, ends, ends),
        "points": points.iloc[points_to_draw(len(points), labels, style)],
    }
    caption = "Each participant who can also be fitted alone. On the line, the two would agree."
    return assemble(result, style, layers, data, grid, caption, sampled_from=len(points))


def fit_chart(result: Efficiency, style: FigureStyle) -> Chart:
    fits, fitted, table = result.fits, _fitted(result), result.table("fit")
    keys = fits.groups.keys.iloc[fitted]
    groups = panels.label_groups(keys, style, list(varying_labels(keys).columns))
    # The table has the same number of rows for each fitted group, and its values come last.
    outcome, rating, observed, expected = (table.iloc[:, i].to_numpy() for i in range(-4, 0))
    points = groups.iloc[np.arange(len(table)) * len(fitted) // len(table)].assign(
        outcome=np.char.capitalize(outcome.astype(str)), x=rating, y=observed, fitted=expected
    )
    is_binned = fits.rating_levels is None
    title = f"Confidence, in {QUANTILE_BINS} quantile bins" if is_binned else "Confidence"
    ticks = np.unique(rating).tolist()
    x = axes.number_axis(
        alt.X, title, axes.padded_scale(ticks[0], ticks[-1]), values=ticks, format="~g"
    )
    y = axes.share_axis(alt.Y, "Share of these answers", alt.Scale(zero=True, rangeMax=8))
    base = layer("points", x, color=theme.fixed_colour("outcome", theme.OUTCOMES))
    numbers = [tooltip("y", "observed", ".1%"), tooltip("fitted", "fitted", ".1%")]
    layers = [
        base.mark_line(strokeWidth=1.6).encode(axes.with_field(y, "fitted")),
        base.mark_circle(size=55, opacity=1).encode(y, tooltip=numbers),
    ]
    caption = "Points are the observed ratings of right and wrong answers, and lines the model's."
    grid = panels.grid_for(points, style, height=220)
    return assemble(result, style, layers, {"points": points}, grid, caption)


def _fitted(result: Efficiency) -> Ints:
    if not len(fitted := np.flatnonzero(~np.isnan(result.fits.m_ratios[1]))):
        raise UnsupportedError("No group has an M-ratio to draw. The table says why.")
    return fitted


def _pair_names(
    result: Efficiency, column: str, pairs: Sequence[tuple[int, int]], joint: str
) -> list[str]:
    keys = result.fits.groups.keys
    names = [joint.join(group_names(keys[[column]].iloc[list(pair)])) for pair in pairs]
    others = keys.drop(columns=column).iloc[[first for first, _ in pairs]]
    if len(others.drop_duplicates()) < 2 or others.empty:
        return names
    return [f"{group}: {name}" for group, name in zip(group_names(others), names, strict=True)]


def _density(values: Floats, weights: Floats, low: float, high: float) -> tuple[Floats, Floats]:
    at, is_shown = np.linspace(low, high, _POINTS), (values >= low) & (values <= high)
    n = weights[is_shown] / (weights**2).sum()
    return at, bounded_density(values[is_shown], n, at, (high - low) / 40)


def _posteriors(
    result: Efficiency,
    style: FigureStyle,
    names: Sequence[str],
    curves: Sequence[tuple[Floats, Floats]],
    summaries: Floats,
    title: str,
    reference: float,
    caption: str,
) -> Chart:
    """A row for each posterior, whose curve stands on its interval."""
    panels.check_groups(len(names))
    low, middle, high = summaries
    points = pd.DataFrame({"row": names, "value": middle, "low": low, "high": high})
    points = points.assign(panel="", panel_order=0)
    step = int(np.clip(260 / len(names), 34, 130))
    rows = pd.concat(
        pd.DataFrame({"row": name, "value": at.round(5), "rise": (y / y.max()).round(3)})
        for name, (at, y) in zip(names, curves, strict=True)
    ).assign(panel="", panel_order=0)
    grid = panels.grid_for(points, style, height=step * len(names), beside=names)
    x = axes.value_axis(len(names), grid.width, zero=False)
    x["axis"]["title"] = title
    rows["top"] = (rows["row"].map({name: i for i, name in enumerate(names)}) + 0.8) * step
    rows["y"], points["y"] = rows["top"] - 0.7 * step * rows["rise"], (points.index + 0.8) * step
    y = alt.Y("y:Q", scale=None)
    numbers = [tooltip(field, field, ".2f") for field in ("value", "low", "high")]
    layers = [
        layer("points", x, axes.row_axis(names)).mark_point(color=style.ink, opacity=0),
        dashed_rule(layer("reference", x)),
        layer("curves", x, y.stack(None), y2="top:Q", detail="row:N").mark_area(
            color=style.palette[0], opacity=0.35, orient="vertical"
        ),
        layer("points", *axes.low_to_high(x), y).mark_rule(color=style.ink, strokeWidth=2),
        layer("points", x, y, tooltip=["row:N", *numbers]).mark_circle(
            color=style.ink, size=60, opacity=1
        ),
    ]
    data = {
        "reference": panels.each_panel(points).assign(value=reference),
        "curves": rows,
        "points": points,
    }
    return assemble(result, style, layers, data, grid, caption)
