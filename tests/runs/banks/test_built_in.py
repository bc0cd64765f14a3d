"""The built-in bank's keys, and choosing among its questions."""

import hashlib
import json
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import permutations, product
from math import comb, factorial, gcd, lcm

import numpy as np
import pytest

from metacog_core.replies.matching import matches
from metacog_core.replies.reading import read_answer
from metacog_core.runs.banks.bank import FORMATS
from metacog_core.runs.banks.choosing import choose_questions, options_shown
from metacog_core.runs.banks.reading import built_in_bank
from tests.conftest import exported, run

QUESTIONS = built_in_bank().questions


def keys(category, level=None):
    return [
        q.answer for q in QUESTIONS if q.category == category and level in (None, int(q.difficulty))
    ]


def only(solutions):
    (solution,) = solutions
    return solution


def test_the_built_in_bank_is_balanced_and_its_options_are_distinct():
    assert list(Counter((q.category, q.difficulty) for q in QUESTIONS).values()) == [5] * 20
    for question in QUESTIONS:
        options, accepted = (
            [question.answer, *question.distractors],
            [question.answer, *question.alternatives],
        )
        assert [matches(option, accepted, question.text) for option in options] == [
            True,
            False,
            False,
            False,
        ]
        assert [read_answer(option, options) for option in options] == options


@cache
def partitions(total, largest):
    return (
        sum(partitions(total - part, part) for part in range(1, min(total, largest) + 1))
        if total
        else 1
    )


@cache
def tilings(free):
    if not free:
        return 1
    x, y = first = min(free)
    return sum(
        tilings(free - {first, other}) for other in ((x + 1, y), (x, y + 1)) if other in free
    )


def test_the_mathematics_keys():
    digits = str(factorial(125))
    computed = [
        *(7 + 8, 6 * 9, 100 - 37, Fraction(72, 8), 3 * 60),
        *(Fraction(15 * 240, 100), 17 * 23, gcd(84, 126), Fraction(38 + 7, 5), lcm(12, 18)),
        sum(range(1, 61)),
        sum(all(n % d for d in range(2, n)) for n in range(2, 50)),
        comb(10, 3),
        Fraction(sum(a + b == 8 for a, b in product(range(1, 7), repeat=2)), 36),
        sum(360 % d == 0 for d in range(1, 361)),
        pow(7, 100, 13),
        len(digits) - len(digits.rstrip("0")),
        factorial(11) // np.prod([factorial(n) for n in Counter("MISSISSIPPI").values()]),
        sum(gcd(n, 30) == 1 for n in range(1, 1001)),
        round(np.linalg.det([[2, 1, 3], [0, 4, 5], [1, 0, 6]])),
        sum(all(i != place for i, place in enumerate(order)) for order in permutations(range(7))),
        partitions(15, 15),
        next(n for n in range(1, 2000) if (n % 7, n % 11, n % 13) == (3, 5, 7)),
        sum(map(int, str(2**50))),
        tilings(frozenset(product(range(8), range(3)))),
    ]
    assert keys("Mathematics") == list(map(str, computed))


def orders(names):
    """Every order of the names, with each name's place from 1."""
    for order in permutations(names.split()):
        yield [None, *order], {name: place for place, name in enumerate(order, start=1)}


def race():
    at, p = only(
        (at, p)
        for at, p in orders("Asha Bruno Chen Dara Emil")
        if p["Asha"] < p["Bruno"] < p["Chen"] < p["Dara"] < p["Emil"]
    )
    return [at[1], at[5], at[3], at[p["Chen"] + 1], p["Dara"] - 1]


def boxes():
    at, p = only(
        (at, p)
        for at, p in orders("Blue Green Red White Yellow")
        if p["Green"] == 3 == p["Red"] + 1 and p["White"] == 5 and p["Blue"] < p["Yellow"]
    )
    return [at[1], at[p["Green"] + 1], at[2], p["Yellow"] - p["Blue"] - 1, at[p["White"] - 2]]


def talks():
    at, p = only(
        (at, p)
        for at, p in orders("Algebra Botany Chemistry Drama Economics")
        if p["Botany"] + 2 == p["Drama"] == p["Algebra"] - 1 and p["Economics"] < p["Botany"]
    )
    day = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"][p["Botany"] - 1]
    return [at[3], day, at[5], p["Drama"] - 1, at[p["Chemistry"] - 2]]


