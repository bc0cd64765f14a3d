"""t tests and correlations, against R and the values of a published study."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from statsmodels.stats.multitest import multipletests

import metacog_core as mc
from tests.conftest import refusal, run, table
from tests.support.tables import random_trials

TEST = ["ci_low", "ci_high", "t", "df", "p", "bf10", "rank_p"]
# The number of people, and the decimals of their values. Whole numbers give ties.
CASES = [(4, 6), (9, 6), (12, 0), (49, 6), (60, 0), (150, 6)]


def two_values(seed):
    (size, decimals), rng = CASES[seed], np.random.default_rng(seed)
    x = rng.normal(52, 8, size)
    return pd.DataFrame({"x": x, "y": 0.4 * x + rng.normal(29, 6, size)}).round(decimals)


def as_trials(values):
    """Each value is the confidence of a participant's only trial in one condition."""
    long = values.rename_axis("participant").reset_index()
    long = long.melt("participant", var_name="condition", value_name="confidence")
    return long.dropna().assign(correct=1)


def read(trials):
    return mc.read(trials, scale=(0, 100))


@pytest.fixture(scope="module")
def refereed(tmp_path_factory):
    has_package = ["Rscript", "-e", "library(BayesFactor)"]
    if not shutil.which("Rscript") or subprocess.run(has_package, capture_output=True).returncode:
        pytest.skip("needs R with BayesFactor")
    folder = tmp_path_factory.mktemp("bayes")
    for seed in range(len(CASES)):
        two_values(seed).to_csv(folder / f"case-{seed}.csv", index=False)
    subprocess.run(["Rscript", Path(__file__).with_name("bayes_factor.R"), folder], check=True)
    return np.loadtxt(folder / "expected.txt")


@pytest.fixture
def mazancieux(shared):
    return mc.read(shared / "data/other_labs/data_Mazancieux_2018.csv")


