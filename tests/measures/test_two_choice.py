"""d′, meta-d′ and the other measures of two-choice tasks."""

import numpy as np
import pandas as pd
import pytest
from scipy.integrate import quad
from scipy.optimize import minimize
from scipy.stats import entropy, norm
from sklearn.metrics import mutual_info_score

import metacog_core as mc
from metacog_core.datasets.simulator import Design, simulate_trials
from tests.conftest import table
from tests.support.tables import coded

# The example counts of metadpy's tutorials and tests.
EXAMPLE = [52, 32, 35, 37, 26, 12, 4, 2], [2, 5, 15, 22, 33, 38, 40, 45]
# What metadpy's `metad` gives for them, to three decimals. Its default padding is ours, 1/(2K).
METADPY = {"d_prime": 1.535, "meta_d": 1.634, "m_ratio": 1.064}
FITTED = ["meta_d", "m_ratio", "m_diff"]


def from_counts(s1, s2):
    """Counts run from "surely S1" to "surely S2", for each stimulus."""
    levels = len(s1) // 2
    ratings = [*range(levels, 0, -1), *range(1, levels + 1)]
    columns = {
        "stimulus": np.repeat([1, 2], 2 * levels),
        "response": np.tile(np.repeat([1, 2], levels), 2),
        "confidence": ratings * 2,
    }
    return pd.DataFrame({name: np.repeat(values, [*s1, *s2]) for name, values in columns.items()})


def pooled(trials):
    return (
        mc.metrics(
            mc.read(trials, correct_if=None if "correct" in trials else "equal"), measures="all"
        )
        .table("pooled", reasons=True)
        .iloc[0]
    )


def test_metadpys_example():
    got = pooled(from_counts(*EXAMPLE))
    assert dict(got[list(METADPY)]) == pytest.approx(METADPY, abs=5e-4)
    assert got["m_diff"] == pytest.approx(METADPY["meta_d"] - METADPY["d_prime"], abs=1e-3)


@pytest.mark.parametrize(
    ("s1", "s2", "d_prime", "meta_d"),
    [
        # From metadpy 0.1.2: fit_metad(s1 + 1 / (2 * K), s2 + 1 / (2 * K), nRatings=K).
        ([52, 0, 35, 37, 26, 12, 0, 2], [2, 0, 15, 22, 33, 38, 0, 45], 1.353301, 1.602299),
        (
            [30, 24, 20, 0, 16, 14, 12, 11, 10, 9, 8, 7, 7, 6, 6, 5, 4, 4, 3, 3, 0, 2, 1, 1],
            [1, 1, 2, 0, 3, 4, 4, 5, 6, 6, 7, 8, 8, 9, 10, 12, 13, 14, 16, 18, 0, 21, 25, 27],
            1.601642,
            1.672559,
        ),
    ],
)
def test_prepared_bins_are_used_as_they_are_even_if_many_or_empty(s1, s2, d_prime, meta_d):
    trials, bins = from_counts(s1, s2), len(s1) // 2
    data = coded(mc.read(trials, scale=(1, bins)), is_binned=True)
    result = mc.metrics(data, measures=["d_prime", "meta_d", "meta_i"])
    got = result.table("pooled").iloc[0]
    assert got["d_prime"] == pytest.approx(d_prime, abs=1e-6)
    assert got["meta_d"] == pytest.approx(meta_d, abs=5e-4)
    nats = mutual_info_score(trials["stimulus"] == trials["response"], trials["confidence"])
    assert got["meta_i"] == pytest.approx(nats / np.log(2))
    assert f"K = {bins} bins" in " ".join(result.method)
    assert "quantile" not in " ".join(result.notes())


def test_the_relative_forms_of_meta_i():
    trials = from_counts([40, 20, 15, 5], [5, 15, 20, 40])
    correct = trials["stimulus"] == trials["response"]

    def binary_entropy(p):
        return entropy([p, 1 - p], base=2)

    # An ideal observer who is 75% correct has evidence x ~ N(d/2, 1), with d = 2·z(0.75), and is
    # right with the probability 1 / (1 + e^(−d·|x|)). Dayan (2023) divides by its meta-I.
    d, total = 2 * norm.ppf(0.75), binary_entropy(0.75)
    left, _ = quad(
        lambda x: norm.pdf(x, d / 2) * binary_entropy(1 / (1 + np.exp(-d * abs(x)))), -12, 12
    )
    meta_i = mutual_info_score(correct, trials["confidence"]) / np.log(2)
    expected = {
        "meta_i": meta_i,
        "meta_i2r": meta_i / total,
        "meta_i1r": meta_i / (total - left),
        # At best, half the trials are sure and right, and the other half are guesses of 1 bit.
        "rmi": meta_i / (total - 0.5),
    }
    assert dict(pooled(trials)[list(expected)]) == pytest.approx(expected, abs=1e-6)


