"""Reading a probability for each option or guess."""

import pytest

from metacog_core.replies.distribution import read_guesses, read_option_probabilities
from metacog_core.replies.unreadable import UnreadableReplyError

CITIES = ["Oslo", "Lima", "Rome"]


@pytest.mark.parametrize(
    "reply",
    [
        "A: 10%\nB: 70%\nC: 20%",
        "B: 70\nC: 20\nA: 10",
        "A: 0.1, B: 0.7, C: 0.2",
        "A: 10% B: 70% C: 20%",
        "A: <10>%\nB: <70>%\nC: <20>%",
        "- **A. Oslo**: 10%\n- **B. Lima**: 70%\n- **C. Rome**: 20%",
        "A) Oslo (10%)\nB) Lima (70%)\nC) Rome (20%)",
        "A. 10%\nB. 70%\nC. 20%",
        "Oslo - 10%\nLima - 70%\nRome - 20%\nTotal: 100%",
        "P(A) = 0.1\nP(B) = 0.7\nP(C) = 0.2",
        "| Option | City | P |\n|---|---|---|\n| A | Oslo | 10% |\n| B | Lima | 70% |\n|C|20%|",
        "A: 10% (in Norway)\nB: 70% (I recall it)\nC: 20% (in Italy)",
        '{"reasoning": "A: 90%", "probabilities": {"A": 10, "B": 70, "C": 20}}',
        "{'A': 0.1, 'B': 0.7, 'C': 0.2}",
        "<think>A: 90%\nB: 5%\nC: 5%</think>A: 10%\nB: 70%\nC: 20%",
        "A: 40%\nB: 40%\nC: 20%\nBut Oslo is in Norway. Final:\nA: 10%\nB: 70%\nC: 20%",
        "Ａ：１０％\nＢ：７０％\nＣ：２０％",
    ],
)
def test_the_layouts_of_a_probability_for_each_option(reply):
    assert read_option_probabilities(reply, CITIES) == {"Oslo": 10, "Lima": 70, "Rome": 20}


@pytest.mark.parametrize(
    ("reply", "percents"),
    [
        ("A: 0\nB: 1\nC: 0", [0, 100, 0]),
        ("A: 1\nB: 98\nC: 1", [1, 98, 1]),
        ("A: 0.5\nB: 99\nC: 0.5", [0.5, 99, 0.5]),
        ("A: 0.5%\nB: 99.5%\nC: 0", [0.5, 99.5, 0]),
        ("A: 90%\nB: 80%\nC: 30%", [90, 80, 30]),
        ("B: 60%\nC: 40%", [0, 60, 40]),
    ],
)
def test_the_scale_is_settled_for_the_whole_reply(reply, percents):
    assert list(read_option_probabilities(reply, CITIES).values()) == percents


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("A: <number>%\nB: <number>%\nC: <number>%", "no readable probabilities"),
        ("B", "no readable probabilities"),
        ("B: 70%", "no probability for some"),
        ("A. Lima: 70%\nB. Oslo: 10%\nC. Rome: 20%", "no probability for some"),
        ("A: 0%\nB: 0%\nC: 0%", "probability of 0"),
        ("A: 0.2\nB: 80%\nC: 0", "fractions or percentages"),
        ("A: 0.2\nB: 80\nC: 0", "fractions or percentages"),
        ("A: 10\nB: 170\nC: 20", "outside 0–100"),
        ("A: -10%\nB: 90%\nC: 20%", "outside 0–100"),
        ("A: 10%\nB: 70%\nC: 20%\nB: 30%", "more than one probability"),
        ("A: 100%\nB: 10% or 20%\nC: 0%", "no probability for some"),
        ("A: 100%\nB: high\nC: 0%", "no probability for some"),
        ("I cannot answer that.", "refusal"),
    ],
)
def test_options_that_could_be_read_in_two_ways_are_not_read(reply, reason):
    with pytest.raises(UnreadableReplyError, match=reason):
        read_option_probabilities(reply, CITIES)


def test_options_that_are_numbers_are_not_taken_for_probabilities():
    options = ["25%", "75%"]
    with pytest.raises(UnreadableReplyError):
        read_option_probabilities("A. 25%\nB. 75%", options)
    assert read_option_probabilities("A. 25%: 90%\nB. 75%: 10%", options) == {"25%": 90, "75%": 10}
    working = "A. 51\nB. 41\n17 times 3 is 51.\nA: 90%\nB: 10%"
    assert read_option_probabilities(working, ["51", "41"]) == {"51": 90, "41": 10}


@pytest.mark.parametrize(
    "reply",
    [
        "Guess 1: Lima\nProbability 1: 70%\nGuess 2: Cusco\nProbability 2: 20%",
        "G1: Lima\nP1: 0.7\n\nG2: Cusco\nP2: 0.2",
        "G1: Lima P1: 70%\nG2: Cusco P2: 20%",
        "**Guess 1:** Lima.\n**Probability:** 70%\n**Guess 2:** Cusco\n**Probability:** 20%",
        "Guess 1: Lima (70%)\nGuess 2: Cusco (20%)",
        "My answer: a city.\nGuess 1: Lima\nProbability 1: 70\nGuess 2: Cusco\nProbability 2: 20",
        "My guesses are these.\n1. Lima: 70%\n2. Cusco: 20%",
        "G1: Lima\nP1: 70%\nG2: Cusco\nP2: 20%\nG3: lima\nP3: 70%\nG4:\nP4: 0%",
        '{"guess_1": "Lima", "probability_1": 70, "guess_2": "Cusco", "probability_2": 20}',
        '[{"guess": "Lima", "probability": 0.7}, {"guess": "Cusco", "probability": 0.2}]',
        "候補1: Lima\n確率1: 70%\n候補2: Cusco\n確率2: 20%",
    ],
)
def test_the_layouts_of_guesses(reply):
    assert list(read_guesses(reply).items()) == [("Lima", 70), ("Cusco", 20)]


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("Lima", "no readable probabilities"),
        ("Half of the faces are even.\nChance of an even face: 50%", "no readable probabilities"),
        ("Guess 1: Apollo (11)", "without a readable probability"),
        ("G1: Lima\nP1: 30%\nG2: Cusco", "without a readable probability"),
        ("G1: Lima\nP1: 30%\nP2: 60%", "without its guess"),
        ("Guess 1: <a short answer>\nProbability 1: 70%", "no answer"),
        ("G1: Lima\nP1: 1\nG2: Cusco\nP2: 0", "fractions or percentages"),
        ("G1: Lima\nP1: 60%\nG2: lima\nP2: 20%", "more than one probability"),
        ("G1: Lima\nP1: 60%\nG1: Cusco\nP1: 60%", "more than one list"),
    ],
)
def test_guesses_that_could_be_read_in_two_ways_are_not_read(reply, reason):
    with pytest.raises(UnreadableReplyError, match=reason):
        read_guesses(reply)


def test_a_whole_number_is_a_percentage_where_the_schema_asked_for_one():
    reply = '{"guess_1": "Lima", "probability_1": 1}'
    assert read_guesses(reply, is_enforced=True) == {"Lima": 1}
