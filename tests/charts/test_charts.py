"""Charts are drawn and their marks counted, because a broken one is empty, not an error."""

import json
import math

import altair as alt
import pytest
import vl_convert

import metacog_core as mc
from metacog_core.charts.figures import chart_of
from metacog_core.charts.theme import Screen
from tests.conftest import run
from tests.support.tables import ODD_LABELS, random_trials


def in_scene(chart, marktype, role):
    def walk(node):
        if node.get("marktype") == marktype and node.get("role") == role:
            yield from node["items"]
        for child in node.get("items", []):
            yield from walk(child)

    spec = chart if isinstance(chart, dict) else chart.to_dict()
    return list(walk(vl_convert.vegalite_to_scenegraph(spec)["scenegraph"]))


def drawn(chart, marktype, role="mark"):
    """The marks of one type that can be seen. It fails if there are none."""
    marks = [mark for mark in in_scene(chart, marktype, role) if is_visible(mark)]
    assert marks, f"the chart shows no {marktype}"
    return marks


def is_visible(mark):
    has_ink = mark.get("fill") or mark.get("stroke")
    return has_ink and mark.get("opacity") != 0 and mark.get("size") != 0


def dots(chart):
    """The points, whatever their group's shape. A diamond is a mean."""
    circles = [mark for mark in drawn(chart, "symbol") if mark.get("shape") != "diamond"]
    assert circles, "the chart shows no dots"
    return circles


@pytest.mark.parametrize(
    "broken",
    [
        lambda chart: chart.mark_circle().transform_filter("false"),
        lambda chart: chart.mark_circle().encode(x="misspelt:Q"),
        lambda chart: chart.mark_circle(opacity=0),
        lambda chart: chart.mark_circle(size=0),
    ],
)
def test_these_tests_refuse_a_chart_that_shows_nothing(broken):
    chart = alt.Chart(random_trials().head(3)).encode(x="item:Q", y="confidence:Q")
    assert len(dots(chart.mark_circle())) == 3
    with pytest.raises(AssertionError, match="shows no"):
        dots(broken(chart))


@pytest.mark.parametrize("column", ODD_LABELS)
@pytest.mark.slow
def test_odd_names_of_columns_and_agents_are_drawn(column):
    trials = random_trials(agents=ODD_LABELS, participants=3, items=6)
    trials[column] = trials["agent"]
    dataset, by = mc.read(trials), [column, "condition"]
    scatter = mc.chart(mc.scatter(dataset, by=by), colour=column, facet="condition", names=False)
    assert len(dots(scatter)) == 6 * 2 * 6
    assert {mark["text"] for mark in drawn(scatter, "text", "legend-label")} == set(ODD_LABELS)
    assert [mark["text"] for mark in drawn(scatter, "text", "legend-title")] == [column]
    metrics = mc.metrics(dataset, by=by, measures="accuracy")
    assert len(dots(mc.chart(metrics, colour=column, facet="condition"))) == 6 * 2 * 3
    folded = mc.folded_x(dataset, by=by)
    assert len(dots(mc.chart(folded, colour="condition", facet=column))) == len(folded.table())


def test_folded_x_has_a_panel_an_agent_and_dashes_errors():
    result = mc.folded_x(random_trials(), ease="difficulty")
    chart = mc.chart(result)
    assert {"A", "B"} <= {str(mark["text"]) for mark in drawn(chart, "text", "title-text")}
    lines = drawn(chart, "line")
    solid, dashed = (
        [mark["y"] for mark in lines if mark["strokeDash"] == dash] for dash in ([1, 0], [6, 4])
    )
    # Correct answers have 20 more confidence in this table, and y runs downwards.
    assert len(solid) == len(dashed) == 6
    assert max(solid) < min(dashed)
    assert sorted(int(mark["text"].strip("()")) for mark in drawn(chart, "text")) == sorted(
        result.table()["n"]
    )


def test_a_page_samples_many_points_and_says_so_but_a_file_has_them_all():
    result = mc.scatter(random_trials(participants=2, items=1500))
    on_page, in_file = chart_of(result, screen=Screen()), mc.chart(result)
    assert list(result.table()["n"]) == [3000, 3000]
    assert len(dots(on_page)) == 1500
    assert "A random 1,500 of 6,000 points" in " ".join(on_page.to_dict()["title"]["text"])
    assert len(dots(in_file)) == 6000
    assert "random" not in " ".join(in_file.to_dict()["title"]["text"])