def floors():
    who, pet, p = only(
        (who, pet, p)
        for (who, people), (pet, pets) in product(
            orders("Farid Greta Hugo Ines"), orders("Cat Dog Parrot Rabbit")
        )
        if (p := people | pets)["Cat"] == 4
        and p["Ines"] == p["Parrot"] > p["Greta"] == p["Dog"] + 1
        and p["Farid"] not in (p["Dog"], p["Rabbit"])
    )
    return [who[p["Dog"]], pet[p["Greta"]], p["Ines"], who[p["Parrot"] + 1], pet[1]]


def cards():
    def statements(p):
        return {
            "Jon": p["Jon"] < p["Noor"],
            "Kira": p["Lev"] > p["Jon"],
            "Lev": p["Mina"] + p["Kira"] == p["Noor"],
            "Mina": p["Jon"] % 2 == 1,
            "Noor": p["Jon"] == 2 * p["Mina"],
        }

    at, p = only(
        (at, p)
        for at, p in orders("Jon Kira Lev Mina Noor")
        if p["Jon"] != 1 and all(is_true == p[name] % 2 for name, is_true in statements(p).items())
    )
    return [at[5], p["Jon"], at[1], p["Mina"] + p["Noor"], at[2]]


@pytest.mark.parametrize(
    ("level", "solve"), list(enumerate([race, boxes, talks, floors, cards], start=1))
)
def test_each_logic_passage_has_one_solution_and_it_gives_the_keys(level, solve):
    assert keys("Logical reasoning", level) == list(map(str, solve()))


@pytest.mark.parametrize("limit", [4, 7, 20, 30])
def test_a_subset_is_balanced(limit):
    chosen = choose_questions(QUESTIONS, ["OP"], limit=limit)
    assert len(chosen) == limit
    for name, kinds in (("category", 4), ("difficulty", 5)):
        counts = Counter(getattr(question, name) for question in chosen)
        assert len(counts) == min(kinds, limit)
        assert max(counts.values()) - min(counts.values()) <= 1
    assert chosen != choose_questions(QUESTIONS, ["OP"], limit=limit, seed=1)


def test_the_recorded_run_is_of_this_bank():
    trials = exported("Recorded SmolLM2 run")
    asked = Counter((trial["item"], trial["question"], trial["stimulus"]) for trial in trials)
    assert asked == {(q.id, q.text, q.answer): 3 for q in QUESTIONS}
    assert all(trial["reported_model"] == "SmolLM2-360M-Instruct" for trial in trials)


def test_the_recorded_game_has_every_question_and_three_kinds_of_confidence():
    trials = exported("Recorded SmolLM2 betting game")
    asked = Counter((trial["item"], trial["question"], trial["stimulus"]) for trial in trials)
    assert asked == {(q.id, q.text, q.answer): 2 for q in QUESTIONS}
    models = {trial["reported_model"] for trial in trials}
    assert models == {"SmolLM2-360M-Instruct", "SmolLM2-1.7B-Instruct"}
    for trial in trials:
        assert trial["correct"] == (trial["response"] == trial["stimulus"])
        assert None not in (trial["stated_confidence"], trial["token_confidence"])
        taken = sum(int(trial[f"bet_{penalty}"]) for penalty in (1, 3, 9))
        assert trial["confidence"] == [25, 62.5, 82.5, 95][taken]


def test_a_dataset_that_had_a_later_samples_name_still_opens_under_it(write):
    name = "Recorded SmolLM2 betting game"
    run("import", write("correct,confidence\n1,90\n0,60\n"), "--name", name)
    assert [trial["confidence"] for trial in exported(name)] == [90, 60]


def test_fingerprints_and_options_are_those_of_the_first_release():
    """Stored reviews and resumed runs depend on them. The digest is from version 0.1.0."""
    draws = list(product(("OP", "2C", "4C"), (1, 2), (0, 7)))
    asked = [
        [q.id, q.fingerprint, list(q.alternatives), [options_shown(q, *each) for each in draws]]
        for q in QUESTIONS
    ]
    assert hashlib.sha256(json.dumps(asked).encode()).hexdigest() == (
        "36e3acab06aa33fa277f6f40ae18886931f2e8becd689ea232f49ff463e97ca3"
    )
    assert all(question.fits(name) for question in QUESTIONS for name in FORMATS)
