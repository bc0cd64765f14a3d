import tracemalloc

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

import metacog_core as mc
from benchmarks.dunning_kruger_errors import rates
from metacog_core.stats.self_assessment import quadratic
from tests.conftest import refusal, run
from tests.support.tables import random_trials


def answers(ability, estimate, items=40, seed=0):
    participant, item = np.indices((len(ability), items)).reshape(2, -1)
    correct = np.random.default_rng(seed).random(len(item)) < ability[participant]
    columns = {"participant": participant, "item": item, "correct": correct}
    return pd.DataFrame({**columns, "confidence": estimate[participant]})


def units_of(trials, keys):
    means = trials.groupby(keys, observed=True)[["correct", "confidence"]].mean()
    return means.set_axis(["x", "y"], axis=1).reset_index().eval("y = y / 100")


def test_the_tests_against_statsmodels():
    trials = random_trials(agents=["A"], participants=40)
    units, result = units_of(trials, "participant"), mc.dunning_kruger(trials)
    tests = result.table().set_index("test")[["estimate", "p"]]
    curve = smf.ols("y ~ x + I(x ** 2)", units).fit()
    assert list(tests.loc["quadratic"]) == pytest.approx(
        [curve.params.iloc[2], curve.pvalues.iloc[2]]
    )
    residuals = smf.ols("y ~ x", units).fit().resid.abs()
    assert list(tests.loc["glejser"]) == pytest.approx(stats.pearsonr(units.x, residuals))
    assert list(tests.loc["classic"]) == pytest.approx(stats.pearsonr(units.x, units.y - units.x))


def test_the_verdict_against_the_same_moments_summed_trial_by_trial():
    rng = np.random.default_rng(0)
    ability = rng.uniform(0.6, 0.95, 150)
    trials = answers(ability, ability, items=20).drop(columns="item")
    trials["confidence"] += 0.04 * trials["correct"]
    y, c, people = trials["correct"].astype(float), trials["confidence"], trials["participant"]
    z = (y.groupby(people).transform("sum") - y) / 19 - y.mean()
    left = c - np.cov(c, z)[0, 1] / np.cov(y, z)[0, 1] * y
    curve = z**2 - np.cov(y, z**2)[0, 1] / np.cov(y, z)[0, 1] * z
    terms = ((left - left.mean()) * (curve - curve.mean())).groupby(people).mean()
    expected = stats.t.sf(terms.sum() / np.sqrt((terms**2).sum()), 150 - 3)
    # The product also gives up 1/150 of each unit's own covariance, for the estimated mean.
    verdict = mc.dunning_kruger(trials).table("verdict").iloc[0]
    assert verdict["p"] == pytest.approx(expected, abs=0.01)
    assert verdict["verdict"] == "no evidence"
    assert "the luck in a score can do that" in verdict["reason"]


def test_models_that_ran_once_are_tested_by_agent_and_category():
    trials = random_trials(agents=list("ABCDE"), participants=4)
    trials = trials.rename(columns={"participant": "category"})
    result, units = mc.dunning_kruger(trials), units_of(trials, ["agent", "category"])
    assert result.table("units")[["score", "estimate"]].to_numpy() == pytest.approx(
        units[["x", "y"]].to_numpy()
    )
    blocks = [pd.factorize(units[name])[0] for name in ("agent", "category")]
    fit = smf.ols("y ~ x + I(x ** 2) + C(agent) + C(category)", units).fit()
    ours = quadratic(units.x.to_numpy(), units.y.to_numpy(), blocks)
    assert ours.p == pytest.approx(fit.pvalues["I(x ** 2)"])
    verdict = result.table("verdict").iloc[0]
    # In this table everyone has the same ability.
    assert list(verdict[["n", "verdict"]]) == [20, "cannot tell"]
    assert "no more than luck" in verdict["reason"]


