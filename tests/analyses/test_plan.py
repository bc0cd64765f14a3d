"""The planner, on pilots whose variances are known."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.power import TTestPower

import metacog_core as mc
from metacog_core.stats.power import StudyVariance
from tests.conftest import refusal, run, table


def pilot(people=0.0, items=0.0, noise=0.0, size=(200, 200), agent="people", seed=0):
    """Confidence with these SDs between participants, between items and between trials."""
    rng = np.random.default_rng(seed)
    person, item = np.indices(size).reshape(2, -1)
    effects = [rng.normal(size=n) for n in size]
    of_person, of_item = ((own - own.mean()) / (own.std() or 1) for own in effects)
    confidence = 50 + people * of_person[person] + items * of_item[item]
    confidence += rng.normal(0, noise, len(person))
    columns = {"participant": person, "item": item, "confidence": confidence}
    return pd.DataFrame({"agent": agent, "correct": rng.random(len(person)) < 0.7, **columns})


def planned(trials, **options):
    data = mc.read(trials, scale=(0, 100))
    return mc.plan(data, **{"measure": "confidence", "difference": 1} | options)


def half_width(trials, **options):
    return planned(trials, participants=400, items=500, **options).table().loc[0, "half_width"]


def test_one_run_against_a_fixed_value_has_the_power_of_a_t_test():
    result = planned(pilot(items=4, size=(1, 300)), one_group=True, participants=1, items=[50, 128])
    expected = [TTestPower().power(1 / 4, n, 0.05) for n in (50, 128)]
    assert list(result.table()["power"]) == pytest.approx(expected, abs=0.03)
    needed = TTestPower().solve_power(1 / 4, alpha=0.05, power=0.8)
    assert result.table("needed").loc[0, "items"] == pytest.approx(needed, rel=0.08)


def test_each_source_of_variance_shrinks_with_its_own_count():
    result = planned(pilot(2, 3, 6), one_group=True, participants=[100, 400], items=[100, 1000])
    rows = result.table()
    people, items = rows["participants"], rows["items"]
    expected = 1.97 * np.sqrt(4 / people + 9 / items + 36 / (people * items))
    assert list(rows["half_width"]) == pytest.approx(list(expected), rel=0.06)


def test_two_groups_like_the_pilot_share_its_item_effects_unless_they_are_models():
    cancelled, apart = 2 * 4 / 400, 2 * 4 / 400 + 2 * 9 / 500
    for options, agent, variance in (
        ({}, "people", cancelled),
        ({"item_agreement": 0}, "people", apart),
        ({}, "gpt-4o", apart),
    ):
        found = half_width(pilot(2, 3, 1, agent=agent), **options)
        assert found == pytest.approx(1.96 * np.sqrt(variance), rel=0.06)


def test_two_agents_of_unequal_size_each_bring_their_own_variance():
    trials = pd.concat([pilot(4, 0, 1, agent="a"), pilot(0, 3, 0, (1, 200), agent="b", seed=1)])
    assert half_width(trials) == pytest.approx(1.96 * np.sqrt(16 / 400 + 9 / 500), rel=0.06)


def test_what_paired_conditions_have_in_common_cancels():
    first = pilot(5, 0, 1, (100, 100))
    change = pilot(1, 0, 0, (100, 100), seed=1)["confidence"] - 50
    second = first.assign(confidence=first["confidence"] + change)
    trials = pd.concat([first.assign(condition="a"), second.assign(condition="b")])
    assert half_width(trials, compare="condition") == pytest.approx(1.96 / np.sqrt(400), rel=0.06)
    assert "per group" not in planned(trials, compare="condition").headline


def test_without_items_only_participants_and_noise_count():
    found = half_width(pilot(1, 0, 10, (100, 50)).drop(columns="item"), one_group=True)
    assert found == pytest.approx(1.96 * np.sqrt(1 / 400 + 100 / (400 * 500)), rel=0.2)


def test_for_gpt_4_more_questions_help_and_more_runs_hardly_do(study):
    result = mc.plan(study, where={"agent": "GPT"}, participants=[5, 80], items=[100, 400])
    widths = result.table().set_index(["participants", "items"])["half_width"]
    assert widths[5, 400] < 0.55 * widths[5, 100]
    assert widths[80, 100] > 0.9 * widths[5, 100]
    assert "more runs hardly do" in result.headline


def test_a_power_out_of_reach_is_blank_and_not_promised():
    result = planned(pilot(5, 0, 1, (30, 30)), participants=[3, 1000])
    assert list(result.table("needed")["items"].isna()) == [True, False]
    (sentence,) = result.table("sentences")["sentence"]
    assert "1,000 participants per group" in sentence


def test_without_a_source_the_pilot_is_the_simulated_sample():
    assert "simulated data" in run("plan").stderr
    found = table("plan", "--participants", "20,40", "--items", "50,100")
    assert list(found) == ["participants", "items", "half_width", "power"]
    assert "simulated pilot" in table("plan", "--table", "sentences").iloc[0, 0]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--items", "many"], "whole numbers"),
        (["--participants", "0"], "whole numbers"),
        (["--difference", "0"], "other than 0"),
        (["--power", "80"], "below 1"),
        (["--levels", "nobody"], "The slice has"),
        (["--measure", "response_time"], "no value"),
    ],
)
def test_a_plan_that_cannot_be_made_is_refused_with_its_cause(options, cause):
    assert cause in refusal("plan", *options)


@pytest.mark.parametrize("of_items", [0, 0.002, 0.05])
def test_the_planned_width_is_that_of_a_study_whose_item_variance_has_a_floor(of_items):
    # With 1,001 participants and 1,001 items the t quantile is 1.96, to within 0.2%.
    sizes, variance = np.array([1001.0]), StudyVariance(0, of_items, 1)
    noise, df = 1 / 1001**2, 1000
    estimates = (of_items / 1001 + noise) * np.random.default_rng(0).chisquare(df, 10**6) / df
    expected = 1.96 * np.sqrt(noise + np.maximum(estimates - noise, 0).mean())
    assert variance.outlook(sizes, sizes, 0.05)[0] == pytest.approx(expected, rel=0.002)


def test_a_pilot_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr("metacog_core.analyses.plan.pilot._MOST_TRIALS", 399)
    with pytest.raises(mc.MetacogError, match="400 trials"):
        planned(pilot(1, 1, 1, size=(20, 20))).table()
