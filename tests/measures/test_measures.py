import math
from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import entropy, pearsonr
from sklearn.isotonic import IsotonicRegression
from sklearn.metrics import brier_score_loss, mutual_info_score, roc_auc_score

import metacog_core as mc
from metacog_core.measures.catalogue import MEASURES
from metacog_core.measures.counts import CountTable

cells = st.lists(st.tuples(st.integers(0, 1), st.integers(0, 20)), min_size=1, max_size=30)


def estimate(name, y, c, cell=None, low=0, high=1):
    y, c = np.array(y, dtype=float), np.array(c, dtype=float)
    cell = np.zeros(len(y), dtype=int) if cell is None else np.array(cell)
    return MEASURES[name].compute(CountTable.collect(cell, c, y, 1 - y, low=low, high=high))


def value(name, y, c, **scale):
    return estimate(name, y, c, **scale).values[0]


def test_metadpys_example_counts_against_scikit_learn_and_scipy():
    s1, s2 = [52, 32, 35, 37, 26, 12, 4, 2], [2, 5, 15, 22, 33, 38, 40, 45]
    y = np.repeat([1] * 4 + [0] * 8 + [1] * 4, s1 + s2)
    c = np.repeat([4, 3, 2, 1, 1, 2, 3, 4] * 2, s1 + s2)
    # Each pair of a correct and a wrong trial is concordant (1), tied (0) or discordant (−1).
    pairs = np.sign(c[y == 1, None] - c[y == 0])
    expected = {
        "auroc": roc_auc_score(y, c),
        "gamma": pairs.sum() / np.abs(pairs).sum(),
        "phi": pearsonr(y, c).statistic,
        "delta_confidence": c[y == 1].mean() - c[y == 0].mean(),
        "meta_i": mutual_info_score(y, c) / math.log(2),
    }
    assert {name: value(name, y, c) for name in expected} == pytest.approx(expected, abs=1e-12)


def test_meta_i_of_dayans_table_1():
    # Dayan (2023), "Metacognitive information theory", Table 1, gives these counts and 0.094 bits.
    counts = [138, 5, 440, 415]
    y, c = np.repeat([0, 0, 1, 1], counts), np.repeat([0, 1, 0, 1], counts)
    assert value("meta_i", y, c) == pytest.approx(0.094, abs=5e-4)
    assert value("meta_i_max", y, c) == pytest.approx(0.094, abs=5e-4)


def test_meta_i_cuts_many_levels_into_deciles():
    rng = np.random.default_rng(0)
    c = rng.random(200)
    y = rng.random(200) < c
    expected = mutual_info_score(y, pd.qcut(c, 10, labels=False)) / math.log(2)
    assert value("meta_i", y, c) == pytest.approx(expected)


def test_a_ceiling_does_not_swallow_the_levels_below_it():
    # Every decile's edge is 1, yet the 12 errors are told from the 188 correct answers.
    y, c = [0] * 12 + [1] * 188, [*np.arange(12) / 20, *[1] * 188]
    assert value("meta_i", y, c) == pytest.approx(entropy([12, 188], base=2))


@pytest.mark.parametrize("name", ["meta_i", "meta_i_max"])
def test_the_correction_is_the_mean_over_all_shuffles(name):
    y, c = [1, 1, 1, 1, 1, 0, 1, 0, 0], np.array([5, 5, 4, 3, 3, 3, 2, 2, 1]) / 5
    splits = [c] if name == "meta_i" else [c > cutoff for cutoff in set(c)]
    shuffled = [
        max(mutual_info_score(np.isin(range(9), errors), split.astype(str)) for split in splits)
        for errors in combinations(range(9), 3)
    ]
    bias = value(name, y, c) - value(f"{name}_corrected", y, c)
    # Three standard errors of a mean of 1,000 shuffles.
    tolerance = 3 * np.std(shuffled) / math.sqrt(1000)
    assert bias * math.log(2) == pytest.approx(np.mean(shuffled), abs=tolerance)


