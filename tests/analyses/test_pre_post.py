import numpy as np
import pandas as pd
import pytest

import metacog_core as mc
from tests.conftest import refusal, run, table

# Ratings on and beside every threshold, with a zero, a half and a gap.
PAPER = """Category,ProblemLevel,ProblemID,Problem,LLM,A1,R1,A2,R2,IsCorrect
Math,1,M1,q1,a,8,5,9,7,1
Math,2,M2,q2,a,7,4.5,7.5,6,0
Math,2,M3,q3,a,5,8,0,7,0
Logic,1,L1,q4,a,4,,10,4,1
Logic,1,L1,q4,b,9,9,5,9,0
"""
RATINGS = ["confidence_pre", "relative_pre", "confidence", "relative"]


def rows(frame, agent="a"):
    return frame[frame["agent"] == agent].iloc[:, 1:].to_numpy().tolist()


def test_quadrants_are_strict_on_both_sides(write):
    found = table("pre-post", write(PAPER))
    assert list(found.columns[2:]) == [
        "high_correct",
        "high_incorrect",
        "low_correct",
        "low_incorrect",
    ]
    assert rows(found) == [
        ["confidence_pre", 1, 0, 1, 0],
        ["relative_pre", 0, 1, 0, 1],
        ["confidence", 2, 1, 0, 1],
        ["relative", 0, 0, 1, 0],
    ]
    assert "Left out of relative_pre: 1 trial" in run("pre-post", write(PAPER)).stderr
    moved = table("pre-post", write(PAPER), "--high", 6, "--low", 6)
    assert rows(moved)[3] == ["relative", 1, 1, 1, 0]


def test_closeness(write):
    found = table("pre-post", write(PAPER), "--table", "closeness")
    assert rows(found) == [["absolute", 1, 1, 1, 1], ["relative", 0, 1, 1, 1]]
    wider = table("pre-post", write(PAPER), "--table", "closeness", "--close", 2)
    assert rows(wider)[1] == ["relative", 1, 2, 0, 0]


def test_the_thresholds_hold_after_an_export_and_when_no_rating_reaches_ten(write, tmp_path):
    expected = table("pre-post", write(PAPER))
    run("export", write(PAPER), "--out", tmp_path / "again.csv")
    pd.testing.assert_frame_equal(table("pre-post", tmp_path / "again.csv"), expected)
    modest = write("A1,A2,IsCorrect\n6,6,1\n6,3,0\n")
    assert "High is above 7 and low below 5" in run("pre-post", modest).stderr


def test_the_ratings_before_count_towards_the_scale():
    trials = pd.DataFrame({"correct": [1, 0], "confidence": [6, 2], "confidence_pre": [9, 3]})
    assert str(mc.read(trials).scale) == "1–10"


@pytest.mark.parametrize(("low", "high"), [(0, 1), (0, 100), (1, 4), (-3, 3)])
@pytest.mark.slow
def test_on_another_scale_the_defaults_keep_their_places(write, low, high):
    trials = pd.read_csv(write(PAPER.replace("5,8,0,7", "5,8,1,7")))
    moved = trials.copy()
    for name in ("A1", "R1", "A2", "R2"):
        moved[name] = low + (trials[name] - 1) / 9 * (high - low)
    for name in ("quadrants", "closeness"):
        ours = mc.pre_post(mc.read(moved, scale=(low, high))).table(name)
        pd.testing.assert_frame_equal(ours, mc.pre_post(trials).table(name))


def test_means_and_counts_against_pandas():
    trials = mc.simulate(participants=2, items=30).astype({"agent": str, "category": str})
    result = mc.pre_post(trials)
    long = trials.melt(["agent", "correct"], RATINGS, "rating")
    summary = result.table("summary").set_index(["agent", "rating"]).sort_index()
    expected = long.groupby(["agent", "rating"])["value"].agg(["size", "mean", "std"])
    np.testing.assert_allclose(summary, expected)
    keys = ["agent", "rating", "value", "correct"]
    assert (
        result.table("distribution").set_index(keys)["n"].to_dict()
        == long.groupby(keys).size().to_dict()
    )
    pairs = result.table("pairs").query("kind == 'relative'")
    assert (
        pairs.set_index(["agent", "before", "after", "correct"])["n"].to_dict()
        == trials.groupby(["agent", "relative_pre", "relative", "correct"]).size().to_dict()
    )
    for name, by in (("category", []), ("difficulty", []), ("grid", ["category", "difficulty"])):
        expected = trials.groupby(["agent", *(by or [name])])[["correct", *RATINGS]].mean()
        np.testing.assert_allclose(result.table(name)[["accuracy", *RATINGS]], expected)


def test_with_one_rating_the_parts_that_apply_remain(write):
    file = write("category,correct,confidence\nx,1,9\nx,0,2\ny,0,8\n")
    assert rows(table("pre-post", file), "table") == [["confidence", 1, 1, 0, 1]]
    assert list(table("pre-post", file, "--table", "grid")["confidence"]) == [5.5, 8]
    assert "confidence_pre" in refusal("pre-post", file, "--table", "closeness")
    assert "a difficulty column" in refusal("pre-post", file, "--table", "difficulty")


def test_an_agent_without_a_rating_is_blank_and_not_zero(write):
    other = write("agent,correct,confidence\nc,1,9\nc,0,1\n", "other.csv")
    found = table("pre-post", write(PAPER), other).query("agent == 'c'").set_index("rating")
    assert list(found["high_correct"].isna()) == [True, True, False, True]


@pytest.mark.parametrize(
    ("options", "words"),
    [("--high 70", "from 1 to 10"), ("--high 3", "overlaps"), ("--close -1", "from 0 to 9")],
)
def test_impossible_thresholds_are_refused(write, options, words):
    assert words in refusal("pre-post", write(PAPER), *options.split())
