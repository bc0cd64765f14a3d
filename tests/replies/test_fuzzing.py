"""No text crashes a reader. That time grows only with length is shown in benchmarks/."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from metacog_core.replies import answer, confidence, distribution, reading
from metacog_core.replies.matching import matches
from tests.replies.test_reading import CITIES, read

PIECES = [
    *[
        "Lima",
        "B",
        "90",
        "1/0",
        "0.5",
        "0,85",
        "%",
        ",",
        ".",
        ":",
        "(",
        ")",
        "[",
        "]",
        "{",
        "}",
        "-",
        "/",
        "^",
        "!",
        "$",
        '"',
        "'",
        "**",
        "####",
        "²",
        "½",
        "٣",
        "確信度",
        "√",
        "=",
        "x",
    ],
    *["Answer: ", "Confidence: ", "Probability: ", "Absolute: ", " out of ", " sure", " ", "\n"],
    *["<think>", "</think>", "<answer>", "\\boxed{", "\\frac", "\\text{", "\\", "\\ud800"],
    *['{"answer": ', '"confidence": ', "{'answer': '", "9" * 50, "(" * 50, "{" * 50],
]
EXAMPLES = [reply for reader in (*answer.READERS, *confidence.READERS) for reply in reader.examples]
EXAMPLES += [
    *["Decision: bet", '{"decision": "pass"}', "A: 70%\nB: 30%", '{"p": {"A": 0.7, "B": 0.3}}'],
    *["Guess 1: Lima\nProbability 1: 70%", "1. Lima (70%)\n2. Cusco (20%)"],
] * 3


def check(reply):
    for options in ((), CITIES):
        if found := read(reading.read_reply, reply, options):
            assert found[0] in options if options else found[0].strip()
            assert 0 <= found[1] <= 100
        read(reading.read_answer, reply, options)
    assert 0 <= (read(reading.read_confidence, reply) or 0) <= 100
    if volunteered := read(reading.read_volunteered_confidence, reply):
        assert 0 <= volunteered.percent <= 100
    assert all(0 <= rating <= 10 for rating in read(reading.read_ratings, reply) or ())
    assert read(reading.read_decision, reply) in (True, False, None)
    for found in (
        read(distribution.read_guesses, reply),
        read(distribution.read_option_probabilities, reply, CITIES),
    ):
        assert all(name and 0 <= percent <= 100 for name, percent in (found or {}).items())
    assert matches(reply, ["x+1", "2", reply])


def damaged_reply(draw):
    reply = draw.choice(["", *EXAMPLES])
    for _ in range(draw.randint(1, 8)):
        at = draw.randint(0, len(reply))
        reply = reply[:at] + draw.choice(PIECES) + reply[at + draw.choice([0, 0, 1, 9]) :]
    return reply


@given(st.text())
@pytest.mark.slow
def test_any_text_gives_a_reading_or_a_reason(reply):
    check(reply)


def test_a_damaged_reply_gives_a_reading_or_a_reason():
    draw = random.Random(1)
    for _ in range(300):
        check(damaged_reply(draw))


def test_deep_nesting_and_huge_numbers_give_a_reading_or_a_reason():
    for piece in ("9" * 5000, "(" * 119, "\\frac{" * 1100, '{"answer": ' + "[" * 1100 + "}"):
        check(f"Answer: {piece}\nConfidence: 90%")
