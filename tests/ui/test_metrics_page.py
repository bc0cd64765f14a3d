"""What the Metrics page opens on, and what its controls and addresses ask for."""

import re
import shlex
from urllib.parse import parse_qs

import pandas as pd
import pytest

from tests.conftest import ROOT, run, table
from tests.support.pages import labelled, open_page, ran, said
from tests.support.shown_tables import html_of, shown_table, tables_in, texts_of
from tests.support.tables import random_trials


def command_of(app):
    """The arguments of the command that the page offers for its table."""
    (command,) = (c.value for c in app.code if re.match("metacog .*--format csv", c.value))
    return shlex.split(command.replace("--format csv", ""))[1:]


def numbers(app):
    return table(*command_of(app))


def test_it_opens_on_a_wide_table_with_one_measure_for_each_question():
    app = open_page("metrics")
    usual = ["auroc", "accuracy", "overconfidence", "meta_i2r_max", "ece"]
    assert list(numbers(app)) == ["agent", "condition", *usual]
    ran(labelled(app.pills, "How efficient?").select("m_ratio"))
    assert "m_ratio" in numbers(app)


def test_many_models_on_several_benchmarks_are_one_compact_table(write):
    trials = random_trials([f"model {n}" for n in range(11)], participants=1, items=40)
    run("import", write(trials.assign(category="set " + (trials["item"] % 5).astype(str))))
    app = open_page("metrics", measure="ece", by=["agent", "category"])
    assert list(numbers(app)) == ["agent", *(f"ece@set {n}" for n in range(5))]
    assert shown_table(app).shape == (11 + 1, 1 + 5 + 1)

    ran(labelled(app.selectbox, "Sort by").select("ece@set 3"))
    assert numbers(app)["ece@set 3"].is_monotonic_increasing
    ran(labelled(app.selectbox, "Across").select("(measures)"))
    assert len(numbers(app)) == 55
    # One run has no SD, so its cells have intervals over items where there is room for them.
    assert "[" in texts_of(tables_in(html_of(app))[0])[0][2]


def test_the_leaderboard_ranks_agents_on_all_their_trials(write):
    run("import", write(random_trials(["A", "B", "C"])))
    app = open_page("metrics", measure="ece", **{"metrics.table": "leaderboard"})
    board = numbers(app)
    assert (list(board["rank"]), set(board["measure"])) == ([1, 2, 3], {"ece"})
    assert "No agent is clearly best" in said(app.markdown)


def test_the_addresses_in_the_manual_give_the_published_means(study):
    run("import", study)
    addresses = re.findall(
        r"`/metrics\?(across=.*?)`", (ROOT / "docs/papers.md").read_text("utf-8")
    )
    found = pd.concat(
        [numbers(open_page("metrics", **parse_qs(a))).set_index("condition") for a in addresses],
        axis=1,
    )
    assert len(found.columns) == 2 * 7
    published = pd.read_csv(study.parent / "published/summary_meta_i_max.csv", index_col=[0, 1])
    for condition in ("2C", "4C", "OP"):
        expected = published.loc[("Human", condition), "mIr2_mean"]
        assert found.loc[condition, "meta_i2r_max@Human"] == pytest.approx(expected)


@pytest.mark.parametrize("page", ["overview", "metrics"])
def test_the_items_of_single_runs_are_resampled_unasked(page, write):
    run("import", write(random_trials().assign(participant="run 1")), "--name", "once")
    assert labelled(open_page(page, data="once").toggle, "Resample items too").value
    assert not labelled(open_page(page, data="Simulated sample").toggle, "Resample items too").value
