"""The form that starts a model run, without a browser."""

import time

import pytest
from streamlit.testing.v1 import AppTest

from metacog_core.runs.stored_run import StoredRun
from tests.conftest import ROOT, run, table
from tests.support.pages import labelled, open_page, ran, said
from tests.support.scripted_server import Raw, scripted_server
from tests.support.tables import ONE_QUESTION


def run_form(server):
    app = ran(labelled(open_page("run").selectbox, "Server").select("Another URL"))
    ran(labelled(app.text_input, "URL").set_value(server.url))
    ran(labelled(app.button, "List the server's models").click())
    return ran(labelled(app.multiselect, "Models").select("small"))


def run_a_pilot(app):
    # AppTest starts only a rerun at app.py, and in that one run the fields have their defaults.
    ran(ran(labelled(app.button, "Run a pilot").click()))


def steps(app):
    return [tab for tab in app.tabs if " · " in tab.label]


def all_labelled(widgets, label):
    return [widget for widget in widgets if widget.label == label]


def finished_run(name):
    stored = StoredRun.named(name)
    while stored.is_running:
        time.sleep(0.05)
    return stored


def test_a_key_never_follows_the_user_to_another_server(server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", "from-the-environment")
    app = ran(labelled(open_page("run").button, "List the server's models").click())
    assert server.headers[-1]["Authorization"] == "Bearer from-the-environment"
    ran(labelled(app.text_input, "API key").set_value("typed-for-openai"))
    ran(labelled(app.selectbox, "Server").select("Another URL"))
    ran(labelled(app.text_input, "URL").set_value(server.url))
    ran(labelled(app.button, "List the server's models").click())
    assert (len(server.headers), server.headers[-1]["Authorization"]) == (2, None)


def test_a_key_comes_from_streamlits_secrets(server):
    app = AppTest.from_file(ROOT / "app.py", default_timeout=60)
    app.secrets.update(OPENAI_BASE_URL=server.url, OPENAI_API_KEY="from-the-secrets")
    ran(app.run().switch_page("pages/run.py"))
    ran(labelled(app.button, "List the server's models").click())
    assert server.headers[-1]["Authorization"] == "Bearer from-the-secrets"


def test_a_large_run_waits_for_confirmation(server):
    app = run_form(server)
    assert "300 trials in 300 requests" in said(app.main.markdown)
    assert not labelled(app.button, "Run").disabled
    ran(labelled(app.number_input, "Repeats").set_value(2))
    assert labelled(app.button, "Run").disabled
    ran(labelled(app.checkbox, "This is a large run: send 600 requests").check())
    assert not labelled(app.button, "Run").disabled


def test_an_uploaded_bank_and_an_edited_prompt_are_tried(server):
    server.in_turn("Lima, 80%")
    app = ran(labelled(run_form(server).selectbox, "Questions").select("A bank from a file"))
    ran(app.file_uploader[0].upload("bank.csv", ONE_QUESTION.encode()))
    ran(labelled(app.multiselect, "Formats").set_value(["OP"]))
    ran(labelled(app.text_area, "Single").set_value("Quick: {question}"))
    run_a_pilot(app)
    assert [code.value for code in app.code] == ["Quick: Capital of {Peru}?", "Lima, 80%"]
    assert "Read as “Lima”, with confidence 80." in said(app.markdown)
    assert table("datasets").empty


def test_the_last_step_leads_back_to_what_is_missing():
    app = open_page("run")
    last = app.tabs[3]
    assert "Choose a model" in said(last.warning)
    assert "Run" not in [button.label for button in app.button]
    ran(labelled(last.button, "Go to 2 · Models").click())
    assert app.query_params["step"] in ("models", ["models"])


def test_a_bad_setting_blocks_the_start_and_is_shown_in_its_own_step(server):
    app = ran(labelled(run_form(server).text_area, "Extra request fields (JSON)").set_value("{"))
    assert ["not valid JSON" in said(tab.warning) for tab in steps(app)] == [0, 0, 1, 1]
    assert "Run" not in [button.label for button in app.button]


def test_a_second_server_has_its_own_key_and_a_name_that_is_taken_is_numbered(server):
    app = ran(labelled(run_form(server).number_input, "Number of questions").set_value(1))
    ran(labelled(app.button, "Add models at another server").click())
    with scripted_server() as other:
        ran(all_labelled(app.selectbox, "Server")[1].select("Another URL"))
        ran(all_labelled(app.text_input, "URL")[1].set_value(other.url))
        ran(all_labelled(app.text_input, "API key")[1].set_value("only-for-the-second"))
        ran(all_labelled(app.button, "List the server's models")[1].click())
        ran(all_labelled(app.multiselect, "Models")[1].select("small"))
        ran(all_labelled(app.number_input, "Its token limit")[1].set_value(9))
        ran(labelled(app.text_input, "Name").set_value("r"))
        ran(labelled(app.button, "Run").click())
        stored = finished_run("r")
    assert len(set(stored.plan.models)) == 2
    assert [(body["model"], body["max_tokens"]) for body in other.bodies] == [("small", 9)] * 3
    assert {body["max_tokens"] for body in server.bodies} == {1024}
    assert {headers["Authorization"] for headers in server.headers} == {None}
    assert {headers["Authorization"] for headers in other.headers} == {"Bearer only-for-the-second"}


def test_the_pilot_gives_the_estimate_at_the_listed_price_until_the_form_changes(server):
    pricing = {"prompt": "0.001", "completion": "0.01"}
    server.listing = Raw(200, {"data": [{"id": "small", "pricing": pricing}]})
    app = ran(labelled(run_form(server).multiselect, "Formats").set_value(["2C"]))
    run_a_pilot(app)
    # Three replies have 90 tokens in and 21 out, and a hundred have 700 out.
    assert "which cost 0.30" in said(app.caption)
    assert "700 out. That costs about" in said(app.markdown)
    ran(labelled(app.number_input, "Budget").set_value(1.0))
    assert "pilot's 3 trials. The budget is 1.00, which covers" in said(app.markdown)
    ran(labelled(app.selectbox, "Prompts").select("chain-of-thought"))
    assert "This is a guess" in said(app.markdown)


@pytest.mark.parametrize("from_a_file", [False, True])
def test_the_form_repeats_an_earlier_plan_exactly(server, write, tmp_path, from_a_file):
    quick = write("Quick: {question}", "quick.txt")
    design = [
        *("run", "--base-url", server.url, "--model", "small,twin", "--limit", "2"),
        *("--formats", "2C", "--protocol", "single,bet", "--temperature", "0.3,0", "--seed", "4"),
        *("--variant", f"terse:single={quick}", "--penalties", "0.5,2", "--system", "Be kind."),
        *("--for", "twin", "model=small", "--for", "twin", "reasoning-effort=low"),
        *("--for", "twin", 'extra-body={"top_p": 0.5}', "--price", "1,2", "--budget", "3"),
    ]
    run(*design, "--name", "first")
    if from_a_file:
        app = open_page("run")
        ran(app.file_uploader[0].upload("plan.json", StoredRun.named("first").plan.to_json()))
    else:
        app = open_page("run", again="first")
    assert not app.warning
    ran(labelled(app.text_input, "Name").set_value("second"))
    ran(labelled(app.button, "Run").click())
    assert finished_run("second").plan.tasks == StoredRun.named("first").plan.tasks
    sent = [repr(body) for body in server.bodies]
    assert sorted(sent[: len(sent) // 2]) == sorted(sent[len(sent) // 2 :])
    assert StoredRun.named("second").plan.budget == 3


def test_a_file_that_is_no_plan_leaves_the_form_usable():
    app = ran(open_page("run").file_uploader[0].upload("notes.json", b"[1]"))
    assert "“notes.json” is not a run's plan" in said(app.warning)
    assert labelled(app.selectbox, "Questions").value.startswith("Built-in")
