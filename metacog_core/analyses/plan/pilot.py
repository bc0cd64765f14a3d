"""What a pilot says about the variance of participants, of items and of single trials."""

from dataclasses import dataclass, replace

import numpy as np

from metacog_core.analyses.common.resampled_trials import ResampledTrials
from metacog_core.analyses.common.tables import check_size
from metacog_core.analyses.metrics.analysis import Metrics, MetricsOptions
from metacog_core.analyses.metrics.differences import NO_SHARED_ITEMS
from metacog_core.domain.arrays import Ints
from metacog_core.domain.errors import UnsupportedError
from metacog_core.domain.phrases import in_sentence
from metacog_core.measures.measure import Measure
from metacog_core.stats.power import StudyVariance
from metacog_core.stats.resampling import NO_UNIT
from metacog_core.stats.two_way_variance import Draws, VarianceParts
from metacog_core.store.selection import Selection

_MOST_TRIALS = 3_000_000


@dataclass(frozen=True)
class Pilot:
    variance: StudyVariance
    # Of the smaller of its groups.
    participants: int
    items: int
    is_paired: bool = False


def pilot_of_one_group(selection: Selection, measure: Measure, seed: int) -> Pilot:
    _check_size(selection)
    options = MetricsOptions(by=[], measures=[measure.name], seed=seed)
    trials = Metrics(selection, options).resampled_trials
    rows = np.arange(len(trials.n))
    draws = _draws(trials, rows, np.zeros_like(rows), measure)
    return _pilot(trials, rows, draws)


def pilot_of_two_levels(selection: Selection, measure: Measure, column: str, seed: int) -> Pilot:
    """The selection must hold just two levels of the column."""
    _check_size(selection)
    options = MetricsOptions(by=[column], measures=[measure.name], compare=column, seed=seed)
    differences = Metrics(selection, options).differences
    trials, sides = differences.trials, differences.sides
    if sides.first[0] == NO_UNIT:
        raise UnsupportedError(f"There is no difference to plan for, since {NO_SHARED_ITEMS}.")
    draws = _draws(trials, sides.rows, sides.of_row, measure)
    rows = [sides.rows[sides.of_row == side] for side in (0, 1)]
    of_gap = _pilot(trials, rows[0], draws.map(sides.gaps))
    person = trials.bootstrap.participants.of_row
    if len(np.intersect1d(person[rows[0]], person[rows[1]])):
        return replace(of_gap, is_paired=True)

    # Two groups can differ in size, so each has its own participants and noise. Items are shared.
    first, second = (
        _pilot(trials, rows[side], Draws(*(own[:, [side]] for own in draws))) for side in (0, 1)
    )
    variance = first.variance + second.variance
    if sides.items[0]:
        parts = VarianceParts.of(draws.map(sides.gaps), *differences.unit_counts)
        variance = replace(variance, items=float(parts.of_items[0] * parts.items[0]))
    return Pilot(
        variance, min(first.participants, second.participants), min(first.items, second.items)
    )


def _check_size(selection: Selection) -> None:
    fix = "A part of them serves as well, so filter them"
    check_size(selection.trials, _MOST_TRIALS, "trials", "plan from", fix)


def _draws(trials: ResampledTrials, rows: Ints, group: Ints, measure: Measure) -> Draws:
    draws = trials.mean_draws(rows, group, [measure])[measure.name]
    if (np.isnan(draws.both).mean(axis=0) > 0.5).any():
        raise UnsupportedError(
            f"The pilot has no value of {in_sentence(measure.title)} to plan from. The Metrics say "
            "why. Choose another measure, or other data."
        )
    return draws


def _pilot(trials: ResampledTrials, rows: Ints, draws: Draws) -> Pilot:
    bootstrap = trials.bootstrap
    (people,), (items,) = sizes = bootstrap.unit_counts(rows, np.zeros_like(rows), 1)
    parts = VarianceParts.of(draws, *sizes)
    # Participants need not all have had every item.
    answered = bootstrap.unit_counts(
        rows, bootstrap.participants.of_row[rows], len(bootstrap.participants)
    )
    pairs = answered[1].sum()
    # If no two participants share an item, what items differ by is part of the noise.
    of_items = parts.of_items[0] * items if pairs > items or people == 1 else 0
    variance = StudyVariance(parts.of_participants[0] * people, of_items, parts.of_noise[0] * pairs)
    return Pilot(variance, int(people), round(pairs / people))
