import numpy as np
import pandas as pd
import pytest

import metacog_core as mc
from metacog_core.measures.catalogue import MEASURES
from tests.conftest import refusal, run, table
from tests.support.tables import two_tasks


@pytest.fixture
def rouault(shared):
    return shared / "data" / "other_labs" / "data_Rouault_2018_Expt2.csv"


def test_the_odd_even_reliabilities_of_rouault(rouault):
    found = table("split-half", rouault, "--measures", "delta_confidence,m_ratio")
    assert list(found.loc[0, ["r", "spearman_brown"]]) == pytest.approx(
        [0.627166, 0.770869], abs=1e-6
    )
    assert found.loc[1, "r"] == pytest.approx(0.31, abs=0.01)
    ends = np.tanh(np.arctanh(0.627166) + np.array([-1.96, 1.96]) / np.sqrt(found.loc[0, "n"] - 3))
    assert list(found.loc[0, ["ci_low", "ci_high"]]) == pytest.approx(
        2 * ends / (1 + ends), abs=1e-5
    )


def test_correlations_show_the_reliability_of_each_measure(rouault):
    shown = run(
        "correlate", rouault, "--variables", "delta_confidence,m_ratio", "--format", "markdown"
    )
    assert "Reliability" in shown.stdout
    assert "0.77" in shown.stdout
    assert "Unreliable measures" in shown.stderr


@pytest.mark.parametrize("lowest_means", [None, "guess"])
def test_every_measure_is_split_by_each_participants_own_order(lowest_means):
    rng = np.random.default_rng(0)
    trials = two_tasks(participants=8, items=60).sample(frac=1, random_state=0)
    trials = trials.assign(
        confidence=trials["confidence"] // 25, response_time=rng.random(len(trials))
    )
    if lowest_means:
        trials["chance"] = np.where(trials["condition"] == "memory", 0.5, 0.2)
    half = trials.groupby(["agent", "participant"]).cumcount() % 2
    data = mc.read(trials.assign(half=half), scale=(0, 4), lowest_means=lowest_means)
    values = mc.metrics(data, by=["agent", "half"], measures="all").table("participants")
    found = mc.split_half(data, measures="all").table().set_index(["agent", "measure"])["r"]
    for agent, own in values.groupby("agent"):
        odd, even = (
            part.set_index("participant")[list(MEASURES)] for _, part in own.groupby("half")
        )
        expected = odd.corrwith(even).where((odd + even).count() >= 3)
        assert list(found[agent]) == pytest.approx(list(expected), nan_ok=True)


def noisy_ratings(people=400, trials=80):
    """People differ with a variance of 1 and trials with 16, so n trials have 1/(1 + 16/n)."""
    rng = np.random.default_rng(0)
    person = np.repeat(np.arange(people), trials)
    confidence = 50 + rng.normal(0, 1, people)[person] + rng.normal(0, 4, len(person))
    return pd.DataFrame({"participant": person, "correct": 1, "confidence": confidence})


def test_random_splits_and_the_curve_find_the_known_reliability():
    result = mc.split_half(noisy_ratings(), measures="confidence", split="random")
    assert result.table().loc[0, "spearman_brown"] == pytest.approx(1 / (1 + 16 / 80), abs=0.04)
    lengths = result.table("lengths").set_index("trials")
    expected = 1 / (1 + 16 / lengths.index.to_series())
    assert list(lengths["predicted"]) == pytest.approx(list(expected), abs=0.05)
    assert list(lengths["r"].dropna()) == pytest.approx(list(expected.loc[:40]), abs=0.06)


def test_the_retest_icc_is_that_of_shrout_and_fleiss(write):
    scores = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
    trials = pd.DataFrame([*scores, [3, 3, None, None]]).stack().dropna().rename("confidence")
    trials = trials.rename_axis(["participant", "day"]).reset_index().assign(correct=1)
    command = ["split-half", write(trials), "--scale", "1:10", "--measures", "confidence"]
    command += ["--table", "retest"]
    found = table(*command, "--across", "day").iloc[0]
    # In R: psych::ICC(sf, lmer = FALSE), the row Single_random_raters.
    assert list(found[["n", "occasions", "icc", "ci_low", "ci_high"]]) == pytest.approx(
        [6, 4, 0.2898, 0.0188, 0.7611], abs=1e-4
    )
    assert "up to 1 participant" in run(*command, "--across", "day").stderr
    assert "--across" in refusal(*command)


def test_two_participants_and_a_measure_that_does_not_vary_are_blank():
    for trials, measure, reason in (
        (noisy_ratings(2), "confidence", "fewer than three"),
        (noisy_ratings(9), "accuracy", "do not differ"),
    ):
        row = mc.split_half(trials, measures=measure).table(reasons=True).iloc[0]
        assert row[["r", "spearman_brown"]].isna().all()
        assert reason in row["why_blank"]
