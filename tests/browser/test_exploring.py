"""The app as users meet it, in Chromium."""

import socket
import sys
from urllib.parse import urlparse

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.conftest import ROOT, run, table
from tests.ingest.test_formats import workbook
from tests.support.app_server import (
    DOTS,
    choose,
    downloaded,
    go_to,
    link,
    menu_link,
    pick,
    running_app,
    settle,
    visit,
)
from tests.support.loopback import serving_bytes
from tests.support.shown_tables import table_download
from tests.support.tables import ODD_LABELS, random_trials


def test_upload_filter_change_page_reload_and_read_a_published_number(page, app, study):
    elsewhere = []
    page.on(
        "request", lambda r: r.url.startswith((app, "data:", "blob:")) or elsewhere.append(r.url)
    )
    visit(page, app)
    expect(page.locator(DOTS).first).to_be_visible()
    go_to(page, "Upload")
    assert pd.read_csv(downloaded(page, "Template CSV")).columns[-1] == "confidence"
    page.locator("input[type=file]").set_input_files(study)
    expect(page.get_by_label("Chance in 4C")).to_have_value("0.25")
    settle(page)
    page.get_by_role("button", name="Save and explore").dblclick()
    expect(page.get_by_text("10,440 trials · 174 participants · 60 items")).to_be_visible()
    settle(page)

    choose(page, "Condition", "4C")
    go_to(page, "Metrics")
    page.reload()
    settle(page)
    assert link(page) == {"data": [study.stem], "condition": ["4C"]}
    # published/summary_auroc.csv: 0.3956967 and 0.7568020.
    expect(page.get_by_text("0.396 for GPT and 0.757 for Human")).to_be_visible()
    wide = pd.read_csv(table_download(page, "CSV"))
    assert list(wide["auroc"]) == pytest.approx([0.3956966735070717, 0.7568019868044593])
    assert b"AUROC" in downloaded(page, "SVG").read_bytes()
    assert len(table("datasets")) == 1
    assert elsewhere == []


def test_a_link_to_an_inner_page_as_the_first_request(page, home):
    command = (
        sys.executable,
        "-m",
        "streamlit",
        "run",
        "app.py",
        "--server.headless=true",
        "--server.port",
    )
    with running_app(home, command, cwd=ROOT) as app:
        visit(page, f"{app}/folded_x?data=Simulated+sample&condition=2C&ease=difficulty")
        expect(page.get_by_text("2,160 trials")).to_be_visible()
        expect(page.locator(".vega-embed")).to_contain_text("the declared difficulty")
        go_to(page, "Confidence and accuracy")
        expect(page.get_by_text("2,160 trials")).to_be_visible()
        with pytest.raises(ConnectionRefusedError):  # It would answer, if bound to all addresses.
            socket.create_connection(("127.0.0.2", urlparse(app).port), timeout=5)
        visit(page, f"{app}/overview")
        expect(page.get_by_role("dialog")).to_have_count(0)


def test_every_part_of_the_slice_survives_pages_and_reloads(page, app):
    visit(page, app)
    for label, option in [
        ("More filters", "participant"),
        ("participant", "2"),
        ("Colour by", "category"),
        ("Facet by", "condition"),
    ]:
        choose(page, label, option)
    expected = link(page)
    assert set(expected) == {"data", "more", "where.participant", "colour", "facet"}
    for title in ("Datasets", "Trials", "Folded X"):
        go_to(page, title)
        page.reload()
        settle(page)
        assert link(page) == expected
        in_sidebar = page.get_by_text("360 trials · 3 participants")
        expect(in_sidebar).to_have_count(0 if title == "Datasets" else 1)


def test_the_address_keeps_the_slice_when_a_page_is_left_at_once(page, app):
    held = []  # Without their script, the sidebar's widgets never show.
    page.route("**/Multiselect*.js", lambda request: held.append(request))
    page.goto(f"{app}/metrics?data=Simulated+sample&condition=2C")
    expect(page.get_by_text("2,160 trials")).to_be_visible()
    menu_link(page, "Calibration").click()
    expect(page.get_by_text("(pooled ECE)")).to_be_visible()
    assert held
    assert link(page) == {"data": ["Simulated sample"], "condition": ["2C"]}


