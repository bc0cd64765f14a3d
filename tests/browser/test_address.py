"""The address is the view: a reload, Back, the menu and a new tab all show the same thing."""

import random
import re
from urllib.parse import parse_qs, urlparse

import pandas as pd
import pytest
from playwright.sync_api import expect

from metacog_core.ui.shell.pages import VIEWS
from tests.conftest import run
from tests.support.app_server import (
    choose,
    go_to,
    link,
    menu_link,
    open_list,
    settle,
    visit,
)
from tests.support.shown_tables import table_download
from tests.support.tables import random_trials

# published/anova_accuracy.csv has the mixed ANOVA, in which agent has a generalized η² of .496.
MIXED_ANOVA = "η²G = .496"


@pytest.fixture(autouse=True)
def datasets(study, write):
    run("import", write(random_trials(participants=1)), "--name", "single runs")
    run("import", study, "--name", "study")


def remove(page, value):
    page.get_by_role("button", name=f"Remove {value}", exact=True).first.click()
    settle(page)


def type_into(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Enter")
    settle(page)


def back(page):
    page.go_back()
    settle(page)


def shown(page):
    """The sentences, messages and controls of a page, and its tables."""
    parts = ("stMarkdown", "stAlert", "stCaptionContainer", "stMultiSelect")
    texts = page.locator(", ".join(f'[data-testid="{part}"]' for part in parts))
    fields = page.locator('[data-testid="stMain"] input').evaluate_all(
        "inputs => inputs.map(i => /radio|checkbox/.test(i.type) ? i.checked : i.value)"
    )
    table = page.locator(".readable-table").all_text_contents()
    return (
        page.locator("h1").inner_text(),
        texts.filter(visible=True).all_text_contents(),
        fields,
        table,
    )


def check_against_a_fresh_tab(page, steps=()):
    """The tab has a session of its own, and shares only the browser's cache of scripts."""
    fresh = page.context.new_page()
    visit(fresh, page.url)
    assert shown(page) == shown(fresh), (page.url, steps)
    fresh.close()


def test_the_usual_factors_follow_the_filters(page, app):
    visit(page, f"{app}/overview?data=study&condition=4C")
    go_to(page, "Group tests")
    remove(page, "4C")
    expect(page.get_by_text(MIXED_ANOVA)).to_be_attached()
    choose(page, "Agent", "Human")
    expect(page.get_by_text("The main effect of agent")).to_have_count(0)
    choose(page, "Agent", "GPT")
    expect(page.get_by_text(MIXED_ANOVA)).to_be_attached()
    assert set(link(page)) == {"data", "agent"}


def test_a_chosen_factor_returns_with_its_levels_and_no_factor_means_no_test(page, app):
    visit(page, f"{app}/anova?data=study&within=condition&condition=4C")
    expect(page.get_by_text("“condition” does not apply here")).to_be_visible()
    remove(page, "4C")
    expect(page.get_by_text(MIXED_ANOVA)).to_be_attached()
    remove(page, "agent")
    remove(page, "condition")
    expect(page.get_by_text("No factor is chosen")).to_be_visible()
    expect(page.get_by_text("The main effect")).to_have_count(0)
    check_against_a_fresh_tab(page)


def test_another_dataset_gets_its_own_defaults(page, app):
    visit(page, f"{app}/metrics?data=single+runs&measure=brier")
    expect(page.get_by_label("Resample items too", exact=True)).to_be_checked()
    choose(page, "Group by", "difficulty")
    choose(page, "Datasets", "Simulated sample")
    remove(page, "single runs")
    expect(page.get_by_label("Resample items too", exact=True)).not_to_be_checked()
    assert link(page) == {"data": ["Simulated sample"], "measure": ["brier"]}
    check_against_a_fresh_tab(page)


def test_the_open_tab_stays_open_when_a_dataset_brings_more_tabs(page, app):
    visit(page, f"{app}/pre_post?data=study&pre_post.table=distribution")
    choose(page, "Datasets", "single runs")
    expect(page.get_by_role("tab", name="By difficulty")).to_be_visible()
    expect(page.get_by_role("tab", selected=True)).to_have_text("Distributions")
    expect(page.locator(".readable-table")).to_be_visible()


def test_back_and_the_menu_return_to_a_pages_own_settings(page, app):
    visit(page, f"{app}/pre_post?data=Simulated+sample")
    type_into(page, "High is above", "80")
    page.get_by_role("tab", name="Closeness").click()
    settle(page)
    expected = shown(page)
    go_to(page, "Calibration")
    back(page)
    assert shown(page) == expected
    go_to(page, "Metrics")
    go_to(page, "Before and after")
    assert shown(page) == expected
    type_into(page, "High is above", "90")
    back(page)
    assert shown(page) == expected


def test_generate_keeps_its_settings_and_takes_one_typed_just_before_the_click(page, app):
    visit(page, f"{app}/generate?generate.agent=a:b:1.5:0:0")
    type_into(page, "Participants per agent", "3")
    page.get_by_label("Items per condition").fill("7")
    page.get_by_role("button", name="Generate and explore").click()
    expect(page.get_by_text(f"{3 * 2 * 7} trials · 3 participants")).to_be_visible()
    expect(page.get_by_text("Simulated a:b is").first).to_be_visible()
    settle(page)
    back(page)
    expect(page.get_by_label("Items per condition")).to_have_value("7")
    go_to(page, "Metrics")
    go_to(page, "Generate")
    expect(page.get_by_text("This makes 42 simulated trials")).to_be_visible()


def test_links_hold_the_slice_for_a_new_tab(page, app):
    visit(page, f"{app}/overview?data=single+runs&condition=2C")
    finding = page.get_by_role("link", name="See it in Folded X")
    for anchor in (finding, menu_link(page, "Trials")):
        parameters = parse_qs(urlparse(anchor.get_attribute("href")).query)
        assert (parameters["data"], parameters["condition"]) == (["single runs"], ["2C"])


def test_a_download_straight_after_typing_has_the_searched_rows(page, app):
    visit(page, f"{app}/trials?data=study")
    for agent in ("GPT", "Human"):
        page.get_by_label("Search", exact=True).first.fill(agent)
        assert set(pd.read_csv(table_download(page, "CSV"))["agent"]) == {agent}


def _pick_an_option(page, rng):
    boxes = page.locator('[data-testid="stSelectbox"], [data-testid="stMultiSelect"]')
    box = rng.choice(boxes.filter(visible=True).all())
    label = box.locator("label").inner_text()
    open_list(page, box.locator("input").first)
    options = page.get_by_role("option").filter(has_not_text=re.compile("Select all|No results"))
    if options.count():
        option = options.nth(rng.randrange(min(options.count(), 5)))
        label += f" = {option.inner_text()}"
        option.click()
    page.keyboard.press("Escape")
    return label


def _click_one_of(selector):
    def click(page, rng):
        if found := page.locator(selector).filter(visible=True).all():
            rng.choice(found).click()
        return selector

    return click


def _change_page(page, rng):
    go_to(page, title := rng.choice(list(VIEWS.values())))
    return title


def _go_back(page, rng):
    if page.evaluate("navigation.canGoBack"):
        page.go_back()
    return "Back"


ACTIONS = {
    _pick_an_option: 4,
    # The study stays open, since a page without data has little to compare.
    _click_one_of('button[aria-label^="Remove "]:not([aria-label="Remove study"])'): 2,
    _click_one_of(
        '[data-testid="stMain"] :is([role="tab"], [data-testid="stCheckbox"] label, '
        '[role="radiogroup"] label, [data-testid="stNumberInputStepUp"]:enabled)'
    ): 4,
    _change_page: 3,
    _go_back: 3,
}


@pytest.mark.parametrize("seed", [0])
def test_after_each_random_step_a_fresh_tab_shows_the_same(page, app, seed):
    rng, steps, seen = random.Random(seed), [], set()
    visit(page, f"{app}/metrics?data=study")
    for action in rng.choices(list(ACTIONS), list(ACTIONS.values()), k=30):
        steps.append(action(page, rng))
        settle(page)
        check_against_a_fresh_tab(page, steps)
        seen.add(page.url)
    assert len(seen) >= 12, "the walk hardly went anywhere"
