"""Every table of every analysis has readable headers and carries its notes, wherever it goes."""

import io
import json
import re

import docx
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

import metacog_core as mc
from metacog_core.analyses.catalogue import all_analyses
from metacog_core.analyses.common.readable_columns import ReadableColumns
from metacog_core.analyses.common.readable_tables import readable_table
from metacog_core.table_formats.documents import DOCUMENTS
from metacog_core.table_formats.latex import to_latex
from tests.conftest import refusal, run
from tests.support.pages import labelled, open_page, ran, said
from tests.support.pinning import pin
from tests.support.shown_tables import (
    excel_sheet,
    from_markdown,
    html_of,
    shown_table,
    tables_in,
    texts_of,
    word_rows,
)
from tests.support.tables import WITH_TWO_TASKS, random_trials, two_tasks, with_bets

RUN, PENDING = "Recorded SmolLM2 run", "pending review"
# A is right on 3 of 4 at a mean of 70, and 2 of its 3 pairs are concordant. B is never wrong.
TRIALS = pd.DataFrame(
    {
        "agent": [*"AAAA", *"BB"],
        "correct": [1, 1, 1, 0, 1, 1],
        "confidence": [90, 80, 50, 60, 70, 75],
    }
)
POOLED = ["--table", "pooled", "--measures", "accuracy,confidence,auroc"]


def headers(table):
    return [column.full_header for column in table.columns]


def texts(table):
    return [[cell.text for cell in row] for row in table.rows]


@pytest.fixture(scope="module")
def every_table():
    data = with_bets(mc.simulate(participants=12, items=20))
    results = [getattr(mc, a.name)(data) for a in all_analyses() if a.name not in WITH_TWO_TASKS]
    results += [getattr(mc, name)(two_tasks(), **given) for name, given in WITH_TWO_TASKS.items()]
    results.append(mc.metrics(data, measures="all", by="condition"))
    return [(result, name) for result in results for name in result.tables]


@pytest.mark.slow
def test_no_column_lacks_a_header(every_table):
    for result, name in every_table:
        table = readable_table(result, name, most=5)
        assert not re.search("_|@", " ".join([*headers(table), table.title])), (
            name,
            headers(table),
        )
        assert all(column.header for column in table.columns)
        assert "simulated data" in table.general_note
        assert set(result.cautions(name)) <= set(table.notes)
        if not result.analysis.table(name).readable and result.analysis.name != "trial_list":
            columns = ReadableColumns(result, name, result.table(name), None)
            assert columns.undeclared == [], f"Add the columns of {name} to the glossary."


@pytest.mark.slow
def test_every_table_compiles_within_the_page_and_opens_in_word_and_excel(every_table, typeset):
    tables = [readable_table(result, name, most=8) for result, name in every_table]
    _, log = typeset("\\clearpage\n".join(map(to_latex, tables)))
    assert not re.search("Overfull|Float too large", log)
    for table in tables:
        first = table.columns[0].header
        assert first in [row[0] for row in word_rows(DOCUMENTS["word"].write(table))[:2]]
        assert first in [row[0] for row in excel_sheet(DOCUMENTS["excel"].write(table)).values][:2]


def test_headers_have_units_and_a_blank_has_its_reason():
    table = readable_table(mc.metrics(TRIALS, measures=["confidence", "auroc", "meta_i"]), "pooled")
    assert headers(table) == ["Agent", "Trials", "Confidence (%)", "AUROC", "Meta-I (bits)"]
    assert [row[:4] for row in texts(table)] == [
        ["A", "4", "70.0", "0.667"],
        ["B", "2", "72.5", "—"],
    ]
    marked = [cell for row in table.rows for cell in row if cell.footnotes]
    assert [(c.text, c.footnotes) for c in marked] == [("—", ("Blank: no incorrect answers.",))]


def test_each_row_has_the_digits_of_its_measure_and_one_interval():
    # Accuracies of 1/2 and 1, and mean ratings of 2 and 4. For one degree of freedom, t is 12.706.
    trials = pd.DataFrame(
        {"participant": [1, 1, 2, 2], "correct": [1, 0, 1, 1], "confidence": [1, 3, 4, 4]}
    )
    result = mc.metrics(mc.read(trials, scale=(1, 4)), measures=["accuracy", "confidence"], by=[])
    table = readable_table(result, "summary")
    assert headers(table) == ["Measure", "Participants", "M", "SD", "95% CI"]
    assert texts(table)[0][:4] == ["Accuracy", "2", "0.750", "0.354"]
    assert texts(table)[1][:4] == ["Confidence (1–4)", "2", "3.00", "1.41"]
    assert re.fullmatch(r"\[−?\d+\.\d\d, \d+\.\d\d\]", texts(table)[1][4])
    assert texts(readable_table(result, "summary", 1))[0][1:4] == ["2", "0.8", "0.4"]