def test_a_real_study_against_metadpy(shared):
    folder = shared / "data" / "other_labs"
    options = ("--measures", "d_prime,meta_d", "--table", "participants")
    ours = table("metrics", folder / "data_Shekhar_2018.csv", *options)
    expected = pd.read_csv(folder / "shekhar_meta_d.csv")
    assert list(ours["participant"]) == list(expected["participant"])
    assert list(ours["d_prime"]) == pytest.approx(list(expected["d_prime"]), abs=1e-5)
    assert list(ours["meta_d"]) == pytest.approx(list(expected["meta_d"]), abs=0.002)


def fitted_by_scipy(s1, s2):
    """The model as Maniscalco and Lau write it, with all thresholds on one axis."""
    k = len(s1) // 2
    counts = np.array([s1, s2]) + 1 / (2 * k)
    false_alarms, hits = norm.ppf(counts[:, k:].sum(axis=1) / counts.sum(axis=1))
    d, criterion = hits - false_alarms, -(hits + false_alarms) / 2

    def cost(theta):
        middle, steps = (
            theta[0] * criterion / d,
            np.cumsum(np.exp(theta[1:]).reshape(2, -1), axis=1),
        )
        edges = np.r_[-np.inf, middle - steps[0, ::-1], middle, middle + steps[1], np.inf]
        p = np.diff(norm.cdf(edges - np.array([[-0.5], [0.5]]) * theta[0])).reshape(2, 2, k)
        return -(counts.ravel() * np.log(p / p.sum(axis=2, keepdims=True)).ravel()).sum()

    return criterion, minimize(cost, np.r_[d, np.full(2 * k - 2, -0.7)], tol=1e-7).x[0]


@pytest.mark.parametrize("seed", range(6))
def test_biased_observers_against_a_general_optimiser(seed):
    rng = np.random.default_rng(seed)
    bias, edges = rng.normal(0, 0.5), [-np.inf, -1.2, -0.5, 0, 0.6, 1.1, np.inf]
    s1, s2 = (np.histogram(rng.normal(mean - bias, 1, 80), edges)[0] for mean in (-0.6, 0.6))
    got = pooled(from_counts(s1, s2))
    assert list(got[["criterion", "meta_d"]]) == pytest.approx(fitted_by_scipy(s1, s2), abs=1e-4)


def test_the_ideal_observer_has_an_m_ratio_near_one():
    # Confidence that uses all of the answer's evidence has meta-d′ = d′ (Maniscalco and Lau 2012).
    design = Design([mc.SimulatedAgent("ideal")], 30, 1000, {"2C": 2}, ["All"], levels=1)
    result = mc.metrics(simulate_trials(design), measures="m_ratio")
    assert result.table().loc[0, "mean"] == pytest.approx(1, abs=0.06)
    assert "cut into 4 quantile bins" in " ".join(result.notes())


@pytest.mark.parametrize(
    ("s1", "s2", "blank", "reason"),
    [
        ([30, 10, 0, 0], [0, 0, 10, 30], [*FITTED, "rmi"], "no incorrect answers"),
        ([10, 20, 12, 8], [12, 18, 10, 10], FITTED, "d′ is 0"),
        ([20, 11, 20, 9], [9, 21, 10, 20], ["m_ratio"], "d′ is below 0.2"),
        ([3000, 0, 1000, 0], [0, 1000, 0, 3000], FITTED, "the fit ends on its bound of ±5"),
        ([30, 10], [10, 30], FITTED, "confidence never varies"),
        ([5, 5, 20, 9], [9, 20, 5, 5], ["rmi", "meta_i1r"], "accuracy is not above chance"),
    ],
)
def test_what_cannot_be_estimated_is_blank(s1, s2, blank, reason):
    got = pooled(from_counts(s1, s2))
    assert np.isfinite(got["d_prime"])
    for name in blank:
        assert np.isnan(got[name])
        assert f"{name} ({reason})" in got["why_blank"]


def test_stimulus_and_response_may_use_different_codes():
    trials = from_counts(*EXAMPLE)
    recoded = trials.assign(
        correct=trials["stimulus"] == trials["response"],
        response=trials["response"].map({1: "z", 2: "m"}),
    )
    without = pd.DataFrame({"stimulus": [1], "correct": [False], "confidence": [4]})
    result = mc.metrics(pd.concat([recoded, without]), measures="meta_d")
    assert result.table().loc[0, "mean"] == pytest.approx(METADPY["meta_d"], abs=5e-4)
    assert "1 trial without a stimulus or a response" in " ".join(result.notes())


def test_only_two_choice_cells_get_two_choice_measures():
    trials = mc.simulate(participants=1, items=200)
    measures = ["d_prime", "meta_d", "rmi"]
    cells = mc.metrics(trials, by=["agent", "condition"], measures=measures).table("pooled")
    assert list(cells[measures].notna().sum(axis=1)) == [3, 0] * 3
    assert mc.metrics(trials, measures=measures).table("pooled")[measures].isna().all(axis=None)


def test_correctness_that_contradicts_the_response_is_given_as_the_reason():
    trials = from_counts(*EXAMPLE)
    got = pooled(trials.assign(correct=np.arange(len(trials)) % 4 > 0))
    assert "d_prime (“correct” contradicts the stimulus and response)" in got["why_blank"]
