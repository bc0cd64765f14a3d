"""A quiz's unfinished attempts, its hidden keys, and its life after a rename."""

import json

import pandas as pd
import pytest

import metacog_core as mc
from metacog_core.runs.banks.reading import built_in_bank
from metacog_core.runs.quiz import Quiz, participant_of
from metacog_core.runs.quiz_plan import QuizPlan
from metacog_core.runtime import access
from metacog_core.store.workspace import Workspace
from tests.conftest import exported, fields, refusal, run, table
from tests.runs.test_quiz import QUESTIONS, new_quiz
from tests.support.pages import labelled, open_page, ran, said
from tests.support.pinning import pin
from tests.support.shown_tables import shown_table


def answer(quiz, ticket, how_many=2, text=None):
    for task in quiz.remaining(ticket)[:how_many]:
        quiz.answer(ticket, task.number, text or task.question.answer, 80)


@pytest.fixture
def host(monkeypatch):
    def open_to_visitors(quiz):
        monkeypatch.setenv(access.READ_ONLY, "1")
        monkeypatch.setenv(access.OPEN_QUIZ, quiz.dataset_id)

    return open_to_visitors


def test_unfinished_attempts_are_counted_and_left_out_until_the_host_includes_them():
    quiz = new_quiz()
    answer(quiz, "ann")
    answer(quiz, "bo", 1)
    assert {row["participant"] for row in exported()} == {participant_of("ann")}
    assert "Left out: 1 unfinished attempt, with 1 answer" in run("metrics", "r").stderr
    assert Workspace().listing().require("r")[1].left_out == 1
    ran(labelled(open_page("quizzes").checkbox, "Include unfinished attempts (1)").check())
    assert [row["attempt"] for row in exported()] == ["finished", "finished", "unfinished"]
    quiz.include_unfinished(False)
    answer(quiz, "bo")
    assert len(exported()) == 4


def test_a_visitor_goes_on_from_an_address_without_the_ticket():
    answer(new_quiz(), "ann", 1)
    app = open_page("quiz", quiz="r", ticket="ann")
    app.query_params = {"quiz": "r"}
    assert ran(app).get("progress")[0].proto.text == "Question 2 of 2"
    ran(ran(labelled(app.button, "Not your answers? Start as another person").click()))
    assert app.get("progress")[0].proto.text == "Question 1 of 2"


def test_visitors_cannot_read_the_keys_in_any_dataset_on_the_same_questions(write, host):
    quiz = new_quiz()
    answer(quiz, "ann")
    scores = {"correct": [1, 0], "confidence": [90, 40]}
    texts = [question.text for question in QUESTIONS]
    others = {
        "by text": {"asked": texts, "said": ["Lima", "Cairo"]},
        "by item": {"item": ["1", "2"], "response": ["Lima", "Cairo"]},
        "by prompt": {"prompt": [f"Answer: {text}" for text in texts], "note": ["It is Lima", ""]},
    }
    unrelated = {"item": ["1", "2"], "stimulus": ["left", "right"], "response": ["left", "left"]}
    for name, columns in {**others, "unrelated": unrelated}.items():
        run("import", write(pd.DataFrame(columns | scores)), "--name", name)
    run("prepare", "r", "--steps", write(json.dumps([]), "steps.json"), "--name", "prepared")
    pin("r", "Everything")
    before = table("metrics", "r")
    assert "Lima" in run("export", "r").stdout

    host(quiz)
    for name in ("r", "prepared", *others):
        assert "Lima" not in run("export", name).stdout, name
    assert "Lima" not in run("report", "--trials").stdout
    for option in (("--where", "stimulus=Lima"), ("--by", "stimulus"), ("--by", "response")):
        assert "column" in refusal("metrics", "r", *option)
    pd.testing.assert_frame_equal(table("metrics", "r"), before)
    assert fields(exported("unrelated")[1], "stimulus response") == ["right", "left"]
    app = open_page("trials", data="r")
    assert "“r” is open" in said(app.markdown)
    assert "Lima" not in app.dataframe[0].value.to_csv()


def test_the_recorded_sample_is_hidden_for_a_quiz_on_the_built_in_bank(host):
    quiz = Quiz.create("r", QuizPlan("a bank", built_in_bank().questions[:3], ["2C"]))
    host(quiz)
    assert not {"stimulus", "response", "reply"} & exported("Recorded SmolLM2 run")[0].keys()
    assert "stimulus" in mc.read("Simulated sample").database.columns


def test_a_rename_keeps_the_links_and_the_models(write, host):
    run("import", write("agent,correct,confidence\nModel,1,90\nModel,0,60\n"), "--name", "models")
    quiz = new_quiz(beside=["models"])
    answer(quiz, "ann")
    Workspace().rename("r", "Class")
    Workspace().rename("models", "Our models")
    run("import", write("agent,correct,confidence\nOther,1,90\n"), "--name", "models")
    assert quiz.dataset_id in open_page("quizzes").code[0].value
    host(quiz)
    for link in ("r", quiz.dataset_id):
        app = open_page("quiz", quiz=link, ticket="ann")
        assert list(shown_table(app)["Agent"]) == ["Model", "You"]


def test_review_opens_the_one_with_pending_answers_and_stays_on_it():
    answer(new_quiz("pending"), "ann", 1, "Paris")
    answer(new_quiz("graded"), "ann")
    app = open_page("review")
    assert labelled(app.selectbox, "Dataset").value == "pending"
    ran(ran(labelled(app.button, "Right").click()))
    assert labelled(app.selectbox, "Dataset").value == "pending"
    Workspace().rename("pending", "renamed")
    assert labelled(open_page("review", run="pending").selectbox, "Dataset").value == "renamed"
