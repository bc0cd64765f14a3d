"""A run with enough unscored trials to bias it says so wherever it is shown."""

import pytest

import metacog_core as mc
from metacog_core.analyses.catalogue import SUMMARIES, command_name
from metacog_core.ui.shell.pages import ANALYSIS_OF_PAGE
from tests.conftest import run
from tests.support.pages import open_page, said
from tests.support.pinning import pin
from tests.support.tables import random_trials

# The recorded run has 300 trials, of which 176 are unscored.
RUN, WARNING = "Recorded SmolLM2 run", "Unscored trials may bias these results: 59% for"


@pytest.mark.parametrize("page", ANALYSIS_OF_PAGE)
def test_on_every_page(page):
    assert WARNING in said(open_page(page, data=RUN).markdown)


NEED_MORE = ("anova", "bets", "dunning_kruger", "efficiency", "split_half")


@pytest.mark.parametrize("name", [name for name in SUMMARIES if name not in NEED_MORE])
def test_in_every_command_that_one_run_supports(name):
    assert WARNING in run(command_name(name), RUN).stderr


def test_in_what_is_saved_and_pinned():
    assert WARNING in " ".join(mc.chart(mc.calibration(RUN)).to_dict()["title"]["text"])
    assert WARNING in run("metrics", RUN, "--format", "markdown").stdout
    pin(RUN, "A table", table="pooled")
    assert WARNING in said(open_page("present").markdown)
    assert WARNING in run("report").stdout


@pytest.mark.parametrize(("unscored", "is_warned"), [(7, False), (8, True)])
def test_one_model_among_others_is_warned_of_from_one_in_twenty(unscored, is_warned):
    # Each agent has 144 trials, and 7.2 of them are 5%.
    trials = random_trials().assign(reply="Some text")
    trials["confidence"] = trials["confidence"].mask(trials.index < unscored)
    assert ("may bias" in " ".join(mc.metrics(trials).notes())) == is_warned


@pytest.mark.parametrize(("readable", "is_advised"), [(4, True), (5, False)])
def test_a_model_that_mostly_ignores_the_format_gets_advice(server, ask, readable, is_advised):
    replies = iter(["Answer: Lima\nConfidence: 80%"] * readable + ["Lima!"] * 99)
    server.reply = lambda body: next(replies)
    assert ("structured replies" in run(*ask, "--repeats", "8").stderr) == is_advised
    assert ("structured replies" in said(open_page("runs").warning)) == is_advised