def test_quartiles_and_their_shuffled_null():
    # Eight people who get 0 to 7 of 8 items right, and estimate 10% to 80%.
    rows = [(p, i, i < p, (p + 1) / 10) for p in range(8) for i in range(8)]
    trials = pd.DataFrame(rows, columns=["participant", "item", "correct", "confidence"])
    quartiles = mc.dunning_kruger(trials).table("quartiles")
    assert list(quartiles["score"]) == pytest.approx([0.5 / 8, 2.5 / 8, 4.5 / 8, 6.5 / 8])
    assert list(quartiles["estimate"]) == pytest.approx([0.15, 0.35, 0.55, 0.75])
    assert list(quartiles["shuffled"]) == pytest.approx([0.45] * 4)
    # The lowest of the 28 pairs of estimates has a chance of 3.6%, and the next as much.
    assert quartiles["shuffled_low"].between(0.15 - 1e-9, 0.2).all()


def test_random_estimates_show_the_classic_pattern_and_the_null_says_so():
    rng = np.random.default_rng(0)
    trials = answers(
        rng.normal(0.5, 0.1, 1500), rng.normal(0.5, np.hypot(0.1, 0.5 / 40**0.5), 1500).clip(0, 1)
    )
    result = mc.dunning_kruger(trials)
    classic = result.table().iloc[0]
    assert list(classic[["estimate", "shuffled"]]) == pytest.approx([-0.71, -0.71], abs=0.03)
    assert result.headline.startswith("There is no evidence")


@pytest.mark.parametrize("dropped", [[], ["item"]])
def test_split_halves_remove_what_is_only_luck(dropped):
    trials = answers(np.full(600, 0.6), np.random.default_rng(1).uniform(0.55, 0.65, 600))
    result = mc.dunning_kruger(trials.drop(columns=dropped))
    tests, quartiles = result.table().set_index("test")["estimate"], result.table("quartiles")
    assert tests["classic"] < -0.9
    assert abs(tests["split_half"]) < 0.1
    assert np.ptp(quartiles["score"]) > 0.15
    assert np.ptp(quartiles["split_score"]) < 0.03


@pytest.mark.parametrize(
    ("world", "participants"),
    [
        ("better than average", 100),
        ("calibrated", 100),
        ("calibrated", None),
        ("flat at the ceiling", 100),
        ("rising into the ceiling", 100),
        ("random estimates", None),
        ("bent, but underrating", 100),
    ],
)
@pytest.mark.slow
def test_false_positives_stay_near_five_percent(world, participants):
    verdict, glejser = rates(world, participants, 100)
    assert verdict <= 0.11  # A true 5% gives more than 11 of 100 less than once in two hundred.
    assert (glejser > 0.5) == (world == "rising into the ceiling")


@pytest.mark.parametrize("world", ["planted", "planted, at the ceiling"])
@pytest.mark.slow
def test_a_planted_effect_is_found(world):
    assert rates(world, 300, 50)[0] >= 0.8


def test_a_ceiling_is_warned_of_and_a_floor_withholds_the_verdict():
    rng = np.random.default_rng(0)
    ability, noise = rng.uniform(0.3, 0.9, 200), rng.normal(0, 0.03, 200)
    at_top = mc.dunning_kruger(answers(ability, (0.85 + 0.2 * ability + noise).clip(0, 1)))
    assert "Glejser's test gives mostly false positives" in " ".join(at_top.notes())
    at_bottom = mc.dunning_kruger(answers(ability, (ability - 0.6 + noise).clip(0, 1)))
    assert at_bottom.table("verdict").loc[0, "verdict"] == "cannot tell"


def test_too_few_units(write):
    assert "needs 5 units or more" in refusal(
        "dunning-kruger", write(random_trials(participants=4))
    )
    mixed = write(random_trials(participants=9).query("agent == 'A' or participant == 1"))
    assert "Verdict for B: cannot tell. It has fewer than 5" in run("dunning-kruger", mixed).stderr


