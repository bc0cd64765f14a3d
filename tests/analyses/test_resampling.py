import numpy as np
import pandas as pd
import pytest
from scipy import stats

import metacog_core as mc
from benchmarks.interval_coverage import coverage
from metacog_core.analyses.common.resampled_trials import ResampledTrials
from metacog_core.measures.catalogue import MEASURES
from metacog_core.store.selection import Selection
from tests.conftest import run, table
from tests.support.tables import random_trials

ENDS = ["ci_low", "ci_high"]


def test_the_four_option_auroc_of_gpt_4(study):
    command = ("metrics", study, "--measures", "auroc", "--by", "agent,condition", "--resample")
    runs, both = (table(*command, over).iloc[1] for over in ("participants", "both"))
    assert list(both[["agent", "condition", "mean"]]) == [
        "GPT",
        "4C",
        pytest.approx(0.396, abs=5e-4),
    ]
    assert list(runs[ENDS]) == pytest.approx([0.38, 0.41], abs=0.005)
    # "About": the upper end moves by some 0.01 from one seed to the next.
    assert list(both[ENDS]) == pytest.approx([0.30, 0.62], abs=0.03)


def test_shuffled_confidence_on_the_published_study(study):
    options = ("--measures", "meta_i_max,meta_i_max_corrected", "--by", "agent,condition")
    means = table("metrics", study, *options).pivot_table("mean", "agent", "measure")
    assert list(means["meta_i_max"]) == pytest.approx([0.135, 0.238], abs=5e-4)
    shuffled = means["meta_i_max"] - means["meta_i_max_corrected"]
    assert list(shuffled) == pytest.approx([0.07, 0.09], abs=0.005)


