"""The columns that a page offers to group, colour and facet by."""

from metacog_core.domain.trials import RATINGS
from metacog_core.store.selection import Selection

MAIN_FACTORS = ("agent", "condition", "category", "difficulty")
_NEVER_OFFERED = ("correct", "chance", "question", "reply", "response_time", *RATINGS)
_MOST_LEVELS = 200


def grouping_columns(selection: Selection) -> list[str]:
    return [
        column
        for column in selection.columns
        if column not in _NEVER_OFFERED
        and (column in MAIN_FACTORS or selection.level_count(column) <= _MOST_LEVELS)
    ]


def comparable_columns(selection: Selection) -> list[str]:
    return [name for name in grouping_columns(selection) if name not in ("participant", "item")]


def agent_and_condition(selection: Selection) -> list[str]:
    return [name for name in ("agent", "condition") if name in selection.columns]
