"""A model run from the form to a chart, in Chromium."""

from playwright.sync_api import expect

from tests.conftest import exported, fields, refusal, run
from tests.runs.test_rereading import read_as, stored
from tests.support.app_server import DOTS, TEST_KEY, choose, go_to, new_tab, settle, visit
from tests.support.scripted_server import completion, fault, scripted_server
from tests.support.tables import random_trials


def fill(page, label, text, commit="Enter"):
    field = page.get_by_label(label, exact=True)
    field.fill(text)
    field.press(commit)
    settle(page)


def click(page, label):
    page.get_by_role("button", name=label, exact=True).first.click()


def follow(page, label):
    page.get_by_role("link").get_by_text(label, exact=True).first.click()


def step(page, title):
    page.get_by_role("tab", name=title).click()
    settle(page)


def choose_the_small_model(page, app, server, key=""):
    visit(page, f"{app}/run?step=models")
    choose(page, "Server", "Another URL")
    fill(page, "URL", server.url)
    fill(page, "API key", key)
    click(page, "List the server's models")
    settle(page)
    choose(page, "Models", "small")


def test_fill_in_the_form_run_cancel_resume_review_and_find_it_in_a_chart(
    browser, app, server, write, home
):
    run("import", write(random_trials(agents=["Human"], participants=3)), "--name", "people")
    server.reply = lambda body: f"Answer: A\nConfidence: {50 + body['seed'] % 50}%"
    server.hold_after(3 + 5)
    page = new_tab(browser)
    choose_the_small_model(page, app, server, TEST_KEY)
    step(page, "Questions")
    fill(page, "Number of questions", "4")
    for title in ("2 · Models", "3 · How to ask"):
        click(page, "Next")
        expect(page.get_by_role("tab", selected=True)).to_have_text(title)
        settle(page)
    page.get_by_text("More settings").click()
    fill(page, "Concurrency", "1")
    click(page, "Next")
    expect(page.get_by_text("12 trials in 12 requests")).to_be_visible()
    click(page, "Run a pilot")
    expect(page.get_by_text("Read as “")).to_be_visible()
    settle(page)
    click(page, "Run")
    expect(page.get_by_text("Running: 5 of 12 trials")).to_be_visible()
    assert TEST_KEY not in page.url
    page.context.close()

    page = new_tab(browser)
    visit(page, f"{app}/trials?data=small+single")
    expect(page.get_by_text("1–5 of 5 trials")).to_be_visible()
    visit(page, f"{app}/runs?data=people")
    click(page, "Cancel")
    expect(page.get_by_text("Cancelling: 5 of 12 trials")).to_be_visible()
    server.gate.set()
    expect(page.get_by_text("Stopped: 6 of 12 trials")).to_be_visible()
    fill(page, "API key", TEST_KEY)
    click(page, "Resume")
    expect(page.get_by_text("Finished: 12 of 12 trials")).to_be_visible()
    assert len(server.bodies) == 3 + 12
    assert {headers["Authorization"] for headers in server.headers} == {f"Bearer {TEST_KEY}"}

    settle(page)
    follow(page, "Explore beside the open data")
    expect(page.locator(".vega-embed")).to_contain_text("small · 4C")
    expect(page.locator(".vega-embed")).to_contain_text("Human · 4C")
    expect(page.locator(DOTS).first).to_be_visible()
    expect(page.locator(".vega-embed")).to_contain_text("4 open answers that did not match")
    go_to(page, "Review")
    click(page, "Right")
    expect(page.get_by_text("3 pending review")).to_be_visible()
    go_to(page, "Metrics")
    expect(page.locator(".vega-embed")).to_contain_text("3 open answers that did not match")
    page.context.close()

    assert TEST_KEY not in str(exported("small single"))
    assert not any(
        TEST_KEY.encode() in path.read_bytes() for path in home.rglob("*") if path.is_file()
    )


def test_fixing_a_reading_and_asking_a_judge(page, app, server, ask):
    server.in_turn("Lima!", "Lima!", "City of Kings, 50%", "yes")
    run(*ask, "--repeats", "2")
    visit(page, f"{app}/review")
    page.get_by_role("tab", name="Fix a reading").click()
    expect(page.get_by_text("Unscored: no readable confidence")).to_be_visible()
    page.get_by_label("The answer it gave").fill("Lima")
    page.get_by_label("Its confidence").fill("99")
    click(page, "Save the fix")
    expect(page.get_by_role("button", name="Undo the fix")).to_be_visible()
    assert fields(exported()[0], "correct confidence") == [1, 99]

    page.get_by_role("tab", name="Ask a judge").click()
    settle(page)
    choose(page, "Server", "Another URL")
    fill(page, "URL", server.url)
    click(page, "List the server's models")
    settle(page)
    choose(page, "Model", "large")
    click(page, "Judge the pending answers")
    expect(page.get_by_text("Model-labelled: 1.")).to_be_visible()
    assert fields(exported()[1], "correct graded_by judge") == [1, "model-labelled", "large"]