@pytest.mark.parametrize("seed", range(len(CASES)))
@pytest.mark.slow
def test_each_kind_of_t_test_against_r(refereed, seed):
    trials = as_trials(two_values(seed))
    apart = trials.drop(len(trials) // 2).assign(participant=lambda rows: range(len(rows)))
    tests = pd.concat(
        mc.t_test(read(data), measure="confidence", **options).table()
        for data, options in (
            (trials[trials["condition"] == "x"], {"against": 50}),
            (trials, {"compare": "condition"}),
            (apart, {"compare": "condition"}),
        )
    )
    assert list(tests["kind"]) == ["one-sample", "paired", "welch"]
    assert list(tests["contrast"]) == ["confidence - 50", "x - y", "x - y"]
    assert_allclose(tests[TEST], refereed[seed, :21].reshape(3, 7), rtol=1e-4)


@pytest.mark.parametrize("seed", range(len(CASES)))
@pytest.mark.slow
def test_correlations_against_r(refereed, seed):
    data = read(as_trials(two_values(seed)))
    pearson, spearman = (
        mc.correlate(data, across="condition", method=method).table(reasons=True)
        for method in ("pearson", "spearman")
    )
    found = [*pearson.loc[0, ["r", "ci_low", "ci_high", "p", "bf10"]], *spearman.loc[0, ["r", "p"]]]
    assert_allclose(found, refereed[seed, 21:], rtol=1e-5)
    assert spearman["why_blank"][0] == "ranks have no Bayes factor"


def test_mazancieux_between_and_across_tasks(mazancieux):
    tests = mc.t_test(mazancieux, measure="confidence", compare="Task").table()
    row = tests.set_index("contrast").loc["EM - SM"]
    expected = [0.643923, 0.374379, 0.913467, 4.71392, 180, 0.350383, 2524.67]
    found = row[["estimate", "ci_low", "ci_high", "t", "df", "d", "bf10"]]
    assert_allclose(found.astype(float), expected, rtol=1e-5)
    assert_allclose(tests["p_adjusted"], multipletests(tests["p"], method="holm")[1])
    pairs = mc.correlate(mazancieux, variables="confidence", across="Task").table()
    assert list(pairs.loc[0, ["x", "y", "n"]]) == ["confidence@EF", "confidence@EM", 181]
    expected = [0.206389, 0.366365, 0.363927, 0.341037, 0.194966, 0.399379]
    assert_allclose(pairs["r"], expected, atol=1e-6)


def test_stated_against_token_confidence_for_the_models_that_have_both(shared):
    trials = pd.read_csv(shared / "data/other_labs/llm-confidence-correct.csv")
    data = mc.read(trials, roles={"confidence": "stated_confidence", "category": "qset"})
    result = mc.correlate(data, variables=["stated_confidence", "chosen_token_confidence"])
    pairs = result.table(reasons=True).set_index("agent")
    for model, own in trials.dropna(subset="stated_confidence").groupby("llm"):
        both = own.dropna(subset="chosen_token_confidence")
        assert pairs.loc[model, "n"] == len(both)
        if len(both):
            expected = both["stated_confidence"].corr(both["chosen_token_confidence"])
            assert pairs.loc[model, "r"] == pytest.approx(expected)
        else:
            assert "three pairs" in pairs.loc[model, "why_blank"]


def test_the_interval_of_d_puts_the_observed_t_at_the_edge_of_each_tail():
    result = mc.t_test(read(as_trials(two_values(3))), measure="confidence", compare="condition")
    test, size = result.table().iloc[0], result.table("effect_sizes").iloc[0]
    noncentrality = np.array([size["ci_low"], size["ci_high"]]) * np.sqrt(test["n"])
    assert_allclose(stats.nct.cdf(test["t"], test["df"], noncentrality), [0.975, 0.025])


def test_an_apa_sentence():
    # The differences are 2, 4, 6: their mean is 4 and their SD 2, so d = 2 and t = 2√3.
    trials = as_trials(pd.DataFrame({"A": [52, 64, 76], "B": [50, 60, 70]}))
    (sentence,) = mc.t_test(read(trials), measure="confidence").table("apa")["sentence"]
    assert sentence.startswith(
        "Confidence did not differ significantly between A and B, difference = 4.0, "
        "95% CI [-1.0, 9.0], t(2) = 3.46, p = .074, d = 2.00 ["
    )


def test_whoever_lacks_a_level_is_counted_and_no_spread_is_no_test():
    values = pd.DataFrame({"A": [52, 62, 72, 40], "B": [50, 60, 70, None]})
    result = mc.t_test(read(as_trials(values)), measure="confidence", compare="condition")
    row = result.table(reasons=True).iloc[0]
    assert (row["n"], row["estimate"], row["why_blank"]) == (3, 2, "the participants do not differ")
    assert row[TEST].isna().all()
    assert "up to 1 participant with a value at only one" in " ".join(result.notes())


@pytest.mark.parametrize("unit", ["participant", "item", "agent"])
def test_a_numeric_column_is_averaged_within_the_unit(unit):
    trials = random_trials(agents=list("ABCDE"), participants=3)
    trials["score"] = np.random.default_rng(1).normal(size=len(trials)).round(3)
    keys = {"participant": ["agent", "participant"], "item": ["condition", "item"]}
    means = trials.groupby(keys.get(unit, "agent"))[["correct", "score"]].mean()
    found = mc.correlate(trials, variables=["accuracy", "score"], unit=unit, by=[]).table()
    assert found["n"][0] == len(means)
    assert found["r"][0] == pytest.approx(means["correct"].corr(means["score"]))


def test_across_agents_the_points_are_the_items(study):
    trials = pd.read_csv(study)
    ease = trials.pivot_table("Correctness", ["Cond", "Qnum"], "Agent")
    (row,) = table("correlate", study, "--variables", "accuracy", "--across", "agent").itertuples()
    assert (row.x, row.y, row.n) == ("accuracy@GPT", "accuracy@Human", 60)
    assert row.r == pytest.approx(ease["GPT"].corr(ease["Human"]))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("correlate --variables accuracy", "needs two variables"),
        ("correlate --variables accuracy,condition", "cannot be a variable"),
        ("correlate --variables accuracy,nothing", "no measure or column “nothing”"),
        ("correlate --across agent --unit participant", "Agents share items, but not"),
        ("t-test --compare agent --against 1", "Either compare"),
        ("t-test --compare condition --where condition=2C", "nothing to compare"),
    ],
)
def test_what_cannot_be_done_is_refused(write, arguments, words):
    command, *options = arguments.split()
    assert words in refusal(command, write(random_trials()), *options)


@pytest.mark.parametrize("command", [("anova", "--between"), ("t-test", "--compare")])
def test_a_score_is_not_taken_for_a_factor_unasked(write, command):
    trials = random_trials(agents=["A"], participants=36, items=4)
    person = trials["participant"].astype("category").cat.codes
    file = write(trials.assign(anxiety=np.minimum(person // 2, 12), site=person % 12))
    assert "predictor in a regression" in refusal(command[0], file, command[1], "anxiety")
    run(command[0], file, command[1], "anxiety", "--numbers-as-levels")
    # Twelve sites of three people each are a design.
    run(command[0], file, command[1], "site")


def test_near_copies_are_found_by_their_answers_and_people_are_not(study):
    trials = pd.read_csv(study)
    for agent, is_warned in {"GPT": True, "Human": False}.items():
        own = trials[trials["Agent"] == agent].assign(Agent="X")
        notes = mc.t_test(own, against=0.5).notes()
        assert any("near-copies" in note for note in notes) is is_warned


def test_a_measure_that_is_computed_from_the_other_gets_a_caution():
    notes = mc.correlate(random_trials(), variables=["accuracy", "overconfidence"]).notes()
    assert "Overconfidence is computed from accuracy, so they can correlate" in " ".join(notes)
