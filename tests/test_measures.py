import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import brier_score_loss, mutual_info_score, roc_auc_score

from metacog_core.measures.catalogue import MEASURES
from metacog_core.measures.counts import CountTable

cells = st.lists(st.tuples(st.integers(0, 1), st.integers(0, 20)), min_size=1, max_size=30)


def estimate(name, y, c, cell=None, low=0, high=1):
    y, c = np.array(y, dtype=float), np.array(c, dtype=float)
    cell = np.zeros(len(y), dtype=int) if cell is None else np.array(cell)
    return MEASURES[name].compute(CountTable.collect(cell, c, y, 1 - y, low=low, high=high))


def value(name, y, c, **scale):
    return estimate(name, y, c, **scale).values[0]


def test_rating_counts_of_maniscalco_and_lau():
    s1, s2 = [52, 32, 35, 37, 26, 12, 4, 2], [2, 5, 15, 22, 33, 38, 40, 45]
    y = np.repeat([1] * 4 + [0] * 8 + [1] * 4, s1 + s2)
    c = np.repeat([4, 3, 2, 1, 1, 2, 3, 4] * 2, s1 + s2)
    assert value("auroc", y, c) == pytest.approx(0.737016, abs=1e-6)
    assert value("delta_confidence", y, c) == pytest.approx(0.980478, abs=1e-6)


def test_meta_i_of_dayans_table_1():
    counts = [138, 5, 440, 415]
    y, c = np.repeat([0, 0, 1, 1], counts), np.repeat([0, 1, 0, 1], counts)
    assert value("meta_i_max", y, c) == pytest.approx(0.094, abs=5e-4)


def test_brier_and_ece():
    assert value("brier", [0, 0, 0, 1, 1, 1], [0.4, 0.3, 0.2, 0.1, 0.5, 0.9]) == pytest.approx(
        1.36 / 6
    )
    y, p = [1] * 8 + [0] * 2 + [1] * 4 + [0] * 6, [0.9] * 10 + [0.6] * 10
    assert value("brier", y, p) == pytest.approx(0.225)
    assert value("ece", y, p) == pytest.approx((0.1 + 0.2) / 2)
    assert value("overconfidence", y, p) == pytest.approx(0.75 - 0.6)


def test_ece_keeps_full_confidence_in_the_last_bin():
    assert value("ece", [1, 0], [0.92, 1]) == pytest.approx(abs(0.96 - 0.5))


def test_ece_puts_a_value_on_an_edge_in_the_bin_above():
    # 0.1 + 0.7 is a hair under 0.8. With 0.85 it shares a bin: |0.825 − 0.5|.
    assert value("ece", [1, 0], [0.1 + 0.7, 0.85]) == pytest.approx(0.325)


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
        assert ours["brier"].values[number] == pytest.approx(
            brier_score_loss(y, c / 20, pos_label=1)
        )
    for result in ours.values():
        assert list(np.isnan(result.values)) == list(
            sum(result.blank.values(), np.zeros(len(trials)))
        )
