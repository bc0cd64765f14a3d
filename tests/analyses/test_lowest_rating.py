"""Where the lowest rating means a guess, and where it may."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.isotonic import IsotonicRegression
from sklearn.metrics import brier_score_loss

import metacog_core as mc
from metacog_core.datasets.trial_values import UNKNOWN_CHANCE
from tests.conftest import run, table
from tests.support.pages import labelled, open_page, ran, said
from tests.support.tables import coded

OF_PROBABILITY = ["overconfidence", "brier", "ece", "reliability", "resolution", "mcb", "dsc"]
OF_RATINGS = ["accuracy", "confidence", "auroc", "gamma", "phi", "meta_i", "meta_i_max", "aurc"]
QUESTION = "mean a guess, or surely wrong?"


def mixed_chances(seed=0):
    """Ratings of 0 to 10. Chance differs between the trials of every participant and condition."""
    rng = np.random.default_rng(seed)
    design = {"agent": "AB", "participant": range(6), "condition": "xy", "item": range(40)}
    trials = pd.MultiIndex.from_product(map(list, design.values()), names=design).to_frame(False)
    trials["chance"] = np.array([0, 0.25, 1 / 3, 0.5])[trials["item"] % 4]
    trials["difficulty"] = trials["item"] % 3
    trials["confidence"] = rng.integers(0, 11, len(trials))
    p = trials["chance"] + (1 - trials["chance"]) * trials["confidence"] / 10
    return trials.assign(correct=(rng.random(len(trials)) < p**1.3).astype(int)), p.round(10)


def guessing(trials):
    return coded(mc.read(trials, scale=(0, 10)), lowest_means="guess")


def by_hand(rows):
    y, p = rows["correct"], rows["p"]
    of_level = y.groupby(p).transform("mean")
    bins = np.minimum((p * 10 + 1e-9).astype(int), 9)
    brier = brier_score_loss(y, p)
    recalibrated = np.mean((IsotonicRegression().fit_transform(p, y) - y) ** 2)
    values = [
        p.mean() - y.mean(),
        brier,
        (p - y).groupby(bins).sum().abs().sum() / len(y),
        ((p - of_level) ** 2).mean(),
        ((of_level - y.mean()) ** 2).mean(),
        brier - recalibrated,
        np.var(y) - recalibrated,
    ]
    return pd.Series(values, index=OF_PROBABILITY)


def bias_finding(source, **options):
    return mc.findings(source, **options).table().set_index("topic")["sentence"]["overconfidence"]


@pytest.mark.parametrize(("meaning", "expected"), [("guess", 0.0452), ("wrong", -0.1329)])
def test_mazancieux(shared, meaning, expected):
    path = shared / "data" / "other_labs" / "data_Mazancieux_2018.csv"
    found = table("metrics", path, "--measures", "overconfidence", "--lowest-means", meaning)
    assert found.loc[0, "mean"] == pytest.approx(expected, abs=5e-5)


def test_each_trial_starts_from_its_own_chance():
    trials, p = mixed_chances()
    result = mc.metrics(guessing(trials), measures=OF_PROBABILITY)
    for name, keys in (("participants", ["agent", "participant"]), ("pooled", ["agent"])):
        expected = trials.assign(p=p).groupby(keys).apply(by_hand)
        assert result.table(name)[OF_PROBABILITY].to_numpy() == pytest.approx(expected.to_numpy())
    assert "chance + (1 − chance)" in " ".join(result.method)
    assert "from each trial's chance to 1" in " ".join(result.notes())


def test_ranks_and_mean_confidence_do_not_change():
    trials, _ = mixed_chances()
    options = {"measures": [*OF_RATINGS, "brier"], "resample": "both"}
    plain, guess = (
        mc.metrics(data, **options).table().query("measure != 'brier'")
        for data in (mc.read(trials), guessing(trials))
    )
    pd.testing.assert_frame_equal(plain, guess)


@pytest.mark.slow
def test_other_analyses_give_what_they_give_for_stated_probabilities():
    trials, p = mixed_chances()
    stated = mc.read(trials.assign(confidence=p), scale=(0, 1), lowest_means="wrong")
    both = {"resample": "both"}
    for analysis, options, names in (
        (mc.metrics, {"measures": OF_PROBABILITY, **both}, ["summary", "differences"]),
        (mc.anova, {"measure": "brier"}, ["effects", "contrasts"]),
        (mc.calibration, {}, ["bins"]),
        (mc.calibration, both, ["bins"]),
        (mc.dunning_kruger, {}, ["tests", "units", "difficulty"]),
    ):
        ours, expected = analysis(guessing(trials), **options), analysis(stated, **options)
        for name in names:
            pd.testing.assert_frame_equal(ours.table(name), expected.table(name), atol=1e-8)
        assert ours.headline == expected.headline
        assert "means a guess" in " ".join(ours.method)
    assert bias_finding(guessing(trials)) == bias_finding(stated).replace(
        "points.", "points, with the lowest rating read as a guess."
    )


def test_each_dataset_keeps_its_own_reading_and_scale():
    trials = pd.DataFrame({"correct": [1, 0] * 2, "stimulus": list("aabb"), "agent": "same"})
    two_valued = mc.read(trials.assign(confidence=[1, 2, 3, 5]), scale=(1, 5))
    from_zero = mc.read(trials.assign(confidence=[0, 20, 40, 60], chance=0.25))
    sources = [coded(two_valued, lowest_means="guess"), from_zero]
    result = mc.metrics(sources, measures="overconfidence")
    p = [0.5, 0.625, 0.75, 1, 0, 0.2, 0.4, 0.6]
    assert result.table("pooled").loc[0, "overconfidence"] == pytest.approx(np.mean(p) - 0.5)


def test_a_two_valued_condition_has_a_chance_of_a_half_whatever_the_filter():
    answers = ["old", "new", "1", "1.0", "2", "x", "y", "z", "p", "q"]
    trials = pd.DataFrame({"condition": list("aabbbcccdd"), "stimulus": answers})
    trials = trials.assign(response=[*answers[:-1], "p"], correct=1, confidence=0)
    options = {"measures": "overconfidence", "by": "condition"}
    found = mc.metrics(guessing(trials), **options).table()["mean"]
    assert list(found) == pytest.approx([-0.5, -0.5, np.nan, np.nan], nan_ok=True)
    filtered = mc.metrics(guessing(trials), where={"stimulus": ["old", "x", "y"]}, **options)
    assert list(filtered.table()["mean"]) == pytest.approx([-0.5, np.nan], nan_ok=True)


def test_an_unknown_chance_blanks_only_what_depends_on_it():
    trials, p = mixed_chances()
    trials.loc[0, "chance"] = np.nan
    data, measures = guessing(trials), ["auroc", *OF_PROBABILITY]
    result = mc.metrics(data, measures=measures, resample="both")
    people = result.table("participants", reasons=True)
    assert people[measures].isna().sum().tolist() == [0] + [1] * len(OF_PROBABILITY)
    assert f"brier ({UNKNOWN_CHANCE})" in people.loc[0, "why_blank"]
    brier = result.table().query("agent == 'A' and measure == 'brier'").iloc[0]
    others = trials.assign(p=p).query("agent == 'A' and participant > 0")
    assert brier["mean"] == pytest.approx(by_hand(others)["brier"])
    assert brier["ci_low"] < brier["mean"] < brier["ci_high"]

    curves = mc.calibration(data, resample="both")
    assert set(curves.table("bins")["agent"]) == {"B"}
    assert f"Blank for 1 group: {UNKNOWN_CHANCE}." in curves.notes()
    assert set(curves.table("roc")["agent"]) == {"A", "B"}
    with pytest.raises(mc.MetacogError, match="chance is unknown"):
        mc.dunning_kruger(data).table()


def test_no_chance_at_all():
    data = guessing(mixed_chances()[0].drop(columns="chance"))
    result = mc.metrics(data, measures=["brier", "auroc"], resample="both")
    for name, column in (("summary", "mean"), ("differences", "difference")):
        rows = result.table(name, reasons=True).set_index("measure")
        assert rows[column].isna().tolist() == (rows.index == "brier").tolist()
        assert rows.loc[["brier"], "why_blank"].str.contains(UNKNOWN_CHANCE).all()
    assert bias_finding(data) == f"There is no verdict on bias: {UNKNOWN_CHANCE}."
    assert UNKNOWN_CHANCE in mc.calibration(data).headline
    assert diagonals(mc.scatter(data)) == set()


def diagonals(result):
    from metacog_core.charts.scatter import _perfect_calibration

    groups = pd.DataFrame({"panel": "", "panel_order": [0] * len(result.groups)})
    ends, _ = _perfect_calibration(result, groups)
    assert mc.chart(result).to_dict()
    return set(zip(ends["x"].round(3), ends["y"], strict=True))


def test_the_line_of_perfect_calibration_starts_at_chance():
    trials, _ = mixed_chances()
    assert diagonals(mc.scatter(mc.read(trials))) == {(0, 0), (1, 10)}
    starts = {(0, 0), (0.25, 0), (0.333, 0), (0.5, 0)}
    assert diagonals(mc.scatter(guessing(trials))) == starts | {(1, 10)}
    each_its_own = guessing(trials.assign(chance=1 / (2 + trials["item"] % 9)))
    assert diagonals(mc.scatter(each_its_own)) == {(0.1, 0), (0.5, 0), (1, 10)}


def two_choice(ratings, accuracy, chance=0.5):
    """Trials in which each rating is right as often as `accuracy` says."""
    ratings = np.asarray(ratings)
    luck = stats.qmc.Halton(1, seed=0).random(len(ratings))[:, 0]
    correct = (luck < accuracy(ratings)).astype(int)
    participant = np.arange(len(ratings)) % 7
    columns = {"participant": participant, "correct": correct, "confidence": ratings}
    return pd.DataFrame(columns).assign(chance=chance)


TEN_STEPS, PERCENTAGES = np.repeat(np.arange(11), 40), np.repeat(np.arange(101), 6)
FROM_GUESS = two_choice(TEN_STEPS, lambda c: 0.5 + c / 20)


@pytest.mark.parametrize(
    ("trials", "is_asked"),
    [
        (FROM_GUESS, True),
        (two_choice(TEN_STEPS, lambda c: 0.25 + 0.075 * c, chance=0.25), True),
        (two_choice(PERCENTAGES, lambda c: 0.5 + c / 200), True),
        (two_choice(TEN_STEPS, lambda c: c / 10), False),
        (two_choice(TEN_STEPS, lambda c: 0.95 + 0 * c), False),
        (two_choice(PERCENTAGES[300:], lambda c: c / 100), False),
        (FROM_GUESS[30:], False),
        (FROM_GUESS.assign(chance=0), False),
        (FROM_GUESS.drop(columns="chance"), False),
    ],
)
@pytest.mark.slow
def test_when_the_findings_ask(trials, is_asked):
    sentence = bias_finding(trials)
    assert (QUESTION in sentence) is is_asked
    assert ("confident" in sentence or "No clear bias" in sentence) is not is_asked


@pytest.mark.parametrize(
    ("name", "is_asked"),
    [
        *((name, True) for name in ("Mazancieux_2018", "Lempert_2015", "Rausch_2016")),
        *((name, True) for name in ("Rouault_2018_Expt2", "Shekhar_2018", "Siedlecka_2016")),
        # These have more than two answers, and give no chance.
        *((name, False) for name in ("Double_2017", "Chetverikov_2014_exp3")),
    ],
)
def test_other_labs(shared, name, is_asked):
    path = shared / "data" / "other_labs" / f"data_{name}.csv"
    assert ("a guess" in mc.metrics(path, measures="overconfidence").headline) is is_asked


def test_stated_probabilities_are_not_doubted(study):
    trials = pd.read_csv(study)
    for source in (study, trials.query("Agent == 'Human' and Cond == '2C'")):
        assert "a guess" not in mc.calibration(source).headline


def test_only_the_agents_of_a_doubted_dataset_lose_their_verdict():
    doubted = mc.read(FROM_GUESS.assign(agent="Unsaid"))
    said_so = mc.read(FROM_GUESS.assign(agent="Said"), lowest_means="wrong")
    sentence = bias_finding([doubted, said_so])
    assert sentence.startswith("Underconfident: Said (")
    assert "no verdict on bias for Unsaid:" in sentence
    assert QUESTION not in bias_finding([doubted, said_so], where={"agent": "Said"})


def test_the_command_names_its_option(write):
    path = write(FROM_GUESS)
    for command in ("findings", "metrics", "calibration"):
        assert "--lowest-means guess" in run(command, path).stderr
        assert "--lowest-means" not in run(command, path, "--lowest-means", "wrong").stderr
    assert "--lowest-means" not in run("metrics", path, "--measures", "auroc").stderr


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [("It means a guess", "No clear bias"), ("It means surely wrong", "Underconfident")],
)
@pytest.mark.slow
def test_the_page_takes_the_answer(write, answer, verdict):
    def cards(app):
        return " ".join(html.proto.body for html in app.get("html"))

    run("import", write(FROM_GUESS), "--name", "d")
    app = open_page("overview", data="d")
    assert "no verdict on bias" in cards(app)
    assert "--lowest" not in said([*app.markdown, *app.caption])
    app = ran(labelled(app.button, answer).click())
    assert verdict.lower() in cards(app)
    assert QUESTION not in said(app.markdown)
    assert verdict in run("findings", "d").stdout