@pytest.mark.parametrize("lowest_means", [None, "guess"])
def test_a_resample_is_the_measure_on_copied_participants_and_items(monkeypatch, lowest_means):
    monkeypatch.setattr("metacog_core.stats.resampling.RESAMPLES", 3)
    trials = mc.simulate(participants=4, items=40).query("condition == '2C'")
    trials = trials.assign(confidence=trials["confidence"] // 25).drop(columns="category")
    rng = np.random.default_rng(0)
    trials["response_time"] = rng.choice([np.nan, *range(1, 12)], len(trials))
    if lowest_means:
        trials["chance"] = rng.choice([0, 0.25, 0.5], len(trials))
    selection = Selection([mc.read(trials, lowest_means=lowest_means)])
    resampled = ResampledTrials(selection, [], 0, ["chance", "stimulus", "response"], is_timed=True)
    measures = [measure for measure in MEASURES.values() if not measure.uncorrected]
    rows = np.arange(len(resampled.n))
    draws = resampled.mean_draws(rows, np.zeros_like(rows), measures, as_drawn=True)

    ((people, items),) = resampled.bootstrap.totals(rows, rows, 1 / resampled.n)
    keys = resampled.people.keys.iloc[resampled.people.of_row].reset_index(drop=True).astype(str)
    keys["item"] = resampled.asked.keys["item"].astype(str).to_numpy()[resampled.asked.of_row]
    for number in range(3):
        copies = keys.assign(
            people=people[number, resampled.bootstrap.participants.of_row], items=items[number]
        )
        assert copies.groupby(["agent", "participant"])["items"].sum().eq(40).all()
        assert copies.groupby(["agent", "item"])["people"].sum().eq(4).all()
        copied = trials.astype(dict.fromkeys(keys, str)).merge(copies)
        copied = copied.loc[copied.index.repeat(copied.pop("people"))]
        copied["participant"] += "." + copied.groupby(level=0).cumcount().astype(str)
        copied = copied.iloc[np.repeat(np.arange(len(copied)), copied.pop("items").astype(int))]
        data = mc.read(copied, scale=(0, 4), lowest_means=lowest_means)
        expected = mc.metrics(data, by=[], measures=[m.name for m in measures]).table()
        assert [draws[m.name].both[number, 0] for m in measures] == pytest.approx(
            list(expected["mean"]), nan_ok=bool(lowest_means)
        )


@pytest.mark.parametrize("columns", [["item"], []])
def test_one_run_gets_the_interval_of_its_items(columns):
    trials = pd.DataFrame({"item": range(400), "correct": [1, 1, 1, 0] * 100, "confidence": 80})
    result = mc.metrics(
        trials[[*columns, "correct", "confidence"]], measures="accuracy", resample="both"
    )
    row = result.table(reasons=True).iloc[0]
    margin = 1.96 * np.sqrt(0.75 * 0.25 / 400)
    assert list(row[ENDS]) == pytest.approx([0.75 - margin, 0.75 + margin], abs=0.005)
    assert row["why_blank"] == "no SD from one participant"


def test_copies_of_a_run_or_of_a_question_add_no_certainty():
    once = random_trials(agents=["A"], participants=1, items=40).query("condition == '2C'")
    once = once.assign(question=once["item"])
    runs = pd.concat(once.assign(participant=run) for run in range(30))
    formats = pd.concat(once.assign(condition=name) for name in ("OP", "2C", "4C"))
    reworded = runs.assign(question=runs["participant"] * 100 + runs["item"])
    first, *others = (
        list(mc.metrics(trials, measures="accuracy", resample="both").table().loc[0, ENDS])
        for trials in (once, runs, formats, reworded)
    )
    assert others == [pytest.approx(first)] * 3

    formats.iloc[0, -1] = None
    gappy = mc.metrics(formats, measures="accuracy", resample="both").table().loc[0, ENDS]
    assert list(gappy) == pytest.approx(first, abs=0.02)


def test_pairing_different_questions_by_their_ids_is_warned_of():
    trials = random_trials().assign(question=lambda t: t["agent"] + t["item"].astype(str))
    assert "text varies within 24 items" in " ".join(mc.metrics(trials).notes("differences"))


def test_a_difference_is_paired_on_the_shared_items():
    rng = np.random.default_rng(0)
    first = pd.DataFrame({"item": range(300), "correct": 1, "confidence": rng.uniform(20, 80, 300)})
    gaps = rng.normal(2, 1, 200)
    second = first[:200].assign(confidence=first["confidence"][:200] - gaps)
    apart = first[:50].assign(item=range(1000, 1050))
    trials = pd.concat({"a": first, "b": second, "c": apart}, names=["agent", None]).reset_index(0)
    result = mc.metrics(trials, measures="confidence")
    rows = result.table("differences", reasons=True)
    assert list(rows["contrast"]) == ["a - b", "a - c", "b - c"]
    assert list(rows["items"]) == [200, 0, 0]
    assert rows.loc[0, "difference"] == pytest.approx(gaps.mean())
    paired = stats.ttest_1samp(gaps, 0).confidence_interval()
    assert list(rows.loc[0, ENDS]) == pytest.approx(paired, abs=0.015)
    assert rows.loc[1:, ["difference", *ENDS]].isna().all(axis=None)
    assert set(rows.loc[1:, "why_blank"]) == {"the two share no items"}


def test_a_difference_over_participants_has_welchs_interval():
    trials = random_trials().query("agent == 'A' or participant < 5")
    means = trials.groupby(["agent", "participant"])["confidence"].mean()
    welch = stats.ttest_ind(means["A"], means["B"], equal_var=False).confidence_interval()
    result = mc.metrics(trials, measures="confidence", resample="participants")
    assert list(result.table("differences").loc[0, ENDS]) == pytest.approx(welch)


def test_an_interval_of_no_width_is_blank():
    def reasons(trials):
        result = mc.metrics(trials, measures="accuracy", resample="both")
        assert result.table()[ENDS].isna().all(axis=None)
        return set(result.table(reasons=True)["why_blank"])

    assert reasons(random_trials().assign(correct=1)) == {"no interval, since all resamples agree"}
    one_item = random_trials().query("item == 2 and condition == '2C'")
    assert reasons(one_item) == {"no interval from one item"}


@pytest.mark.parametrize("command", ["metrics", "folded-x --table intervals", "calibration"])
@pytest.mark.slow
def test_resampling_is_seeded_widens_and_ignores_row_order(write, command):
    trials = random_trials(items=30)
    plain = (*command.split(), write(trials))
    shuffled = (*command.split(), write(trials.sample(frac=1, random_state=0), "shuffled.csv"))
    both = table(*plain, "--resample", "both")
    pd.testing.assert_frame_equal(both, table(*shuffled, "--resample", "both"))
    assert not both.equals(table(*plain, "--resample", "both", "--seed", 1))
    widths = [t["ci_high"] - t["ci_low"] for t in (table(*plain), both)]
    assert (widths[1] > widths[0]).mean() > 0.5
    assert "resample participants and items" in run(*plain, "--resample", "both").stderr


@pytest.mark.slow
def test_coverage_for_the_near_copies_of_a_model():
    held = coverage(10, 40, 60, ["accuracy"])["accuracy"]
    # A true 95% gives fewer than 52 of 60 less than once in a hundred.
    assert (held.xs("both", level="over") >= 52 / 60).all()
    assert held["Simulated model", "participants"] < 0.6


@pytest.mark.parametrize(("of_people", "of_items"), [(0, 0), (2, 0), (1, 3)])
def test_the_noise_of_trials_is_counted_once(of_people, of_items):
    rng, n = np.random.default_rng(0), 100
    values = (
        rng.normal(0, of_people, (n, 1)) + rng.normal(0, of_items, n) + rng.normal(50, 8, (n, n))
    )
    trials = pd.DataFrame(values).stack().rename("confidence").rename_axis(["participant", "item"])
    result = mc.metrics(
        trials.reset_index().assign(correct=1), measures="confidence", resample="both"
    )
    # The variance of the mean in a two-way analysis of variance.
    rows, columns = values.mean(axis=1), values.mean(axis=0)
    noise = ((values - rows[:, None] - columns + values.mean()) ** 2).sum() / (n - 1) ** 2 / n**2
    variance = rows.var(ddof=1) / n + max(columns.var(ddof=1) / n - noise, 0)
    low, high = result.table().loc[0, ENDS]
    assert (high - low) / 2 == pytest.approx(1.98 * np.sqrt(variance), rel=0.07)


def test_a_few_errors_that_rank_lowest_do_not_make_the_auroc_certain():
    trials = pd.DataFrame(
        {"correct": [0] * 4 + [1] * 16, "confidence": [1, 2, 3, 5, 4, *range(6, 21)]}
    )
    result = mc.metrics(mc.read(trials, scale=(0, 20)), measures="auroc", resample="both")
    # The standard error is at least (63/64 − 0.5)/4 = 0.12.
    assert result.table().loc[0, "ci_low"] < 63 / 64 - 2 * 0.12


@pytest.mark.parametrize(
    "command", ["metrics", "overview", "calibration", "folded-x --table intervals"]
)
@pytest.mark.slow
def test_a_command_says_first_that_runs_of_a_model_need_items_resampled(study, command):
    run("import", study, "--name", "study")
    assert "far too narrow" in run(*command.split(), "study").stderr.splitlines()[0]
    for options in (["--resample", "both"], ["--where", "agent=Human"]):
        assert "far too narrow" not in run(*command.split(), "study", *options).stderr
