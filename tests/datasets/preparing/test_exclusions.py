"""Each exclusion leaves the trials that the same rule leaves in pandas."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import metacog_core as mc
from metacog_core.store.selection import Selection
from tests.datasets.preparing.conftest import notes, numbers, prepared, refused

PERSON, ITEM = ["agent", "participant"], ["condition", "item"]


def exclude(unit, column, **rule):
    return {"do": "exclude", "unit": unit, "column": column, **rule}


def distance(values, groups):
    grouped = values.groupby(groups)
    return ((values - grouped.transform("mean")) / grouped.transform("std")).abs()


def each(frame, keys, statistic):
    """A statistic of each group, beside each of its trials."""
    found = frame.groupby(keys).apply(statistic).rename("value")
    return frame.join(found, on=keys)["value"]


def beyond_sds(frame, keys, column, sds):
    means = frame.groupby(keys)[column].mean()
    return frame.join((distance(means, "agent") > sds).rename("goes"), on=keys)["goes"]


RULES = {
    "limits": (
        exclude("trial", "response_time", below=0.4, above=3),
        lambda t: (t.response_time < 0.4) | (t.response_time > 3),
    ),
    "limits are strict": (
        exclude("trial", "confidence", below=20, above=90),
        lambda t: t.confidence.isin([0, 10, 100]),
    ),
    "SDs within the participant": (
        exclude("trial", "response_time", sds=1.5),
        lambda t: distance(t.response_time, [t.agent, t.participant]) > 1.5,
    ),
    "SDs within participant and condition": (
        exclude("trial", "response_time", sds=1.5, within=["participant", "condition"]),
        lambda t: distance(t.response_time, [t.agent, t.participant, t.condition]) > 1.5,
    ),
    "SDs overall": (
        exclude("trial", "response_time", sds=2, within=[]),
        lambda t: distance(t.response_time, np.zeros(len(t))) > 2,
    ),
    "values in any spelling": (
        exclude("trial", "Item", values=[3.0, "4"]),
        lambda t: t["item"].isin([3, 4]),
    ),
    "wrong answers": (exclude("trial", "correct", values=[0]), lambda t: t.correct == 0),
    "accuracy": (
        exclude("participant", "accuracy", below=0.62),
        lambda t: each(t, PERSON, lambda p: p.correct.mean()) < 0.62,
    ),
    "accuracy in any condition": (
        exclude("participant", "accuracy", below=0.52, in_any="condition"),
        lambda t: each(t, PERSON, lambda p: p.groupby("condition").correct.mean().min()) < 0.52,
    ),
    "AUROC": (
        exclude("participant", "auroc", below=0.45),
        lambda t: each(t, PERSON, lambda p: roc_auc_score(p.correct, p.confidence)) < 0.45,
    ),
    "median response time": (
        exclude("participant", "response_time_median", above=1.1),
        lambda t: each(t, PERSON, lambda p: p.response_time.median()) > 1.1,
    ),
    "number of trials": (
        exclude("participant", "trials", below=25),
        lambda t: each(t, PERSON, len) < 25,
    ),
    "commonest rating": (
        exclude("participant", "commonest_rating", above=0.2),
        lambda t: each(t, PERSON, lambda p: p.confidence.value_counts().max() / len(p)) > 0.2,
    ),
    "a column": (exclude("participant", "score", above=60), lambda t: t.score > 60),
    "participants by ID": (
        exclude("participant", "participant", values=["P2"]),
        lambda t: t.participant == "p2",
    ),
    "participants by SDs within their agent": (
        exclude("participant", "score", sds=1.2),
        lambda t: beyond_sds(t, PERSON, "score", 1.2),
    ),
    "items over all agents": (
        exclude("item", "accuracy", above=0.78),
        lambda t: each(t, ITEM, lambda i: i.correct.mean()) > 0.78,
    ),
    "items by SDs within each agent": (
        exclude("item", "confidence", sds=1.5),
        lambda t: beyond_sds(t, ["agent", *ITEM], "confidence", 1.5),
    ),
}


@pytest.mark.parametrize(("step", "goes"), RULES.values(), ids=RULES)
@pytest.mark.slow
def test_an_exclusion_leaves_what_pandas_leaves(trials, step, goes):
    expected = trials[~goes(trials)]
    assert 0 < len(expected) < len(trials)
    left = prepared(trials, step)
    assert numbers(left["response_time"]).tolist() == expected["response_time"].tolist()
    assert left["participant"].tolist() == expected["participant"].tolist()


def test_a_blank_never_matches_and_equal_values_have_no_outlier():
    frame = pd.DataFrame(
        {"correct": [1, 0, 1, 1], "confidence": [90, 60, 70, 80], "rt": [0.1, 0.1, 0.1, None]}
    )
    for rule in ({"below": 0.05}, {"above": 0.2}, {"sds": 0.1}):
        assert len(prepared(frame, exclude("trial", "rt", **rule))) == 4
    assert len(prepared(frame, exclude("trial", "rt", values=[None]))) == 3


def test_a_participant_exactly_at_the_limit_stays():
    # Ten ratings of 0.7 sum to just under 7 in floating point.
    frame = pd.DataFrame({"participant": ["a"] * 10 + ["b"] * 10, "correct": [1, 0] * 10}).assign(
        confidence=[0.7] * 10 + [0.69] * 10
    )
    left = prepared(frame, exclude("participant", "confidence", below=0.7))
    assert set(left["participant"]) == {"a"}


def test_a_participant_with_a_blank_measure_stays_and_is_counted():
    frame = pd.DataFrame(
        {
            "participant": [*"aabbcc"],
            "correct": [1, 1, 1, 0, 1, 0],
            "confidence": [90, 60, 20, 80, 90, 30],
        }
    )
    result = mc.prepare(frame, steps=[exclude("participant", "auroc", below=0.5)])
    assert result.table()["participants"].tolist() == [3, 2]
    assert "AUROC is blank for 1 participant (no incorrect answers)" in notes(result)


def test_words_among_times_can_be_excluded_before_the_times_are_cut():
    frame = pd.DataFrame(
        {"correct": [1, 0, 1], "confidence": [90, 60, 70], "rt": ["timeout", "50", "900"]}
    )
    too_fast = exclude("trial", "response_time", below=100)
    assert "“timeout” is not a number" in refused(frame, too_fast)
    result = mc.prepare(frame, steps=[exclude("trial", "rt", values=["timeout"]), too_fast])
    assert result.table()["trials"].tolist() == [3, 2, 1]
    assert "below 100 ms" in result.methods


def test_common_items_need_a_scored_trial_from_every_agent():
    frame = pd.DataFrame(
        {
            "agent": [*"aaabbb"],
            "item": [1, 2, 3, 1, 2, 4],
            "correct": [1, 0, 1, 1, 1, 0],
            "confidence": [90, 60, 70, 80, None, 50],
        }
    )
    assert prepared(frame, {"do": "common-items"})["item"].tolist() == ["1", "1"]


def test_excluded_levels_are_gone_from_the_dataset(trials):
    data = mc.prepare(trials, steps=[exclude("trial", "condition", values=["A"])])
    with pytest.raises(mc.MetacogError, match="The values are “B”"):
        mc.metrics(data, where={"condition": "A"})


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (exclude("trial", "rt_typo", below=1), "There is no column “rt_typo”"),
        (exclude("participant", "acuracy", below=1), "can also be judged by"),
        (exclude("trial", "response_time", below=1000), "leaves none of the"),
        (exclude("trial", "condition", values=["practice"]), "The values are “A”, “B”"),
        (exclude("trial", "condition", below=1), "cannot be read as numbers"),
        (exclude("trial", "auroc", below=1), "not one trial"),
        (exclude("trial", "response_time"), "needs a rule"),
        (exclude("trial", "response_time", below=10, above=0.1), "Swap the two limits"),
        (exclude("trial", "response_time", bellow=1), "no setting “bellow”"),
        (exclude("trial", "response_time", sds=-3), "“sds” cannot be -3"),
        (exclude("trial", "response_time", below=float("nan")), "finite"),
        (exclude("people", "accuracy", below=1), "“unit” cannot be 'people'"),
        (exclude("participant", "m_ratio", below=0), "blank for every participant"),
    ],
)
def test_a_bad_step_is_named_with_its_fault(trials, step, words):
    message = refused(trials, exclude("trial", "response_time", above=99), step)
    assert message.startswith("Step 2 (exclude): ")
    assert words in message


def test_both_ways_of_finding_unused_labels_agree(trials, monkeypatch):
    step = exclude("trial", "response_time", above=1)
    expected = sorted(set(trials.loc[trials["response_time"] <= 1, "response_time"]))
    for most in (0, 1_000_000):
        monkeypatch.setattr("metacog_core.store.working_table.table._MOST_LABELS_HASHED", most)
        levels = Selection([mc.prepare(trials, steps=[step])]).levels("response_time")
        assert list(map(float, levels)) == expected
