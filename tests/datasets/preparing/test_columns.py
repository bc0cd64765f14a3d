"""The steps that add or change columns, against pandas, NumPy and SciPy."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import metacog_core as mc
from tests.datasets.preparing.conftest import notes, numbers, prepared, refused, rows

PERSON = ["agent", "participant"]


def quantile_bins(values, bins):
    """A value goes into the bin of its middle rank."""
    return np.floor(bins * (values.rank() - 0.5) / len(values)) + 1


def over_people(frame, compute):
    scores = frame.groupby(PERSON)["score"].first()
    return frame.join(pd.Series(compute(scores), scores.index, name="new"), on=PERSON)["new"]


def binned(column, **settings):
    return {"do": "bin", "column": column, **settings}


def transformed(column, function, **settings):
    return {"do": "transform", "column": column, "as": function, **settings}


NEW_COLUMNS = {
    "quantiles": (binned("response_time", bins=5), lambda t: quantile_bins(t.response_time, 5)),
    "quantiles within the participant": (
        binned("confidence", bins=4, within="participant"),
        lambda t: t.groupby(PERSON).confidence.transform(quantile_bins, 4),
    ),
    "a median split of participants": (
        binned("score", bins=2),
        lambda t: over_people(t, lambda scores: 1 + (scores > scores.median())),
    ),
    "equal bins of the scale": (
        binned("confidence", bins=5, method="equal"),
        lambda t: np.minimum(t.confidence // 20, 4) + 1,
    ),
    "equal bins within the participant": (
        binned("response_time", bins=3, method="equal", within="participant"),
        lambda t: t.groupby(PERSON).response_time.transform(
            lambda times: pd.cut(times, 3, labels=False, right=False) + 1
        ),
    ),
    "inner edges": (
        binned("confidence", edges=[30, 70]),
        lambda t: np.digitize(t.confidence, [30, 70]) + 1,
    ),
    "edges with both ends": (
        binned("confidence", edges=[0, 30, 70, 100]),
        lambda t: np.digitize(t.confidence, [30, 70]) + 1,
    ),
    "log": (transformed("response_time", "log"), lambda t: np.log(t.response_time)),
    "log1p": (transformed("confidence", "log1p"), lambda t: np.log1p(t.confidence)),
    "z": (transformed("response_time", "z"), lambda t: stats.zscore(t.response_time, ddof=1)),
    "z within the participant": (
        transformed("confidence", "z", within="participant"),
        lambda t: t.groupby(PERSON).confidence.transform(stats.zscore, ddof=1),
    ),
    "z of a participant's score": (
        transformed("score", "z"),
        lambda t: over_people(t, lambda scores: stats.zscore(scores, ddof=1)),
    ),
    "rank": (transformed("confidence", "rank"), lambda t: stats.rankdata(t.confidence)),
    "reverse a rating": (transformed("confidence", "reverse"), lambda t: 100 - t.confidence),
    "reverse between ends": (
        transformed("score", "reverse", ends=[0, 99]),
        lambda t: 99 - t.score,
    ),
    "position": (
        {"do": "transform", "as": "position"},
        lambda t: t.groupby(PERSON).cumcount() + 1,
    ),
    "previous": (
        transformed("correct", "previous"),
        lambda t: t.groupby(PERSON).correct.shift(),
    ),
    "previous label": (
        transformed("score", "previous", within="agent"),
        lambda t: t.groupby("agent").score.shift(),
    ),
}


@pytest.mark.parametrize(("step", "expected"), NEW_COLUMNS.values(), ids=NEW_COLUMNS)
@pytest.mark.slow
def test_a_new_column_has_the_values_of_an_independent_library(trials, step, expected):
    result = prepared(trials, step | {"into": "new"})
    np.testing.assert_allclose(numbers(result["new"]), expected(trials), rtol=1e-12, atol=1e-12)
    assert numbers(result["response_time"]).tolist() == trials["response_time"].tolist()


def test_a_value_without_a_logarithm_is_blank_and_counted(trials):
    result = mc.prepare(trials, steps=[transformed("confidence", "log")])
    zeros = (trials["confidence"] == 0).sum()
    assert rows(result)["log_confidence"].isna().sum() == zeros
    assert f"{zeros} values are 0 or below" in notes(result)


def test_binned_confidence_has_its_own_scale_and_the_other_ratings_keep_theirs(trials):
    source = trials.assign(confidence_pre=trials["confidence"][::-1].to_numpy())
    result = mc.prepare(source, steps=[binned("confidence", bins=4, into="confidence")])
    assert str(result.scale) == "1–4"
    assert "confidence_pre" not in rows(result)
    assert rows(result)["confidence_pre (0–100)"].tolist() == source["confidence_pre"].tolist()


def test_meta_d_uses_exactly_the_bins():
    rng = np.random.default_rng(0)
    stimulus = rng.integers(0, 2, 3000)
    evidence = rng.normal(1.4 * (stimulus - 0.5))
    frame = pd.DataFrame({"stimulus": stimulus, "response": (evidence > 0).astype(int)})
    frame["confidence"] = np.tanh(np.abs(evidence + rng.normal(0, 0.5, 3000)))
    by_hand = frame.assign(confidence=pd.qcut(frame["confidence"], 6, labels=False) + 1)
    six = mc.prepare(frame, steps=[binned("confidence", bins=6, into="confidence")])
    found, expected = (mc.metrics(d, measures="meta_d").table()["mean"][0] for d in (six, by_hand))
    assert found == pytest.approx(expected, abs=1e-9)
    twelve = mc.prepare(frame, steps=[binned("confidence", bins=12, into="confidence")])
    assert "K = 12" in " ".join(mc.metrics(twelve, measures="meta_d").notes())


def test_tables_and_contrasts_follow_new_names_and_their_order(trials):
    steps = [
        {"do": "relabel", "column": "agent", "labels": {"Model": "GPT", "Human": "People"}},
        {"do": "order", "column": "agent", "levels": ["People", "GPT"]},
    ]
    result = mc.metrics(mc.prepare(trials, steps=steps), measures="accuracy")
    means = trials.groupby(PERSON)["correct"].mean().groupby("agent").mean()
    assert result.table()["agent"].tolist() == ["People", "GPT"]
    assert result.table()["mean"].tolist() == pytest.approx([means["Human"], means["Model"]])
    assert result.table("differences")["contrast"].tolist() == ["People - GPT"]


def test_names_for_numbered_levels_keep_their_order(trials):
    names = {"do": "relabel", "column": "speed", "labels": {1: "quick", 2: "middling", 3: "long"}}
    data = mc.prepare(trials, steps=[binned("response_time", bins=3, into="speed"), names])
    levels = mc.metrics(data, by="speed", measures="accuracy").table()["speed"]
    assert levels.tolist() == ["quick", "middling", "long"]


def test_merging_agents_does_not_merge_their_participants(trials):
    merge = {"do": "relabel", "column": "agent", "labels": {"Human": "All", "Model": "All"}}
    result = mc.prepare(trials, steps=[merge])
    assert result.table()["participants"].tolist() == [16, 16]
    assert set(rows(result)["agent"]) == {"All"}


def test_an_order_of_difficulty_must_list_every_level(trials):
    source = trials.assign(difficulty=np.resize(["School", "College", "PhD"], len(trials)))
    order = {"do": "order", "column": "difficulty", "levels": ["School", "Colege", "PhD"]}
    assert "leaves out “College”" in refused(source, order)


def test_stacked_confidences_are_put_on_one_scale_and_compared_in_pairs(trials):
    token = np.random.default_rng(0).random(len(trials)).round(4)
    source = mc.read(trials.assign(token=token), roles={"confidence": "confidence"})
    data = mc.prepare(source, steps=[{"do": "stack", "columns": ["token", "confidence"]}])
    stacked = rows(data)
    assert stacked["method"].tolist() == ["token"] * len(trials) + ["confidence"] * len(trials)
    np.testing.assert_allclose(stacked["confidence"], np.r_[100 * token, trials["confidence"]])
    means = trials.assign(token=100 * token).groupby(PERSON)[["token", "confidence"]].mean()
    paired = stats.ttest_rel(means["token"], means["confidence"])
    effects = mc.anova(data, measure="confidence", within="method", between=[]).table()
    assert effects["f"].iloc[-1] == pytest.approx(paired.statistic**2)


def test_stacking_can_keep_only_the_trials_that_have_every_confidence(trials):
    token = (trials["item"] / 20).where(trials["agent"] == "Model")
    source = mc.read(trials.assign(token=token), roles={"confidence": "confidence"})
    step = {"do": "stack", "columns": ["confidence", "token"], "complete": True}
    result = mc.prepare(source, steps=[step])
    assert rows(result)["agent"].tolist() == ["Model"] * 2 * token.notna().sum()
    assert f"excluded {token.isna().sum()} trials that lacked one" in result.methods
    assert "once for each “method”" in " ".join(mc.metrics(result).notes())


def test_a_stacked_column_of_an_unknown_scale_is_asked_about(trials):
    source = mc.read(trials.assign(likert=trials["item"] % 7 + 1))
    stack = {"do": "stack", "columns": ["confidence", "likert"]}
    assert "Give the two ends of its scale" in refused(source, stack)
    stacked = prepared(source, stack | {"scales": {"likert": [1, 7]}})
    np.testing.assert_allclose(stacked["confidence"][len(trials) :], trials["item"] % 7 * 100 / 6)


def test_users_text_stays_text(trials):
    name = "x\"); DROP TABLE trials; --' {0}"
    steps = [
        transformed("score", "log", into=name),
        binned(name, bins=2, into="halves"),
        {"do": "relabel", "column": "halves", "labels": {"1": name}},
        {"do": "exclude", "column": "halves", "values": ["2"]},
    ]
    assert set(prepared(trials, *steps)["halves"]) == {name}


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (binned("confidence"), "either a number"),
        (binned("confidence", edges=[50, 20]), "higher than the one before"),
        (binned("confidence", edges=[0, 100]), "leave one bin"),
        (binned("confidence", bins=3, into="correct"), "cannot be overwritten"),
        (binned("participant", bins=3), "holds IDs"),
        (transformed("confidence", "sqrt"), "“as” cannot be 'sqrt'"),
        (transformed("score", "reverse", ends=[0, 5]), "beyond the ends"),
        ({"do": "relabel", "column": "agent", "labels": {"GPT": "x"}}, "No trial has “GPT”"),
        ({"do": "order", "column": "confidence", "levels": [1]}, "holds numbers"),
        ({"do": "stack", "columns": ["confidence", "score"], "into": "agent"}, "is taken"),
        ({"do": "filter"}, "There is no step “filter”"),
        ("exclude", "A step is an object"),
    ],
)
def test_a_bad_step_is_named_with_its_fault(trials, step, words):
    message = refused(trials, step)
    assert message.startswith("Step 1")
    assert words in message
