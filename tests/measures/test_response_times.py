import numpy as np
import pandas as pd
import pytest
from scipy import stats

import metacog_core as mc
from tests.conftest import run, table
from tests.support.pages import open_page, said
from tests.support.tables import random_trials

TIMES = ["response_time", "response_time_median"]


def timed_trials():
    trials, rng = random_trials(), np.random.default_rng(1)
    times = rng.lognormal(6 + 0.3 * (trials["agent"] == "B"), 0.5).round(-1)
    return trials.assign(response_time=np.where(rng.random(len(trials)) < 0.1, np.nan, times))


@pytest.mark.parametrize(
    ("name", "column"), [("Rouault_2018_Expt2", "RT_dec"), ("Shekhar_2018", "RT_decConf")]
)
def test_real_times_agree_with_pandas(shared, name, column):
    path = shared / "data" / "other_labs" / f"data_{name}.csv"
    found = table("metrics", path, "--measures", ",".join(TIMES), "--table", "participants")
    expected = pd.read_csv(path).groupby("Subj_idx")[column].agg(["mean", "median"])
    assert found[TIMES].to_numpy() == pytest.approx(expected.to_numpy())


def test_missing_times_are_left_out_and_counted():
    trials = timed_trials()
    trials.loc[trials["participant"] == 1, "response_time"] = np.nan
    result = mc.metrics(trials, measures=["accuracy", *TIMES], by=["agent", "correct"])
    found = result.table("participants", reasons=True)
    times = trials.groupby(["agent", "correct", "participant"])["response_time"]
    expected = times.agg(["size", "mean", "median"]).to_numpy()
    assert found[["trials", *TIMES]].to_numpy() == pytest.approx(expected, nan_ok=True)
    assert "response_time (no response times)" in found.loc[0, "why_blank"]
    missing = trials["response_time"].isna().sum()
    assert f"Left out of the response times: {missing} trials without one." in result.notes()


def test_groups_are_compared_on_their_times():
    trials = timed_trials()
    medians = trials.groupby(["agent", "participant"])["response_time"].median()
    effect = mc.anova(trials, measure=TIMES[1], between="agent").table().iloc[0]
    assert effect["f"] == pytest.approx(stats.f_oneway(medians["A"], medians["B"]).statistic)
    gap = mc.metrics(trials, measures=TIMES[1]).table("differences").iloc[0]
    assert gap["difference"] == pytest.approx(medians["A"].mean() - medians["B"].mean())
    assert gap["ci_low"] < gap["difference"] < gap["ci_high"] < 0


def test_a_dataset_without_times_is_blank_beside_one_with_them():
    sources = [random_trials(agents=["A"]), timed_trials().query("agent == 'B'")]
    rows = mc.metrics(sources, measures=TIMES, resample="both").table(reasons=True)
    assert rows["ci_low"].isna().tolist() == [True, True, False, False]
    assert rows.loc[0, "why_blank"] == "6 left out: no response times"


@pytest.mark.parametrize(
    ("columns", "reason"),
    [({}, "no response times"), ({"response_time": "slow"}, "“slow” is not a number")],
)
def test_without_times_they_are_blank_and_not_among_all(columns, reason):
    trials = random_trials().assign(**columns)
    rows = mc.metrics(trials, measures=TIMES, resample="both").table(reasons=True)
    assert rows["mean"].isna().all()
    assert rows["why_blank"].str.contains(reason).all()
    without, timed = (
        list(mc.metrics(source, measures="all").table("pooled"))
        for source in (trials, timed_trials())
    )
    assert timed == [*without, *TIMES]


@pytest.mark.slow
def test_the_page_and_the_report_have_them(write, tmp_path):
    run("import", write(timed_trials()), "--name", "d")
    app = open_page("metrics", data="d", measure="response_time_median")
    assert "Median response time averages" in said(app.markdown)
    run("report", "d", "--out", tmp_path / "report.html")
    assert "response_time_median" in (tmp_path / "report.html").read_text(encoding="utf-8")