def test_another_dataset_keeps_only_the_filters_that_apply_to_it(page, app, write):
    run("import", write(random_trials()), "--name", "pilot")
    visit(page, f"{app}/?data=Simulated+sample&agent=Simulated+ideal&condition=2C&category=History")
    choose(page, "Datasets", "pilot")
    page.get_by_role("button", name="Remove Simulated sample").click()
    expect(page.get_by_text("144 trials · 12 participants")).to_be_visible()
    settle(page)
    assert link(page) == {"data": ["pilot"], "condition": ["2C"]}


def test_several_files_are_uploaded_as_one_dataset(page, app, write):
    visit(page, f"{app}/upload")
    rows = "correct,confidence\n" + "1,90\n0,40\n" * 20_000
    page.locator("input[type=file]").set_input_files([write(rows, f"{n}.csv") for n in range(5)])
    page.get_by_role("button", name="Save and explore").click()
    expect(page.get_by_text("200,000 trials · 5 participants")).to_be_visible()


def test_a_workbook_is_asked_about_saved_and_added_to(page, app, write):
    rows = [["subject", "correct", "confidence"], ["a", 1, 90], ["a", 0.5, 40], ["a", 0, None]]
    visit(page, f"{app}/upload")
    page.locator("input[type=file]").set_input_files(write(workbook(x=rows, y=rows), "b.xlsx"))
    expect(page.get_by_text("Which sheet holds the trials?")).to_be_visible()
    choose(page, "Sheets", "y")
    pick(page, page.get_by_role("combobox", name="5 means"), "Wrong")
    settle(page)
    report = pd.read_csv(downloaded(page, "Unscored and left-out rows"))
    assert report.to_numpy().tolist() == [["b.xlsx", 4, "unscored", "no confidence"]]
    page.get_by_role("button", name="Save and explore").click()
    expect(page.get_by_text("2 trials · 1 participant")).to_be_visible()
    settle(page)
    go_to(page, "Datasets")
    page.get_by_role("button", name="Add trials").click()
    expect(page.get_by_text("Files with more trials for “b”")).to_be_visible()
    page.locator("input[type=file]").set_input_files(write("subject,acc,conf\nb,0.5,70\n"))
    page.get_by_role("button", name="Add to “b”").click()
    expect(page.get_by_text("3 trials · 2 participants")).to_be_visible()


def test_selecting_points_lists_their_trials(page, app, write):
    trials = random_trials()
    run("import", write(trials))
    visit(page, f"{app}/scatter")
    expect(page.locator(DOTS)).to_have_count(48)
    boxes = [dot.bounding_box() for dot in page.locator(DOTS).all()]
    # The last dot is drawn on top: agent B's item 12 in 4C. A's item 10 lies under it.
    page.mouse.click(boxes[-1]["x"] + 3, boxes[-1]["y"] + 3)
    expect(page.get_by_text("1–12 of 12 trials")).to_be_visible()
    settle(page)
    listed = pd.read_csv(downloaded(page, "These trials as CSV"))
    stacked = "condition == '4C' and (agent == 'A' and item == 10 or agent == 'B' and item == 12)"
    assert list(listed["confidence"]) == list(trials.query(stacked)["confidence"])

    visit(page, f"{app}/scatter")
    expect(page.locator(DOTS)).to_have_count(48)
    xs, ys = (sorted(box[axis] for box in boxes) for axis in "xy")
    page.mouse.move(xs[-1] + 9, ys[0] - 4)
    page.mouse.down()
    page.mouse.move(xs[-1] - 10, ys[-1] + 12, steps=5)
    page.mouse.up()
    perfect = (trials.groupby(["agent", "condition", "item"])["correct"].mean() == 1).sum()
    expect(page.get_by_text(f"of {6 * perfect} trials")).to_be_visible()


