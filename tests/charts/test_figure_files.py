"""A saved figure is measured: its width, its smallest text and its points."""

import io
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import metacog_core as mc
from metacog_core.analyses.catalogue import all_analyses
from metacog_core.analyses.common.figure_options import FigureOptions
from metacog_core.charts import layers
from metacog_core.charts.figure_files import figure_file
from metacog_core.charts.figures import draw, style_of
from metacog_core.charts.finishing import crowding
from tests.charts.test_charts import dots, odd_study
from tests.conftest import run
from tests.support.pinning import pin
from tests.support.tables import WITH_TWO_TASKS, random_trials, two_tasks, with_bets

POINTS_PER_MM = 72 / 25.4
FIGURES = [(a.name, table.name) for a in all_analyses() for table in a.tables if table.chart]


def measured(svg):
    """The width in millimetres, and the size in points of the smallest text."""
    root = ElementTree.fromstring(svg)
    millimetres = float(root.get("width").removesuffix("mm"))
    sizes = [float(size) for size in re.findall(r'font-size="([\d.]+)px"', svg.decode())]
    return millimetres, min(sizes) * millimetres * POINTS_PER_MM / float(
        root.get("viewBox").split()[2]
    )


def result_of(analysis):
    if analysis in WITH_TWO_TASKS:
        return getattr(mc, analysis)(two_tasks(), **WITH_TWO_TASKS[analysis])
    return getattr(mc, analysis)(with_bets(odd_study()) if analysis == "bets" else odd_study())


def caption_of(chart):
    return " ".join(chart.to_dict().get("title", {}).get("text", ""))


@pytest.mark.parametrize(("given", "millimetres"), [(85, 85), ("slide", 254), ("120.5mm", 120.5)])
@pytest.mark.slow
def test_each_format_has_the_width_that_was_asked_for(tmp_path, given, millimetres):
    for extension in ("pdf", "svg", "png"):
        run(
            "folded-x", "Simulated sample", "--chart", tmp_path / f"f.{extension}", "--width", given
        )
    (points,) = re.findall(rb"MediaBox \[0 0 ([\d.]+)", (tmp_path / "f.pdf").read_bytes())
    assert float(points) == pytest.approx(millimetres * POINTS_PER_MM, abs=0.01)
    assert measured((tmp_path / "f.svg").read_bytes())[0] == millimetres
    with Image.open(tmp_path / "f.png") as image:
        assert image.width == round(millimetres / 25.4 * 300)
        assert image.info["dpi"][0] == pytest.approx(300, abs=0.01)


def test_a_chart_saves_itself_at_its_width(tmp_path):
    chart = mc.chart(mc.folded_x("Simulated sample"), width=85, title="With a title")
    chart.save(tmp_path / "f.svg")
    chart.save(tmp_path / "f.png", ppi=600)
    with Image.open(tmp_path / "f.png") as image:
        assert image.width == round(85 / 25.4 * 600)
    chart.save(text := io.StringIO(), format="svg")
    assert measured((tmp_path / "f.svg").read_bytes())[0] == 85
    assert measured(text.getvalue().encode())[0] == 85
    assert measured(figure_file(mc.chart(mc.folded_x("Simulated sample")), "svg"))[0] == 180


@pytest.mark.parametrize(("analysis", "table"), FIGURES)
@pytest.mark.slow
def test_every_figure_fits_one_column_in_grey_with_text_of_six_points(analysis, table):
    chart = mc.chart(result_of(analysis), table, width=85, greyscale=True)
    chart.to_dict(validate=True)  # The product leaves this check against Vega-Lite's schema out.
    svg = figure_file(chart, "svg")
    millimetres, smallest = measured(svg)
    assert millimetres == 85
    assert smallest >= 6
    hues = {
        colour for colour in re.findall(r'="#(\w{6})"', svg.decode()) if colour != colour[:2] * 3
    }
    assert not hues


def test_a_figure_that_cannot_fit_is_refused_or_without_a_width_is_widened():
    trials = random_trials(participants=2, items=40)
    result = mc.calibration(trials.assign(block=trials["item"] % 14), by=["agent", "block"])
    with pytest.raises(mc.MetacogError, match=r"At 85 mm .* under 6 pt\. Make it about \d+ mm"):
        figure_file(mc.chart(result, rows="agent", width=85), "pdf")
    millimetres, smallest = measured(figure_file(mc.chart(result, rows="agent"), "svg"))
    assert millimetres > 180
    assert smallest >= 6


def test_past_a_limit_a_file_merges_coinciding_points_and_keeps_every_lone_one(monkeypatch):
    monkeypatch.setattr(crowding, "MOST_DRAWN_SINGLY", 100)
    confidence = np.r_[np.full(400, 90), 5, 30, 55]
    trials = pd.DataFrame({"item": range(403), "correct": 1, "confidence": confidence})
    chart = mc.chart(mc.scatter(trials), caption=False)
    assert len(dots(chart)) == 3 + 3
    assert len({dot["y"] for dot in dots(chart)}) == 4
    assert "Of 403 points, at most 3 are drawn" in caption_of(chart)


def test_past_a_second_limit_a_file_is_refused(monkeypatch):
    monkeypatch.setattr(layers, "_MOST_IN_FILE", 10)
    with pytest.raises(mc.MetacogError, match=r"48 points are too many.*Filter the trials.*10"):
        mc.chart(mc.scatter(random_trials()))


def test_the_command_says_when_a_flag_does_not_apply(tmp_path):
    ran = run(
        "folded-x", "Simulated sample", "--chart", tmp_path / "f.json", "--density", "--overlay"
    )
    assert "--density does not apply" in ran.stderr
    assert "--overlay" not in ran.stderr


@pytest.mark.parametrize("extension", ["png", "pdf"])
@pytest.mark.slow
def test_long_names_of_emoji_are_saved_in_headers_legends_and_titles(extension, monkeypatch):
    # Cutting the names is what is tested, so it does not matter whether a font has them.
    monkeypatch.setattr("metacog_core.charts.figure_files.require_fonts", lambda svg: None)
    names = ["🙂" * 150 + end for end in ("", "🙃")]
    trials = random_trials(agents=names).rename(columns={"condition": "👩‍🔬" * 40})
    result = mc.calibration(trials, by=["agent", "👩‍🔬" * 40])
    chart = mc.chart(result, "roc", colour="👩‍🔬" * 40, width=85, title="🙂" * 200)
    assert figure_file(chart, extension)[1:4] == extension.upper().encode()


@pytest.mark.parametrize(("analysis", "table"), FIGURES)
@pytest.mark.slow
def test_the_help_lists_every_option_that_a_figure_takes(analysis, table):
    result = result_of(analysis)
    draw(result, table, style := style_of(result, FigureOptions(), None))
    text = run(analysis.replace("_", "-"), "--help").stdout
    assert all(f"--{name.replace('_', '-')} " in text for name in style.choices)
    assert ("--density" in text) == (analysis == "pre_post")


@pytest.mark.slow
def test_a_pin_that_is_too_narrow_to_save_leaves_the_report_whole(write):
    trials = random_trials(participants=2, items=40)
    run("import", write(trials.assign(block=trials["item"] % 14)), "--name", "blocks")
    figure = {"rows": "agent", "width": 85}
    pin("blocks", "Too narrow", "calibration", "bins", figure, by=["agent", "block"])
    assert "would be under 6 pt" in run("report", "blocks").stdout
