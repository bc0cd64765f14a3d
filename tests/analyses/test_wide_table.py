"""The wide table of the metrics: its numbers, margins, order, bold type and footnotes."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import metacog_core as mc
from tests.analyses.test_any_table import ragged
from tests.conftest import refusal, table
from tests.support.tables import random_trials

PUBLISHED_NAMES = {"Humans": "Human", "GPT-4": "GPT", "ALL": "All"}


def readable(source, **options):
    result = mc.metrics(source, **options)
    return result.analysis.table("wide").readable(result, None)


def cells_of(shown):
    """Each cell by the labels of its row, and then the headers of its column."""
    labels = [column.cells for column in shown.columns if column.kind == "label"]
    return {
        (
            *(cells[row].text for cells in labels),
            *filter(None, [column.spanner, column.header]),
        ): cell
        for column in shown.columns[len(labels) :]
        for row, cell in enumerate(column.cells)
    }


def bold(shown):
    return {place for place, cell in cells_of(shown).items() if cell.is_bold}


def scores(**correct_of_ten):
    """Ten trials at 70% confidence for each agent_condition, with so many correct."""
    rows = [
        (*name.split("_"), item, int(item < correct), 70)
        for name, correct in correct_of_ten.items()
        for item in range(10)
    ]
    trials = pd.DataFrame(rows, columns=["agent", "condition", "item", "correct", "confidence"])
    return mc.read(trials, scale=(0, 100))


@pytest.mark.parametrize(
    ("file", "measure", "header", "columns", "totals"),
    [
        ("accuracy", "accuracy", "Accuracy", "mean_al sd_al", "none"),
        ("confidence", "confidence", "Confidence (%)", "mean_al sd_al", "none"),
        ("auroc", "auroc", "AUROC", "AUC_mean AUC_sd", "stacked"),
        ("meta_i_max", "meta_i_max", "Meta-I (best cutoff, bits)", "mI_mean mI_sd", "pooled"),
        (
            "meta_i_max",
            "meta_i2r_max",
            "Relative meta-I (best cutoff)",
            "mIr2_mean mIr2_sd",
            "pooled",
        ),
    ],
)
@pytest.mark.parametrize("across", [None, "agent", "condition"])
@pytest.mark.slow
def test_one_view_holds_a_published_table_with_its_all_rows(
    study, file, measure, header, columns, totals, across
):
    published = pd.read_csv(study.parent / f"published/summary_{file}.csv").replace(PUBLISHED_NAMES)
    shown = readable(
        study, by=["agent", "condition"], across=across, measures=measure, totals=totals
    )
    cells = cells_of(shown)
    # With conditions across, a further row joins the two agents.
    assert len(cells) == len(published) + 4 * (across == "condition" and totals != "none")
    for agent, condition, mean, sd in published[["Agent", "Cond", *columns.split()]].to_numpy():
        places = {
            None: (agent, condition, header),
            "agent": (condition, header, agent),
            "condition": (agent, header, condition),
        }
        cell = cells[places[across]]
        assert (cell.number, dict(cell.details)["SD"]) == pytest.approx((mean, sd), rel=1e-9)


def test_a_footnote_counts_the_participants_that_a_mean_leaves_out(study):
    cells = cells_of(readable(study, by=["agent", "condition"], measures="auroc", totals="stacked"))
    # The authors' table has n = 81, 81, 84 and 246.
    (note,) = cells["Human", "2C", "AUROC"].footnotes
    assert "6 of 87 in Human · 2C, 6 of 87 in Human · 4C, 3 of 87 in Human · OP" in note
    assert "15 of 261 in Human · All" in note
    assert cells["Human", "2C", "AUROC"].text == "0.703 (0.136)"
    assert cells["GPT", "2C", "AUROC"].footnotes == ()


def test_the_command_gives_a_column_for_each_measure_and_level(write):
    trials = random_trials(["A", "B", "C"])
    options = ["--table", "wide", "--measures", "accuracy,confidence", "--across", "condition"]
    found = table("metrics", write(trials), *options).set_index("agent")
    assert list(found) == ["accuracy@2C", "accuracy@4C", "confidence@2C", "confidence@4C"]
    expected = trials.pivot_table(["correct", "confidence"], "agent", "condition")
    np.testing.assert_allclose(found, expected[["correct", "confidence"]])
    assert list(table("metrics", write(trials), *options[:4])) == [
        "agent",
        "accuracy",
        "confidence",
    ]


def test_intervals_of_the_body_and_of_each_margin_are_over_participants():
    trials = random_trials()
    cells = cells_of(readable(trials, across="condition", measures="accuracy", cells="ci"))
    for agent in ("A", "All"):
        for level in ("2C", "All"):
            own = trials if agent == "All" else trials[trials["agent"] == agent]
            own = own if level == "All" else own[own["condition"] == level]
            values = own.groupby(["agent", "participant"])["correct"].mean()
            expected = stats.ttest_1samp(values, 0).confidence_interval()
            found = [end for _, end in cells[agent, "Accuracy", level].details]
            assert found == pytest.approx(list(expected))


def test_stacked_values_get_no_interval():
    options = {"measures": "accuracy", "cells": "ci", "totals": "stacked"}
    cell = cells_of(readable(random_trials(), across="condition", **options))[
        "A", "Accuracy", "All"
    ]
    assert cell.details == ()
    assert "counts several times" in cell.footnotes[0]


@pytest.mark.parametrize("across", [None, "agent", "condition"])
def test_bold_marks_the_best_agent_of_each_condition(across):
    data = scores(A_x=9, A_y=3, B_x=6, B_y=5)
    shown = readable(data, by=["agent", "condition"], across=across, measures="accuracy")
    assert {frozenset(place) - {"Accuracy"} for place in bold(shown)} == {
        frozenset(best) for best in (("A", "x"), ("B", "y"), ("A", "All"))
    }


def test_bold_follows_the_direction_of_each_measure_and_covers_ties():
    measures = ["accuracy", "overconfidence", "ece", "uncertainty"]
    assert bold(readable(scores(A_x=10, B_x=10, C_x=6, D_x=1), measures=measures)) == {
        ("A", "Accuracy"),
        ("B", "Accuracy"),
        ("C", "Overconfidence"),
        ("C", "Calibration error (ECE)"),
    }
    assert not bold(readable(scores(A_x=5), measures=measures))


@pytest.mark.parametrize(
    ("sort", "expected"),
    [
        # Confidence minus accuracy is −0.3 and +0.3 for A, +0.1 and +0.2 for B, 0 and +0.4 for C.
        ("overconfidence", "BCA"),
        ("overconfidence@All", "ABC"),
        ("overconfidence@x", "CBA"),
        ("accuracy@y", "BAC"),
    ],
)
def test_rows_are_sorted_best_first(sort, expected):
    data = scores(A_x=10, A_y=4, B_x=6, B_y=5, C_x=7, C_y=3)
    assert (
        "".join(mc.metrics(data, across="condition", sort=sort).table("wide")["agent"]) == expected
    )
    labels = readable(data, across="condition", sort=sort).columns[0].cells
    assert [cell.text for cell in labels] == [*expected, "All"]


def test_blanks_come_last_and_say_why():
    options = {"across": "condition", "measures": "confidence_incorrect"}
    data = scores(A_x=10, B_x=5, B_y=5)
    cells = cells_of(readable(data, **options))
    assert cells["A", "Confidence when incorrect (%)", "x"].footnotes == (
        "Blank: no incorrect answers.",
    )
    assert cells["A", "Confidence when incorrect (%)", "y"].footnotes == ("There are no trials.",)
    found = mc.metrics(data, sort="confidence_incorrect", **options).table("wide", reasons=True)
    assert list(found["agent"]) == ["B", "A"]
    assert (
        found.loc[1, "why_blank"] == "y (no trials); confidence_incorrect@x (no incorrect answers)"
    )


def test_a_level_called_all_stays_apart_from_the_total():
    cells = cells_of(readable(scores(A_All=2, A_some=6), by="condition", measures="accuracy"))
    assert {place[0]: cell.number for place, cell in cells.items()} == pytest.approx(
        {"All": 0.2, "some": 0.6, "All (2)": 0.4}
    )


def test_there_is_no_total_over_copies_of_the_same_trials():
    trials = random_trials().assign(second=lambda rows: 100 - rows["confidence"])
    step = {"do": "stack", "columns": ["confidence", "second"], "into": "method"}
    shown = readable(mc.prepare(trials, steps=[step]), across="method", measures="accuracy")
    assert [column.header for column in shown.columns] == ["Agent", "confidence", "second"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--sort gamma", "not among its measures"),
        ("--sort ece@2C", "Put a column across"),
        ("--sort ece@3C --across condition", "“2C”, “4C”, “All”"),
        ("--across colour", "There is no column “colour”"),
    ],
)
def test_a_layout_that_cannot_be_made_is_refused(write, options, words):
    assert words in refusal("metrics", write(random_trials()), "--table", "wide", *options.split())


@pytest.mark.parametrize("seed", range(25))
@pytest.mark.slow
def test_on_ragged_data_cells_match_the_summary_and_every_blank_has_a_footnote(seed):
    rng = np.random.default_rng(seed)
    data = mc.read(ragged(rng), scale=(0, 20))
    *by, across = rng.permutation([c for c in data.database.columns if c != "confidence"])[
        :3
    ].tolist()
    options = {"by": by, "across": across if seed % 3 else None, "measures": ["auroc", "ece"]}
    layout = {"cells": ["sd", "ci"][seed % 2], "totals": ["pooled", "stacked"][seed // 2 % 2]}
    cells = cells_of(readable(data, sort="auroc", **options, **layout)).items()
    assert all(cell.footnotes for _, cell in cells if cell.number is None)
    body = [
        c.number for place, c in cells if not {"All", "n"} & set(place) and c.number is not None
    ]
    assert sorted(body) == sorted(mc.metrics(data, **options).table()["mean"].dropna())
