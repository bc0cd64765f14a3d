"""Fits the names on axes and in legends into the room that they have."""

from collections.abc import Mapping

from metacog_core.analyses.common.headers import label_header
from metacog_core.charts import panels
from metacog_core.charts.finishing.draft import Draft, Layer
from metacog_core.charts.names import AS_LINES, short_names, text_width, widest, wrapped
from metacog_core.charts.theme import Spec

LEGENDS = ("color", "fill", "stroke", "shape", "strokeDash", "size", "opacity")
_SLANTED_WIDTH, _MOST_LEVELS_NAMED = 130, 30
# The pixels that an entry of a legend takes besides its name.
_KEY_WIDTH = 28


def fit_row_labels(draft: Draft) -> None:
    """The list of rows grows taller if its names need more lines."""
    style, size = draft.style, draft.style.font_size
    if not (channels := _named(draft, "y")):
        return
    levels = _levels(draft, channels)
    short = short_names(levels, panels.label_room(style), 3 if style.is_narrow else 2, size)
    _rename(draft, channels, short, "axis")
    lines = max(name.count("\n") + 1 for name in short.values())
    if lines > 1:
        height = max(draft.grid.height, len(levels) * (lines * (size + 1) + 6))
        draft.grid = draft.grid._replace(height=height)
        raised = f"{-(size + 1) / 2} * (length(split(datum.label, '\\n')) - 1)"
        for _, channel in channels:
            channel["axis"]["labelOffset"] = {"expr": raised}
    has_title = style.options.y_label or any(channel.get("title") for _, channel in channels)
    draft.left = widest(short.values(), size) + 28 + 20 * bool(has_title)


def fit_level_labels(draft: Draft) -> None:
    """Names along the bottom wrap between words, or else are slanted."""
    size = draft.style.font_size
    if not (channels := _named(draft, "x")):
        return
    levels = _levels(draft, channels)
    room = draft.grid.width / len(levels) - 4
    words = [word for level in levels for word in level.replace("-", "- ").split()]
    is_level = widest(words, size) <= room and all(
        len(wrapped(level, room, size)) <= 3 for level in levels
    )
    is_level |= room >= _SLANTED_WIDTH * 0.7
    lines = 3 if is_level else 2 if room > 4 * size else 1
    short = short_names(levels, room if is_level else _SLANTED_WIDTH, lines, size)
    _rename(draft, channels, short, "axis")
    angle = 0 if is_level else -40 if room > 1.4 * size else -90
    if angle == -40 and draft.grid.columns > 1:
        # The first name reaches out to the left, and pushes the panels apart.
        reach = max(0.77 * text_width(short[levels[0]], size) - room / 2, 0)
        width = draft.grid.width
        draft.grid = draft.grid._replace(width=round(max(width - reach, 0.75 * width)))
    for _, channel in channels:
        channel["axis"] |= {"labelAngle": angle, "labelOverlap": len(levels) > _MOST_LEVELS_NAMED}


def thin_ticks(draft: Draft) -> None:
    """A short axis gets fewer ticks, and not ticks without numbers."""
    for name, length, apart in (("x", draft.grid.width, 50), ("y", draft.grid.height, 26)):
        for channel in draft.axes(name):
            start, end = channel.get("scale", {}).get("range", (0, length))
            if isinstance(ticks := channel["axis"].get("tickCount"), int):
                channel["axis"]["tickCount"] = min(ticks, max(int(abs(end - start) / apart), 3))


def fit_legends(draft: Draft) -> bool:
    """Give each legend as many columns as fit. Return whether they must be stacked."""
    style, size = draft.style, draft.style.font_size
    room = max(style.width - draft.left, style.width / 2)
    by_field: dict[str, list[tuple[Layer, Spec]]] = {}
    for name in LEGENDS:
        for layer, channel in draft.channels(name):
            by_field.setdefault(channel["field"], []).append((layer, channel))
    total = 0.0
    for channels in by_field.values():
        listed = [channel for _, channel in channels if channel.get("legend", {}) is not None]
        if not listed or listed[0]["type"] != "nominal":
            total += 220 * bool(listed)
            continue
        title = label_header(listed[0].get("title") or "")
        short = short_names(_levels(draft, channels), min(room - _KEY_WIDTH, 400), 1, size)
        entry = widest(short.values(), size) + _KEY_WIDTH
        entry += 18 * any("symbolSize" in channel.get("legend", {}) for channel in listed)
        needed = entry * len(short) + text_width(title, size + 1) + 10
        total += needed
        _rename(draft, channels, short, "legend")
        for channel in listed:
            if needed > room:
                layout = {"columns": max(int(room // entry), 1), "titleOrient": "top"}
                channel["legend"] = channel.get("legend", {}) | layout
            if title:
                channel["title"] = short_names([title], room, 1, size + 1)[title]
    return total > room


def _named(draft: Draft, name: str) -> list[tuple[Layer, Spec]]:
    draft.axes(name)
    found = [pair for pair in draft.channels(name) if pair[1]["type"] == "nominal"]
    is_drawn = all(channel["axis"] is not None for _, channel in found)
    return found if is_drawn and _levels(draft, found) else []


def _levels(draft: Draft, channels: list[tuple[Layer, Spec]]) -> list[str]:
    levels: list[object] = []
    for layer, channel in channels:
        rows = draft.data[layer.source].get(channel["field"], ())
        levels += channel.get("scale", {}).get("domain") or list(rows)
    return [level for level in dict.fromkeys(levels) if isinstance(level, str)]


def _rename(
    draft: Draft, channels: list[tuple[Layer, Spec]], short: Mapping[str, str], guide: str
) -> None:
    """Draw the short names from a field of their own, so that tooltips keep the whole ones."""
    if all(name == text and "\n" not in text for name, text in short.items()):
        return
    for layer, channel in channels:
        field, rows = channel["field"].removeprefix("short_"), draft.data[layer.source]
        if field in rows:
            draft.data[layer.source] = rows.assign(**{f"short_{field}": rows[field].map(short)})
        if channel["field"] != field:  # Layers can share a channel.
            continue
        channel["field"] = f"short_{field}"
        if domain := channel.get("scale", {}).get("domain"):
            channel["scale"] = channel["scale"] | {"domain": [short.get(n, n) for n in domain]}
        if channel.get(guide, {}) is not None:
            channel[guide] = channel.get(guide, {}) | {"labelExpr": AS_LINES}
