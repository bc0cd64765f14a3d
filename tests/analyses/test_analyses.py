import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy import stats

import metacog_core as mc
from tests.support.tables import random_trials


def frame(header, *rows):
    return pd.DataFrame(rows, columns=header.split())


def test_summary_is_a_t_interval_over_participants():
    trials = random_trials()
    values = trials[trials.agent == "B"].groupby("participant")["confidence"].mean()
    row = mc.metrics(trials, measures="confidence").table().iloc[1]
    interval = stats.t.interval(0.95, 5, values.mean(), stats.sem(values))
    assert list(row) == pytest.approx(
        ["B", "confidence", 6, values.mean(), values.std(), *interval]
    )


def test_the_callers_frame_is_unchanged():
    trials = random_trials()
    mc.metrics(trials, where={"participant": [1, 2.0], "condition": "2C"}).table()
    pd.testing.assert_frame_equal(trials, random_trials())


def test_participants_of_two_agents_are_not_merged():
    trials = frame(
        "agent participant condition correct confidence", ("A", 1, "x", 1, 90), ("B", 1, "x", 0, 30)
    )
    result = mc.metrics(trials, by="condition", measures="accuracy")
    assert result.table().loc[0, "n"] == 2
    assert result.table("participants").to_numpy().tolist() == [
        ["x", "A", "1", 1, 1],
        ["x", "B", "1", 1, 0],
    ]
    assert len(mc.scatter(trials, by="condition", unit="participant").table("points")) == 2


def test_participants_of_two_datasets_are_not_merged():
    result = mc.metrics([random_trials(seed=1), random_trials(seed=2)], measures="accuracy")
    assert list(result.table()["n"]) == [12, 12]


def test_an_item_id_restarts_in_each_condition_and_category():
    trials = pd.concat([random_trials().assign(category=name) for name in "xy"])
    assert list(mc.scatter(trials).table()["n"]) == [2 * 2 * 12] * 2


def test_different_scales_are_mapped_to_percent_with_a_note():
    ratings = mc.read(frame("correct confidence", (1, 4), (0, 2)), scale=(1, 4), name="ratings")
    shares = mc.read(frame("correct confidence", (1, 0.57), (0, 0.1)), name="shares")
    percent = mc.read(frame("correct confidence", (0, 57)), name="percent")
    result = mc.metrics([ratings, shares, percent], measures="confidence")
    assert list(result.table()["mean"]) == pytest.approx([57, (100 + 100 / 3) / 2, 33.5])
    assert any("all are mapped to 0–100" in note for note in result.notes())
    points = mc.scatter([ratings, shares], unit="participant").table("points")
    assert list(points["confidence"]) == pytest.approx([(100 + 100 / 3) / 2, 33.5])
    # 0.57 ties with 57 and beats 0.1: (1/2 + 1) of 2 pairs.
    assert (
        mc.metrics([shares, percent], by=[], measures="auroc").table("pooled").loc[0, "auroc"]
        == 0.75
    )


def test_unscored_trials_are_counted_and_in_no_measure():
    result = mc.metrics(frame("correct confidence", (1, 80), (None, 10), (0, None), (0, 40)))
    assert list(result.table("pooled").loc[0, ["trials", "accuracy", "confidence"]]) == [2, 0.5, 60]
    assert any("2 unscored trials" in note for note in result.notes())


def test_blanks_carry_their_reasons():
    trials = frame("participant correct confidence", (1, 1, 90), (1, 1, 50), (2, 1, 90), (2, 0, 50))
    result = mc.metrics(trials, measures="auroc")
    assert list(result.table("participants", reasons=True)["why_blank"]) == [
        "auroc (no incorrect answers)",
        "",
    ]
    summary = result.table(reasons=True).iloc[0]
    assert (summary["n"], summary["mean"], np.isnan(summary["sd"])) == (1, 1, True)
    assert (
        summary["why_blank"]
        == "no SD or interval from one participant; 1 left out: no incorrect answers"
    )
    assert "why_blank" not in result.table()


def test_groups_come_in_a_readers_order():
    def order(labels):
        trials = pd.DataFrame({"difficulty": labels, "correct": 1, "confidence": 50})
        return list(mc.metrics(trials, by="difficulty").table("pooled")["difficulty"])

    assert order([10, 2, None, -1.5]) == ["-1.5", "2", "10", "(missing)"]
    assert order(["Hard", "very_easy", "medium", "easy"]) == ["very_easy", "easy", "medium", "Hard"]
    assert order(["L10", "L2"]) == ["L2", "L10"]


def test_any_column_can_filter_and_group():
    trials = random_trials().assign(n=lambda t: t["item"] / 10, dataset="x")
    result = mc.metrics(
        trials, by=["n", "correct", "dataset"], where={"n": "0.2..0.3"}, measures="confidence"
    )
    expected = trials[trials["item"].isin([2, 3])].groupby(["n", "correct"])["confidence"].mean()
    assert_allclose(result.table("pooled")["confidence"], expected)
    assert list(result.table().columns[:5]) == ["n (2)", "correct", "dataset", "measure", "n"]


