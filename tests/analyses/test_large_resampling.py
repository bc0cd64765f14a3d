"""Resampling to first order, which large data gets, against resampling in full."""

import numpy as np
import pandas as pd
import pytest

import metacog_core as mc
from metacog_core.measures.counts import CountTable
from metacog_core.measures.influences import INFLUENCES

LIMIT = "metacog_core.analyses.common.resampled_trials.MOST_TRIALS_RESAMPLED_UNASKED"


def study(participants, items, own=1.0, shared=0.3):
    """Two agents answer the same items in two conditions. `own` is the noise of single trials."""
    rng, shape = np.random.default_rng([participants, items]), (2, participants, 2, items)
    evidence, doubt = (
        rng.normal(0, own, shape)
        + rng.normal(0, shared, (2, 1, 1, items))
        + rng.normal(0, own / 4, (2, participants, 1, 1))
        for _ in range(2)
    )
    evidence += 0.6 + rng.normal(0, 2 * shared, items)
    confidence = 5 * np.rint(20 / (1 + np.exp(-(1.5 + 0.7 * evidence + doubt))))
    columns = dict(
        zip(("agent", "participant", "condition", "item"), np.indices(shape), strict=True)
    )
    columns |= {"correct": evidence > 0, "confidence": confidence}
    trials = pd.DataFrame({name: values.ravel() for name, values in columns.items()})
    return trials.assign(difficulty=trials["item"] % 3)


def both_ways(monkeypatch, table):
    monkeypatch.setattr(LIMIT, 10**9)
    in_full = table()
    monkeypatch.setattr(LIMIT, 0)
    # Small batches, so that several are added up.
    monkeypatch.setattr("metacog_core.analyses.common.first_order._BATCH_ROWS", 2500)
    monkeypatch.setattr("metacog_core.domain.arrays._BATCH_ROWS", 2500)
    return in_full, table()


def assert_alike(in_full, to_first_order):
    """Each end of a percentile interval has a simulation error of about 1.5% of the width."""
    width = in_full["ci_high"] - in_full["ci_low"]
    assert width.notna().all()
    assert not in_full["ci_low"].equals(to_first_order["ci_low"])
    for end in ("ci_low", "ci_high"):
        assert ((to_first_order[end] - in_full[end]).abs() / width).max() < 0.15
    widths = (to_first_order["ci_high"] - to_first_order["ci_low"]) / width
    assert widths.mean() == pytest.approx(1, abs=0.07)


@pytest.mark.parametrize("compute", INFLUENCES, ids=lambda compute: compute.__name__)
def test_an_influence_is_the_change_that_one_more_trial_makes(compute):
    rng = np.random.default_rng(0)
    cell, confidence = np.repeat([0, 1], 5), np.tile([10.0, 35, 55, 80, 95], 2)
    counts = 100_000.0 * rng.integers(1, 20, (2, 10))

    def table(counts):
        return CountTable(cell, confidence, counts[1], counts[0], 0, 100)

    influence, before = INFLUENCES[compute](table(counts)), compute(table(counts)).values
    for outcome, row in np.ndindex(2, 10):
        more = counts.copy()
        more[outcome, row] += 1
        change = (compute(table(more)).values - before)[cell[row]]
        assert influence[outcome, row] == pytest.approx(change, rel=1e-3, abs=1e-12)


DESIGNS = {
    "many people": lambda: study(300, 40),
    "people with no item effects": lambda: study(40, 80, shared=0),
    "one run": lambda: study(1, 1500, own=0.2, shared=1),
    "several runs": lambda: study(5, 600, own=0.2, shared=1),
    "no items": lambda: study(30, 100).drop(columns="item"),
    "one run with no items": lambda: study(1, 1500).drop(columns="item"),
}


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.slow
def test_means_and_differences_have_the_intervals_of_full_resampling(monkeypatch, design):
    data = mc.read(DESIGNS[design](), scale=(0, 100))

    def tables():
        options = {"measures": ["accuracy", "overconfidence", "auroc", "meta_i_max"]}
        result = mc.metrics(data, resample="both", **options)
        paired = mc.metrics(data, compare="condition", **options)
        found = [result.table(), result.table("differences"), paired.table("differences")]
        return pd.concat(found, ignore_index=True)

    assert_alike(*both_ways(monkeypatch, tables))


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.slow
def test_curves_have_the_intervals_of_full_resampling(monkeypatch, design):
    data = mc.read(DESIGNS[design](), scale=(0, 100))

    def tables():
        folded = mc.folded_x(data, ease="difficulty", resample="both")
        bins = mc.calibration(data, bins=3, binning="count", resample="both").table()
        found = [folded.table("intervals"), folded.table("slopes"), bins]
        return pd.concat(found, ignore_index=True)

    assert_alike(*both_ways(monkeypatch, tables))


def test_an_interval_depends_neither_on_the_order_of_rows_nor_on_other_measures(monkeypatch):
    monkeypatch.setattr(LIMIT, 0)
    trials = study(20, 30)
    alone = mc.metrics(trials, measures="auroc", resample="both").table()
    shuffled = trials.sample(frac=1, random_state=0)
    beside = mc.metrics(shuffled, measures=["gamma", "auroc"], resample="both").table()
    pd.testing.assert_frame_equal(alone, beside.query("measure == 'auroc'").reset_index(drop=True))
