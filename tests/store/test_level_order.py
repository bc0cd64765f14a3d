"""The order that a user gives to a column's levels, and whether an order is known."""

import re
from dataclasses import replace

import pandas as pd
import pytest

import metacog_core as mc
from metacog_core.analyses.catalogue import all_analyses
from metacog_core.domain.labels import MISSING, order_is_known, ordered
from metacog_core.domain.trials import Coding
from metacog_core.store.selection import Selection
from tests.support.tables import WITH_TWO_TASKS, random_trials, with_bets, with_two_choices

SCHOOLS = ("Primary school", "High school", "PhD")


def in_order(dataset, **orders):
    return replace(dataset, coding=Coding(level_orders=orders))


def with_levels(*levels):
    rows = [(level, right, 50 + 20 * right) for level in levels for right in (0, 1)]
    return mc.read(pd.DataFrame(rows, columns=["difficulty", "correct", "confidence"]))


def test_unlisted_levels_come_after_the_listed_and_the_missing_label_last():
    labels = ["b10", MISSING, "z", "b2", "a"]
    given = (MISSING, "z", "absent", "a")
    assert ordered(labels, "block", given) == ["z", "a", "b2", "b10", MISSING]


@pytest.mark.parametrize(
    ("given", "expected"),
    [(["zx", "zyx"], "zyx"), (["zy", "ba"], "zyba"), (["yx", "zy"], "zyx"), (["ba", "ab"], "ba")],
)
def test_the_orders_of_several_datasets_are_merged(given, expected):
    assert ordered(sorted(expected), "block", *map(tuple, given)) == list(expected)


@pytest.mark.parametrize(
    ("labels", "given", "is_known"),
    [
        (["10", "2", "-0.5", MISSING], [], True),
        (["Hard", "very_easy", "medium", ""], [], True),
        (["Level 10", "Level 2"], [], True),
        (["2 (tricky)", "1 (plain)"], [], True),
        (["PhD"], [], True),
        (SCHOOLS, [SCHOOLS], True),
        (SCHOOLS, [SCHOOLS[:2], SCHOOLS[1:]], True),
        (["1", "2"], [SCHOOLS], True),
        (SCHOOLS, [], False),
        (["easy", "hard", "fiendish"], [], False),
        (["hard", "advanced"], [], False),
        (["1", "2", "hard"], [], False),
        (["A2", "B1"], [], False),
        (["-5 dB", "-10 dB"], [], False),
        (["noise 0.5", "noise 0.25"], [], False),
        (SCHOOLS, [SCHOOLS[:2]], False),
        (SCHOOLS, [SCHOOLS, SCHOOLS[::-1]], False),
        (["a", "b", "c", "d"], [("a", "b"), ("c", "d")], False),
    ],
)
def test_whether_an_order_is_known(labels, given, is_known):
    assert order_is_known(labels, *given) is is_known


def test_a_new_order_of_the_same_trials_is_not_answered_from_the_cache():
    dataset = with_levels(*SCHOOLS)
    selections = [Selection([d]) for d in (dataset, in_order(dataset, difficulty=SCHOOLS))]
    tables = [mc.metrics(s, by="difficulty").table("pooled") for s in selections]
    assert [tuple(t["difficulty"].unique()) for t in tables] == [tuple(sorted(SCHOOLS)), SCHOOLS]
    assert [s.difficulty_order_is_known for s in selections] == [False, True]
    assert selections[0].identity != selections[1].identity


def test_a_level_that_another_dataset_adds_makes_the_order_unknown_until_it_is_filtered_out():
    both = Selection(
        [with_levels("PhD", "Nursery"), in_order(with_levels(*SCHOOLS), difficulty=SCHOOLS)]
    )
    assert both.levels("difficulty") == [*SCHOOLS, "Nursery"]
    assert not both.difficulty_order_is_known
    assert both.narrowed({"difficulty": SCHOOLS}).difficulty_order_is_known


@pytest.mark.parametrize("analysis", all_analyses(), ids=lambda analysis: analysis.name)
def test_an_order_gives_the_tables_and_figures_of_labels_that_sort_that_way(analysis):
    """Zeta, Beta and Mu in a given order must come out as A1, A2 and A3 do by themselves."""
    names = {"A1": "Zeta", "A2": "Beta", "A3": "Mu", "C1": "Late", "C2": "Early"}
    trials = random_trials(["A1", "A2", "A3"], items=9).replace({"2C": "C1", "4C": "C2"})
    trials = trials.assign(confidence_pre=trials["confidence"] // 2, category=trials["condition"])
    trials = with_bets(trials) if analysis.name == "bets" else trials
    trials = with_two_choices(trials) if analysis.name == "efficiency" else trials
    conditions = ("Late", "Early")
    named = in_order(
        mc.read(trials.replace(names)),
        agent=("Zeta", "Beta", "Mu"),
        condition=conditions,
        category=conditions,
    )

    def labels_in_turn(source):
        result = getattr(mc, analysis.name)(source, **WITH_TWO_TASKS.get(analysis.name, {}))
        texts = [result.table(name).to_csv() for name in result.tables]
        for table in (table for table in analysis.tables if table.chart):
            # Levels in a given order would be joined by lines, and the others would not.
            spec = mc.chart(result, table.name, join=False).to_dict(validate=False)
            (rows,) = spec["datasets"].values()
            rows.sort(key=lambda row: row["panel_order"])
            texts.append(str(spec))
        found = re.findall(rf"\b(?:{'|'.join([*names, *names.values()])})\b", " ".join(texts))
        return [names.get(label, label) for label in found]

    assert labels_in_turn(named) == labels_in_turn(trials) != []
