"""Where the folded X takes its ease from, how it bins it, and what it makes of an unknown order."""

import json

import numpy as np
import pandas as pd
import pytest

import metacog_core as mc
from metacog_core.analyses.folded_x.ease import UNKNOWN_ORDER
from metacog_core.domain.errors import MetacogError
from tests.conftest import run, table
from tests.support.pages import labelled, open_page, ran, said
from tests.support.shown_tables import shown_table

SCHOOLS = ("Primary school", "High school", "Undergraduate", "PhD")


@pytest.fixture(scope="module")
def trials():
    rng, n = np.random.default_rng(5), 1200
    strength = rng.exponential(1, n)
    evidence = strength + rng.normal(size=n)
    frame = {
        "agent": rng.choice(["a", "b"], n),
        "participant": rng.integers(8, size=n),
        "correct": (evidence > 0).astype(int),
        "confidence": np.clip(50 + 15 * np.abs(evidence), 50, 100).round(),
        "strength": np.where(rng.random(n) < 0.05, np.nan, strength),
        "dots": np.ceil(5 * strength).astype(int),
    }
    return pd.DataFrame(frame)


def quantile_bins(ease, bins):
    return (bins * (ease.rank(method="average") - 0.5)) // ease.count() + 1


def assert_curves(found, trials, bins):
    groups = trials.assign(bin=bins).groupby(["agent", "bin", "correct"])["confidence"]
    expected = groups.agg(n="size", confidence="mean").reset_index()
    pd.testing.assert_frame_equal(found[list(expected)], expected, check_dtype=False, rtol=1e-12)


@pytest.mark.parametrize("column", ["strength", "dots"])
@pytest.mark.parametrize(("higher_is", "sign"), [(None, 1), ("harder", -1)])
def test_a_numeric_column_is_cut_into_bins_of_equal_trials(trials, column, higher_is, sign):
    result = mc.folded_x(trials, ease=column, bins=5, higher_is=higher_is)
    assert_curves(result.table("curves"), trials, quantile_bins(sign * trials[column], 5))
    assert ("check whether higher is easier" in result.headline) == (sign < 0)


def test_without_ties_the_bins_are_those_of_qcut_and_missing_numbers_are_counted(trials):
    known = trials.dropna().head(1000)
    data = pd.concat([known, trials[trials["strength"].isna()].head(7)])
    result = mc.folded_x(data, ease="STRENGTH")
    assert_curves(result.table("curves"), known, pd.qcut(known["strength"], 4, labels=False) + 1)
    assert "Left out: 7 trials without a number for “strength”." in result.notes()


def test_bins_of_equal_values_remain_on_offer(trials, write):
    parts = np.array_split(np.unique(trials["dots"]), 4)
    bins = trials["dots"].map({v: number for number, part in enumerate(parts, 1) for v in part})
    found = table("folded-x", write(trials), "--ease", "dots", "--bin-by", "values")
    assert_curves(found, trials, bins)


def test_a_few_values_each_get_a_bin_which_the_notes_name(trials):
    data = trials.assign(own=np.minimum(trials["dots"], 3) / 2)
    result = mc.folded_x(data, ease="column:own")
    assert_curves(result.table("curves"), data, 2 * data["own"])
    assert f"bin 1, 0.5 ({(data['own'] == 0.5).sum()} trials)" in " ".join(result.notes())


def test_difficulty_can_run_the_other_way_in_bins_of_equal_trials(trials):
    data = trials.rename(columns={"dots": "difficulty"})
    result = mc.folded_x(data, higher_is="easier", bin_by="trials")
    assert_curves(result.table("curves"), data, quantile_bins(data["difficulty"], 4))
    assert not result.order_is_suspect


def test_ease_from_accuracy_is_cut_into_equal_trials_within_each_agent(trials):
    data = trials.assign(item=np.arange(len(trials)) % 40)
    rate = data.groupby(["agent", "item"])["correct"].transform("mean")
    bins = rate.groupby(data["agent"]).transform(quantile_bins, 3)
    assert_curves(mc.folded_x(data, ease="own", bins=3, bin_by="trials").table(), data, bins)


