"""The betting game: its points, its three questions, and the reading of its columns."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from statsmodels.stats.proportion import confint_proportions_2indep

import metacog_core as mc
from benchmarks.bet_intervals import DESIGNS, error_rates
from metacog_core.analyses.common.readable_tables import readable_table
from tests.conftest import refusal, run, table
from tests.support.pages import labelled, open_page, ran, said
from tests.support.pinning import pin
from tests.support.tables import random_trials, with_bets

BETS = ["bet_1", "bet_3", "bet_9"]
# The first three state exactly a break-even point. The fifth takes only the dearest bet.
GAME = pd.DataFrame(
    [
        [1, 90, 1, 1, 1],
        [0, 75, 1, 1, 0],
        [1, 50, 1, 0, 0],
        [0, 95, 0, 0, 0],
        [1, 99, 0, 0, 1],
    ],
    columns=["correct", "stated_confidence", *BETS],
).assign(confidence=[95, 82.5, 62.5, 25, 62.5])
# At 1, the stated confidence bets on trials 1, 2, 4 and 5; at 3 on 1, 4 and 5; at 9 on 4 and 5.
POINTS_STATED = [(2 - 2) / 5, (2 - 3) / 5, (1 - 9) / 5]


def row(trials, name, **options):
    (only,) = mc.bets(trials, by=[], **options).table(name, reasons=True).to_dict("records")
    return only


def test_the_summary_is_the_arithmetic_of_the_game(write):
    expected = {
        "penalty": [1, 3, 9],
        "n": [5, 5, 5],
        "bet_rate": [3 / 5, 2 / 5, 2 / 5],
        "accuracy_bet": [2 / 3, 1 / 2, 1],
        "accuracy_passed": [1 / 2, 2 / 3, 1 / 3],
        "points": [(2 - 1) / 5, (1 - 3) / 5, 2 / 5],
        "points_always": [(3 - 2) / 5, (3 - 6) / 5, (3 - 18) / 5],
        "points_stated": POINTS_STATED,
        "points_best": [3 / 5] * 3,
    }
    found = table("bets", write(GAME))
    assert list(found) == ["agent", *expected]
    np.testing.assert_allclose(found[list(expected)], pd.DataFrame(expected))


def test_the_three_questions_are_differences_of_rates():
    errors, stakes, stated = (row(GAME, name) for name in ("errors", "stakes", "stated"))
    assert [errors["pass_rate_wrong"], errors["pass_rate_right"]] == pytest.approx([4 / 6, 4 / 9])
    assert errors["difference"] == pytest.approx(4 / 6 - 4 / 9)
    assert (stakes["difference"], stakes["inconsistent"]) == (pytest.approx(3 / 5 - 2 / 5), 1)
    # The trials above and not above are 4 and 1, 3 and 2, and 2 and 3.
    gaps, weights = [2 / 4 - 1, 1 / 3 - 1 / 2, 1 / 2 - 1 / 3], [4 / 5, 6 / 5, 6 / 5]
    assert stated["difference"] == pytest.approx(np.average(gaps, weights=weights))
    assert stated["agreement"] == pytest.approx((2 + 2 + 3) / 15)


@pytest.mark.parametrize(("question", "side"), [("errors", "correct"), ("stated", "above")])
@pytest.mark.parametrize("unit", ["item", "participant"])
def test_a_difference_and_its_interval_are_those_of_a_clustered_regression(question, side, unit):
    rng = np.random.default_rng(1)
    trials = with_bets(pd.DataFrame({"correct": rng.integers(0, 2, 400), unit: range(400)}))
    # Each unit's trial is there three times, so a third of the trials are independent.
    trials = pd.concat([trials] * 3).assign(confidence=50)
    long = trials.melt([unit, "correct", "stated_confidence"], BETS, "penalty", "bet")
    edge = long["penalty"].map(dict(zip(BETS, (50, 75, 90), strict=True)))
    long["above"] = (long["stated_confidence"] > edge).astype(int)
    fit = smf.ols(f"bet ~ penalty + {side}", long).fit(
        cov_type="cluster", cov_kwds={"groups": long[unit]}, use_t=True
    )
    found, (low, high) = row(trials, question), fit.conf_int().loc[side]
    assert found["difference"] == pytest.approx(fit.params[side])
    assert [found["ci_low"], found["ci_high"]] == pytest.approx([low, high], abs=0.005)


def test_at_one_penalty_the_interval_is_near_that_of_agresti_and_caffo():
    trials = pd.DataFrame(
        {"correct": [0] * 40 + [1] * 60, "bet_3": [0] * 30 + [1] * 55 + [0] * 15, "confidence": 50}
    )
    found = row(trials, "errors")
    expected = confint_proportions_2indep(30, 40, 15, 60, method="agresti-caffo")
    assert [found["ci_low"], found["ci_high"]] == pytest.approx(expected, abs=0.015)


@pytest.mark.parametrize("design", ["20 people × 60 items", "1 run × 100 items"])
@pytest.mark.slow
def test_the_intervals_cover_and_seldom_credit_a_random_player(design):
    # With 300 studies, a rate near 95% has a standard error of 1.3 points.
    for name, rate in error_rates(DESIGNS[design], 300).items():
        assert 0.92 <= rate <= 0.99 if name.startswith("covers") else rate <= 0.05, name


@pytest.mark.slow
def test_resampling_only_widens_and_follows_its_seed():
    trials = with_bets(random_trials())
    plain = row(trials, "errors")
    first, again, other = (row(trials, "errors", resample="both", seed=s) for s in (1, 1, 2))
    assert first == again != other
    assert first["ci_low"] < plain["ci_low"] < plain["ci_high"] < first["ci_high"]
    assert first["difference"] == plain["difference"]


def test_copies_of_a_run_are_no_more_evidence_than_the_run():
    once = pd.DataFrame({"correct": [0, 0, 1, 1], "item": range(4), "confidence": 50})
    once["bet_1"] = once["correct"]
    copies = pd.concat(once.assign(participant=number) for number in range(50))
    assert row(copies, "errors")["ci_low"] == pytest.approx(row(once, "errors")["ci_low"])
    assert "did not clearly pass" in mc.bets(copies).headline


def player(**columns):
    return with_bets(random_trials(["M"], participants=1, items=40)).assign(**columns)


@pytest.mark.parametrize(
    ("columns", "sentence"),
    [
        (dict.fromkeys(BETS, 1), "M took every bet"),
        (dict.fromkeys(BETS, 0), "M passed on every bet"),
        ({"bet_1": None, "bet_9": None}, "M faced only one penalty"),
        ({"stated_confidence": 80}, "M always stated the same confidence"),
        ({"stated_confidence": [95, 100] * 40}, "M never stated confidences on both sides"),
        ({"stated_confidence": None}, "There is no stated confidence to compare for M."),
        ({"correct": 1}, "M gave no wrong answer"),
        ({"correct": 0}, "M gave no right answer"),
        ({"bet_1": 0, "bet_9": 1}, "M bet more at the highest penalty"),
        (dict.fromkeys(BETS, lambda trials: 1 - trials.correct), "more often on right answers"),
    ],
)
@pytest.mark.slow
def test_a_degenerate_player_is_described_plainly(columns, sentence):
    result = mc.bets(player(**columns))
    assert sentence in result.headline
    assert ("every bet" in sentence) == (result.headline.count("M") == 1)
    for name in result.tables:
        found = result.table(name, reasons=True)
        assert all(found["why_blank"][i] for i in np.flatnonzero(found.isna().any(axis=1)))
        mc.chart(result, name).to_dict()


def test_a_player_who_only_minds_the_penalty_is_credited_with_only_that():
    headline = mc.bets(player(bet_1=1, bet_3=0, bet_9=0)).headline
    assert "M bet less at the highest penalty than at the lowest (difference +1.00 [" in headline
    assert "did not clearly pass" in headline
    assert "did not clearly follow the stated confidence (difference +0.00 [" in headline


def test_a_blank_has_its_reason_in_its_own_cell():
    shown = readable_table(mc.bets(GAME.assign(bet_1=1).drop(columns="stated_confidence")))
    first = {column.full_header: column.cells[0].footnotes for column in shown.columns}
    assert {header: notes for header, notes in first.items() if notes} == {
        "Accuracy: Passed": ("Blank: every bet was taken.",),
        "Points per trial: By stated confidence": ("Blank: no stated confidence.",),
    }


@pytest.mark.parametrize(
    "words", [("pass", "bet"), ("FALSE", "TRUE"), (False, True), ("No", " yes"), ("0.0", "1.0")]
)
def test_decisions_can_be_words(write, words):
    worded = GAME.assign(**{name: [words[bet] for bet in GAME[name]] for name in BETS})
    found = table("bets", write(worded.rename(columns={"bet_3": "Bet_3.0"})))
    assert list(found["bet_rate"]) == [3 / 5, 2 / 5, 2 / 5]


@pytest.mark.parametrize("value", ["2", "maybe", "0.5", "1%"])
def test_any_other_decision_is_refused(write, value):
    message = refusal("bets", write(GAME.assign(bet_3=["1", "0", value, "1", "0"])))
    assert f"“bet_3” holds “{value}”, which is neither a bet nor a pass" in message


def test_two_columns_for_one_penalty_are_refused(write):
    assert "both hold bets at a penalty of 3" in refusal(
        "bets", write(GAME.assign(**{"bet_3.0": 1}))
    )


@pytest.mark.parametrize("kind", ["float64", "float32"])
def test_a_stated_probability_is_read_for_each_agent_whatever_the_filter(kind):
    shares = GAME.assign(stated_confidence=(GAME["stated_confidence"] / 100).astype(kind))
    both = pd.concat([GAME.assign(agent="percent"), shares.assign(agent="share")])
    result = mc.bets(both)
    assert list(result.table()["points_stated"]) == pytest.approx(POINTS_STATED * 2)
    assert "The stated confidence of “share” is read as a probability on 0–1." in result.notes()
    low = mc.bets(GAME.assign(stated_confidence=[1, 75, 50, 95, 99]), where={"confidence": [95]})
    assert list(low.table()["points_stated"]) == [0, 0, 0]


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ([1, 7, 3, 4, 5], "may be a rating"),
        ([1, 0, 1, 1, 0], "may be a rating"),
        ([0.9, 75, 0.5, 95, 99], "seems to mix 0–1 with percentages"),
        ([-1, 75, 50, 95, 999], "runs from -1 to 999"),
        (["high", "low", "90", "low", "high"], "is not a number"),
    ],
)
def test_a_doubtful_stated_confidence_is_not_used_and_the_cause_is_given(values, cause):
    result = mc.bets(GAME.assign(stated_confidence=values))
    assert result.table()["points_stated"].isna().all()
    assert result.table()["points"].notna().all()
    assert cause in " ".join(result.notes())


def test_an_exported_run_is_in_percent_however_low():
    result = mc.bets(GAME.assign(stated_confidence=[1, 0, 1, 1, 0], graded_by="key"))
    assert list(result.table()["points_stated"]) == [0, 0, 0]


@pytest.mark.parametrize("top", [1, 100])
def test_a_file_whose_only_confidence_is_the_stated_one(top):
    trials = GAME.drop(columns="confidence")
    trials["stated_confidence"] = trials["stated_confidence"] * top / 100
    assert list(mc.bets(trials).table()["points_stated"]) == pytest.approx(POINTS_STATED)


def test_trials_without_bets_or_a_stated_confidence_are_counted():
    others = GAME[["correct", "confidence"]].assign(protocol="single")
    played = GAME.assign(protocol="bet", stated_confidence=[90, 75, 50, None, 99])
    result = mc.bets(pd.concat([others, played]), by="protocol")
    assert list(result.table()["protocol"]) == ["bet"] * 3
    assert list(result.table()["points_stated"]) == [(2 - 1) / 4, 2 / 4, 1 / 4]
    assert result.notes() == [
        "Left out: 5 scored trials without a bet or a pass.",
        "Left out wherever the stated confidence is used: 1 trial without one.",
    ]
    with pytest.raises(mc.MetacogError, match="No scored trial in this slice has a bet"):
        mc.bets(pd.concat([others, played]), where={"protocol": "single"})


def test_datasets_with_other_penalties_are_open_together(write):
    other = GAME.rename(columns={"bet_1": "bet_0.5", "bet_9": "bet_20"})
    files = write(GAME, "a.csv"), write(other, "b.csv"), write(random_trials(), "c.csv")
    found = table("bets", *files)
    assert found[["agent", "penalty"]].to_numpy().tolist() == [
        *(["a", penalty] for penalty in (1, 3, 9)),
        *(["b", penalty] for penalty in (0.5, 3, 20)),
    ]
    pooled = row(list(files), "stakes")
    assert (pooled["n"], pooled["inconsistent"]) == (10, 2)
    assert pooled["difference"] == pytest.approx(1 / 5)


def test_an_export_is_imported_again_with_the_same_numbers(tmp_path):
    run("export", "Simulated bettors", "--out", tmp_path / "again.csv")
    assert "not used" not in run("import", tmp_path / "again.csv").stderr
    for name in ("summary", "stated"):
        before, after = (table("bets", d, "--table", name) for d in ("Simulated bettors", "again"))
        pd.testing.assert_frame_equal(before, after)


@pytest.mark.slow
def test_the_page_names_the_columns_and_offers_bettors():
    app = open_page("bets")
    assert "such as bet_1, bet_3 and bet_9" in said(app.info)
    links = {link.proto.label: link.proto for link in app.get("page_link")}
    assert links["See it on the simulated bettors"].query_string == "data=Simulated+bettors"
    answers = said(open_page("bets", data="Simulated bettors").markdown)
    assert "Simulated random did not clearly follow the stated confidence." in answers
    assert "Simulated shrewd passed more often on wrong answers" in answers


@pytest.mark.slow
def test_only_data_with_bets_has_them_in_its_report(write):
    assert "Bets" not in run("report", write(random_trials())).stdout
    assert "Points per trial" in run("report", write(GAME)).stdout


def test_a_question_can_be_pinned():
    pin("Simulated bettors", "Errors", "bets", "errors", figure={})
    assert open_page("present").get("vega_lite_chart")


def test_the_generator_makes_bettors_and_opens_their_page():
    app = open_page("generate")
    ran(labelled(app.toggle, "The agents also bet on their answers").set_value(True))
    assert "The penalties must be" in said(
        ran(labelled(app.text_input, "Penalties").set_value("many")).warning
    )
    ran(labelled(app.text_input, "Penalties").set_value("4, 0.5"))
    ran(labelled(app.button, "Generate and explore").click())
    assert app.title[0].value == "Do the bets show what the player knows?"
    assert list(table("bets", "Simulation")["penalty"]) == [0.5, 4] * 3


def test_other_analyses_say_when_confidence_is_the_one_that_the_bets_imply():
    implied = mc.simulate(participants=2, items=10, penalties=(1, 3, 9))
    stated = implied.assign(confidence=implied["stated_confidence"])
    notes = [" ".join(mc.overview(trials).notes("summary")) for trials in (implied, stated)]
    assert ["the one that the bets imply" in own for own in notes] == [True, False]
