"""Walk through the tutorial and take its pictures: make screenshots, beside metacog local-model."""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import expect

from metacog_core.runtime.bundled_files import SAMPLE_FILE
from tests.browser.test_runs import click, fill, follow, step
from tests.browser.test_sharing import pin_first
from tests.conftest import ROOT, run
from tests.support.app_server import (
    DOTS,
    choose,
    chromium,
    downloaded,
    go_to,
    new_tab,
    running_app,
    settle,
    visit,
)

PICTURES = Path(__file__).parents[2] / "docs" / "pictures"
STUDY = ROOT.parent / "shared/data/yoshizawa2026/all_correctness_confidence_long.csv"


def take(page, name):
    page.mouse.move(0, 0)
    expect(page.get_by_test_id("stToast")).to_have_count(0)
    page.wait_for_timeout(700)
    page.screenshot(path=PICTURES / f"{name}.png")


def walk(page, app, scratch):
    visit(page, f"{app}/upload")
    page.locator("input[type=file]").set_input_files(SAMPLE_FILE)
    expect(page.get_by_text("4,320 scored trials")).to_be_visible()
    settle(page)
    take(page, "upload")
    click(page, "Save and explore")
    expect(page).to_have_title("Overview · Metacog Explorer")
    settle(page)
    go_to(page, "Confidence and accuracy")
    expect(page.locator(DOTS).first).to_be_visible()
    take(page, "scatter")

    go_to(page, "Run a model")
    fill(page, "Number of questions", "60")
    step(page, "Models")
    click(page, "List the server's models")
    settle(page)
    step(page, "How to ask")
    choose(page, "Protocol", "logprob")
    step(page, "Check and start")
    take(page, "run")
    click(page, "Run")
    expect(page.get_by_text("Finished:")).to_be_visible(timeout=600_000)
    follow(page, "Explore beside the open data")
    expect(page).to_have_title("Overview · Metacog Explorer")
    settle(page)
    go_to(page, "Calibration")
    take(page, "calibration")
    pin_first(page, "The model beside three simulated observers", "The dashed line is the ideal.")

    go_to(page, "Report")
    click(page, "Make the report")
    report = shutil.copy(downloaded(page, "Download the report"), scratch / "report.html")
    go_to(page, "Present")
    take(page, "present")
    page.goto(report.as_uri())
    expect(page.locator(DOTS).first).to_be_visible()
    take(page, "report")


def figures_of_the_study():
    save = ["--width", "two-columns", "--chart"]
    run("folded-x", STUDY, *save, PICTURES / "folded_x.png")
    by_format = ["--by", "agent,condition", "--facet", "condition", "--letters"]
    run("scatter", STUDY, *by_format, *save, PICTURES / "study_scatter.png")


if __name__ == "__main__":
    figures_of_the_study()
    with tempfile.TemporaryDirectory() as home, running_app(home) as app, chromium() as browser:
        walk(new_tab(browser), app, Path(home))
