"""Resampled means of large data, to first order. Trials go in batches, which bounds the memory."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from metacog_core.analyses.common.resampled_means import allowing_for_few_errors
from metacog_core.domain.arrays import Floats, Ints, batches, ratio, sum_by
from metacog_core.domain.trials import Scale
from metacog_core.measures.counts import CountTable
from metacog_core.measures.influences import INFLUENCES
from metacog_core.measures.measure import Measure, Needs
from metacog_core.runtime.cores import on_all_cores
from metacog_core.stats.linear_draws import ItemSums, LinearDraws
from metacog_core.stats.resampling import TwoWayBootstrap
from metacog_core.stats.two_way_variance import Draws
from metacog_core.store.selection import Outcomes

_BATCH_ROWS = 125_000


class _OfBatch(NamedTuple):
    """What a run of cells contributes to one measure."""

    # These two have an entry for each cell.
    values: Floats
    rarer_outcomes: Floats
    sums: ItemSums


def has_influence(measure: Measure) -> bool:
    return measure.resampled in INFLUENCES


def first_order_means(
    bootstrap: TwoWayBootstrap,
    rows: Ints,
    trials: Outcomes,
    scale: Scale,
    measures: Sequence[Measure],
) -> dict[str, Draws]:
    """Each group's mean over its participants. The trials are grouped by those two."""
    cells, computes = trials.groups[0], list(dict.fromkeys(m.resampled for m in measures))
    group, person = (cells.keys[name].to_numpy() for name in ("group", "participant"))
    linear = LinearDraws(bootstrap, int(group[-1]) + 1)

    def of_batch(own: Ints) -> list[_OfBatch]:
        cell, correct = cells.of_row[own], trials.correct[own]
        counts, row = CountTable.with_rows(
            cell - cell.min(), trials.ratings[0][own], correct, trials.n[own]
        )
        counts = replace(counts, low=scale.low, high=scale.high)
        rarer, found = np.minimum(counts.n_correct, counts.n_incorrect), []
        row += len(counts.cell) * correct
        for compute in computes:
            # A cell without a value has no influence.
            influence = np.nan_to_num(INFLUENCES[compute](counts).take(row), copy=False)
            sums = linear.item_sums(rows[own], group[cell], influence)
            found.append(_OfBatch(counts.cached(compute).values, rarer, sums))
        return found

    parts = on_all_cores(of_batch, _rows_of_whole_cells(cells.of_row), "Resampling")
    draws = {}
    for compute, own in zip(computes, zip(*parts, strict=True), strict=True):
        values = np.concatenate([part.values for part in own])
        share = ratio(1, np.bincount(group, ~np.isnan(values)))
        mean = share * np.bincount(group, np.nan_to_num(values))
        of_people = linear.participant_sums(person, group, np.nan_to_num(values - mean[group]))
        people = share * linear.by_participants([of_people])
        items, product = (share * moves for moves in linear.by_items([part.sums for part in own]))
        found = Draws(mean + people + items + product, mean + people, mean + items)
        for measure in (measure for measure in measures if measure.resampled is compute):
            draws[measure.name] = found
            if measure.needs is Needs.RANKS:
                rarer = np.concatenate([part.rarer_outcomes for part in own])
                distances = values - (measure.reference or 0)
                draws[measure.name] = allowing_for_few_errors(found, group, distances, rarer)
    return draws


def first_order_sums(
    bootstrap: TwoWayBootstrap, rows: Ints, point: Ints, values: Floats
) -> tuple[Floats, Floats]:
    """Like `TwoWayBootstrap.pooled`, except that each point keeps its count of trials."""
    size, parts = int(point.max()) + 1, list(batches(len(rows)))
    n, total = np.zeros((2, size))
    for part in parts:
        trials = bootstrap.n[rows[part]]
        n += sum_by(point[part], trials, size)
        total += sum_by(point[part], trials * values[part], size)
    linear, mean = LinearDraws(bootstrap, size), total / n

    def of_batch(part: slice) -> tuple[Any, ItemSums]:
        own, where, gaps = rows[part], point[part], values[part] - mean[point[part]]
        person, summed = bootstrap.participants.of_row[own], bootstrap.n[own] * gaps
        return linear.participant_sums(person, where, summed), linear.item_sums(own, where, gaps)

    of_people, of_items = zip(*on_all_cores(of_batch, parts, "Resampling"), strict=True)
    items, product = linear.by_items(of_items)
    moved = total + linear.by_participants(of_people) + items + product
    return np.broadcast_to(n, moved.shape), moved


def _rows_of_whole_cells(cell: Ints) -> list[Ints]:
    """Split the rows into batches that each hold a run of cells."""
    sizes = np.bincount(cell)
    starts = np.cumsum(sizes) - sizes
    _, first, batch = np.unique(starts // _BATCH_ROWS, return_index=True, return_inverse=True)
    # NumPy sorts small integers in one pass.
    order = np.argsort(batch.astype(np.min_scalar_type(len(first)))[cell], kind="stable")
    return [order[start:end] for start, end in pairwise([*starts[first], len(cell)])]
