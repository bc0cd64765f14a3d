"""Sorting the list of trials."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import metacog_core as mc
from metacog_core.domain.trials import Coding
from tests.conftest import refusal, run, table
from tests.support.pages import labelled, open_page, ran

STAGES = ("start", "middle", "end")


@pytest.fixture(scope="module")
def trials():
    rng, n = np.random.default_rng(3), 330
    frame = {
        "serial": range(n),
        "correct": rng.integers(2, size=n),
        "confidence": rng.choice([5, 50, 100, np.nan], n),
        "difficulty": rng.choice(["hard", "easy", "medium", None], n),
        "item": rng.choice(["q9", "q10", "q100"], n),
        "lag": rng.choice(["-20", "-3", "9", "10.5", "1e2", "NA"], n),
        "stage": rng.choice(STAGES, n),
    }
    return pd.DataFrame(frame)


def serials(rows):
    return list(rows["serial"].astype(int))


def expected(trials, column, descending=False):
    keys = trials.assign(
        lag=pd.to_numeric(trials["lag"], errors="coerce"),
        item=trials["item"].str[1:].astype(int),
        difficulty=pd.Categorical(trials["difficulty"], ["easy", "medium", "hard"]),
        stage=pd.Categorical(trials["stage"], STAGES),
    )
    return serials(keys.sort_values([column, "serial"], ascending=[not descending, True]))


@pytest.mark.parametrize("column", ["confidence", "difficulty", "item", "lag", "stage"])
@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.slow
def test_several_datasets_are_sorted_as_one(trials, column, descending, monkeypatch):
    monkeypatch.setattr("metacog_core.analyses.trial_list._BATCH_ROWS", 120)
    second = replace(mc.read(trials[200:]), coding=Coding({"stage": STAGES}))
    result = mc.trial_list([trials[:200], second], sort=column, descending=descending)
    assert serials(result.table()) == expected(trials, column, descending)


@pytest.mark.parametrize("descending", [False, True])
def test_very_many_texts_are_sorted_ignoring_case_with_2_before_10(monkeypatch, descending):
    in_order = ["0x", "2", "10", "a", "A2", "a2b", "a03", "a10", "a10 2", "a10 11", "ab", "é1"]
    notes = np.random.default_rng(0).permutation([*in_order, None, None])
    trials = pd.DataFrame({"correct": [0, 1] * 7, "confidence": 50, "note": notes})
    monkeypatch.setattr("metacog_core.store.shared_labels._MOST_RANKED_AS_LABELS", 0)
    rows = mc.trial_list([trials[:6], trials[6:]], sort="note", descending=descending).table()
    assert list(rows["note"].fillna("")) == [*in_order[:: -1 if descending else 1], "", ""]


def test_a_dataset_without_the_column_comes_last_and_scales_are_shared():
    first = pd.DataFrame({"correct": [1, 0], "confidence": [0.9, 0.2]})
    second = pd.DataFrame({"correct": [1, 0], "confidence": [50, 10], "lag": [2, 1]})
    for column, confidence in (("confidence", [10, 20, 50, 90]), ("lag", [10, 50, 90, 20])):
        rows = mc.trial_list([first, second], sort=column).table()
        assert list(rows["confidence"]) == confidence


def test_an_export_follows_the_sort_the_filters_and_the_search(trials, write):
    options = ["--sort", "LAG", "--descending", "--search", "q10", "--where", "stage!=end"]
    left = trials.query("item != 'q9' and stage != 'end'")
    assert serials(table("export", write(trials), *options)) == expected(left, "lag", True)
    assert table("export", write(trials), "--sort", "lag", "--search", "absent").empty
    assert "no column “lg”" in refusal("export", write(trials), "--sort", "lg")


def test_the_page_sorts_all_trials_and_holds_that_in_its_address(trials, write):
    run("import", write(trials), "--name", "study")
    app = open_page("trials", data="study", sort="lag", descending="true", page="2")
    assert serials(app.dataframe[0].value) == expected(trials, "lag", True)[100:200]
    app = ran(labelled(app.selectbox, "Sort by").select("item"))
    assert serials(app.dataframe[0].value) == expected(trials, "item", True)[:100]
    assert "--sort item --descending" in app.code[0].value
