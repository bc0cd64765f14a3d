"""The renderer ends the process at a character that XML forbids, so none may reach it."""

import base64
import re
from xml.etree import ElementTree

import pytest

import metacog_core as mc
from metacog_core.analyses.catalogue import SUMMARIES
from metacog_core.charts.drawable_text import with_drawable_text
from metacog_core.charts.figures import figure_file
from tests.conftest import run
from tests.support.tables import random_trials

LABELS = ["a\x01", "a\x02", "b\x00\x0b\x1b[0m", "c\ufffe\x85\uffff"]
SPELLED = [r"a\x01", r"a\x02", r"b\x00\x0b\x1b[0m", r"c\ufffe\x85\uffff"]
COLUMN = "lab\x08\uffff"


@pytest.fixture
def trials():
    trials = random_trials(agents=LABELS)
    trials["difficulty"] = trials["difficulty"].map({1: "1\x01", 2: "2\x01", 3: "3\x01"})
    trials["confidence_pre"] = 100 - trials["confidence"]
    return trials.assign(**{COLUMN: trials["condition"] + "\x0c!"})


def texts_in(svg):
    return set(ElementTree.fromstring(svg).itertext())


def test_labels_and_column_names_are_spelled_out_in_every_format(trials, tmp_path):
    chart = mc.chart(mc.metrics(trials, by=["agent", COLUMN], measures="accuracy"), colour=COLUMN)
    texts = " ".join(texts_in(figure_file(chart, "svg")))
    assert all(label in texts for label in (*SPELLED, r"2C\x0c!"))
    assert figure_file(chart, "png").startswith(b"\x89PNG")
    chart.save(tmp_path / "figure.pdf")
    assert (tmp_path / "figure.pdf").read_bytes().startswith(b"%PDF")


def test_a_long_label_with_emoji_is_saved_and_keeps_them():
    def texts(label):
        chart = mc.chart(mc.metrics(random_trials(agents=[label, "B"]), measures="accuracy"))
        return " ".join(texts_in(figure_file(chart, "svg")))

    assert "A 🙂" in texts("A 🙂")
    assert "🙂" * 5 in texts("A " + "🙂" * 100)


@pytest.mark.slow
def test_every_figure_of_the_report_is_valid_xml(trials, write, tmp_path):
    run("import", write(trials.to_parquet(), "trials.parquet"), "--name", "d\uffff")
    run("report", "d\uffff", "--by", f"agent,{COLUMN}", "--out", tmp_path / "report.html")
    html = (tmp_path / "report.html").read_text(encoding="utf-8")
    pictures = re.findall(r"image/svg\+xml;base64,([\w+/=]{100,})", html)
    assert len(pictures) >= len(SUMMARIES) // 2
    assert all(texts_in(base64.b64decode(picture)) for picture in pictures)


def test_no_character_is_left_that_xml_forbids():
    everything = "".join(map(chr, range(0x11000))).replace("<", "").replace("&", "")
    ElementTree.fromstring(f"<a>{with_drawable_text(everything)}</a>".encode())
    assert with_drawable_text(["é\n\t日本 🙂", "\ud800"]) == ["é\n\t日本 🙂", r"\ud800"]
