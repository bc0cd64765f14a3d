"""A selection's tally → the count table of its cells, with what two-choice measures need."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from metacog_core.arrays import Bools, Floats, Ints, sum_by
from metacog_core.ingest.answer_key import answer_codes
from metacog_core.labels import MISSING
from metacog_core.measures.counts import CountTable, Task, number_rows
from metacog_core.measures.detection import QUANTILE_BINS
from metacog_core.measures.information import MOST_LEVELS
from metacog_core.measures.measure import Measure, Needs
from metacog_core.phrases import count
from metacog_core.store.selection import Aggregate, Selection

NO_SIDE = -1


def task_columns(selection: Selection, measures: Sequence[Measure]) -> list[str]:
    """The further columns that a tally needs as keys for these measures."""
    if not {measure.needs for measure in measures} & {Needs.STIMULI, Needs.TWO_CHOICES}:
        return []
    return [name for name in ("chance", "stimulus", "response") if name in selection.columns]


def count_table(selection: Selection, tally: Aggregate, cell: Ints) -> CountTable:
    columns = (tally.values[name].to_numpy() for name in ("confidence", "correct", "incorrect"))
    return CountTable.collect(cell, *columns, low=selection.scale.low, high=selection.scale.high)


def with_task(
    counts: CountTable, selection: Selection, tally: Aggregate, cell: Ints
) -> tuple[CountTable, Ints]:
    """The table with its task, and for each row of the tally its stimulus: 0, 1 or NO_SIDE."""
    keys, cells = tally.keys, len(counts.n)
    chance = keys["chance"] if "chance" in keys else pd.Series(MISSING, index=keys.index)
    is_half, is_unknown = (chance == "0.5").to_numpy(), (chance == MISSING).to_numpy()
    side = _sides(tally, cell, cells)
    side[sum_by(cell, ~is_half & ~is_unknown, cells)[cell] > 0] = NO_SIDE
    is_two_choice = (sum_by(cell, ~is_half, cells) == 0) | (sum_by(cell, side >= 0, cells) > 0)

    _, row = number_rows(cell, tally.values["confidence"].to_numpy())
    by_stimulus = np.zeros((len(counts.cell), 2, 2))
    for stimulus, outcome in np.ndindex(2, 2):
        trials = tally.values[("incorrect", "correct")[outcome]].to_numpy() * (side == stimulus)
        by_stimulus[:, stimulus, outcome] = sum_by(row, trials, len(counts.cell))
    return replace(counts, task=Task(is_two_choice, by_stimulus, _levels(selection))), side


def task_notes(counts: CountTable, measures: Sequence[Measure]) -> list[str]:
    task = counts.task
    if task is None or not any(measure.needs is Needs.STIMULI for measure in measures):
        return []
    used = counts.total(task.by_stimulus.sum(axis=(1, 2)))
    if not used.any():
        return []
    notes = [
        f"For meta-d′, confidence has more than {MOST_LEVELS} levels, so each participant's was "
        f"cut into {QUANTILE_BINS} quantile bins."
        if task.levels is None
        else f"For meta-d′, confidence has K = {len(task.levels)} levels."
    ]
    if left_out := int((counts.n - used)[used > 0].sum()):
        notes.append(
            f"Left out of d′ and meta-d′: {count(left_out, 'trial')} without a stimulus or a "
            "response."
        )
    return notes


def _levels(selection: Selection) -> Floats | None:
    """Of the whole data, so that a filter on something else cannot change a participant's fit."""
    levels = np.unique(selection.filtered({}).tally([]).values["confidence"].to_numpy())
    return levels if len(levels) <= MOST_LEVELS else None


def _sides(tally: Aggregate, cell: Ints, cells: int) -> Ints:
    """Stimulus and response may use different codes, if correctness pairs them off."""
    if "stimulus" not in tally.keys or "response" not in tally.keys:
        return np.full(len(cell), NO_SIDE)
    stimulus, response = (
        answer_codes(pd.Categorical(tally.keys[name])) for name in ("stimulus", "response")
    )
    is_known = (stimulus >= 0) & (response >= 0)
    first = np.full(cells, stimulus.max())
    np.minimum.at(first, cell[is_known], stimulus[is_known])
    side = (stimulus > first[cell]).astype(np.int64)

    right, wrong = (is_known & (tally.values[n].to_numpy() > 0) for n in ("correct", "incorrect"))
    answered = np.r_[cell[right], cell[wrong]]
    label, meant = np.r_[response[right], response[wrong]], np.r_[side[right], 1 - side[wrong]]
    pairs = _distinct(answered, 2 * label + meant, cells)
    is_paired: Bools = (
        (_distinct(cell[is_known], stimulus[is_known], cells) == 2)
        & (pairs == _distinct(answered, label, cells))
        & (pairs == _distinct(answered, meant, cells))
    )
    return np.where(is_known & is_paired[cell], side, NO_SIDE)


def _distinct(cell: Ints, codes: Ints, cells: int) -> Ints:
    span = int(codes.max(initial=0)) + 1
    return np.bincount(np.unique(cell * span + codes) // span, minlength=cells)
