"""The counts are those of ../shared/MEASURES.md, which were made with pandas."""

import shutil

import numpy as np
import pandas as pd
import pytest

import metacog_core as mc
from tests.conftest import table
from tests.datasets.preparing.conftest import numbers, prepared

ROUAULT_EXCLUSIONS = (
    {"do": "exclude", "unit": "trial", "column": "response_time", "below": 0.1, "above": 10},
    {"do": "exclude", "unit": "trial", "column": "response_time", "sds": 3},
    {"do": "exclude", "unit": "participant", "column": "accuracy", "below": 0.7},
)


@pytest.fixture
def labs(shared):
    return shared / "data" / "other_labs"


@pytest.mark.slow
def test_rouault_loses_the_reference_trials_and_participants(labs, steps_file, tmp_path):
    shutil.copy(labs / "rouault_participants.csv", tmp_path / "people.csv")
    join = {"do": "join", "file": "people.csv", "on": {"participant": "Subj_idx"}}
    steps = steps_file(*ROUAULT_EXCLUSIONS, join)
    left = table("prepare", labs / "data_Rouault_2018_Expt2.csv", "--steps", steps, "--name", "R")
    assert list(left) == ["step", "description", "participants", "items", "trials"]
    assert left["step"].tolist() == [0, 1, 2, 3, 4]
    assert left["trials"].tolist() == [497 * 210, 103_481, 101_603, 97_482, 97_482]
    assert left["participants"].tolist() == [497, 497, 497, 477, 477]
    assert left["description"][1] == (
        "We excluded 889 trials (0.9%) with response times below 0.1 s or above 10 s."
    )
    people = pd.read_csv(labs / "rouault_participants.csv").set_index("Subj_idx")
    exported = table("export", "R")
    assert exported["zung"].tolist() == people["zung"][exported["participant"]].tolist()


def test_the_models_share_the_reference_items(labs):
    roles = {"category": "qset", "confidence": "stated_confidence"}
    data = mc.read(labs / "llm-confidence-correct.csv", roles=roles)
    left = mc.prepare(data, steps=[{"do": "common-items"}]).table()
    assert left["items"].tolist() == [1436, 1256]
    assert left["trials"].tolist() == [15_516, 13_816]


def test_stated_and_token_confidence_stack_with_their_own_means(labs):
    file = labs / "llm-confidence-correct.csv"
    data = mc.read(file, roles={"category": "qset", "confidence": "stated_confidence"})
    columns = ["stated_confidence", "chosen_token_confidence"]
    stacked = prepared(data, {"do": "stack", "columns": columns, "into": "method"})
    for name in columns:
        own = stacked.loc[stacked["method"] == name, "confidence"]
        np.testing.assert_allclose(numbers(own), pd.read_csv(file)[name], rtol=1e-12)


def test_mazancieux_is_overconfident_once_its_lowest_rating_is_a_guess(labs):
    file = labs / "data_Mazancieux_2018.csv"
    table("prepare", file, "--lowest-means", "guess", "--name", "M")
    pooled = table("metrics", "M", "--measures", "overconfidence", "--table", "pooled")
    assert pooled["overconfidence"][0] == pytest.approx(0.0452, abs=5e-5)
