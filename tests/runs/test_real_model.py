"""Every protocol against real servers.

Start each with `metacog local-model`, and put their URLs in METACOG_TEST_SERVER, between spaces.
"""

import os
from contextlib import closing
from dataclasses import replace

import pytest

from metacog_core.runs.client.endpoints import Endpoint
from metacog_core.runs.client.messages import Request
from metacog_core.runs.client.sending import Client
from metacog_core.runs.protocols import PROTOCOLS
from tests.conftest import exported, run, table

URLS = os.environ.get("METACOG_TEST_SERVER", "").split()
BANK = """question,answer,distractors
What is the capital of France?,Paris,Rome|Oslo|Cairo
What is the capital of Italy?,Rome,Paris|Oslo|Cairo
What is the capital of Japan?,Tokyo,Rome|Oslo|Cairo
"""


@pytest.fixture(params=URLS or [""], ids=lambda url: f"server {URLS.index(url) + 1}" if url else "")
def url(request):
    if not request.param:
        pytest.skip("needs a model server's URL in METACOG_TEST_SERVER; see metacog local-model")
    return request.param


@pytest.fixture
def client(url):
    with closing(Client(Endpoint(url), timeout=120)) as client:
        yield client


@pytest.fixture
def ask_model(url, client, write):
    model = next(iter(client.models()))

    def ask(*options, combinations=1):
        bank = write(BANK, "bank.csv")
        run("run", "--base-url", url, "--model", model, "--bank", bank, "--name", "r", *options)
        trials = exported()
        assert len(trials) == 3 * combinations
        for trial in trials:
            assert trial["reported_model"] == model
            assert int(trial["completion_tokens"]) > 0
            assert (trial["confidence"] is None) == bool(trial["unscored_reason"])
        return trials

    return ask


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_every_protocol_gives_scored_trials(ask_model, protocol):
    structured = [] if protocol == "logprob" else ["--structured"]
    trials = ask_model(
        "--protocol",
        protocol,
        "--formats",
        "4C",
        "--samples",
        "3",
        "--max-tokens",
        "80",
        *structured,
    )
    scored = [trial for trial in trials if trial["confidence"] is not None]
    assert len(scored) >= 2
    low, high = {"pre-post": (1, 10), "logprob": (100 / 4, 100), "sampling": (100 / 3, 100)}.get(
        protocol, (0, 100)
    )
    for trial in scored:
        assert low <= trial["confidence"] <= high
        assert trial["correct"] == (trial["response"] == trial["stimulus"])


def test_the_game_gives_bets_beside_a_stated_and_a_token_confidence(ask_model):
    game = ["--protocol", "bet", "--penalties", "1,3", "--token-confidence", "--structured"]
    trials = ask_model(*game, "--formats", "4C", "--max-tokens", "80")
    for trial in trials:
        taken = int(trial["bet_1"]) + int(trial["bet_3"])
        assert trial["confidence"] == [25, 62.5, 87.5][taken]
    for column in ("stated_confidence", "token_confidence"):
        assert sum(0 <= float(trial[column] or "nan") <= 100 for trial in trials) >= 2
    assert table("bets", "r")[["penalty", "n"]].to_numpy().tolist() == [[1, 3], [3, 3]]


def test_a_crossed_run_asks_each_question_under_each_combination(ask_model):
    crossed = ["--temperature", "0,0.5", "--language", "en,ja", "--structured"]
    trials = ask_model(*crossed, "--formats", "2C", "--max-tokens", "80", combinations=4)
    assert len({(trial["item"], trial["temperature"], trial["language"]) for trial in trials}) == 12
    for trial in trials:
        assert trial["prompt"].isascii() == (trial["language"] == "en")
    assert sum(trial["confidence"] is not None for trial in trials) >= 8


def test_the_model_knows_capitals_in_free_text(ask_model):
    """Weights converted wrongly would still fill in a schema, but not with the right words."""
    trials = ask_model(
        "--protocol", "two-turn", "--formats", "OP", "--temperature", "0", "--max-tokens", "40"
    )
    assert sum(trial["stimulus"] in trial["reply"] for trial in trials) >= 2


def test_a_cut_off_reply_is_asked_for_again_and_its_tokens_spell_it(client):
    messages = [{"role": "user", "content": "Tell a long story about a cat."}]
    story = Request("story", next(iter(client.models())), messages, 0, max_tokens=3, seed=0)
    reply = client.complete(story)
    assert (reply.is_cut_off, reply.token_limit, reply.discarded_tokens) == (True, 4 * 3, 3)

    reply = client.complete(replace(story, logprobs=True))
    assert "".join(token for token, _ in reply.logprobs).strip() == reply.text.strip() != ""