def test_fits_bands_and_slope_comparison_agree_with_statsmodels():
    result = mc.scatter(random_trials(seed=3))
    points = result.table("points")
    fit = smf.ols("confidence ~ accuracy", points[points.agent == "A"]).fit()
    expected = [fit.params["accuracy"], fit.params["Intercept"], fit.rsquared**0.5, fit.f_pvalue]
    assert_allclose(result.table().loc[0, ["slope", "intercept", "r", "p"]].astype(float), expected)

    x = np.array([0.1, 0.9])
    mean, margin = result.lines.band(np.zeros(2, dtype=int), x)
    assert_allclose(
        np.c_[mean - margin, mean + margin],
        fit.get_prediction(pd.DataFrame({"accuracy": x})).conf_int(),
    )

    both = smf.ols("confidence ~ accuracy * a", points.assign(a=1 * (points.agent == "A"))).fit()
    term = "accuracy:a"
    expected = ["A - B", both.params[term], both.tvalues[term], both.df_resid, both.pvalues[term]]
    assert list(result.table("comparisons").iloc[0, :5]) == pytest.approx(expected)


def test_a_confidence_that_never_varies_has_no_correlation():
    # Means of 0.7 over different numbers of trials differ in their last bits.
    trials = random_trials().sample(frac=0.7, random_state=0).assign(confidence=0.7)
    result = mc.scatter(trials)
    fit = result.table(reasons=True).iloc[0]
    assert (fit["slope"], np.isnan(fit["r"]), fit["why_blank"]) == (
        0,
        True,
        "confidence never varies",
    )
    assert result.table("comparisons")[["t", "p", "fisher_z"]].isna().all(axis=None)


def expected_curves(trials, bin_of_item):
    binned = trials.assign(bin=trials["item"].map(bin_of_item)).groupby(["agent", "bin", "correct"])
    return binned["confidence"].agg(n="size", confidence="mean").reset_index()


@pytest.fixture
def graded():
    """On items 1 to 3, A gets 1, 2 and 3 of four right; B gets 4, 1 and 2; together 5, 3 and 5."""
    right = {"A": [1, 2, 3], "B": [4, 1, 2]}
    rows = [
        (
            agent,
            person,
            item,
            ["hard", "easy", "medium"][item - 1],
            int(person < n),
            30 + 7 * item + 9 * person,
        )
        for agent, counts in right.items()
        for item, n in enumerate(counts, start=1)
        for person in range(4)
    ]
    return frame("agent participant item difficulty correct confidence", *rows)


@pytest.mark.parametrize(
    ("ease", "bins", "bin_of_item"),
    [
        ("own", 3, {1: 3, 2: 1, 3: 2}),
        (None, 2, {1: 2, 2: 1, 3: 1}),
        ("pooled", 2, {1: 2, 2: 1, 3: 2}),
        ("agent:A", 3, {1: 1, 2: 2, 3: 3}),
        ("difficulty", None, {1: 1, 2: 3, 3: 2}),
    ],
)
def test_each_source_of_ease(graded, ease, bins, bin_of_item):
    curves = mc.folded_x(graded, where={"agent": "B"}, ease=ease, bins=bins).table()
    pd.testing.assert_frame_equal(curves, expected_curves(graded[graded.agent == "B"], bin_of_item))


def test_ease_allows_for_chance():
    # Three of four right: an ease of 0.5 with two options, and of 0.75 without any.
    rows = [(c, p, 1, int(p > 0), sure) for c, sure in (("2C", 60), ("OP", 90)) for p in range(4)]
    curves = mc.folded_x(frame("condition participant item correct confidence", *rows)).table()
    assert curves.groupby("bin")["confidence"].mean().to_dict() == {1: 60, 2: 90}


def test_folded_x_error_bars(graded):
    point = mc.folded_x(graded, bins=3).table("intervals").iloc[0]
    values = graded.query("agent == 'A' and item == 1 and correct == 0")["confidence"]
    assert [point.ci_low, point.ci_high] == pytest.approx(
        stats.t.interval(0.95, 2, values.mean(), stats.sem(values))
    )


def test_one_answer_an_item_falls_back_to_what_the_data_supports():
    once = random_trials(agents=list("ABCDE"), participants=1)
    assert (
        "Ease comes from the declared difficulty; bin 1 is the hardest."
        in mc.folded_x(once).notes()
    )
    assert any(
        "all agents pooled" in note for note in mc.folded_x(once.drop(columns="difficulty")).notes()
    )
    with pytest.raises(mc.MetacogError, match="two answers or more"):
        mc.folded_x(once, ease="own").table()
    with pytest.raises(mc.MetacogError, match="difficulty column"):
        mc.folded_x(once[["correct", "confidence"]])


def test_trials_without_an_ease_are_counted(graded):
    graded.loc[graded["item"] == 3, "difficulty"] = None
    assert (
        "Left out: 8 trials on items with no difficulty."
        in mc.folded_x(graded, ease="difficulty").notes()
    )


def test_a_difficulty_that_runs_backwards_is_pointed_out():
    backwards = random_trials().assign(difficulty=lambda t: -t["difficulty"])
    assert any(
        "check that order" in note for note in mc.folded_x(backwards, ease="difficulty").notes()
    )


@pytest.mark.slow
def test_a_dataset_without_the_filtered_column_counts_for_nothing():
    bare = mc.read(random_trials()[["correct", "confidence"]], name="bare")
    both = [bare, random_trials(agents=["A"])]
    design = mc.overview(both).table("design")
    assert design["items"].isna().tolist() == [False, False, True]
    for analysis in (mc.overview, mc.calibration, mc.pre_post, mc.findings):
        together, alone = (analysis(data, where={"condition": "2C"}) for data in (both, both[1]))
        assert together.selection.size == alone.selection.size
        pd.testing.assert_frame_equal(together.table(), alone.table())
    assert mc.overview(both, where={"agent": "A"}).table("design")["items"].tolist() == [12, 12]
