"""The betting game on a phone, through double clicks, a reload and Back."""

from playwright.sync_api import expect

from tests.conftest import exported, fields
from tests.runs.test_quiz import new_quiz
from tests.support.app_server import running_app, settle, visit


def bet(page, question, *decisions):
    expect(page.get_by_text(f"Question {question} of 2")).to_be_visible()
    settle(page)
    page.get_by_text("Cairo", exact=True).click()
    for stake, decision in enumerate(decisions):
        page.get_by_text(decision, exact=True).nth(stake).dblclick()
    page.get_by_role("button", name="Next").dblclick()
    expect(page.get_by_text("You answered: Cairo")).to_be_visible()
    settle(page)


def state(page, confidence):
    page.get_by_text(confidence, exact=True).dblclick()
    page.get_by_role("button", name="Next").dblclick()


def test_a_player_keeps_their_bets_and_their_place(page, home):
    new_quiz(formats=["4C"], penalties=[1, 3])
    page.set_viewport_size({"width": 375, "height": 740})
    with running_app(home) as app:
        visit(page, f"{app}/quiz?quiz=r")
        page.get_by_role("button", name="Start").click()
        bet(page, 1, "Bet", "Pass")
        page.reload()
        settle(page)
        state(page, "60%")
        bet(page, 2, "Bet", "Bet")
        page.go_back()
        expect(page.get_by_text("Not your answers?")).to_be_visible()
        settle(page)
        state(page, "90%")
        expect(page.get_by_text("You scored −5 points")).to_be_visible()
    trials = [fields(trial, "bet_1 bet_3 stated_confidence") for trial in exported()]
    assert trials == [["1", "0", "60"], ["1", "1", "90"]]