@pytest.mark.parametrize("own", ["my_group", "measure", "n", "ci_low", "auroc", "p", "why_blank"])
@pytest.mark.slow
def test_a_users_column_keeps_its_name_and_labels(own):
    trials = random_trials().rename(columns={"condition": own})
    trials[own] = trials[own].map({"2C": "auroc", "4C": "split_half"})
    result = mc.metrics(trials, by=own, measures="auroc")
    for name in ("summary", "pooled"):
        first, *ours = readable_table(result, name).columns
        assert (first.header, first.is_symbol) == (own, False)
        assert [cell.text for cell in first.cells] == ["auroc", "split_half"]
        assert own not in [column.header for column in ours]
    assert own in headers(readable_table(mc.trial_list(trials), most=1))
    # If it is not grouped by, the product's column of that name is still put into words.
    summary = readable_table(mc.metrics(trials, measures="auroc"), "summary")
    assert headers(summary) == ["Agent", "Measure", "Participants", "M", "SD", "95% CI"]
    assert texts(summary)[0][1] == "AUROC"


def test_effects_and_contrasts_name_their_factors():
    trials = random_trials().rename(columns={"condition": "my:cue"})
    result = mc.anova(trials, measure="confidence", within=["my:cue", "correct"])
    effects = readable_table(result, "effects")
    assert [row[0] for row in texts(effects)] == ["my:cue", "Correctness", "my:cue × Correctness"]
    assert effects.title == "Group tests: Effects for Confidence (%)"
    contrasts = [row[:3] for row in texts(readable_table(result, "contrasts"))]
    assert ["Correctness", "Overall", "Incorrect − Correct"] in contrasts
    assert ["my:cue", "Correct", "2C − 4C"] in contrasts


def test_a_table_that_is_cut_says_so_and_still_counts_all_blanks():
    table = readable_table(mc.metrics(TRIALS, measures="auroc"), "pooled", most=1)
    assert len(table) == 1
    assert "the first 1 of 2 rows" in table.general_note
    assert "Blank in 1 row" in table.general_note


@pytest.mark.slow
def test_a_table_without_rows_is_saved_with_its_reason(typeset):
    table = readable_table(mc.scatter(random_trials(["A"])), "comparisons")
    assert len(table) == 0
    (page,), _ = typeset(to_latex(table))
    assert "nothing to compare" in " ".join(page.split())
    assert word_rows(DOCUMENTS["word"].write(table))[-1][0] == "Contrast"
    assert "nothing to compare" in str(list(excel_sheet(DOCUMENTS["excel"].write(table)).values))


@pytest.mark.parametrize(
    ("ratings", "shown"),
    [
        ([1, 0.75, 0.5], ["1.00", "0.75", "0.50"]),
        ([1, 0.9999991, 0.5], ["1", "0.9999991", "0.5"]),
    ],
)
def test_thresholds_are_not_rounded_into_each_other(ratings, shown):
    trials = mc.read(pd.DataFrame({"correct": [1, 0, 1], "confidence": ratings}), scale=(0, 1))
    table = readable_table(mc.calibration(trials), "risk_coverage", digits=1)
    assert [row[1] for row in texts(table)] == shown


def test_a_notebook_gets_readable_headers_and_a_terminal_the_column_names():
    result = mc.folded_x(random_trials())
    assert "Confidence (%)" in result._repr_html_()
    assert "Confidence (%)" not in repr(result)


@pytest.mark.parametrize("suffix", [".md", ".tex", ".docx", ".xlsx"])
def test_pending_review_reaches_every_file(suffix, tmp_path):
    out = tmp_path / f"t{suffix}"
    assert run("metrics", RUN, "--out", out).stdout == ""
    if suffix == ".docx":
        text = " ".join(p.text for p in docx.Document(io.BytesIO(out.read_bytes())).paragraphs)
    else:
        text = str(list(excel_sheet(out.read_bytes()).values)) if suffix == ".xlsx" else ""
    text = text or out.read_text(encoding="utf-8")
    assert PENDING in text
    assert "Left out of every measure: 176 unscored trials" in text
    assert "A real run of" in text


