"""A pilot, and the estimate that comes from it."""

from tests.conftest import refusal, run, table
from tests.support.scripted_server import completion, fault, prompt_of

REPLY = "Answer: A\nConfidence: 80%"


def test_the_estimate_comes_from_each_models_own_tokens(server, ask):
    def reply(body):
        written = {"small": 10, "thinker": 2000}[body["model"]]
        return completion("Lima, 80%", usage={"prompt_tokens": 50, "completion_tokens": written})

    server.reply = reply
    arguments = [*ask, "--model", "thinker", "--repeats", "100", "--price", "10,100", "--pilot"]
    told = run(*arguments)
    assert len(server.bodies) == 2
    assert "Read as “Lima”, with confidence 80." in told.stdout
    # 200 × 50 tokens in and 100 × 2,010 out cost 0.10 + 20.10, and are given to two digits.
    assert "roughly 10,000 tokens in and 200,000 out. That costs about 20.00." in told.stderr
    assert "used 100 tokens in and 2,010 out, which cost 0.202" in told.stderr
    assert table("datasets").empty


def test_a_pilot_asks_each_format_and_combination_and_counts_second_tries(server):
    server.reply = lambda body: REPLY if "Be brief" in prompt_of(body) else "Hm."
    arguments = ["run", "--base-url", server.url, "--model", "small", "--temperature", "0,1"]
    trials = table(*arguments, "--pilot", "3")
    assert sorted(zip(trials["condition"], trials["temperature"], strict=True)) == [
        (name, temperature) for name in ("2C", "4C", "OP") for temperature in (0, 1)
    ]
    assert set(trials["completion_tokens"]) == {2 * 7}
    assert "600 trials in 1,200 requests" in run(*arguments, "--pilot").stderr


def test_a_fault_ends_the_pilot_with_its_cause(server, ask):
    server.in_turn(fault(404, "The model `small` does not exist", code="model_not_found"))
    assert "small" in refusal(*ask, "--pilot")


def test_the_game_is_estimated_with_a_request_for_each_branch(ask):
    told = run(*ask, "--protocol", "bet", "--penalties", "1,2,3,4", "--dry-run").stderr
    assert "1 trial in 6 requests" in told
