"""Which factors of a group test vary between participants, and which within."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from metacog_core.analyses.common.grouping_columns import grouping_columns
from metacog_core.analyses.common.slice_notes import require_trials
from metacog_core.domain.errors import MetacogError, UnsupportedError
from metacog_core.domain.labels import MISSING
from metacog_core.domain.phrases import listed, quoted
from metacog_core.store.grouping import is_constant_within
from metacog_core.store.selection import Selection

MOST_FACTORS = 3
_MOST_TRIALS_OF_EXAMPLE = 10_000


@dataclass(frozen=True)
class Factors:
    between: tuple[str, ...]
    within: tuple[str, ...]

    @property
    def names(self) -> list[str]:
        return [*self.between, *self.within]


def possible_factors(selection: Selection, *, within: bool) -> list[str]:
    """The columns that vary within participants in this slice, or those that vary between them."""
    return [name for name, kind in factor_kinds(selection).items() if kind is within]


def factor_kinds(selection: Selection) -> dict[str, bool]:
    """Each column that can be a factor in this slice, and whether it varies within participants."""
    names = [name for name in (*grouping_columns(selection), "correct") if name != "participant"]
    settled = selection.cached(
        "varying in the first participant", lambda: _varying_in_first_participant(selection, names)
    )
    kinds = {name: name in settled or is_within(selection, name) for name in names}
    return {name: kind for name, kind in kinds.items() if kind is not None}


def _varying_in_first_participant(selection: Selection, names: Sequence[str]) -> list[str]:
    """One small query settles most of the columns, which would each need a pass over all trials."""
    first = selection.first_participant()
    if first.trials > _MOST_TRIALS_OF_EXAMPLE:
        return []
    keys = first.counts(names).keys
    return [name for name in names if len(set(keys[name].unique()) - {MISSING}) > 1]


def usual_factors(selection: Selection) -> list[str]:
    """Use agent and condition if they vary, and otherwise category or difficulty."""

    def has_levels(name: str) -> bool:
        return name in selection.columns and is_within(selection, name) is not None

    first = list(filter(has_levels, ["agent", "condition"]))
    return first or list(filter(has_levels, ["category", "difficulty"]))[:1]


def find_factors(
    selection: Selection,
    unsorted: Sequence[str] = (),
    between: Sequence[str] = (),
    within: Sequence[str] = (),
) -> Factors:
    """Check each factor's kind. An unsorted one is within if anyone has two of its levels."""
    require_trials(selection)
    unsorted, between, within = (
        list(dict.fromkeys(map(selection.column, names))) for names in (unsorted, between, within)
    )
    names = list(dict.fromkeys([*between, *within, *unsorted])) or usual_factors(selection)
    if not names:
        raise no_factor_error(selection)
    if len(names) > MOST_FACTORS:
        raise MetacogError(f"{listed(names)} are too many factors. Choose up to {MOST_FACTORS}.")
    # This query is cached, and a test of accuracy or confidence reads the same rows next.
    keys = selection.mean_outcomes([*names, *selection.participant_keys]).groups[0].keys
    kinds = {name: _is_within(keys, name, selection.participant_keys) for name in names}
    repeated = [name for name in names if kinds[name]]
    for name in names:
        if kinds[name] is None:
            raise MetacogError(
                f"{quoted(name)} has fewer than two levels in this slice, so there is nothing to "
                "compare. Leave it out, or widen the filters."
            )
        if name in between and name in repeated:
            raise MetacogError(
                f"{quoted(name)} cannot be a between factor: some participants have several of "
                "its levels. Make it a within factor, or give different people different IDs."
            )
        if name in within and name not in repeated:
            raise MetacogError(
                f"{quoted(name)} cannot be a within factor: no participant has two of its levels. "
                "Make it a between factor."
            )
    return Factors(tuple(name for name in names if name not in repeated), tuple(repeated))


def no_factor_error(selection: Selection) -> MetacogError:
    """The error for a test without a factor. It names the columns that could be one."""
    kinds = factor_kinds(selection)
    possible = sorted(kinds, key=kinds.__getitem__)
    if candidates := [name for name in possible if name != "correct"]:
        return MetacogError(f"No factor is chosen. Choose one or more of {listed(candidates)}.")
    return UnsupportedError(
        "A group test needs a factor with two levels or more, such as an agent or a condition "
        "column, and this slice has none. Name another column, or widen the filters."
    )


def is_within(selection: Selection, name: str) -> bool | None:
    """Whether a column varies within participants, or None if it does not vary at all."""
    people = selection.participant_keys
    return selection.cached(
        ("is within", name),
        lambda: _is_within(selection.counts([*people, name]).keys, name, people),
    )


def _is_within(keys: pd.DataFrame, name: str, people: Sequence[str]) -> bool | None:
    keys = keys[keys[name] != MISSING]
    return None if keys[name].nunique() < 2 else not is_constant_within(keys, name, people)
