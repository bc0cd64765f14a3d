"""The leaderboard, its warning about reversals, and the headline that rests on both."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata

import metacog_core as mc
from metacog_core.stats.ranks import ranks
from tests.conftest import refusal, run, table
from tests.support.tables import random_trials


def answers(agent, correct, *, first_item=0, confidence=70, **columns):
    """One run of a model. `correct` is 1 or 0 for each item in turn."""
    items = first_item + np.arange(len(correct))
    rows = {"agent": agent, "item": items, "correct": correct, "confidence": confidence}
    return pd.DataFrame(rows | columns)


def share(correct, of=100):
    return (np.arange(of) < correct).astype(int)


def measured(*runs, measure="accuracy", **options):
    data = mc.read(pd.concat(runs, ignore_index=True), scale=(0, 100))
    return mc.metrics(data, measures=measure, **options)


def places(result):
    board = result.table("leaderboard")[["agent", "rank", "rank_low", "rank_high"]]
    return [tuple(row) for row in board.astype(object).where(board.notna(), None).to_numpy()]


def verdicts(result):
    shown = result.analysis.table("leaderboard").readable(result, None)
    return [cell.text for cell in shown.columns[-1].cells]


def warnings(result, name="leaderboard"):
    return [note for note in result.notes(name) if "loses within" in note]


@pytest.mark.parametrize(("ties_last", "method"), [(False, "min"), (True, "max")])
def test_ranks_agree_with_scipy(ties_last, method):
    scores = np.random.default_rng(0).choice([0.1, 0.2, 0.3, 0.4, np.nan], (200, 6))
    expected = rankdata(-scores, method, axis=1, nan_policy="omit")
    np.testing.assert_array_equal(ranks(scores, ties_last=ties_last), expected)


def weighted_ece(trials, weights):
    bins = np.minimum(np.floor((10 * trials["stated_confidence"]).round(9)), 9).to_numpy()
    errors = (trials["stated_confidence"] - trials["correct"]).to_numpy()
    sums = [weights[:, bins == number] @ errors[bins == number] for number in range(10)]
    return np.abs(sums).sum(axis=0) / weights.sum(axis=1)


@pytest.mark.slow
def test_eleven_models_agree_with_a_plain_bootstrap(shared):
    file = shared / "data" / "other_labs" / "llm-confidence-correct.csv"
    options = [file, "--map", "confidence=stated_confidence", "--measures", "ece"]
    found = table("metrics", *options, "--table", "leaderboard")
    assert " ".join(found) == "rank agent measure mean ci_low ci_high rank_low rank_high"

    trials = pd.read_csv(file)
    item = trials.groupby(["qset", "question_id"]).ngroup()
    items = item.max() + 1
    drawn = np.random.default_rng(1).multinomial(items, np.full(items, 1 / items), 4000)
    observed, draws = [], []
    for agent in found["agent"]:
        own = trials[trials["llm"] == agent]
        observed.append(weighted_ece(own, np.ones((1, len(own))))[0])
        values = weighted_ece(own, drawn[:, item[own.index]])
        draws.append(values - np.median(values) + observed[-1])
    np.testing.assert_allclose(found["mean"], observed)
    assert list(found["rank"]) == list(rankdata(observed)) == list(range(1, 12))
    ends = np.percentile(draws, [2.5, 97.5], axis=1).T
    np.testing.assert_allclose(found[["ci_low", "ci_high"]], ends, atol=0.002)
    # Another draw can move an end by one place. Only a comparison with the best widens it more.
    low, high = np.percentile(rankdata(draws, axis=0), [2.5, 97.5], axis=1)
    assert (np.abs(found["rank_high"] - high) <= 1).all()
    assert ((np.abs(found["rank_low"] - low) <= 1) | (found["rank_low"] == 1)).all()
    assert list(found["rank_low"] == 1) == [True] * 4 + [False] * 7

    said = run("metrics", *options, "--table", "leaderboard").stderr
    in_sets = trials.groupby(["qset", "llm"]).apply(
        lambda own: weighted_ece(own, np.ones((1, len(own))))[0]
    )
    for name, rank in in_sets.groupby("qset").rank().xs(found["agent"][0], level="llm").items():
        assert f"{rank:.0f} in “{name}”" in said
    assert "loses within all 3 groups" in said
    assert "errors cancel" in said
    assert "1,256 of 1,436 items are common to all" in said


def test_pairing_tells_apart_runs_whose_own_intervals_overlap():
    # B misses the items that A misses, and 8 more. A resample has none of those once in 4,000.
    result = measured(answers("A", share(58)), answers("B", share(50)))
    board = result.table("leaderboard")
    assert board.loc[0, "ci_low"] < board.loc[1, "mean"]
    assert places(result) == [("A", 1, 1, 1), ("B", 2, 2, 2)]
    assert result.headline == "Accuracy averages 0.580 for A and 0.500 for B. A is clearly best."


def test_the_same_gap_on_unrelated_errors_is_not_claimed():
    result = measured(
        answers("A", share(58)), answers("B", share(50)[::-1]), answers("C", share(5))
    )
    assert places(result) == [("A", 1, 1, 2), ("B", 2, 1, 2), ("C", 3, 3, 3)]
    assert verdicts(result) == ["Best", "Cannot be told from the best", "Behind"]
    assert result.headline.endswith("No agent is clearly best: A cannot be told from B.")


def test_ties_share_a_rank_and_a_blank_has_none():
    sure = 50 + 40 * share(50)
    result = measured(
        answers("flat", share(50)),
        answers("weak", share(50), confidence=np.arange(100) % 7),
        answers("twin 1", share(60), confidence=sure),
        answers("twin 2", share(60), confidence=sure),
        measure="auroc",
    )
    expected = [("twin 1", 1, 1, 2), ("twin 2", 1, 1, 2), ("weak", 3, 3, 3)]
    assert places(result) == [*expected, ("flat", None, None, None)]
    assert (
        result.table("leaderboard", reasons=True).loc[3, "why_blank"] == "confidence never varies"
    )


@pytest.mark.parametrize(
    ("measure", "order", "rule"),
    [
        ("accuracy", "ABC", "highest is the best"),
        ("ece", "BAC", "lowest is the best"),
        ("overconfidence", "BAC", "nearest zero is the best"),
        ("uncertainty", "CBA", "no better direction"),
    ],
)
def test_each_measure_is_ranked_in_its_own_direction(measure, order, rule):
    # At 70% confidence, the overconfidence is −0.2, +0.02 and +0.3.
    runs = (answers(name, share(right)) for name, right in {"A": 90, "B": 68, "C": 40}.items())
    result = measured(*runs, measure=measure)
    assert "".join(result.table("leaderboard")["agent"]) == order
    assert rule in result.leaderboard.rule
    assert ("best" in result.headline) == (measure != "uncertainty")


def test_biases_of_equal_size_and_opposite_sign_are_not_told_apart():
    result = measured(answers("A", share(80)), answers("B", share(59)), measure="overconfidence")
    assert verdicts(result) == ["Best", "Cannot be told from the best"]


def test_a_lead_that_comes_from_easier_items_is_not_claimed():
    # The two agree on items 0 to 99. Only A was asked 200 more, and has them all right.
    result = measured(answers("A", np.r_[share(50), share(200, 200)]), answers("B", share(50)))
    assert places(result) == [("A", 1, 1, 2), ("B", 2, 1, 2)]
    assert "100 of 300 items are common to all" in " ".join(result.notes("leaderboard"))


def test_agents_without_shared_items_are_ranked_but_no_winner_is_named():
    result = measured(answers("A", share(90)), answers("B", share(40), first_item=100))
    assert verdicts(result) == ["Best", "No shared items"]
    assert result.headline.endswith("A shares no items with B.")


def test_repeated_runs_are_told_apart_on_their_items_but_not_on_new_ones():
    runs = [
        answers(agent, correct[::way], participant=run)
        for run in range(6)
        for agent, way, correct in [("A", 1, share(12 + run % 2, 20)), ("B", -1, share(10, 20))]
    ]
    assert places(measured(*runs)) == [("A", 1, 1, 2), ("B", 2, 1, 2)]
    on_these = measured(*runs, resample="participants")
    assert places(on_these) == [("A", 1, 1, 1), ("B", 2, 2, 2)]
    assert on_these.headline.endswith("A is clearly best on these items.")


def test_one_run_has_no_range_over_participants():
    result = measured(answers("A", share(90)), answers("B", share(40)), resample="participants")
    assert places(result) == [("A", 1, None, None), ("B", 2, None, None)]
    assert "No agent is clearly best" in result.headline


def cancelling(column):
    """A is 30 points too sure on hard items and 30 too unsure on easy ones. B is 10 too sure."""
    return [
        answers(agent, share(right), confidence=stated, first_item=first, **{column: name})
        for name, first, right, of_b in [("hard", 0, 30, 40), ("easy", 100, 90, 100)]
        for agent, stated in [("A", 60), ("B", of_b)]
    ]


@pytest.mark.parametrize("column", ["category", "condition", "suite"])
def test_a_winner_whose_errors_cancel_is_warned_of_unasked(column):
    result = measured(*cancelling(column), measure="ece")
    assert list(result.table("leaderboard")["mean"]) == pytest.approx([0, 0.1])
    (warning,) = warnings(result)
    assert f"loses within both groups by “{column}”" in warning
    assert "above accuracy in “hard”, and below it in “easy”" in warning
    assert warnings(result, "wide") == [warning]
    assert "loses within both groups" in result.headline
    assert warnings(measured(*cancelling(column), measure=["brier", "ece"]), "wide") == [warning]


def test_a_reversal_of_accuracy_is_not_put_down_to_cancelling():
    sizes = [
        ("A", "easy", 80, 100),
        ("A", "hard", 2, 10),
        ("B", "easy", 9, 10),
        ("B", "hard", 30, 100),
    ]
    runs = (answers(agent, share(right, of), category=name) for agent, name, right, of in sizes)
    (warning,) = warnings(measured(*runs))
    assert "cancel" not in warning


def test_a_winner_of_half_the_groups_or_more_is_not_warned_of():
    assert not warnings(measured(*cancelling("category"), measure="brier"))
    sizes = [("A", "x", 90), ("A", "y", 50), ("B", "x", 50), ("B", "y", 60)]
    assert not warnings(measured(*(answers(a, share(n), category=c) for a, c, n in sizes)))


def test_agents_are_ranked_within_each_other_group():
    sizes = [("A", "x", 90), ("A", "y", 20), ("B", "x", 50), ("B", "y", 60)]
    runs = (answers(agent, share(right), category=name) for agent, name, right in sizes)
    result = measured(*runs, by=["agent", "category"])
    assert list(result.table("leaderboard")["category"]) == list("xxyy")
    assert places(result) == [("A", 1, 1, 1), ("B", 2, 2, 2), ("B", 1, 1, 1), ("A", 2, 2, 2)]


def test_one_agent_has_no_leaderboard_and_its_headline_compares_nothing(write):
    trials = random_trials(["A"])
    assert "needs two agents" in refusal("metrics", write(trials), "--table", "leaderboard")
    assert mc.metrics(trials, by="condition").headline.endswith("is not tested here.")
