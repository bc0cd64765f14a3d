"""A headline never claims more than the findings do, on real, simulated and null data."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import metacog_core as mc
from metacog_core.analyses.common.wording import claims_about, group_names, with_interval
from metacog_core.stats.intervals import Intervals
from tests.analyses.test_dunning_kruger import answers
from tests.support.tables import coded, random_trials

FILES = {
    "published": "data/yoshizawa2026/all_correctness_confidence_long.csv",
    "eleven models": "data/other_labs/llm-confidence-correct.csv",
    "long names": "inputs/views/longnames.csv",
    "underconfident": "inputs/views/dk_underconfident.csv",
}


def noise(agents, participants, items, seed=0):
    """Agents that do not differ, and whose confidence has nothing to do with anything."""
    rng = np.random.default_rng(seed)
    agent, participant, item = np.indices((agents, participants, items)).reshape(3, -1)
    correct = rng.random(len(item)) < 0.9 - 0.12 * (item % 4)
    keys = {"agent": [f"A{a}" for a in agent], "participant": participant, "item": item}
    ratings = rng.integers(45, 100, len(item))
    return pd.DataFrame(keys | {"difficulty": item % 4, "correct": correct, "confidence": ratings})


@pytest.fixture(params=[*FILES, "simulated", "noise", "one small run"])
def data(request):
    if request.param in FILES:
        path = request.getfixturevalue("shared") / FILES[request.param]
        is_models = request.param == "eleven models"
        return mc.read(path, roles={"confidence": "stated_confidence"} if is_models else {})
    if request.param == "simulated":
        return mc.simulate(participants=6)
    return noise(2, 8, 24) if request.param == "noise" else noise(1, 1, 12)


def claims(data):
    return {finding.topic: finding.claim for finding in mc.findings(data).findings}


@pytest.mark.slow
def test_the_folded_x_says_what_the_findings_say_whatever_its_error_bars(data):
    claim = claims(data)["folded_x"]
    for resample in (None, "both"):
        assert mc.folded_x(data, resample=resample).headline.startswith(claim)


@pytest.mark.slow
def test_each_claim_follows_from_the_intervals_on_the_metrics_page(data):
    found = claims(data)
    table = mc.metrics(data, measures=list(found)[:3], resample="both").table()
    bias, auroc = (table[table["measure"] == name] for name in ("overconfidence", "auroc"))
    assert ("overconfident." in found["overconfidence"]) == (bias["ci_low"] > 0).any()
    assert ("underconfident." in found["overconfidence"]) == (bias["ci_high"] < 0).any()
    assert ("Confidence tells" in found["auroc"]) == (auroc["ci_low"] > 0.5).any()
    assert ("Errors get more" in found["auroc"]) == (auroc["ci_high"] < 0.5).any()
    ranked = table[table["measure"] == "accuracy"].sort_values("mean", ascending=False)
    assert f"{ranked['mean'].iloc[0]:.1%}" in mc.overview(data).headline
    if len(ranked) > 1:
        first, second = ranked["agent"].iloc[:2]
        gaps = mc.metrics(data, measures="accuracy").table("differences").set_index("contrast")
        gap = gaps.loc[gaps.index.isin([f"{first} - {second}", f"{second} - {first}"])].iloc[0]
        assert ("not clearly" in found["accuracy"]) == (gap["ci_low"] <= 0 <= gap["ci_high"])


@pytest.mark.slow
def test_metrics_name_no_winner_that_the_findings_do_not(data):
    has_winner = re.search(r"(?<!not) clearly ahead|is more accurate", claims(data)["accuracy"])
    headline = mc.metrics(data, measures="accuracy").headline
    assert has_winner or not re.search(r"(?<!No agent) is clearly", headline)


@pytest.mark.slow
def test_calibration_calls_the_same_agents_biased_as_the_findings(data):
    claim, headline = claims(data)["overconfidence"], mc.calibration(data).headline
    biased = r"(?:^|(?<=\. ))(?:(?!\. ).)* (?:is|are) (?:over|under)confident\."
    assert re.findall(biased, headline) == re.findall(biased, claim)


def test_gpt_4_is_not_said_to_show_the_folded_x(study):
    """Yoshizawa et al. find the pattern in people, and not in GPT-4."""
    human, gpt = mc.folded_x(study).headline.split(". ")
    assert re.match(r"Right and wrong answers part .* for Human", human)
    assert gpt == "There is no clear folded X for GPT."


def test_noise_is_seldom_given_a_folded_x_and_many_groups_are_warned_of():
    result = mc.folded_x(noise(100, 2, 60), ease="difficulty")
    verdicts = result.table("slopes").query("line == 'gap'")["verdict"]
    # Three one-sided tests at 2.5% each give more than 15 of 100 less than once in three hundred.
    assert (verdicts != "unclear").sum() <= 15
    assert "a verdict can be chance" in " ".join(result.notes())


def test_the_slopes_against_statsmodels():
    trials = random_trials(agents=["A"], items=30).eval("bin = 4 - difficulty")
    fit = smf.ols("confidence ~ bin * correct", trials).fit().params
    slopes = mc.folded_x(trials, ease="difficulty").table("slopes").set_index("line")["slope"]
    expected = [fit["bin"] + fit["bin:correct"], fit["bin"], fit["bin:correct"]]
    assert list(slopes[["correct", "incorrect", "gap"]]) == pytest.approx(expected)


def test_a_handful_of_errors_makes_no_folded_x():
    rows = [(2, 1, 60 + i % 5) for i in range(40)] + [(1, 1, 90 + i % 5) for i in range(60)]
    rows += [(2, 0, 50 + i) for i in range(8)] + [(1, 0, 20 + i) for i in range(4)]
    trials = pd.DataFrame(rows, columns=["difficulty", "correct", "confidence"])
    assert mc.folded_x(trials).headline.startswith("There is no clear folded X")
    few = mc.folded_x(trials.groupby(["difficulty", "correct"]).head(4))
    assert few.headline.startswith("The folded X is not judged. There are too few trials")
    assert "no interval from so few trials" in " ".join(mc.folded_x(trials).notes("slopes"))
    assert mc.folded_x(pd.concat([trials] * 3)).headline.startswith("The folded X holds")


def test_many_trials_are_not_resampled_unasked_for_a_headline(monkeypatch):
    monkeypatch.setattr("metacog_core.analyses.folded_x.analysis.MOST_TRIALS_RESAMPLED_UNASKED", 9)
    assert "is not judged" in mc.folded_x(random_trials()).headline
    assert "is not judged" not in mc.folded_x(random_trials(), resample="both").headline


def test_a_group_test_says_when_a_difference_rests_on_these_items():
    """Every run of A misses the same 5 of 20 items, and every run of B 7 others."""
    trials = noise(2, 20, 20)
    missed = np.where(trials["agent"] == "A0", trials["item"] < 5, trials["item"] >= 13)
    slips = np.random.default_rng(0).random(len(trials)) < 0.02
    trials["correct"] = ~(missed | slips)
    assert "not clearly more accurate" in claims(trials)["accuracy"]
    assert mc.anova(trials).headline == (
        "On these items, accuracy differs by agent (p < .05). Once items are resampled too, no two "
        "agents clearly differ overall."
    )
    trials["correct"] &= (trials["agent"] == "A0") | (trials["item"] < 3)
    assert claims(trials)["accuracy"] == "A0 is more accurate than A1."
    assert mc.anova(trials).headline == "On these items, accuracy differs by agent (p < .05)."


def test_a_group_test_of_equals_does_not_claim_that_they_are_equal():
    one = noise(1, 8, 24)
    headline = mc.anova(pd.concat([one, one.assign(agent="B")])).headline
    assert headline == "There is no clear difference in accuracy by agent (p ≥ .05)."


def bent(level):
    """Self-estimates are flat at `level` below an ability of 0.65, and rise above that."""
    ability = np.random.default_rng(1).uniform(0.35, 0.95, 300)
    return answers(ability, level + 0.8 * np.maximum(ability - 0.65, 0), items=60)


@pytest.mark.parametrize(
    ("trials", "verdict", "why"),
    [
        (bent(0.65), "effect", "the lowest scorers overrate themselves most"),
        (bent(0.2), "no evidence", "the lowest scorers underrate themselves"),
        (bent(0.43), "no evidence", "the lowest scorers do not clearly overrate themselves"),
    ],
)
def test_a_bend_is_an_effect_only_if_the_lowest_scorers_overrate_themselves(trials, verdict, why):
    """The lowest quarter of the abilities has a mean of 0.425."""
    result = mc.dunning_kruger(trials)
    found = result.table("verdict").iloc[0]
    assert found["p"] < 0.05
    assert found["verdict"] == verdict
    assert why in result.headline


def test_a_bend_is_no_effect_if_the_best_overrate_themselves_most():
    ability = np.random.default_rng(1).uniform(0.3, 0.7, 400)
    result = mc.dunning_kruger(answers(ability, 0.05 + np.maximum(ability, 2 * ability - 0.5), 200))
    assert result.headline.startswith("There is no evidence")
    assert "the highest scorers overrate themselves" in result.headline


def test_those_whom_the_findings_call_underconfident_are_not_said_to_overrate(shared):
    path = shared / FILES["underconfident"]
    people = pd.read_csv(path).groupby("participant")[["correct", "confidence"]].mean()
    lowest = people[people["correct"].rank() - 0.5 < len(people) / 4].mean()
    gap = 100 * lowest["correct"] - lowest["confidence"]
    assert "is underconfident" in claims(path)["overconfidence"]
    headline = mc.dunning_kruger(path).headline
    assert headline.startswith("There is no evidence")
    assert headline.endswith(f"underrate themselves, by {gap:.0f} points.")


def test_where_the_findings_cannot_judge_bias_nobody_is_said_to_overrate():
    data = coded(mc.read(bent(0.65)), transformed=("confidence",))
    assert "no verdict on bias" in claims(data)["overconfidence"]
    assert mc.dunning_kruger(data).headline.startswith("The data cannot tell")


def test_a_striking_classic_plot_is_explained_in_the_headline():
    rng = np.random.default_rng(0)
    ability = rng.uniform(0.3, 0.9, 200)
    headline = mc.dunning_kruger(answers(ability, rng.uniform(0.5, 0.8, 200))).headline
    assert re.match(r"There is no evidence .* even for random self-estimates", headline)
    modest = mc.dunning_kruger(answers(ability, ability - 0.2)).headline
    assert "classic plot" not in modest


@pytest.mark.parametrize(
    ("outcomes", "expected"),
    [
        ("yn", "A is vain. Nothing shows for B."),
        ("nnn", "Nothing shows for A, B or C."),
        ("yyy", "A, B and C are vain."),
        ("yyyyn", "4 of 5 agents are vain. Nothing shows for E."),
        ("yyyy", "All 4 agents are vain."),
        ("nnnn", "Nothing shows for any of the 4 agents."),
    ],
)
def test_a_claim_names_a_few_groups_and_counts_many(outcomes, expected):
    words = {"y": "{} {is} vain.", "n": "Nothing shows for {any}."}
    assert claims_about(list("ABCDE"[: len(outcomes)]), list(outcomes), words, "agent") == expected


def test_long_names_lose_their_common_part_and_never_become_identical():
    def short(*labels):
        return group_names(pd.DataFrame({"agent": labels}), short=True)

    llama, qwen = "meta-llama/Meta-Llama-3.1-70B-Instruct", "Qwen/Qwen2.5-72B-Instruct-Turbo"
    assert short(f"{llama} (t=0.1)", f"{llama} (t=0.7)", "Human", f"{qwen} (t=0.1)") == [
        *("meta-llama…(t=0.1)", "meta-llama…(t=0.7)", "Human", f"{qwen} (t=0.1)")
    ]
    clashing = [f"{llama} a", f"{llama} b", "meta-llama…a"]
    assert short(*clashing) == clashing


@pytest.mark.parametrize(
    ("values", "spec", "reference", "text"),
    [
        ((0.56, 0.5003, 0.62), ".3f", 0.5, "0.560 [0.5003, 0.6200]"),
        ((0.56, 0.4997, 0.62), ".3f", 0.5, "0.560 [0.500, 0.620]"),
        ((-2.0, -4.0, -0.004), "+.1f", 0, "-2.0 [-4.000, -0.004]"),
        ((0.02, 0.0002, 0.04), "z.1%", 0, "2.0% [0.02%, 4.00%]"),
    ],
)
def test_an_interval_that_supports_a_claim_does_not_seem_to_touch_the_reference(
    values, spec, reference, text
):
    assert with_interval(Intervals(*np.array(values)[:, None]), 0, spec, reference) == text
