"""A budget, and what a run has spent. A scripted reply is 30 tokens in and 7 out."""

import re
import shlex
from collections import Counter

import pytest

from metacog_core.runs.spending.prices import money
from metacog_core.runs.status import progress_of
from metacog_core.runs.stored_run import StoredRun
from tests.conftest import exported, fields, refusal, run
from tests.support.scripted_server import Raw, completion

REPLY = "Answer: A\nConfidence: 80%"
# Only what is written costs anything, so that a reply costs 7 × 1,000 / 1,000,000.
PRICE, EACH = "0,1000", 0.007


@pytest.fixture
def crossed(server):
    """Each of 20 questions is a round of four trials."""
    return [
        *("run", "--base-url", server.url, "--model", "small,large", "--name", "r"),
        *("--formats", "2C", "--limit", "20", "--temperature", "0,1"),
    ]


def spent():
    return progress_of(StoredRun.named("r")).spent


@pytest.mark.parametrize("concurrency", [1, 3, 16])
def test_a_budget_pays_for_whole_rounds_and_a_larger_one_for_the_rest(server, crossed, concurrency):
    told = run(*crossed, "--price", PRICE, "--budget", "0.3", "--concurrency", concurrency).stderr
    # Ten rounds cost 0.28, and eleven would cost 0.308.
    assert len(server.bodies) == 40
    assert spent() == pytest.approx(40 * EACH)
    assert "The budget of 0.30 is reached: 0.28 is spent" in told
    assert set(Counter(trial["item"] for trial in exported()).values()) == {4}

    run("run", "--resume", "r")
    assert len(server.bodies) == 40
    told = run(*shlex.split(re.search(r"larger budget: metacog (.*)", told)[1])).stderr
    assert "the budget became 0.70" in told
    assert len(server.bodies) == len(exported()) == 80


def test_a_budget_that_just_covers_the_run_finishes_it(server, crossed):
    assert "Saved" in run(*crossed, "--price", PRICE, "--budget", "0.56").stderr


def test_a_run_that_is_cut_short_has_questions_from_across_the_bank(server, ask, write):
    rows = [f"Question {n}?,A,{'first' if n < 20 else 'last'}" for n in range(40)]
    bank = write("\n".join(["question,answer,category", *rows]), "sorted.csv")
    run(*ask[:5], "--name", "r", "--bank", bank, "--price", PRICE, "--budget", 20 * EACH)
    assert Counter(trial["category"] for trial in exported()).keys() == {"first", "last"}


def test_replies_that_grow_dear_stop_the_run_within_a_round(server, crossed):
    server.in_turn(*[REPLY] * 5, completion(REPLY, usage={"completion_tokens": 700}))
    told = run(*crossed, "--price", PRICE, "--budget", "0.3", "--concurrency", "1").stderr
    assert len(server.bodies) == 6
    assert "replies cost more than those before them" in told
    server.in_turn(REPLY)
    run("run", "--resume", "r", "--budget", "100")
    assert len(server.bodies) == len(exported()) == 80


def test_a_budget_too_small_for_one_question_sends_nothing(server, crossed):
    assert "next question needs" in run(*crossed, "--price", PRICE, "--budget", "0.01").stderr
    assert not server.bodies


def test_each_model_is_charged_at_its_own_price(server, crossed):
    run(*crossed, "--price", "2,10", "--for", "large", "price=0,0")
    assert spent() == pytest.approx(40 * (30 * 2 + 7 * 10) / 1e6)


@pytest.mark.parametrize(
    "pricing", [{"prompt": "0.000002", "completion": "0.00001"}, {"input": 2, "output": 10}]
)
def test_a_price_that_the_server_lists_is_used(server, ask, pricing):
    server.listing = Raw(200, {"data": [{"id": "small", "pricing": pricing}]})
    run(*ask, "--budget", "1")
    assert spent() == pytest.approx((30 * 2 + 7 * 10) / 1e6)


@pytest.mark.parametrize("pricing", [None, {"prompt": "-1", "completion": "-1"}, "free"])
def test_a_budget_without_a_price_is_refused(server, ask, pricing):
    server.listing = Raw(200, {"data": [{"id": "small", "pricing": pricing}]})
    assert "--price IN,OUT" in refusal(*ask, "--budget", "1")
    assert not server.bodies


@pytest.mark.parametrize(
    "options",
    [
        *(["--price", price] for price in ("2", "a,b", "-1,2", "nan,1", "2,5,10")),
        *(["--price", "1,1", "--budget", budget] for budget in ("0", "nan", "inf")),
    ],
)
def test_a_bad_price_or_budget_is_refused(server, ask, options):
    assert options[-2].removeprefix("--") in refusal(*ask, *options)


def test_second_tries_retries_and_hidden_thinking_are_all_paid_for(server, ask):
    server.in_turn("Hm.", "Hm.", completion("Lima, 80%", usage={"total_tokens": 137}))
    run(*ask, "--price", PRICE)
    run("run", "--resume", "r", "--retry-unscored")
    assert fields(exported()[0], "confidence requests") == [80, "1"]
    assert spent() == pytest.approx((7 + 7 + 137 - 30) * 1000 / 1e6)


def test_a_server_that_counts_no_tokens_is_not_taken_to_be_free(server, crossed):
    server.reply = lambda body: Raw(200, completion(REPLY).body | {"usage": None})
    run(*crossed, "--price", "1000,1000", "--budget", "1")
    assert 0.5 < spent() <= 1
    assert len(server.bodies) < 80


@pytest.mark.parametrize(
    ("amount", "text"),
    [(0, "0.00"), (0.3, "0.30"), (0.000_123_4, "0.000123"), (0.126, "0.126"), (1234.5, "1,234.50")],
)
def test_a_small_amount_keeps_its_digits(amount, text):
    assert money(amount) == text
