"""The command line against the tables of Yoshizawa et al. 2026."""

import pandas as pd
import pytest
from numpy.testing import assert_allclose

from tests.conftest import table

AGENTS = {"Humans": "Human", "GPT-4": "GPT"}


def reference(study, name):
    frame = pd.read_csv(study.parent / f"{name}.csv")
    return frame.rename(columns={"Agent": "agent", "Cond": "condition"}).replace({"agent": AGENTS})


def assert_rows_match(expected, actual, keys, columns, rows):
    both = expected.merge(actual, on=keys, suffixes=("_expected", ""), validate="one_to_one")
    assert len(both) == rows
    for theirs, ours in columns.items():
        theirs = f"{theirs}_expected" if theirs in actual else theirs
        assert_allclose(both[ours], both[theirs], rtol=1e-6, atol=1e-12)


@pytest.mark.parametrize(
    ("file", "measure", "columns"),
    [
        ("accuracy", "accuracy", {"mean_al": "mean", "sd_al": "sd"}),
        ("confidence", "confidence", {"mean_al": "mean", "sd_al": "sd"}),
        ("auroc", "auroc", {"n": "n", "AUC_mean": "mean", "AUC_sd": "sd"}),
        ("meta_i_max", "meta_i_max", {"n": "n", "mI_mean": "mean", "mI_sd": "sd"}),
        ("meta_i_max", "meta_i2r_max", {"n2": "n", "mIr2_mean": "mean", "mIr2_sd": "sd"}),
    ],
)
def test_summary_of_each_format(study, file, measure, columns):
    summary = table("metrics", study, "--by", "agent,condition")
    expected = reference(study, f"published/summary_{file}")
    assert_rows_match(
        expected, summary[summary.measure == measure], ["agent", "condition"], columns, 6
    )


def test_confidence_by_correctness(study):
    expected = reference(study, "published/summary_confidence_by_correctness")
    expected["measure"] = "confidence_" + expected["Correctness"].str.lower()
    summary = table("metrics", study, "--by", "agent,condition")
    columns = {"mean": "mean", "sd": "sd", "n": "n"}
    assert_rows_match(expected, summary, ["agent", "condition", "measure"], columns, 12)


def test_by_agent_gives_the_all_rows_of_meta_i(study):
    expected = reference(study, "published/summary_meta_i_max").query("condition == 'All'")
    summary = table("metrics", study, "--by", "agent").set_index("measure")
    columns = {"n": "n", "mI_mean": "mean", "mI_sd": "sd"}
    assert_rows_match(expected, summary.loc["meta_i_max"], ["agent"], columns, 2)
    columns = {"n2": "n", "mIr2_mean": "mean", "mIr2_sd": "sd"}
    assert_rows_match(expected, summary.loc["meta_i2r_max"], ["agent"], columns, 2)


def test_meta_i_of_each_participant(study):
    expected = reference(study, "published/participants_meta_i_max")
    per_format = table("metrics", study, "--by", "agent,condition", "--table", "participants")
    pooled = table("metrics", study, "--table", "participants").assign(condition="All")
    assert_rows_match(
        expected.rename(columns={"AgentID": "participant"}),
        pd.concat([per_format, pooled]),
        ["agent", "participant", "condition"],
        {"meta_I": "meta_i_max", "meta_Ir2": "meta_i2r_max"},
        2 * 87 * 4,
    )


def test_folded_x(study):
    expected = reference(study, "recomputed/folded_x")
    pd.testing.assert_frame_equal(table("folded-x", study), expected, rtol=1e-6)


@pytest.mark.parametrize("unit", ["item", "participant"])
@pytest.mark.parametrize("name", ["fits", "comparisons"])
def test_scatter(study, unit, name):
    expected = reference(study, f"recomputed/scatter_{name}").set_index("unit").loc[[unit]]
    actual = table("scatter", study, "--unit", unit, "--table", name)
    pd.testing.assert_frame_equal(actual, expected.reset_index(drop=True), rtol=1e-6, atol=0)


@pytest.mark.parametrize(
    ("name", "trials", "participants", "accuracy", "confidence", "auroc"),
    [
        ("Shekhar_2018", 13680, 19, 0.797295, 2.561915, 0.631093),
        ("Siedlecka_2016", 2806, 97, 0.743051, 2.705274, 0.641990),
        ("Double_2017", 657, 33, 0.595129, 60.913242, 0.804069),
        ("Lempert_2015", 7200, 40, 0.722083, 3.840124, 0.619423),
        ("Rausch_2016", 8400, 20, 0.762738, 1.852686, 0.787103),
        ("Chetverikov_2014_exp3", 1000, 40, 0.736000, 62.263000, 0.721336),
    ],
)
@pytest.mark.slow
def test_confidence_database(shared, name, trials, participants, accuracy, confidence, auroc):
    """The expected values were computed with pandas and scikit-learn."""
    file = shared / "data" / "other_labs" / f"data_{name}.csv"
    pooled = table("metrics", file, "--table", "pooled").iloc[0]
    assert pooled["trials"] == trials
    assert len(table("metrics", file, "--table", "participants")) == participants
    assert list(pooled[["accuracy", "confidence", "auroc"]]) == pytest.approx(
        [accuracy, confidence, auroc], abs=1e-6
    )
