"""The hierarchical M-ratio, against HMeta-d, SciPy's optimiser and plain Monte Carlo."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats

import metacog_core as mc
from benchmarks.efficiency_recovery import study, task
from metacog_core.measures.rating_likelihood import rating_likelihood
from metacog_core.stats.group_posterior import group_posterior
from metacog_core.stats.pair_posterior import pair_posterior
from tests.conftest import refusal, run, table

ESTIMATE = ["m_ratio", "ci_low", "ci_high"]
SUMMARY = [0.025, 0.5, 0.975]


@pytest.fixture
def labs(shared):
    return shared / "data" / "other_labs"


def people(n=12, trials=100, seed=0):
    rng = np.random.default_rng(seed)
    return task(rng, rng.lognormal(-0.3, 0.3, n), trials).astype({"correct": int})


def test_the_shekhar_groups_match_hmeta_d(labs):
    found = table("efficiency", labs / "data_Shekhar_2018.csv", "--by", "TMSsite")
    # HMeta-d in JAGS, with 3 chains of 10,000.
    expected = [
        [0.637, 0.489, 0.778, 0.36],
        [0.703, 0.554, 0.860, 0.35],
        [0.681, 0.526, 0.836, 0.38],
    ]
    np.testing.assert_allclose(found[[*ESTIMATE, "sd_log"]], expected, atol=0.03)


def test_forty_trials_lose_nobody_and_are_shrunken(labs):
    result = mc.efficiency(labs / "data_Mazancieux_2018.csv", compare="Task")
    assert list(result.table()["n"]) == [181] * 4
    assert result.table("participants")["m_ratio"].between(0.2, 3).all()
    pooled = mc.efficiency(labs / "data_Mazancieux_2018.csv")
    warned = ["“Task” are pooled" in " ".join(own.notes("groups")) for own in (pooled, result)]
    assert warned == [True, False]


@pytest.mark.parametrize("d_prime", [1.4, -0.3])
def test_the_likelihood_is_maximised_over_the_criteria_even_with_empty_ratings(d_prime):
    # Response × stimulus × rating.
    counts, criterion = np.array([[[3, 0, 9, 5], [4, 0, 1, 0]], [[0, 2, 1, 0], [0, 5, 4, 8]]]), 0.3

    def best(m_ratio):
        def cost(log_gaps):
            total, means = 0, np.array([[-0.5], [0.5]]) * m_ratio * d_prime
            for response, towards in enumerate((-1, 1)):
                gaps = np.exp(log_gaps.reshape(2, 3)[response])
                edges = criterion + towards * np.r_[0, np.cumsum(gaps), np.inf]
                mass = np.abs(np.diff(special.ndtr(edges - means)))
                total -= special.xlogy(
                    counts[response], mass / mass.sum(axis=1, keepdims=True)
                ).sum()
            return total

        return -optimize.minimize(cost, np.full(6, -1.0), tol=1e-10).fun

    m_ratios = np.array([0.1, 0.7, 1.3, 2.5])
    expected = np.array([best(m_ratio) for m_ratio in m_ratios])
    found = rating_likelihood(counts[None] * 1.0, np.array([d_prime]), np.array([criterion]))
    assert found.at(np.log(m_ratios))[0] == pytest.approx(expected - expected.max(), abs=1e-3)


def measured_with_normal_error(values, error):
    return group_posterior(lambda at: -0.5 * ((at - values[:, None]) / error) ** 2, -6, 2.3)


def from_the_priors(rng, n):
    return rng.normal(0, 1, n), np.abs(rng.normal(0, 1, n)) * rng.random(n)


def weighted_summary(values, log_weights):
    weights = np.exp(log_weights - log_weights.max())
    return np.quantile(values, SUMMARY, weights=weights, method="inverted_cdf")


def test_a_groups_posterior_is_that_of_weighted_draws_from_its_priors():
    rng, values, error = np.random.default_rng(0), np.array([-0.9, -0.5, -0.4, -0.1, 0.3]), 0.3
    mean, sd = from_the_priors(rng, 1_000_000)
    log_weights = stats.norm.logpdf(values[:, None], mean, np.hypot(sd, error)).sum(axis=0)
    found = measured_with_normal_error(values, error)
    assert found.mean == pytest.approx(weighted_summary(mean, log_weights), abs=0.015)
    assert found.sd[1] == pytest.approx(weighted_summary(sd, log_weights)[1], abs=0.015)
    trust = sd**2 / (sd**2 + error**2)
    first = rng.normal(mean + trust * (values[0] - mean), error * np.sqrt(trust))
    assert found.members()[0] == pytest.approx(weighted_summary(first, log_weights), abs=0.02)


def test_a_pairs_posterior_is_that_of_weighted_draws_from_its_priors():
    rng, error, n = np.random.default_rng(0), 0.25, 2_000_000
    x = np.array([-1.0, -0.7, -0.4, -0.2, 0.1, 0.4, 0.6])
    # The last of the first group is not in the second.
    y = np.array([-0.8, -0.7, -0.1, -0.2, 0.5, 0.5])
    (mean_x, sd_x), (mean_y, sd_y), r = (
        *(from_the_priors(rng, n) for _ in "xy"),
        rng.uniform(-1, 1, n),
    )
    var_x, cov = sd_x**2 + error**2, r * sd_x * sd_y
    log_weights = sum(stats.norm.logpdf(own, mean_x, np.sqrt(var_x)) for own in x)
    rest = np.sqrt(sd_y**2 + error**2 - cov**2 / var_x)
    for own_x, own_y in zip(x, y, strict=False):
        log_weights += stats.norm.logpdf(own_y, mean_y + cov / var_x * (own_x - mean_x), rest)

    groups = (measured_with_normal_error(own, error) for own in (x, y))
    found = pair_posterior(*groups, np.arange(6), np.arange(6))
    gap = weighted_summary(mean_x - mean_y, log_weights)
    assert found.summary(found.first - found.second) == pytest.approx(gap, abs=0.03)
    assert found.summary(found.correlation) == pytest.approx(
        weighted_summary(r, log_weights), abs=0.06
    )


def test_a_large_study_recovers_its_values_and_pairing_narrows_the_difference():
    trials = study(np.random.default_rng(0), np.log([0.9, 0.6]), 0.4, 0.8, (150, 600))
    result = mc.efficiency(trials, compare="condition")
    assert list(result.table()["m_ratio"]) == pytest.approx([0.9, 0.6], abs=0.08)
    assert result.table("correlations").loc[0, "r"] == pytest.approx(0.8, abs=0.12)
    apart = trials.assign(participant=trials["condition"] + trials["participant"].astype(str))
    separate = mc.efficiency(apart, compare="condition")
    paired, unpaired = (own.table("differences").iloc[0] for own in (result, separate))
    assert (paired["contrast"], paired["paired"], unpaired["paired"]) == ("a - b", 150, 0)
    assert paired["ci_low"] < 0.9 - 0.6 < paired["ci_high"]
    assert paired["ci_high"] - paired["ci_low"] < 0.8 * (unpaired["ci_high"] - unpaired["ci_low"])
    with pytest.raises(mc.MetacogError, match="participants who did two tasks"):
        separate.table("correlations")
    fit = result.table("fit")
    np.testing.assert_allclose(fit["fitted"], fit["observed"], atol=0.01)


def test_the_result_is_the_same_each_time_and_for_any_order_of_rows(write):
    trials = study(np.random.default_rng(0), np.log([0.9, 0.6]), 0.4, 0.5, (8, 60))
    first, second = (
        table("efficiency", write(own), "--compare", "condition", "--table", "correlations")
        for own in (trials, trials.sample(frac=1, random_state=0))
    )
    pd.testing.assert_frame_equal(first, second)


def test_those_who_cannot_be_used_are_counted_with_the_true_reason(write):
    trials = people()
    trials.loc[0, "correct"] = 1 - trials.loc[0, "correct"]
    trials = trials.query("participant != 1 or stimulus == 0")
    result = mc.efficiency(trials)
    assert result.table().loc[0, "n"] == 10
    reasons = list(result.table("participants", reasons=True)["why_blank"][:3])
    assert reasons == [
        "“correct” contradicts the stimulus and response",
        "no two-valued stimulus and response",
        "",
    ]
    for command in (["efficiency"], ["metrics", "--measures", "m_ratio"]):
        assert "contradicts" in run(*command, write(trials)).stderr


def test_someone_without_errors_gets_the_groups_value_and_does_not_move_it():
    trials = people()
    perfect = trials.query("participant == 0").assign(participant=99, correct=1)
    result = mc.efficiency(pd.concat([trials, perfect.assign(response=perfect["stimulus"])]))
    group = mc.efficiency(trials).table()[ESTIMATE]
    np.testing.assert_allclose(result.table()[ESTIMATE], group, atol=0.005)
    assert result.table("participants")["m_ratio"].iloc[-1] == pytest.approx(
        group.iloc[0, 0], abs=0.03
    )
    assert "say nothing about efficiency for 1 participant" in " ".join(
        result.notes("participants")
    )


@pytest.mark.parametrize("trials", [people(1), people().assign(confidence=3)])
def test_a_group_that_shows_nothing_is_blank_and_not_the_prior(trials):
    found = mc.efficiency(mc.read(trials, scale=(1, 4))).table(reasons=True)
    assert found[ESTIMATE].isna().all(axis=None)
    assert "fewer than two participants" in found.loc[0, "why_blank"]


def test_data_without_a_two_choice_task_is_refused_with_what_it_needs(write):
    assert "two choices" in refusal("efficiency", write(people().drop(columns="response")))