@pytest.mark.slow
def test_more_rows_than_altair_allows_are_drawn():
    many = mc.scatter(random_trials(agents=[f"m{i}" for i in range(200)], participants=4, items=25))
    chart = chart_of(many, screen=Screen())
    (rows,) = chart.to_dict()["datasets"].values()
    assert len(rows) > 5000
    assert len(dots(chart)) > 1000


def test_an_agent_keeps_its_colour_under_a_filter():
    def colours(**where):
        return [mark["fill"] for mark in dots(mc.chart(mc.scatter(random_trials(), where=where)))]

    assert set(colours(agent="B")) == {colours()[-1]} != {colours()[0]}


@pytest.mark.parametrize(
    ("command", "extension", "content"),
    [
        ("metrics", "svg", b"Simulated data."),
        ("scatter", "png", b"\x89PNG"),
        ("folded-x", "pdf", b"%PDF"),
    ],
)
@pytest.mark.slow
def test_a_figure_is_saved(tmp_path, command, extension, content):
    run(command, "Simulated sample", "--chart", tmp_path / f"figure.{extension}")
    assert content in (tmp_path / f"figure.{extension}").read_bytes()
    run(command, "Simulated sample", "--chart", tmp_path / "figure.json")
    assert dots(json.loads((tmp_path / "figure.json").read_bytes()))


def test_groups_are_never_told_apart_by_a_repeated_colour():
    trials = random_trials(agents=[f"m{i}" for i in range(9)])
    titles = {
        str(mark["text"]) for mark in drawn(mc.chart(mc.scatter(trials)), "text", "title-text")
    }
    assert set(trials["agent"]) <= titles
    first_and_ninth = mc.chart(mc.scatter(trials, where={"agent": ["m0", "m8"]}))
    assert len({mark["fill"] for mark in dots(first_and_ninth)}) == 2


def odd_study():
    trials = random_trials(agents=ODD_LABELS[:3], participants=8)
    return trials.assign(
        category=[ODD_LABELS[3 + item % 2] for item in trials["item"]],
        confidence_pre=100 - trials["confidence"],
    )


@pytest.mark.parametrize(
    ("analysis", "table", "marktype", "marks_a_row"),
    [
        (mc.metrics, "differences", "symbol", 1),
        (mc.calibration, "bins", "symbol", 1),
        (mc.calibration, "bins", "rect", 1),
        (mc.calibration, "roc", "symbol", 1),
        (mc.calibration, "risk_coverage", "symbol", 1),
        # A cell has its mean, and its eight participants.
        (mc.anova, "cells", "symbol", 9),
        (mc.pre_post, "change", "symbol", 1),
        (mc.pre_post, "summary", "symbol", 1),
        (mc.pre_post, "pairs", "symbol", 1),
        (mc.pre_post, "distribution", "rect", 1),
        (mc.pre_post, "category", "symbol", 3),
        (mc.pre_post, "difficulty", "symbol", 3),
        (mc.pre_post, "grid", "rect", 3),
        (mc.dunning_kruger, "units", "symbol", 1),
        (mc.dunning_kruger, "difficulty", "symbol", 1),
    ],
)
@pytest.mark.slow
def test_every_row_of_a_table_is_in_its_figure(analysis, table, marktype, marks_a_row):
    result = analysis(odd_study())
    marks = drawn(mc.chart(result, table), marktype)
    assert len(marks) == marks_a_row * len(result.table(table))
    assert all(math.isfinite(mark["x"] + mark["y"]) for mark in marks)
    assert len({(mark["x"], mark["y"]) for mark in marks}) > 1


def test_quadrant_bars_hold_every_trial():
    result = mc.pre_post(odd_study())
    for table, bars in (("quadrants", 3 * 2), ("closeness", 3)):
        marks = drawn(mc.chart(result, table), "rect")
        full_width = max(mark["x2"] for mark in marks)
        assert full_width > 0
        assert sum(mark["width"] for mark in marks) == pytest.approx(bars * full_width)


def test_the_dunning_kruger_figure_has_both_versions_and_the_null():
    result = mc.dunning_kruger(odd_study())
    chart, quartiles = mc.chart(result), result.table("quartiles")
    assert len(dots(chart)) == 2 * (quartiles["score"].count() + quartiles["split_score"].count())
    assert len(drawn(chart, "area")) == quartiles["shuffled"].count()
