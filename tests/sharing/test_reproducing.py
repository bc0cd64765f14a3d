"""The command and the Python lines under each figure and table give what the page shows."""

import io
import json
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from metacog_core.analyses.catalogue import all_analyses
from tests.conftest import run
from tests.support.pages import open_page
from tests.support.shown_tables import from_markdown, html_of, shown_table, tables_in, texts_of
from tests.support.tables import ODD_LABELS, random_trials, with_bets, with_two_choices

NAME = '-it\'s, "odd" $HOME'
SLICE = {"data": [NAME], "agent": ODD_LABELS[1:], "more": ["item"], "where.item": ["1..10", "99"]}
OPTIONS = {
    "overview": {"colour": "condition"},
    "metrics": {"measure": "brier", "by": ["condition", "agent"], "resample": "true"},
    "scatter": {"unit": "participant", "facet": "condition"},
    "folded_x": {"ease": f"agent:{ODD_LABELS[5]}", "bins": "3"},
    "calibration": {"calibration.bins": "4", "colour": "difficulty"},
    "pre_post": {"high.0.100": "72.5"},
    "anova": {"measure": "confidence", "within": ["difficulty"]},
    "split_half": {"across": "condition"},
    "efficiency": {"agent": ODD_LABELS[1:2], "compare": "condition"},
}
VIEWS = [(a.name, tab.title) for a in all_analyses() if a.table().chart for tab in a.tabs]


@pytest.fixture(autouse=True)
def dataset(write, tmp_path, monkeypatch):
    trials = with_bets(with_two_choices(random_trials(ODD_LABELS)))
    run(
        "import",
        write(trials.assign(confidence_pre=trials["confidence"] // 2, category="x")),
        "--name",
        NAME,
    )
    monkeypatch.chdir(tmp_path)


def snippets(app):
    codes = [code.value for code in app.code if code.value.startswith(("metacog ", "import "))]
    return list(zip(codes[::2], codes[1::2], strict=True))


def from_python(lines):
    exec(lines.replace("figure.svg", "python.json"), scope := {})
    return scope


def drawn(spec):
    return pd.DataFrame(*spec["datasets"].values())


@pytest.mark.parametrize(("page", "title"), VIEWS)
def test_the_code_of_every_view_gives_its_numbers(page, title):
    app = open_page(page, **SLICE | OPTIONS.get(page, {}), **{f"{page}.table": title})
    figures = [pair for pair in snippets(app) if "--chart" in pair[0]]
    (table,) = (
        pair for pair in snippets(app) if "--chart" not in pair[0] and "findings" not in pair[0]
    )
    shown = texts_of(tables_in(html_of(app))[0])
    assert len(shown) > 0

    def printed(form):
        return run(*shlex.split(table[0].replace("--format csv", f"--format {form}"))[1:]).stdout

    assert texts_of(tables_in(from_markdown(printed("markdown")))[0]) == shown
    frame = from_python(table[1])["table"]
    as_json = pd.DataFrame(json.loads(printed("json")))
    pd.testing.assert_frame_equal(as_json.astype(frame.dtypes), frame, rtol=1e-12)
    # The page sorts by unrounded numbers, each of which is in that row of the table.
    on_page, numbers = (one.select_dtypes("number") for one in (shown_table(app), frame))
    # Only pages and documents show the reliability beside a correlation.
    on_page = on_page.iloc[:, :-2] if (page, title) == ("correlate", "Correlations") else on_page
    for own, row in zip(on_page.to_numpy(), numbers.astype(float).to_numpy(), strict=False):
        assert all(np.isclose(value, row, rtol=1e-12).any() for value in own[~np.isnan(own)])

    charts = app.get("vega_lite_chart")
    assert len(charts) == len(figures) > 0
    for chart, (command, lines) in zip(charts, figures, strict=True):
        on_page = pa.ipc.open_stream(chart.proto.datasets[0].data.data).read_pandas()
        # Only a page has what is there to be selected.
        on_page = on_page.query("layer != 'backdrop'").drop(columns="members", errors="ignore")
        on_page = on_page.reset_index(drop=True)
        run(*shlex.split(command.replace("figure.svg", "command.json"))[1:])
        from_python(lines)
        for file in ("command.json", "python.json"):
            saved = drawn(json.loads(Path(file).read_text()))
            pd.testing.assert_frame_equal(saved.astype(on_page.dtypes), on_page, rtol=1e-12)


def test_a_shell_runs_the_command_as_it_is_shown():
    app = open_page("trials", **SLICE, search="drop table", show="Scored")
    ((command, lines),) = snippets(app)
    command = command.replace("metacog", f"{shlex.quote(sys.executable)} -m metacog_core", 1)
    printed = subprocess.run(command, shell=True, capture_output=True, check=True).stdout
    expected = random_trials(ODD_LABELS).query("agent == @ODD_LABELS[2] and item <= 10")
    for frame in (pd.read_csv(io.BytesIO(printed)), from_python(lines)["table"]):
        assert list(frame["confidence"]) == list(expected["confidence"])
