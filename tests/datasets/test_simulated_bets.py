import pandas as pd
import pytest

import metacog_core as mc
from metacog_core.datasets.simulator import sample_of_bettors
from metacog_core.runtime.bundled_files import BETTORS_FILE
from tests.conftest import refusal, run, table


def test_bets_change_nothing_but_the_confidence():
    plain, betting = mc.simulate(), mc.simulate(penalties=(1, 3, 9), random_bets=0.5)
    stated = betting.assign(confidence=betting["stated_confidence"])
    pd.testing.assert_frame_equal(stated[plain.columns], plain)
    taken = betting["bet_1"] + betting["bet_3"] + betting["bet_9"]
    assert betting["confidence"].equals(taken.map({0: 25, 1: 62.5, 2: 82.5, 3: 95}))


@pytest.mark.parametrize(("aversion", "edges"), [(1, (50, 75)), (3, (75, 90))])
def test_an_agent_bets_strictly_above_the_break_even_point_that_it_feels(aversion, edges):
    trials = mc.simulate(penalties=[3, 1], loss_aversion=aversion)
    for column, edge in zip(("bet_1", "bet_3"), edges, strict=True):
        assert (trials["stated_confidence"] == edge).any()
        assert (trials[column] == (trials["stated_confidence"] > edge)).all()


def test_half_of_the_random_bets_go_against_the_stated_confidence():
    run("simulate", "--penalties", "1,3,9", "--random-bets", "0.4")
    found = table("bets", "Simulation", "--table", "stated")
    assert list(found["agreement"]) == pytest.approx([0.8] * 3, abs=0.02)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--penalties", "0"], "The penalties must be"),
        (["--penalties", "1,x"], "The penalties must be"),
        (["--random-bets", "0.5"], "need penalties"),
        (["--penalties", "1", "--random-bets", "2"], "The share of random bets is 2"),
        (["--penalties", "1", "--loss-aversion", "nan"], "The loss aversion is nan"),
    ],
)
def test_bad_settings_are_refused(options, cause):
    assert cause in refusal("simulate", *options)


def test_the_sample_of_bettors_is_what_the_simulator_makes():
    made = sample_of_bettors().to_csv(index=False, lineterminator="\n")
    assert BETTORS_FILE.read_text(encoding="utf-8") == made, "run: make sample"