def test_overconfidence_by_difficulty():
    trials = random_trials()
    expected = units_of(trials, ["agent", "difficulty"])
    found = mc.dunning_kruger(trials).table("difficulty")
    assert list(found["overconfidence"]) == pytest.approx(list(expected.y - expected.x))
    assert (found["ci_low"] < found["overconfidence"]).all()
    binned = mc.dunning_kruger(trials.drop(columns="difficulty")).table("difficulty")
    assert binned.query("agent == 'A'")["accuracy"].is_monotonic_decreasing


def test_memory_does_not_grow_with_splits_or_shuffles(monkeypatch):
    """The limits are scaled down, so that 5,000 people stand for a million."""
    package = "metacog_core.analyses.dunning_kruger"
    monkeypatch.setattr(f"{package}.split_halves.UNITS_FOR_ALL_SPLITS", 500)
    monkeypatch.setattr(f"{package}.quartiles._VALUES_AT_ONCE", 10_000)
    ability = np.random.default_rng(0).uniform(0.2, 0.9, people := 5000)
    result = mc.dunning_kruger(answers(ability, (100 * ability).round(), items=4))
    mc.dunning_kruger(random_trials()).table()  # What this imports is not to be counted.
    tracemalloc.start()
    result.table()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    # Holding all 100 halves, or all 200 shuffles twice, would take 300 numbers a person or more.
    assert peak < 300 * 8 * people
    monkeypatch.setattr(f"{package}.analysis._MOST_UNITS", 11)
    with pytest.raises(mc.MetacogError, match="12 units are too many to test"):
        mc.dunning_kruger(random_trials()).table()


def test_too_many_intercepts_give_no_verdict_but_the_tests():
    ability = np.random.default_rng(0).uniform(0.2, 0.9, 4000)
    trials = answers(ability, (100 * ability).round(), items=4)
    trials = trials.rename(columns={"participant": "agent"}).assign(category=trials["item"] % 2)
    result = mc.dunning_kruger(trials)
    assert "4,002 agents and categories are too many" in result.table("verdict")["reason"][0]
    assert result.table()["estimate"].notna().all()


def test_the_normal_limit_agrees_with_the_shuffles(monkeypatch):
    ability = np.random.default_rng(0).uniform(0.2, 0.9, 6000)
    trials = answers(ability, (100 * ability).round(), items=12)
    package = "metacog_core.analyses.dunning_kruger.quartiles"
    monkeypatch.setattr(f"{package}._FEWEST_SHUFFLES", 1000)
    found = []
    for most in (6000, 5999):
        monkeypatch.setattr(f"{package}.MOST_SHUFFLED_UNITS", most)
        result = mc.dunning_kruger(trials)
        band = result.table("quartiles").eval("shuffled_high - shuffled_low")
        found.append((band.to_numpy(), result.table()["shuffled"][0]))
    (band, r), (limit_band, limit_r) = found
    # From 1,000 shuffles, the band's width has a standard error of 3%, and the mean r of 0.0002.
    assert limit_band == pytest.approx(band, rel=0.09)
    assert limit_r == pytest.approx(r, abs=0.0006)
    assert limit_r != r


@pytest.mark.slow
def test_too_many_participants_to_resample_still_get_a_report(monkeypatch, write, tmp_path):
    monkeypatch.setattr("metacog_core.analyses.common.resampled_trials.MOST_PARTICIPANTS", 11)
    # So many participants always have more trials than a headline resamples unasked.
    for module in ("metrics.headline", "calibration", "anova.analysis"):
        monkeypatch.setattr(f"metacog_core.analyses.{module}.MOST_TRIALS_RESAMPLED_UNASKED", 11)
    file, why = write(random_trials()), "12 participants are too many to resample"
    assert why in refusal("dunning-kruger", file, "--table", "difficulty")
    assert why in refusal("findings", file)
    run("report", file, "--out", tmp_path / "report.html")
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert why in report
    assert "Verdict for A" in report