@pytest.mark.parametrize("has_items", [True, False])
def test_resampling_a_column_is_like_resampling_its_bins_as_declared_levels(trials, has_items):
    data = trials.dropna()
    data = data.assign(item=np.arange(len(data)) % 60) if has_items else data
    declared = data.assign(difficulty=-quantile_bins(data["strength"], 4))
    found, expected = (
        mc.folded_x(source, ease=ease, resample="both").table("intervals")
        for source, ease in ((data, "strength"), (declared, "difficulty"))
    )
    # Trials without an item are drawn in another order. From 2,000 resamples, two widths of one
    # interval differ with an SD of about 3%.
    widths = [frame["ci_high"] - frame["ci_low"] for frame in (found, expected)]
    np.testing.assert_allclose(*widths, rtol=1e-9 if has_items else 0.12)
    plain = mc.folded_x(data, ease="strength").table("intervals")
    assert (found["ci_high"] > plain["ci_high"]).any()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"ease": "nothing"}, "no source of ease “nothing”.*“strength”"),
        ({"ease": "note"}, "“x” is not a number"),
        ({"ease": "correct"}, "itself shows"),
        ({"ease": "own", "higher_is": "harder"}, "higher cannot be harder"),
    ],
)
def test_a_source_that_cannot_give_ease_is_refused(trials, options, words):
    with pytest.raises(MetacogError, match=words):
        mc.folded_x(trials.assign(note="x", item=trials["dots"]), **options).table()


def test_rouaults_dots_fall_into_bins_of_nearly_equal_size(shared):
    (path,) = (shared / "data").rglob("data_Rouault_2018_Expt2.csv")
    found = table("folded-x", path, "--ease", "DotDiff").groupby("bin")["n"].sum()
    dots = pd.read_csv(path)["DotDiff"]
    expected = quantile_bins(dots, 4).value_counts().sort_index()
    assert list(found) == list(expected)
    assert (found - len(dots) / 4).abs().max() <= dots.value_counts().max()


def test_the_page_offers_a_direction_only_for_a_column(trials, write):
    run("import", write(trials.assign(item=np.arange(len(trials)) % 40)), "--name", "dots")
    app = open_page("folded_x", data="dots", ease="own", higher_is="Harder")
    assert "Higher is" not in [radio.label for radio in app.radio]
    app = ran(labelled(app.selectbox, "Ease from").select("dots"))
    assert labelled(app.radio, "Higher is").value == "Harder"
    shown = shown_table(app).iloc[:, :5]
    shown.columns = ["agent", "bin", "correct", "n", "confidence"]
    shown = shown.assign(bin=shown["bin"].astype(int), correct=1 * (shown["correct"] == "Correct"))
    assert_curves(shown, trials, quantile_bins(-trials["dots"], 4))


@pytest.fixture
def views(shared):
    return shared / "inputs" / "views"


def folded_x_finding(source):
    return mc.findings(source).table().set_index("topic").loc["folded_x", "sentence"]


@pytest.mark.slow
def test_nothing_is_claimed_from_an_order_that_was_only_assumed(views, tmp_path):
    path, chart = views / "word_levels.csv", tmp_path / "chart.json"
    assert folded_x_finding(path) == f"The folded X is not judged. {UNKNOWN_ORDER}"
    assert mc.folded_x(path).headline == UNKNOWN_ORDER
    for command in (["folded-x", "--bins", "2"], ["dunning-kruger", "--table", "difficulty"]):
        notes = run(*command, path, "--chart", chart).stderr
        assert UNKNOWN_ORDER in notes
        assert "--difficulty-order" in notes
        figure = json.dumps(json.loads(chart.read_text()))
        assert all(level in figure for level in SCHOOLS)
        for claim in ("hardest", 'from easy to hard"', "check that order"):
            assert claim not in notes + figure
    report = run("report", path).stdout
    assert "The folded X is not judged" in report
    assert "hardest" not in report
    run("import", path, "--name", "words")
    assert UNKNOWN_ORDER in said(open_page("folded_x", data="words").markdown)


def test_words_in_their_given_order_give_the_findings_of_the_numbers(views):
    words = mc.read(views / "word_levels.csv", difficulty_order=SCHOOLS)
    numbers = views / "word_levels_as_numbers.csv"
    assert "The folded X holds" in folded_x_finding(words)
    pd.testing.assert_frame_equal(mc.findings(words).table(), mc.findings(numbers).table())
    found, expected = (mc.dunning_kruger(s).table("difficulty") for s in (words, numbers))
    assert tuple(found["difficulty"].unique()) == SCHOOLS
    pd.testing.assert_frame_equal(*(t.drop(columns="difficulty") for t in (found, expected)))