def test_corp_parts_of_model_diagnostics():
    # The Python package model-diagnostics tests its `decompose` with these trials and values,
    # which it checked against R's reliabilitydiag.
    y, p = [0, 0, 0, 1, 1, 1], [0.4, 0.3, 0.2, 0.1, 0.5, 0.9]
    expected = {"brier": 0.2266667, "mcb": 0.1016667, "dsc": 0.125, "uncertainty": 0.25}
    for name, number in expected.items():
        assert value(name, y, p) == pytest.approx(number, abs=1e-6)


def test_aurc_is_the_mean_error_rate_over_coverages():
    # From the most confident down, the answers are right, right, wrong, wrong, wrong and right.
    y, p = [0, 0, 0, 1, 1, 1], [0.4, 0.3, 0.2, 0.1, 0.5, 0.9]
    assert value("aurc", y, p) == pytest.approx((0 + 0 + 1 / 3 + 2 / 4 + 3 / 5 + 3 / 6) / 6)


def test_aurc_averages_over_the_orders_of_a_tie():
    tied = set(permutations([1, 1, 0, 0]))
    risks = [np.cumsum([0, *order, 1]) / np.arange(1, 7) for order in tied]
    assert value("aurc", [1, 1, 1, 0, 0, 0], [1, 0.5, 0.5, 0.5, 0.5, 0]) == pytest.approx(
        np.mean(risks)
    )


def test_brier_its_parts_and_ece_by_arithmetic():
    # Ten answers at 0.9 have an accuracy of 0.8, and ten at 0.6 one of 0.4. Overall it is 0.6.
    y, p = [1] * 8 + [0] * 2 + [1] * 4 + [0] * 6, [0.9] * 10 + [0.6] * 10
    squares = 8 * 0.1**2 + 2 * 0.9**2 + 4 * 0.4**2 + 6 * 0.6**2
    assert value("brier", y, p) == pytest.approx(squares / 20)
    assert value("reliability", y, p) == pytest.approx(((0.9 - 0.8) ** 2 + (0.6 - 0.4) ** 2) / 2)
    assert value("resolution", y, p) == pytest.approx(((0.8 - 0.6) ** 2 + (0.4 - 0.6) ** 2) / 2)
    assert value("uncertainty", y, p) == pytest.approx(0.6 * (1 - 0.6))
    assert value("ece", y, p) == pytest.approx(((0.9 - 0.8) + (0.6 - 0.4)) / 2)
    assert value("overconfidence", y, p) == pytest.approx(0.75 - 0.6)


def test_ece_keeps_full_confidence_in_the_last_bin():
    assert value("ece", [1, 0], [0.92, 1]) == pytest.approx(abs(0.96 - 0.5))


def test_ece_puts_a_value_on_an_edge_in_the_bin_above():
    # 0.1 + 0.7 is a hair under 0.8. With 0.85 it shares a bin: |0.825 − 0.5|.
    assert value("ece", [1, 0], [0.1 + 0.7, 0.85]) == pytest.approx(0.825 - 0.5)


def test_a_rating_scale_is_mapped_between_its_ends():
    assert value("overconfidence", [1, 0], [4, 2], low=1, high=4) == pytest.approx(
        (1 + 1 / 3) / 2 - 0.5
    )


@pytest.mark.parametrize(
    ("name", "y", "c", "reason"),
    [
        ("auroc", [1, 1], [0.2, 0.9], "no incorrect answers"),
        ("auroc", [0, 0], [0.9, 0.9], "no correct answers"),
        ("auroc", [0, 1], [0.9, 0.9], "confidence never varies"),
        ("gamma", [0, 1], [0.9, 0.9], "confidence never varies"),
        ("phi", [1, 1], [0.2, 0.9], "no incorrect answers"),
        ("meta_i2r", [0, 0], [0.2, 0.9], "no correct answers"),
        ("rmi", [1, 1, 0], [0.2, 0.9, 0.1], "not known to be a two-choice task"),
        ("confidence_correct", [0], [0.5], "no correct answers"),
        ("confidence_incorrect", [1], [0.5], "no incorrect answers"),
        ("delta_confidence", [1], [0.5], "no incorrect answers"),
        ("meta_i2r_max", [1, 1], [0.2, 0.9], "no incorrect answers"),
    ],
)
def test_an_undefined_measure_is_blank_with_one_reason(name, y, c, reason):
    result = estimate(name, y, c)
    assert math.isnan(result.values[0])
    assert [why for why, holds in result.blank.items() if holds[0]] == [reason]


