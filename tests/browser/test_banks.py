"""Uploading question banks in Chromium: the mapping step, the preview, and removing one."""

from playwright.sync_api import expect

from tests.support.app_server import choose, go_to, settle, visit
from tests.support.banks import csv_rows, with_options

FOODS = ["Leek", "Plum", "Kale", "Rye"]


def upload(page, *paths):
    page.locator("input[type=file]").set_input_files(paths)
    expect(page.get_by_text(paths[-1].name).first).to_be_visible()
    settle(page)


def test_banks_are_mapped_asked_about_previewed_kept_and_removed(page, app, write):
    unnamed = write(csv_rows(["Frage", "Antwort"], ["Hauptstadt von Peru?", "*Lima*"]), "de.csv")
    unclear = write(with_options((FOODS, 1), (FOODS, 2)), "food.jsonl")
    main = page.get_by_test_id("stMain")
    visit(page, f"{app}/run")
    choose(page, "Questions", "A bank from a file")

    upload(page, unclear)
    expect(main).to_contain_text("could be positions counted from 0 or positions counted from 1")
    expect(main).not_to_contain_text("--key-is")
    page.get_by_text("“1” on line 1 means “Plum”").click()
    expect(main).to_contain_text("Key: ")
    settle(page)
    expect(page.locator("p").filter(has_text="Key:").first).to_contain_text("Plum")
    expect(main).to_contain_text("Item 1 · All its options")

    upload(page, unnamed)
    expect(main).to_contain_text("No column of “de.csv” is named as the question")
    expect(main).not_to_contain_text("--map")
    choose(page, "Question", "Frage")
    choose(page, "Answer", "Antwort")
    expect(main).to_contain_text("3 questions read. Each of the 2 files is a category.")

    go_to(page, "Runs")
    go_to(page, "Run a model")
    expect(main).to_contain_text("3 questions read.")
    page.get_by_role("button", name="food.jsonl").first.click()
    expect(main).to_contain_text("1 question read.")
    expect(main).to_contain_text("Key: *Lima*")

    upload(page, write("question,answer\nQ?,a\nR?,\n", "more.csv"))
    expect(main).to_contain_text("more.csv: Left out: 1 question, on line 3, which has no key.")
    page.get_by_test_id("stFileUploader").get_by_role("button", name="Remove more.csv").click()
    expect(main).to_contain_text("1 question read.")
    page.get_by_role("button", name="de.csv").first.click()
    expect(main).to_contain_text("Upload a file of questions")
