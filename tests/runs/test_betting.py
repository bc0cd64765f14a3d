"""The betting game, through the command and a scripted server."""

import re
import subprocess

import pytest

from tests.conftest import exported, fields, refusal, run, table
from tests.support.app_server import METACOG
from tests.support.scripted_server import prompt_of


def penalty_in(body):
    found = re.search(r"lose ([\d.]+)", prompt_of(body))
    return float(found[1]) if found else None


def player(takes, stated="Confidence: 70%"):
    def reply(body):
        if (penalty := penalty_in(body)) is not None:
            return f"Decision: {'bet' if penalty in takes else 'pass'}"
        return stated if "100%" in prompt_of(body) else "Answer: Lima"

    return reply


@pytest.mark.parametrize("protocol", ["bet", "bet-first"])
@pytest.mark.parametrize(
    ("takes", "implied"),
    [
        ([], (0 + 50) / 2),
        ([1], (50 + 75) / 2),
        ([1, 3], (75 + 90) / 2),
        ([1, 3, 9], (90 + 100) / 2),
        ([9], (50 + 75) / 2),
    ],
)
def test_the_bets_imply_the_confidence_and_the_stated_one_is_kept(
    server, ask, protocol, takes, implied
):
    server.reply = player(takes)
    run(*ask, "--protocol", protocol)
    (trial,) = exported()
    assert fields(trial, "correct confidence") == [1, implied]
    assert float(trial["stated_confidence"]) == 70
    assert [int(bet) for bet in fields(trial, "bet_1 bet_3 bet_9")] == [
        penalty in takes for penalty in (1, 3, 9)
    ]


def test_each_branch_sees_the_answer_and_no_other_branch(server, ask):
    server.reply = player([1])
    run(*ask, "--protocol", "bet")
    answer, *branches = server.bodies
    assert "bet" not in prompt_of(answer)
    assert [penalty_in(body) for body in branches] == [1, 3, 9, None]
    for body in branches:
        assert body["messages"][:-1] == [
            *answer["messages"],
            {"role": "assistant", "content": "Answer: Lima"},
        ]


def test_bets_before_the_answer_see_the_question_and_the_answer_sees_no_bet(server, ask):
    server.reply = player([])
    run(*ask, "--protocol", "bet-first")
    assert [len(body["messages"]) for body in server.bodies] == [1] * 5
    assert all("Peru" in prompt_of(body) for body in server.bodies)
    assert [penalty_in(body) for body in server.bodies] == [1, 3, 9, None, None]
    assert "bet" not in prompt_of(server.bodies[-1])


def test_own_penalties_and_an_edited_prompt(server, ask, write):
    server.reply = player([0.5])
    prompt = write("You would lose {penalty} points. Well?", "bet.txt")
    run(*ask, "--protocol", "bet", "--penalties", "4, 0.5 4", "--prompt", f"bet={prompt}")
    assert prompt_of(server.bodies[1]) == "You would lose 0.5 points. Well?"
    assert exported()[0]["confidence"] == pytest.approx(100 * (0.5 / 1.5 + 4 / 5) / 2)


def test_a_prompt_without_the_stakes_is_refused(server, ask, write):
    prompt = write("Bet or pass?", "bet.txt")
    assert "{penalty}" in refusal(*ask, "--protocol", "bet", "--prompt", f"bet={prompt}")
    assert not server.bodies


def test_an_unreadable_decision_is_asked_for_again(server, ask):
    server.in_turn("Lima", "Hmm.", "Decision: bet", "Decision: bet", "Decision: pass", "80%")
    run(*ask, "--protocol", "bet")
    assert [penalty_in(body) for body in server.bodies] == [None, 1, 1, 3, 9, None]
    assert exported()[0]["confidence"] == 82.5


def test_a_decision_that_stays_unreadable_is_not_a_pass(server, ask):
    server.in_turn("Lima", "Decision: bet", "Hmm.", "Bet or pass?", "Decision: pass", "80%")
    run(*ask, "--protocol", "bet")
    (trial,) = exported()
    assert fields(trial, "confidence bet_3") == [None, None]
    assert "no readable decision" in trial["unscored_reason"].lower()


def test_a_trial_without_a_stated_confidence_keeps_its_bets(server, ask):
    server.reply = player([1, 3], stated="I cannot say.")
    run(*ask, "--protocol", "bet")
    (trial,) = exported()
    assert (trial["confidence"], trial.get("stated_confidence")) == (82.5, None)
    assert trial["stated_blank_reason"]
    assert table("bets", "r")["points"].tolist() == [1, 1, 0]


def test_a_crossed_game_that_is_killed_between_branches_loses_and_repeats_nothing(server, ask):
    game = [*ask, "--protocol", "bet", "--temperature", "0,1", "--repeats", "2"]
    game += ["--price", "1,1", "--budget", "5"]
    server.reply = player([1])
    server.hold_after(7)
    with subprocess.Popen([*METACOG, *map(str, game)]) as process:
        server.wait_for(8)
        process.kill()
    server.gate.set()
    run("run", "--resume", "r")
    # Four trials of five requests, and the one that was on its way.
    assert len(server.bodies) == 4 * 5 + 1
    run(*game, "--name", "whole")
    assert exported("r") == exported("whole")
