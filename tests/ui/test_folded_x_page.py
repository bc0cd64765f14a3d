"""The controls of the Folded X page."""

from tests.conftest import run
from tests.support.pages import labelled, open_page, ran, said


def test_the_direction_of_a_difficulty_column_can_be_turned_where_it_is_in_doubt(write):
    # The higher "difficulty" has 9 of 10 right, and the lower 5 of 10.
    rows = [
        f"{level},{int(i < right)},{50 + i}" for level, right in ((1, 5), (2, 9)) for i in range(10)
    ]
    run("import", write("\n".join(["difficulty,correct,confidence", *rows])), "--name", "d")
    app = open_page("folded_x", data="d")
    assert "check that order" in said(app.markdown)
    turned = ran(labelled(app.radio, "Higher is").set_value("Easier"))
    assert "check that order" not in said(turned.markdown)


def test_ease_from_accuracy_has_no_direction_to_choose():
    assert "Higher is" not in [radio.label for radio in open_page("folded_x").radio]
