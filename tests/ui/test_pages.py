"""Every page, run without a browser."""

import pytest
from click.testing import CliRunner

from metacog_core.cli import main
from metacog_core.ui.shell.pages import ANALYSIS_OF_PAGE, TITLES, WITH_SIDEBAR
from tests.conftest import run, table
from tests.support.pages import PAGES, labelled, open_page, ran, said
from tests.support.scripted_server import fault
from tests.support.shown_tables import shown_table
from tests.support.tables import ODD_LABELS, random_trials

TABLES = {
    "two columns": random_trials()[["correct", "confidence"]],
    "one row": random_trials().head(1),
    "forty agents": random_trials(agents=[f"model {i}" for i in range(40)], participants=1),
    "odd labels": random_trials(agents=ODD_LABELS),
    "always right": random_trials().assign(correct=1, confidence=100),
    "empty factors": random_trials().assign(item=None, difficulty=None, condition=None),
}
ANALYSES = [page for page, analysis in ANALYSIS_OF_PAGE.items() if analysis.table().chart]
GROUPED = [page for page in ANALYSES if page not in ("anova", "t_test", "regress", "plan")]


def test_the_menu_has_every_page():
    assert sorted(TITLES) == PAGES


@pytest.mark.parametrize("name", TABLES)
def test_every_page_runs(write, name):
    run("import", write(TABLES[name]), "--name", name)
    app = open_page("overview")
    for page in PAGES:
        ran(app.switch_page(f"pages/{page}.py"))
        assert app.title
        assert not app.warning or page == "run"
        for tab in ANALYSIS_OF_PAGE[page].tabs[1:] if page in ANALYSES else []:
            app.query_params[f"{page}.table"] = tab.name
            assert not ran(app).warning
        opened = [box.value for box in app.sidebar.multiselect if box.label == "Datasets"]
        assert opened == ([[name]] if page in WITH_SIDEBAR else [])


@pytest.mark.parametrize("page", GROUPED)
@pytest.mark.parametrize(
    ("colour", "facet"), [("category", "condition"), ("agent", "agent"), ("difficulty", "agent")]
)
def test_colour_and_facet(page, colour, facet):
    data = ANALYSIS_OF_PAGE[page].sample
    app = open_page(page, data=data, colour=colour, facet=facet, **{"metrics.table": "summary"})
    assert len(app.get("vega_lite_chart")) == (2 if page == "correlate" else 1)
    assert {colour.title(), facet.title()} <= set(shown_table(app))


def test_the_sidebar_counts_what_remains():
    app = open_page(
        "trials",
        agent="Simulated ideal",
        difficulty=["1", "2"],
        more="participant",
        **{"where.participant": "1..3"},
    )
    # Three participants, two conditions, and two of five levels among 60 items.
    assert said(app.sidebar.caption) == "144 trials · 3 participants · 48 items"


@pytest.mark.parametrize("page", ANALYSES)
def test_an_empty_slice_says_so(page):
    assert "This slice is empty" in said(open_page(page, condition="8C").warning)


def test_a_link_to_a_dataset_that_is_gone_says_so():
    assert "There is no dataset named “gone”" in said(open_page("metrics", data="gone").warning)


def test_a_page_that_the_data_cannot_support_offers_the_sample(write):
    run("import", write(TABLES["two columns"]))
    app = open_page("folded_x")
    assert "difficulty column" in said(app.info)
    links = {link.proto.label: link.proto for link in app.get("page_link")}
    offer = links["See it on the simulated sample"]
    assert (offer.page, offer.query_string) == ("folded_x", "data=Simulated+sample")


def test_group_tests_guess_the_factors_and_give_sentences_to_copy():
    app = open_page("anova", measure="confidence")
    assert [app.multiselect(key=kind).value for kind in ("between", "within")] == [
        ["agent"],
        ["condition"],
    ]
    ran(app.multiselect(key="within").select("correct"))
    sentences = [code.value for code in app.code if code.language == "plaintext"]
    assert len(sentences) == len(shown_table(app)) == 7
    assert sentences[-1].startswith("The agent × condition × correctness interaction on confidence")


def test_single_runs_are_compared_in_pairs(write):
    run("import", write(random_trials(participants=1)))
    app = open_page("anova")
    assert "only one participant" in said(app.info)
    assert list(shown_table(app)["Contrast"]) == ["A − B"] * 2


def test_thresholds_move_the_counts(write):
    run("import", write("A1,A2,IsCorrect\n6,7,1\n6,9,1\n"))
    app = open_page("pre_post")
    assert list(shown_table(app)["Trials rated high: Correct"]) == [0, 1]
    ran(labelled(app.number_input, "High is above").set_value(5.5))
    assert list(shown_table(app)["Trials rated high: Correct"]) == [2, 2]


def test_trials_are_searched_as_text(write):
    run("import", write(TABLES["odd labels"]))
    app = ran(open_page("trials").text_input(key="search").set_value("o'neil; drop"))
    assert set(app.dataframe[0].value["agent"]) == {"O'Neil; DROP TABLE trials"}
    assert "1–100 of 144 trials" in said(app.main.caption)
    assert "No trials match" in said(ran(app.text_input(key="search").set_value("%")).info)


def test_the_generator_form():
    app = open_page("generate")
    ran(labelled(app.text_input, "Conditions").set_value("Speeded"))
    assert "How many options" in said(app.warning)
    ran(labelled(app.text_input, "Conditions").set_value("Speeded=2, 3AFC, 4C"))
    ran(labelled(app.number_input, "Participants per agent").set_value(2))
    ran(labelled(app.button, "Generate and explore").click())
    assert table("datasets").to_numpy().tolist() == [["Simulation", 3 * 2 * 3 * 60, 3, "simulated"]]


@pytest.mark.parametrize("reply", ["Cusco, 50%", "", fault(401, "No")])
def test_every_page_runs_on_a_model_run(server, ask, reply):
    server.in_turn(reply)
    CliRunner().invoke(main, list(map(str, ask)))
    app = open_page("overview")
    for page in PAGES:
        ran(app.switch_page(f"pages/{page}.py"))
        is_analysis = page in [*ANALYSES, "trials", "report"]
        has_note = "pending review: 1 open answer" in said(app.markdown)
        assert has_note == (is_analysis and reply == "Cusco, 50%")
