"""People play the betting game."""

import pytest

import metacog_core as mc
from metacog_core.runs.quiz import Quiz, participant_of
from metacog_core.runs.quiz_bets import Points, points_at
from metacog_core.runtime import access
from tests.conftest import exported, fields, run
from tests.runs.test_quiz import new_quiz
from tests.support.pages import labelled, open_page, ran, said

GAME = "correct confidence stated_confidence bet_1 bet_3 bet_9"


def play(quiz, ticket, *turns):
    """Each turn is a wrong answer, or None for the right one, with its bets and confidence."""
    for task, (answer, bets, stated) in zip(quiz.remaining(ticket), turns, strict=False):
        quiz.place_bets(ticket, task.number, answer or task.question.answer, bets)
        quiz.state_confidence(ticket, task.number, stated)


def test_a_trial_has_the_confidence_that_its_bets_imply():
    quiz = new_quiz(formats=["4C"], penalties=[9, 1, 3])
    play(quiz, "ann", (None, [True, True, False], 70), ("Cairo", [False, False, False], 40))
    # The bets break even at 50, 75 and 90%. Two bets give (75 + 90) / 2, and none gives 50 / 2.
    assert [fields(trial, GAME) for trial in exported()] == [
        [1, 82.5, "70", "1", "1", "0"],
        [0, 25, "40", "0", "0", "0"],
    ]


@pytest.mark.parametrize("bets", [[True, None, False], [True, True], [], [True] * 4])
def test_a_missing_decision_is_never_a_pass(bets):
    quiz = new_quiz(penalties=[1, 3, 9])
    with pytest.raises(mc.MetacogError, match="Bet or Pass"):
        quiz.place_bets("ann", 0, "Lima", bets)
    with pytest.raises(mc.MetacogError, match="first"):
        quiz.state_confidence("ann", 0, 50)
    with pytest.raises(mc.MetacogError, match="betting game"):
        quiz.answer("ann", 0, "Lima", 50)
    assert quiz.answer_bet_on("ann", 0) is None


def test_bets_are_final_and_an_attempt_is_unfinished_until_its_last_confidence():
    quiz = new_quiz(penalties=[1, 3, 9])
    play(quiz, "ann", ("Rome", [True, False, True], 60))
    quiz.place_bets("ann", 1, "Paris", [True, True, True])
    quiz.place_bets("ann", 1, "Bonn", [False, False, False])
    assert (len(quiz.remaining("ann")), exported()) == (1, [])
    quiz.include_unfinished(True)
    assert [fields(trial, "attempt bet_9") for trial in exported()] == [["unfinished", "1"]]
    quiz.state_confidence("ann", 1, 100)
    quiz.state_confidence("ann", 1, 0)
    assert fields(exported()[1], f"response {GAME}") == ["Paris", 0, 95, "100", "1", "1", "1"]


def test_the_points_follow_a_review():
    quiz = new_quiz(penalties=[1, 9])
    play(quiz, "ann", (None, [True, False], 100), ("the big one", [True, True], 90))

    def points():
        trials = quiz.by_participant()[participant_of("ann")]
        return [points_at(penalty, trials) for penalty in (1, 9)]

    # At a penalty of 9, a stated 90% only breaks even, and so is no bet.
    assert points() == [Points(1 - 1, 1 - 1, 1 - 1, 1), Points(-9, 1 - 9, 1, 1)]
    ran(labelled(open_page("review").button, "Right").click())
    assert points() == [Points(2, 2, 2, 2), Points(1, 2, 1, 2)]


def test_a_game_goes_on_from_a_bundle(tmp_path, monkeypatch):
    quiz = new_quiz(penalties=[1, 3, 9])
    play(quiz, "ann", (None, [True, True, False], 70))
    quiz.place_bets("ann", 1, "Rome", [True, False, False])
    run("bundle", "--originals", "--out", tmp_path / "game.zip")
    monkeypatch.setenv("METACOG_HOME", str(tmp_path / "elsewhere"))
    run("unbundle", tmp_path / "game.zip")
    Quiz.named("r").state_confidence("ann", 1, 50)
    assert [trial["confidence"] for trial in exported()] == [82.5, 62.5]


def test_visitors_can_play_and_see_the_bets_but_not_the_keys(monkeypatch):
    quiz = new_quiz(penalties=[0.5])
    monkeypatch.setenv(access.READ_ONLY, "1")
    monkeypatch.setenv(access.OPEN_QUIZ, quiz.dataset_id)
    play(quiz, "ann", (None, [True], 70), (None, [False], 20))
    assert fields(exported()[0], "bet_0.5 stated_confidence") == ["1", "70"]
    assert "Lima" not in run("export", "r").stdout


def test_the_page_asks_for_the_confidence_last_and_shows_the_points():
    quiz = new_quiz(formats=["4C"], penalties=[1, 3], beside=["Recorded SmolLM2 run"])
    app = open_page("quiz", quiz="r", ticket="t")
    assert [group.value for group in app.button_group] == [None, None]
    app.radio[0].set_value("Cairo")
    app.button_group[0].set_value("Bet")
    assert "Bet or Pass" in said(ran(labelled(app.button, "Next").click()).warning)
    app.button_group[1].set_value("Pass")
    ran(labelled(app.button, "Next").click())

    app = open_page("quiz", quiz="r", ticket="t")
    assert "You answered: Cairo" in said(app.markdown)
    (confidence,) = app.button_group
    confidence.set_value(30)
    ran(labelled(app.button, "Next").click())
    play(quiz, "t", (None, [True, True], 70))

    # The wrong answer costs 1 and the right one wins 2. Always betting also loses 3 more. The
    # stated 30% takes no bet, and 70% the cheaper one.
    text = said(open_page("quiz", quiz="r", ticket="t").markdown)
    assert "You scored **1 point**. Always betting would have scored **−2**" in text
    assert "stated confidence **1**. The best possible with your answers was **2**" in text
    assert "**50%** sure. Your bets imply **75%**" in text  # The mean of 62.5 and 87.5.


def test_the_form_sets_up_the_game():
    app = open_page("quizzes")
    ran(labelled(app.checkbox, "Play the betting game").check())
    assert "such as 1,3,9" in said(ran(labelled(app.text_input, "Penalties").input("x")).warning)
    ran(labelled(app.text_input, "Penalties").input("4, 0.5"))
    ran(labelled(app.button, "Create the quiz").click())
    assert [quiz.plan.penalties for quiz in Quiz.all()] == [(0.5, 4)]
