"""The points won in the betting game, and the rates of bets and passes at each penalty."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from metacog_core.analyses.bets.analysis import Bets
from metacog_core.analyses.common.glossary import BET_SUBSETS, STRATEGIES
from metacog_core.charts import panels, theme
from metacog_core.charts.group_means import MeanMarks
from metacog_core.charts.profile import profile_chart
from metacog_core.charts.theme import Chart, FigureStyle

_PENALTY = "Penalty for a wrong bet"
_TAKEN = "Share of bets taken"
_WHISKERS = "Whiskers: 95% intervals over participants and items."


def points_chart(result: Bets, style: FigureStyle) -> Chart:
    keys, summary, frames = result.trials.keys, result.summary, []
    groups = panels.label_groups(keys, style, result.by)
    colours = dict(zip(STRATEGIES.values(), (*style.palette[:3], theme.GREY), strict=True))
    for position, (column, title) in enumerate(STRATEGIES.items()):
        group, place = np.nonzero(~np.isnan(summary[column]))
        frames.append(
            groups.iloc[group].assign(
                level=np.array(_levels(result))[place],
                y=summary[column][group, place],
                n=summary["n"][group, place],
                colour=title,
                series=position,
                foot=0,
            )
        )
    points = pd.concat(frames)
    # A bar that ended at the edge of its panel would look cut off.
    low, high = min(points["y"].min(), 0), max(points["y"].max(), 0)
    margin = 0.05 * (high - low)
    return profile_chart(
        result,
        style,
        points,
        _levels(result),
        (_PENALTY, "Points per trial"),
        "A bet wins 1 point or loses the penalty, and a pass scores 0. The best possible bets on "
        "just the right answers.",
        reference=0,
        spans=panels.each_panel(points).assign(low=low - margin * (low < 0), high=high + margin),
        marks=MeanMarks(style.choose("marks", "bars", among=("points", "bars"))),
        colour=_legend(colours, points),
    )


def errors_chart(result: Bets, style: FigureStyle) -> Chart:
    colours = {"right": theme.OUTCOMES["Correct"], "wrong": theme.OUTCOMES["Incorrect"]}
    bets = _two_lines(result, style, colours)
    passes = bets.assign(y=1 - bets["y"], low=1 - bets["high"], high=1 - bets["low"])
    caption = f"A player who knows its errors passes more on wrong answers. {_WHISKERS}"
    return _rates_chart(result, style, passes, "Share of bets passed", caption, colours)


def stakes_chart(result: Bets, style: FigureStyle) -> Chart:
    keys = result.trials.keys
    groups = panels.label_groups(keys, style, panels.panel_columns(keys, style, theme.MOST_COLOURS))
    return _rates_chart(result, style, _line(result, groups, "all"), _TAKEN, _WHISKERS)


def stated_chart(result: Bets, style: FigureStyle) -> Chart:
    colours = {"above": style.palette[0], "below": style.palette[1]}
    if np.isnan(result.trials.advised).all():
        caption = f"There is no stated confidence, so all trials are shown together. {_WHISKERS}"
        colours = {"all": style.palette[0]}
    else:
        caption = (
            "Break-even is the confidence above which a bet pays. A player who follows its stated "
            f"confidence bets on all above it and on no others. {_WHISKERS}"
        )
    points = _two_lines(result, style, colours)
    return _rates_chart(result, style, points, _TAKEN, caption, colours)


def _levels(result: Bets) -> list[str]:
    return [_level(penalty) for penalty in result.trials.penalties]


def _level(penalty: float) -> str:
    return f"{penalty:.15g}"


def _legend(colours: Mapping[str, str], points: pd.DataFrame) -> Any:
    shown = set(points["colour"])
    return theme.fixed_colour("colour", {name: c for name, c in colours.items() if name in shown})


def _line(result: Bets, groups: pd.DataFrame, among: str) -> pd.DataFrame:
    rates = result.rates(among)
    return groups.iloc[rates.index].assign(
        level=[_level(penalty) for penalty in rates["penalty"]],
        y=rates["bet_rate"].to_numpy(),
        low=rates["ci_low"].to_numpy(),
        high=rates["ci_high"].to_numpy(),
        n=rates["n"].to_numpy(),
        foot=0,
    )


def _two_lines(result: Bets, style: FigureStyle, colours: Mapping[str, str]) -> pd.DataFrame:
    """A panel for each group, with a line for each subset of its trials."""
    groups = panels.label_groups(result.trials.keys, style, result.by)
    return pd.concat(
        _line(result, groups, among).assign(colour=BET_SUBSETS[among], series=position)
        for position, among in enumerate(colours)
    )


def _rates_chart(
    result: Bets,
    style: FigureStyle,
    points: pd.DataFrame,
    title: str,
    caption: str,
    colours: Mapping[str, str] | None = None,
) -> Chart:
    named = {BET_SUBSETS[among]: colour for among, colour in (colours or {}).items()}
    return profile_chart(
        result,
        style,
        points,
        _levels(result),
        (_PENALTY, title),
        caption,
        spans=panels.each_panel(points).assign(low=0, high=1),
        marks=MeanMarks.of_trials(style),
        colour=_legend(named, points) if named else None,
    )