def test_odd_names_stay_text(page, app, write):
    name = "![x](y) <i>z</i> www.a.example -> :red[b]"
    run("import", write(random_trials(agents=ODD_LABELS)), "--name", name)
    visit(page, f"{app}/scatter")
    # Each agent has 24 points, and one symbol beside the name of its line.
    expect(page.locator(DOTS)).to_have_count(6 * (24 + 1))
    for label in ODD_LABELS:
        expect(page.locator(".vega-embed")).to_contain_text(label)
    assert "'=1+1" in list(pd.read_csv(table_download(page, "CSV"))["agent"])
    go_to(page, "Trials")
    page.get_by_test_id("stDataFrame").hover()
    expect(page.get_by_label("Download as CSV")).to_be_attached()
    expect(page.get_by_label("Download as CSV")).to_be_hidden()
    choose(page, "Agent", ODD_LABELS[3])
    go_to(page, "Overview")
    assert f"{ODD_LABELS[3]} is" in page.get_by_test_id("stMain").inner_text().replace("\u2060", "")
    go_to(page, "Datasets")
    assert page.locator("h3").first.inner_text().replace("\u2060", "") == name
    expect(page.locator("h3 a, h3 img, h3 i")).to_have_count(0)


def test_open_rename_download_and_delete_the_published_study(page, home, study):
    with (
        serving_bytes(study.read_bytes()) as mirror,
        running_app(home, METACOG_STUDY_URL=mirror) as app,
    ):
        visit(page, app)
        page.get_by_role("button", name="Open the published study").click()
        expect(page.get_by_text("CC BY 4.0")).to_be_visible()
        go_to(page, "Datasets")
        page.get_by_role("button", name="Files").click()
        original = page.get_by_test_id("stPopoverBody").get_by_role("button", name="Download")
        assert downloaded(page, original).read_bytes() == study.read_bytes()
        page.keyboard.press("Escape")
        expect(original).to_have_count(0)
        page.get_by_role("button", name="Download").first.click()
        assert len(pd.read_csv(downloaded(page, "Trials as CSV"))) == 10440
        page.keyboard.press("Escape")

        page.get_by_role("button", name="Rename").click()
        page.get_by_label("New name").fill("Quiz")
        page.get_by_role("button", name="Save the name").click()
        expect(page.get_by_role("heading", name="Quiz", exact=True)).to_be_visible()
        settle(page)
        assert link(page) == {"data": ["Quiz"]}

        for answer, left in (("Keep it", 1), ("Move it to the bin", 0)):
            page.get_by_role("button", name="Delete", exact=True).click()
            page.get_by_role("button", name=answer).click()
            expect(page.get_by_role("dialog")).to_have_count(0)
            settle(page)
            assert len(table("datasets")) == left
        assert link(page) == {"data": ["Simulated sample"]}


def test_a_finding_leads_to_its_figure_and_a_group_test_to_a_published_sentence(page, app, study):
    run("import", study, "--name", "study")
    visit(page, f"{app}/overview?data=study&condition=4C")
    expect(page.get_by_text("0.40 [0.38, 0.41] over participants or runs")).to_be_visible()
    page.get_by_role("link", name="See it in Metrics").nth(1).click()
    expect(page.get_by_text("Overconfidence averages")).to_be_visible()
    expect(page.locator(".vega-embed")).to_contain_text("over participants and items")
    settle(page)
    slice_ = {"data": ["study"], "condition": ["4C"]}
    assert link(page) == {
        **slice_,
        "measure": ["overconfidence"],
        "by": ["agent"],
        "resample": ["true"],
    }

    visit(page, f"{app}/anova?data=study")
    choose(page, "Measure", "How sensitive: AUROC")
    page.wait_for_url(lambda url: "measure=auroc" in url)
    page.reload()
    # published/anova_auroc.csv
    expect(page.get_by_text("F(1.84, 303.76) = 161.07, p < .001, η²G = .342")).to_be_attached()


def test_the_sidebar_goes_on_a_page_that_has_no_slice_and_comes_back(page, app):
    visit(page, f"{app}/folded_x")
    go_to(page, "Pins")
    expect(page.get_by_test_id("stSidebar")).to_be_hidden()
    go_to(page, "Metrics")
    expect(page.get_by_test_id("stSidebar")).to_contain_text("4,320 trials")