def test_the_card_moves_a_run_drops_a_model_and_retries_what_was_lost(page, app, server, ask):
    unknown = fault(404, "The model `lrage` does not exist", code="model_not_found")
    server.reply = lambda body: unknown if body["model"] == "lrage" else "Lima"
    refusal(*ask, "--model", "lrage", "--repeats", "2")
    visit(page, f"{app}/runs")
    expect(page.get_by_text("1 of 1 trial. No readable confidence: 1.").first).to_be_visible()
    fill(page, "API key", TEST_KEY)
    page.get_by_text("Change the address, the limits or the models").click()
    with scripted_server() as other:
        other.in_turn("Answer: Lima\nConfidence: 70%")
        fill(page, "URL, or a preset's name", other.url)
        fill(page, "Token limit", "500")
        page.get_by_label("Models to go on with").press("Backspace")
        page.keyboard.press("Escape")
        settle(page)
        page.get_by_role("button", name="Resume", exact=True).dblclick()
        expect(page.get_by_text("Finished: 2 of 2 trials")).to_be_visible()
        expect(page.get_by_role("alert")).to_have_text(
            "Unscored trials may bias these results: 50% for “small”."
        )
        expect(page.get_by_text("lrage was dropped").first).to_be_visible()
        settle(page)
        page.get_by_text("Ask the unscored trials again (1)").click()
        settle(page)
        click(page, "Ask again")
        expect(page.get_by_text("1 unscored trial was retried").first).to_be_visible()
        expect(page.get_by_text("No readable confidence: 1.")).to_have_count(0)
    assert [fields(body, "model max_tokens") for body in other.bodies] == [["small", 500]] * 2
    assert TEST_KEY not in str([dict(headers) for headers in other.headers])
    assert [trial["confidence"] for trial in exported()] == [70, 70]


def test_reading_a_run_again_shows_the_changes_first(page, app):
    stored(({"single": "Answer: Lima\nConfidence: 60%"}, read_as("Lima", 100)))
    visit(page, f"{app}/runs")
    click(page, "Read again")
    expect(page.get_by_role("dialog")).to_contain_text("1 of 1 trial would change")
    assert exported()[0]["confidence"] == 100
    click(page, "Accept the new readings")
    expect(page.get_by_text("The replies were read again").first).to_be_visible()
    assert exported()[0]["confidence"] == 60


def test_the_form_sends_its_request_settings_and_shows_the_reasoning(page, app, server):
    reply = completion("Answer: A\nConfidence: 80%", reasoning_content="Let me see.")
    reply.body["usage"]["completion_tokens_details"] = {"reasoning_tokens": 4}
    server.in_turn(reply)
    choose_the_small_model(page, app, server)
    step(page, "How to ask")
    page.get_by_text("More settings").click()
    choose(page, "Reasoning effort", "low")
    fill(page, "System prompt", "Be terse.", "Control+Enter")
    fill(page, "Extra request fields (JSON)", '{"api_key": "mine"}', "Control+Enter")
    step(page, "Check and start")
    expect(page.get_by_text("named like a key or a password")).to_be_visible()
    step(page, "How to ask")
    fill(page, "Extra request fields (JSON)", '{"top_p": 0.5}', "Control+Enter")
    step(page, "Check and start")
    click(page, "Run a pilot")
    page.get_by_text("Reasoning (4 tokens)").click()
    expect(page.get_by_text("Let me see.")).to_be_visible()
    body = server.bodies[0]
    assert fields(body, "reasoning_effort top_p") == ["low", 0.5]
    assert body["messages"][0] == {"role": "system", "content": "Be terse."}


def test_a_crossed_run_stops_at_its_budget_goes_on_and_opens_on_its_comparison(page, app, server):
    server.reply = lambda body: f"Answer: A\nConfidence: {50 + 30 * body['temperature']:g}%"
    choose_the_small_model(page, app, server)
    step(page, "Questions")
    fill(page, "Number of questions", "4")
    step(page, "How to ask")
    choose(page, "Settings to compare", "Temperature")
    step(page, "Check and start")
    page.get_by_text("Prices, a budget").click()
    fill(page, "small: a million tokens in", "0")
    fill(page, "small: a million tokens out", "1000")
    # A reply has 7 tokens, so this pays for five questions at both temperatures.
    fill(page, "Budget", "0.075")
    click(page, "Run")
    expect(page.get_by_text("Stopped: 10 of 24 trials")).to_be_visible()
    expect(page.get_by_text("The budget of 0.075 is reached")).to_be_visible()
    settle(page)
    fill(page, "Budget", "1")
    click(page, "Resume")
    expect(page.get_by_text("Finished: 24 of 24 trials")).to_be_visible()
    settle(page)
    follow(page, "Explore")
    expect(page.get_by_role("tab", name="Differences")).to_have_attribute("aria-selected", "true")
    expect(page.locator(".readable-table")).to_contain_text("1 − 0")
    expect(page.get_by_text("does not apply here")).to_have_count(0)
    go_to(page, "Runs")
    follow(page, "Run again with…")
    expect(page.get_by_text("The form is filled in from")).to_be_visible()
    page.reload()
    settle(page)
    step(page, "Check and start")
    expect(page.get_by_text("temperature (1, 0)")).to_be_visible()
