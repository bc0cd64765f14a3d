"""Reading a stored run again. Journals are written here as an older reader would have left them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from metacog_core.runs.banks.bank import Question
from metacog_core.runs.client.messages import Reply, Request
from metacog_core.runs.design.wordings import prompts_for
from metacog_core.runs.history import Exchange
from metacog_core.runs.plan import Plan
from metacog_core.runs.protocols import PROTOCOLS
from metacog_core.runs.protocols.conversation import Conversation
from metacog_core.runs.protocols.outcome import Outcome
from metacog_core.runs.replay import replay
from metacog_core.runs.review.decisions import Decision
from metacog_core.runs.settings import STYLES, Settings
from metacog_core.runs.stored_run import StoredRun
from metacog_core.store.workspace import Workspace
from tests.conftest import exported, fields, refusal, run, table

PERU = Question("peru", "Capital of Peru?", "Lima", distractors=["Cusco"])
UNREAD = Outcome(problem="no readable confidence")
REREAD = ("run", "--reread", "r")


def stored(*trials, protocol="single", formats=("OP",), url="http://127.0.0.1:1/v1"):
    settings = Settings(protocol, repeats=len(trials))
    plan = Plan(url, ["small"], "a bank", [PERU], formats, settings, prompts_for(settings))
    made = StoredRun.create("r", plan)
    for number, (replies, outcome) in enumerate(trials):
        for step, reply in replies.items():
            request = Request(step, "small", [{"role": "user", "content": "?"}], 1, 1, 0)
            made.recorder.reply(number, request, Reply(reply) if isinstance(reply, str) else reply)
        made.recorder.outcome(number, outcome)
    return made


def read_as(answer, confidence):
    return Outcome(answer, answer == "Lima", {"confidence": confidence})


def results():
    return [fields(trial, "response confidence correct") for trial in exported()]


def test_the_readings_stay_until_the_changes_are_accepted():
    sixty = {"single": "Answer: Lima\nConfidence: 60%"}
    stored((sixty, read_as("Lima", 60)), (sixty, read_as("Lima", 100)), (sixty, UNREAD))
    before = results()
    assert before == [["Lima", 60, 1], ["Lima", 100, 1], [None, None, None]]
    changes = table(*REREAD)
    assert changes[["participant", "new_confidence"]].to_numpy().tolist() == [[2, 60], [3, 60]]
    assert changes.loc[0, "old_confidence"] == 100
    told = run(*REREAD).stderr
    assert "2 of 3 trials would change" in told
    assert "Now: 2 scored, 100.0% correct. Afterwards: 3 scored" in told
    assert results() == before

    assert "Changed 2 trials" in run(*REREAD, "--yes").stderr
    assert results() == [["Lima", 60, 1]] * 3
    assert any("changing 2 trials" in note for note in Workspace().open("r").notes)
    assert "reads as it did before" in run(*REREAD).stderr
    assert "Leave out --seed" in refusal(*REREAD, "--seed", "1")


def test_the_users_fixes_and_grades_stay():
    kings = {"single": "Answer: City of Kings\nConfidence: 60%"}
    made = stored(
        (kings, UNREAD), (kings, read_as("City of Kings", 100)), (kings, read_as("Kings", 60))
    )
    made.recorder.fix(0, read_as("Lima", 5))
    for answer, correct in (("City of Kings", True), ("Kings", False)):
        made.decisions.record(PERU, answer, Decision(correct), is_open=True)
    assert "Kept as you fixed or graded them: 2 trials" in run(*REREAD, "--yes").stderr
    assert results() == [["Lima", 5, 1], ["City of Kings", 60, 1], ["Kings", 60, 0]]


def test_a_confidence_stays_with_the_answer_that_it_was_given_for():
    # The first answer reads today, but the model was rating its second.
    turns = {"answer": "Cusco", "answer, again": "Lima", "confidence": "90%"}
    stored((turns, read_as("Lima", 9)), protocol="two-turn")
    run(*REREAD, "--yes")
    assert results() == [["Lima", 90, 1]]


def test_a_turn_that_was_never_asked_for_is_asked_by_a_retry(server):
    turns = {"answer": "Cusco", "answer, again": ""}
    stored((turns, UNREAD), protocol="two-turn", url=server.url)
    run(*REREAD, "--yes")
    assert exported()[0]["unscored_reason"] == "a later turn was never asked for"
    assert server.bodies == []
    server.in_turn("30%")
    run("run", "--resume", "r", "--retry-unscored")
    assert [body["messages"][1]["content"] for body in server.bodies] == ["Cusco"]
    assert results() == [["Cusco", 30, 0]]
    assert table(*REREAD).empty


def test_a_second_try_still_counts_after_a_first_that_ran_out_of_tokens():
    tries = {"single": Reply(is_cut_off=True), "single, again": "Answer: Lima\nConfidence: 60%"}
    stored((tries, read_as("Lima", 60)))
    assert table(*REREAD).empty


def test_a_letter_that_was_scored_from_the_thinking_becomes_unscored():
    thinking = Reply(is_cut_off=True, logprobs=[("A", [("A", -0.1)])])
    stored(({"letter": thinking}, read_as("Lima", 100)), protocol="logprob", formats=["2C"])
    run(*REREAD, "--yes")
    assert fields(exported()[0], "confidence unscored_reason") == [
        None,
        "cut off at the token limit",
    ]


REPLIES = st.sampled_from(
    [
        *map(
            Reply, ["A", "B", "", "70%", "Answer: B\nConfidence: 60%", "Absolute: 6\nRelative: 5"]
        ),
        Reply("B", logprobs=[("B", [("B", -0.2), ("A", -2.0)])]),
        Reply("Answer: A", is_cut_off=True),
        Reply(is_cut_off=True, reasoning="First"),
        Reply(refusal="refusal"),
        Reply(refusal="filtered", server_message="No."),
        Reply("A", interruption="broken off"),
    ]
)


@pytest.mark.parametrize("protocol", PROTOCOLS)
@given(style=st.sampled_from(STYLES), data=st.data())
def test_the_same_readers_never_change_a_trial(protocol, style, data):
    settings = Settings(protocol, style=style, samples=3)
    plan = Plan("", ["small"], "a bank", [PERU], ["2C"], settings, prompts_for(settings))
    exchanges = {}

    def reply_to(request):
        exchanges[request.step] = Exchange("?", data.draw(REPLIES))
        return exchanges[request.step].reply

    outcome = Conversation(plan, plan.tasks[0]).conduct(reply_to)
    assert replay(plan, plan.tasks[0], exchanges)[0] == outcome
