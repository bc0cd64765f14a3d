"""Writes each group's name at the end of its line, in place of a legend."""

import numpy as np
import pandas as pd

from metacog_core.charts import panels
from metacog_core.charts.finishing.draft import Draft, Layer
from metacog_core.charts.finishing.group_marks import keyed_colours
from metacog_core.charts.names import short_names, widest
from metacog_core.charts.theme import Spec
from metacog_core.domain.arrays import Floats

_FONT, _LINE_HEIGHT = 11, 12
# Centres a name of several lines on its place.
_RAISED = f"{-_LINE_HEIGHT / 2} * (length(split(datum.name, '\\n')) - 1)"
_MOST_IN_LEGEND = 4
# The pixels between a panel and its names, and the least width that is left to a panel.
_GAP, _NARROWEST = 28, 150


def name_lines(draft: Draft) -> None:
    style, grid = draft.style, draft.grid
    keyed = [(layer, c) for layer, c in keyed_colours(draft) if c["field"] == "colour"]
    lines = [layer for layer, _ in keyed if layer.kind == "line" and layer.scaled("y")]
    # A chart that has asked for the option writes its names itself.
    if not lines or "names" in style.choices or not (x := lines[0].scaled("x")):
        return
    line, y, colour = lines[0], lines[0].encoding["y"], lines[0].encoding["color"]
    rows = _in_view(draft.data[line.source], x, y)
    if rows.empty or y["type"] != "quantitative":
        return
    most = int(rows.groupby("panel")["colour"].nunique().max())
    panel_room = panels.width_in(style.width - draft.left, grid.columns, style)
    room = min(panel_room - _NARROWEST - _GAP, 190)
    has_own_height = "range" in y.get("scale", {})
    if most < 2 or room < 50 or (has_own_height and most * _LINE_HEIGHT > grid.height):
        return
    names = short_names(colour["scale"]["domain"], room, 2 if most <= 8 else 1, _FONT)
    keeps_shape = panel_room - widest(names.values(), _FONT) - _GAP > 0.7 * grid.height
    if not style.choose("names", most > _MOST_IN_LEGEND and keeps_shape):
        return

    step = _LINE_HEIGHT * max(name.count("\n") + 1 for name in names.values())
    if not has_own_height:
        draft.grid = grid = grid._replace(height=max(grid.height, most * step))
    bottom, top = y.get("scale", {}).get("range", (grid.height, 0))
    ends = []
    for name, panel in rows.groupby("panel"):
        low, high = _domain(draft, y, str(name))
        end = _anchors(panel, y["field"], high - low).sort_values(y["field"], ascending=False)
        wanted = np.interp(end[y["field"]], (low, high), (bottom, top))
        ends.append(end.assign(name_y=_spread(wanted, step, grid.height)))
    found = pd.concat(ends)
    draft.data["line names"] = found.assign(
        name=found["colour"].map(names), unlisted=found["colour"]
    )
    draft.right = widest(names.values(), _FONT) + _GAP

    # A group without a line, such as a cloud with no fit, still needs the legend.
    named = set(zip(found["panel"], found["colour"], strict=True))
    frames = (draft.data[layer.source] for layer, _ in keyed)
    if all(named.issuperset(zip(rows["panel"], rows["colour"], strict=True)) for rows in frames):
        for layer in draft.layers:
            for channel in map(layer.scaled, ("color", "shape", "strokeDash")):
                if channel and channel["field"] == "colour":
                    channel["legend"] = None
    groups = set(colour["scale"]["domain"])
    shaped = (
        s for _, s in draft.channels("shape") if {*s.get("scale", {}).get("domain", ())} == groups
    )
    shapes = {"shape": shape} if (shape := next(shaped, None)) else {}
    edge, level = {"value": "width"}, {"value": {"expr": "datum.name_y"}}
    leader = {"type": "rule", "strokeWidth": 0.6, "opacity": 0.6, "x2Offset": 12}
    key = {"type": "point", "filled": True, "opacity": 1, "size": 45, "xOffset": 17}
    text = {
        **{"type": "text", "align": "left", "dx": _GAP - 3, "color": style.ink, "fontSize": _FONT},
        **{"lineBreak": "\n", "lineHeight": _LINE_HEIGHT, "dy": {"expr": _RAISED}},
    }
    draft.layers += [
        Layer.new("line names", leader, x=dict(x), y=dict(y), x2=edge, y2=level, color=colour),
        Layer.new("line names", key, x=edge, y=level, color=colour, **shapes),
        Layer.new("line names", text, x=edge, y=level, text={"field": "name", "type": "nominal"}),
    ]


def _in_view(rows: pd.DataFrame, x: Spec, y: Spec) -> pd.DataFrame:
    """The points that can be seen, with how far `along` the x axis each is."""
    if not {x["field"], y["field"]} <= set(rows):
        return rows.head(0)
    rows = rows.dropna(subset=[x["field"], y["field"]]).reset_index(drop=True)
    along = rows[str(x["field"])]
    for channel in (x, y):
        domain = channel.get("scale", {}).get("domain")
        if domain and channel["type"] == "quantitative":
            rows = rows[rows[str(channel["field"])].between(*domain)]
        elif domain:
            along = along.map({level: place for place, level in enumerate(domain)})
    return rows.assign(along=along)


def _domain(draft: Draft, y: Spec, panel: str) -> tuple[float, float]:
    """The ends of the y axis, nearly enough to put each name close to its line."""
    if domain := y.get("scale", {}).get("domain"):
        return domain[0], domain[1]
    values = [0.0] * y.get("scale", {}).get("zero", True)
    for layer, channel in draft.channels("y"):
        rows = draft.data[layer.source]
        if draft.scales.get("y") == "independent" and len(rows):
            rows = rows[rows["panel"] == panel]
        for field in (channel["field"], layer.encoding.get("y2", {}).get("field")):
            if field in rows:
                values += rows[str(field)].dropna().tolist()
    return min(values), max(values)


def _anchors(rows: pd.DataFrame, y: str, span: float) -> pd.DataFrame:
    """The last point of each line. Where lines end together, as ROCs do, one further back."""
    rows = rows.sort_values(["along", y])
    last = rows.groupby("colour").tail(1)
    if last[y].max() - last[y].min() > span / 100:
        return last
    away = (rows["along"] - (rows["along"].min() + rows["along"].max()) / 2).abs()
    return rows[rows.index.isin(away.groupby(rows["colour"]).idxmin())]


def _spread(wanted: Floats, step: float, height: float) -> Floats:
    """The places nearest to these ascending ones that are a step apart and inside the panel."""
    from scipy.optimize import isotonic_regression

    steps = step * np.arange(len(wanted))
    tops = np.asarray(isotonic_regression(wanted - steps).x, dtype=float)
    spread: Floats = tops.clip(step / 2, max(height - steps[-1] - step / 2, step / 2)) + steps
    return spread