def test_out_and_digits(write, tmp_path):
    command = ["metrics", write(TRIALS), *POOLED, "--digits", "2"]
    run(*command, "--out", word := tmp_path / "t.DOCX")
    assert word_rows(word.read_bytes())[:2] == [
        ["Agent", "Trials", "Accuracy", "Confidence (%)", "AUROC"],
        ["A", "4", "0.75", "70.00", "0.67"],
    ]
    run(*command, "--out", excel := tmp_path / "t.xlsx")
    cell = excel_sheet(excel.read_bytes())["E2"]
    assert (cell.value, cell.number_format) == (pytest.approx(2 / 3, rel=1e-14), "#,##0.00")
    assert run(*command).stdout.splitlines()[1].split() == ["A", "4", "0.75", "70.00", "0.67"]
    assert "full precision" in run(*command, "--out", csv := tmp_path / "t.csv").stderr
    assert csv.read_text() == run("metrics", write(TRIALS), *POOLED, "--format", "csv").stdout
    run(*command, "--format", "markdown", "--out", text := tmp_path / "t.txt")
    assert texts_of(tables_in(from_markdown(text.read_text("utf-8")))[0])[0][-1] == "0.67"


def test_trials_are_exported_to_excel_unrounded(write, tmp_path):
    run("export", write(TRIALS.assign(confidence=61.23456)), "--out", out := tmp_path / "t.xlsx")
    header, first, *_ = excel_sheet(out.read_bytes()).values
    assert dict(zip(header, first, strict=True))["Confidence"] == 61.23456


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--out", "t.pdf"], "Name the file one of .csv, .json, .docx"),
        (["--out", "t"], "Name the file one of"),
        (["--out", "t.docx", "--format", "csv"], "Leave --format out"),
        (["--out", "table.csv"], "is an input of this command"),
        (["--out", "nowhere/t.xlsx"], "Cannot write"),
        (["--digits", "-1"], "--digits"),
    ],
)
def test_a_file_that_cannot_be_written(arguments, message, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = write(TRIALS).read_bytes()
    assert message in refusal("metrics", "table.csv", *arguments)
    assert (tmp_path / "table.csv").read_bytes() == before
    assert not list(tmp_path.glob("t.*"))


@pytest.mark.slow
def test_a_pinned_table_keeps_its_cautions():
    pin(RUN, "A table", table="pooled")
    pin(RUN, "The findings", "findings", "findings")
    assert '<div class="findings">' in html_of(open_page("pins"))
    for page in ("pins", "present"):
        app = open_page(page)
        assert "Confidence (%)" in shown_table(app)
        assert PENDING in said(app.markdown)
        assert "176 unscored trials" in said(app.caption)
    report = run("report").stdout
    assert "Confidence when correct (%)</th>" in report
    assert PENDING in report


def test_other_grids_and_lists_have_headers_in_words(write):
    def labels(grid):
        return [column.get("label") for column in json.loads(grid.proto.columns).values()]

    run("import", write(TRIALS.assign(my_note="x", response_time=1.5)), "--name", "d")
    assert {"Response time", "my_note"} <= set(labels(open_page("trials", data="d").dataframe[0]))
    assert run("datasets", "--format", "markdown").stdout.startswith("| Name | Trials | Agents |")

    def draw():
        import pandas as pd

        from metacog_core.ui.shell.widgets import grid

        names = ["pending_review", "unscored_rate", "auroc", "mean"]
        grid(pd.DataFrame([[1, 0.5, 0.5, "x"]], columns=names), own=["mean"])

    shown = labels(ran(AppTest.from_function(draw, default_timeout=60)).dataframe[0])
    assert shown[:4] == ["Pending review", "Share unscored", "AUROC", "mean"]


@pytest.mark.slow
def test_decimals_are_held_in_the_address_and_in_a_pin(write):
    run("import", write(TRIALS), "--name", "d")
    link = {"data": "d", "measure": "auroc", "metrics.table": "pooled", "resample": "false"}

    def auroc(app):
        return texts_of(tables_in(html_of(app))[0])[0][list(shown_table(app)).index("AUROC")]

    app = open_page("metrics", **link)
    assert auroc(app) == "0.667"
    app = ran(labelled(app.segmented_control, "Decimals of the estimates").set_value("1"))
    assert app.query_params["digits"] in ("1", ["1"])
    assert auroc(app) == "0.7"
    assert "no incorrect answers" in html_of(app)

    for button in range(len([one for one in app.button if one.label == "Pin it"])):
        app = ran([one for one in app.button if one.label == "Pin it"][button].click())
    assert auroc(open_page("pins")) == "0.7"
    assert ">0.7</td>" in run("report").stdout
    assert auroc(open_page("metrics", **link, digits="x")) == "0.667"