@given(st.lists(cells, min_size=1, max_size=4))
@pytest.mark.slow
def test_all_cells_at_once_agree_with_scikit_learn(trials):
    cell = [number for number, rows in enumerate(trials) for _ in rows]
    y, c = np.array([row for rows in trials for row in rows]).T
    ours = {name: estimate(name, y, c, cell, high=20) for name in MEASURES}
    for number, rows in enumerate(trials):
        y, c = np.array(rows).T
        auroc = roc_auc_score(y, c) if len(set(y)) > 1 and len(set(c)) > 1 else math.nan
        bits = max(mutual_info_score(y, c > cutoff) for cutoff in set(c)) / math.log(2)
        assert ours["auroc"].values[number] == pytest.approx(auroc, nan_ok=True)
        assert ours["meta_i_max"].values[number] == pytest.approx(bits, abs=1e-12)
        levels = mutual_info_score(y, c) / math.log(2)
        assert len(set(c)) > 10 or ours["meta_i"].values[number] == pytest.approx(levels, abs=1e-12)
        r = np.corrcoef(y, c)[0, 1] if not math.isnan(auroc) else math.nan
        assert ours["phi"].values[number] == pytest.approx(r, nan_ok=True, abs=1e-12)
        recalibrated = np.mean((IsotonicRegression().fit_transform(c, y) - y) ** 2)
        assert ours["dsc"].values[number] == pytest.approx(np.var(y) - recalibrated, abs=1e-12)
        assert ours["brier"].values[number] == pytest.approx(
            brier_score_loss(y, c / 20, pos_label=1)
        )
    for result in ours.values():
        assert list(np.isnan(result.values)) == list(
            sum(result.blank.values(), np.zeros(len(trials)))
        )


@given(cells)
def test_the_decompositions_add_up_and_meta_i_is_within_the_entropy(rows):
    y, c = np.array(rows).T
    # From 1, so that a zero lies below the scale.
    got = {name: value(name, y, c, low=1, high=20) for name in MEASURES}
    assert got["reliability"] - got["resolution"] + got["uncertainty"] == pytest.approx(
        got["brier"], abs=1e-12
    )
    assert got["mcb"] - got["dsc"] + got["uncertainty"] == pytest.approx(got["brier"], abs=1e-12)
    for name in ("meta_i", "meta_i_max"):
        assert 0 <= got[name] <= entropy(np.bincount(y), base=2) + 1e-12
    for name, measure in MEASURES.items():
        low, high = measure.range or (0, 20)
        assert math.isnan(got[name]) or low - 1e-12 <= got[name] <= high + 1e-12


@given(cells)
def test_rank_measures_ignore_a_monotone_rescaling(rows):
    y, c = np.array(rows).T
    for name in ["auroc", "gamma", "aurc", "dsc", *(n for n in MEASURES if "meta_i" in n)]:
        assert value(name, y, (c / 20) ** 3) == pytest.approx(value(name, y, c / 20), nan_ok=True)


@settings(max_examples=8)
@given(st.integers(0, 1000))
@pytest.mark.slow
def test_row_order_and_labels_change_nothing(seed):
    trials = mc.simulate(participants=2, items=30, seed=seed).astype({"agent": str})
    renamed = trials.sample(frac=1, random_state=seed).assign(
        participant=lambda t: 10 - t["participant"],
        item=lambda t: "q" + (99 - t["item"]).astype(str),
        agent=lambda t: t["agent"].str[::-1],
    )
    first, second = (
        mc.metrics(t, by=["agent", "condition"], measures="all").table() for t in (trials, renamed)
    )
    second = second.assign(agent=second["agent"].str[::-1])
    pd.testing.assert_frame_equal(
        *(t.set_index(["agent", "condition", "measure"]).sort_index() for t in (first, second))
    )
