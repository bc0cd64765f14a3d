"""People answer the models' questions."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

import metacog_core as mc
from metacog_core.runs.banks.bank import Question, Translation
from metacog_core.runs.plan import Task
from metacog_core.runs.quiz import Quiz, participant_of
from metacog_core.runs.quiz_plan import QuizPlan
from metacog_core.store.workspace import Workspace
from tests.conftest import exported, fields, run, table
from tests.support.pages import labelled, open_page, ran, said
from tests.support.shown_tables import shown_table

QUESTIONS = [
    Question("1", "Capital of Peru?", "Lima", distractors=["Oslo", "Cairo", "Hanoi"]),
    Question("2", "Capital of *Norway*?", "Oslo", distractors=["Lima", "Cairo", "Hanoi"]),
]


def new_quiz(name="r", formats=("OP",), **settings):
    return Quiz.create(name, QuizPlan("a bank", QUESTIONS, formats, **settings))


def test_people_get_the_formats_and_options_of_a_run():
    plan = QuizPlan("a bank", QUESTIONS, ["2C", "OP", "4C"], every_format=True)
    assert [task.format for task in plan.tasks("ann")] == ["OP", "OP", "4C", "4C", "2C", "2C"]
    for task in plan.tasks("ann"):
        of_a_run = Task(0, "model", 1, task.format, task.question, seed=0)
        assert set(task.options) == set(of_a_run.options)
    once = QuizPlan("a bank", QUESTIONS, ["2C", "4C"])
    asked = Counter((t.question.id, t.format) for n in range(200) for t in once.tasks(str(n)))
    assert (sum(asked.values()), len(asked)) == (400, 4)
    assert min(asked.values()) > 75


def test_a_quiz_in_another_language_has_the_same_options_in_the_same_order():
    names = {"Lima": "リマ", "Oslo": "オスロ", "Cairo": "カイロ", "Hanoi": "ハノイ"}
    japanese = Translation("ペルーの首都は?", "リマ", distractors=list(names.values())[1:])
    questions = [replace(QUESTIONS[0], language="en", translations={"ja": japanese})]
    plan = QuizPlan("a bank", questions, ["2C", "4C"], every_format=True)
    quiz = Quiz.create("r", replace(plan, language="ja"))
    for task, english in zip(quiz.remaining("t"), plan.tasks(participant_of("t")), strict=True):
        assert task.options == [names[option] for option in english.options]
        quiz.answer("t", task.number, "リマ", 90)
    assert fields(exported()[0], "item question correct") == ["1", "ペルーの首都は?", 1]


def test_answers_are_trials_as_soon_as_they_are_given_and_can_be_reviewed():
    quiz = new_quiz(agent="Students", includes_unfinished=True)
    first, second = quiz.remaining("ticket")
    quiz.answer("ticket", first.number, f" {first.question.answer.lower()}. ", 90)
    quiz.answer("ticket", first.number, "a second try", 10)
    (trial,) = exported()
    assert fields(trial, "agent participant condition correct confidence chance") == [
        *("Students", participant_of("ticket"), "OP", 1, 90, 0)
    ]
    quiz.answer("ticket", second.number, "=the big one", 40)
    assert fields(exported()[1], "correct graded_by") == [0, "pending review"]
    ran(labelled(open_page("review").button, "Right").click())
    assert fields(exported()[1], "correct graded_by") == [1, "user"]
    assert table("datasets").to_numpy().tolist() == [["r", 2, 1, "quiz"]]


@pytest.mark.parametrize(
    ("number", "answer", "confidence"),
    [(2, "Lima", 50), (-1, "Lima", 50), (0, "Paris", 50), (0, "", 50), (0, "Lima", 101)],
)
def test_what_is_no_answer_is_not_stored(number, answer, confidence):
    with pytest.raises(mc.MetacogError):
        new_quiz(formats=["4C"]).answer("ticket", number, answer, confidence)
    assert exported() == []


def test_many_people_at_once():
    new_quiz(formats=["2C", "4C"], every_format=True)

    def take(person):
        for task in Quiz.named("r").remaining(str(person)):
            Quiz.named("r").answer(str(person), task.number, task.question.answer, person)
            Quiz.named("r").rebuild_if_stale()

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(take, range(6)))
    people = table("metrics", "r", "--table", "participants").sort_values("confidence")
    assert people[["trials", "accuracy", "confidence"]].to_numpy().tolist() == [
        [4, 1, n] for n in range(6)
    ]


def test_the_page_asks_and_then_shows_the_person_beside_the_models():
    quiz = new_quiz(formats=["4C"], beside=["Recorded SmolLM2 run"])
    app = ran(ran(open_page("quiz", quiz="r", ticket="t")))
    assert "Choose how likely" in said(ran(labelled(app.button, "Next").click()).warning)
    for task, answer, confidence in zip(
        quiz.remaining("t"), (None, "Cairo"), (90, 30), strict=True
    ):
        app = open_page("quiz", quiz="r", ticket="t")
        app.radio[0].set_value(answer or task.question.answer)
        app.button_group[0].set_value(confidence)
        ran(labelled(app.button, "Next").click())
    app = open_page("quiz", quiz="r", ticket="t")
    assert "right on **50%** of 2 questions, and on average **60%** sure" in said(app.markdown)
    assert list(shown_table(app)["Agent"]) == ["SmolLM2-360M-Instruct", "You"]


def test_a_quiz_is_set_up_from_a_form_and_is_no_model_run():
    ran(labelled(open_page("quizzes").button, "Create the quiz").click())
    (quiz,) = Quiz.all()
    assert (len(quiz.plan.questions), quiz.plan.beside) == (15, ["Recorded SmolLM2 betting game"])
    assert "There are no runs yet" in said(open_page("runs").markdown)
    assert "Quiz" in run("datasets").stdout


def test_each_question_asked_with_all_its_options_has_its_own_chance():
    questions = [QUESTIONS[0], Question("3", "Red or blue?", "red", distractors=["blue", "grey"])]
    note = "Left out: 1 question."
    quiz = Quiz.create("r", QuizPlan("a bank", questions, ["MC"], bank_notes=[note]))
    for task in quiz.remaining("ticket"):
        quiz.answer("ticket", task.number, task.question.answer, 50)
    chances = {trial["item"]: trial["chance"] for trial in exported()}
    assert chances == pytest.approx({"1": 1 / 4, "3": 1 / 3})
    assert note in Workspace().open("r").notes
