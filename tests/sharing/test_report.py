"""The report's contents. test_browser_sharing.py opens it."""

import base64
import hashlib
import io
import re
from html import unescape
from importlib import metadata

import pandas as pd

from metacog_core.sharing.pins import Pins
from metacog_core.sharing.report import html_page
from metacog_core.store.workspace import Workspace
from tests.conftest import refusal, run
from tests.support.pages import labelled, open_page, ran
from tests.support.pinning import pin
from tests.support.tables import random_trials


def text_of(*arguments):
    html = run("report", *arguments).stdout
    return unescape(re.sub(r"<script.*?</script>|base64,[^\"]*", "", html, flags=re.S))


def headings(text):
    return re.findall(r"<h2[^>]*>(.*?)</h2>", text)


def test_without_pins_it_has_every_analysis_that_the_data_supports(study):
    text = text_of(study)
    assert headings(text) == [
        *("Findings", "Overview", "Metrics", "Leaderboard", "Confidence and accuracy"),
        *("Folded X", "Calibration"),
        *("Group tests: Accuracy", "Group tests: AUROC", "t tests: AUROC", "Correlations"),
        *("Regression", "Reliability", "Dunning–Kruger"),
        *("Not included", "Methods", "Data", "References"),
    ]
    # published/summary_auroc.csv and anova_auroc.csv, and the README of the data.
    for fact in (">0.396<", "303.7", "CC BY 4.0", "04fd543200fda46f0d6721d014b28635b0715c6d"):
        assert fact in text
    for words in ("needs a rating before the question", "Gignac and Zajenkowski (2020). The"):
        assert words in text
    assert f"Metacog Explorer {metadata.version('metacog-explorer')}" in text
    assert "Maniscalco" not in text


def test_with_pins_it_has_those_and_the_options_really_used(write):
    file = write(random_trials())
    for name in "def":
        run("import", file, "--name", name)
    pin("d", "Second", "calibration", "bins", {"colour": "agent"}, bins=7, resample="both", seed=5)
    pin("e", "Other", measures=["brier"], where={"condition": ["2C"]})
    pin("f", "Lost")
    Workspace().delete("f")
    text = text_of("d")
    assert headings(text)[:3] == ["Second", "Findings", "Methods"]
    for words in ("A note on Second.", "7 equal bins", "(seed 5)", "--bins 7"):
        assert words in text
    assert hashlib.sha256(file.read_bytes()).hexdigest() in text
    everything = text_of()
    assert headings(everything)[:4] == ["Second", "Other", "Findings", "Not included"]
    assert "“f” is gone" in everything
    assert ("Brier (1950)" in everything, "Brier (1950)" in text) == (True, False)
    app = ran(labelled(open_page("report").button, "Make the report").click())
    assert len(app.get("download_button")) == 1


def test_a_pin_gets_only_sentences_that_are_about_it(write):
    run("import", write(random_trials()), "--name", "e")
    pin("e", "ROC", "calibration", "roc", {})
    pin("e", "Found", "findings", "findings")
    pin("e", "Tests", "anova", "contrasts", measure="brier")
    text = text_of("e")
    assert "Pooled ECE" not in text
    assert text.count('<div class="findings">') == 1
    assert "/metrics?" not in text
    assert "Brier score · “e”" in text


def test_trial_rows_are_in_it_only_if_asked(write):
    trials = random_trials(participants=1).assign(reply="a private reply")
    plain = run("report", write(trials)).stdout
    assert "private reply" not in plain
    assert "Each point is one item" not in plain
    assert "Its points are single trials" in plain
    full = run("report", write(trials), "--trials").stdout
    assert "private reply" in full
    held = base64.b64decode(re.search(r'text/csv;base64,([^"]*)', full)[1])
    assert list(pd.read_csv(io.BytesIO(held))["confidence"]) == list(trials["confidence"])


def test_simulated_data_says_so_and_its_checksum_is_that_of_its_export():
    run("simulate", "--name", "s", "--participants", "3", "--items", "10")
    pin("s", "One")
    text = text_of("s")
    assert "This report holds simulated data" in text
    assert hashlib.sha256(run("export", "s").stdout_bytes).hexdigest() in text


def test_with_nothing_to_report_it_says_what_to_do():
    assert "Name a dataset or a file" in refusal("report")


def test_the_page_can_leave_pins_out(write, monkeypatch):
    run("import", write(random_trials()), "--name", "d")
    for title in ("First", "Second"):
        pin("d", title)
    made = []
    monkeypatch.setattr(html_page, "report_html", lambda contents, *_, **__: made.append(contents))
    app = open_page("report", pins=Pins().all()[1].id)
    ran(labelled(app.button, "Make the report").click())
    assert [section.title for section in made[0].sections] == ["Second"]
