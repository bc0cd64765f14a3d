"""Meanings that follow a file's values, and files that are added to a dataset or taken out."""

import pandas as pd
import pytest

import metacog_core as mc
from metacog_core.store.workspace import Workspace
from tests.conftest import refusal, run, table
from tests.support.tables import random_trials

ADD = ("--append", "--name", "d")
NO_YES = ("--recode", "correct:1=0,2=1")


def answers(grades, ratings="90 80 70 60"):
    rows = zip(grades.split(), ratings.split(), strict=True)
    return "correct,confidence\n" + "".join(f"{grade},{rating}\n" for grade, rating in rows)


def pooled(source, measure="accuracy", by=""):
    return list(table("metrics", source, "--table", "pooled", "--by", by)[measure])


def each_file(measure="accuracy"):
    return list(table("metrics", "d", "--table", "participants")[measure])


@pytest.fixture
def no_yes(write):
    """A dataset in which 1 is wrong and 2 is right, and one answer in four is right."""
    run("import", write(answers("1 1 1 2"), "a.csv"), "--name", "d", *NO_YES)


def test_a_file_with_other_codes_is_read_on_its_own_terms(shared):
    first, second = (
        shared / "inputs" / "uploads" / name for name in ("first_1no_2yes.csv", "second_0_1.csv")
    )
    assert "--recode" in refusal("import", first, "--name", "d")
    run("import", first, "--name", "d", *NO_YES)
    assert pooled(second) == pytest.approx([0.733], abs=5e-4)
    run("import", second, *ADD)
    assert pooled("d") == pytest.approx([0.713], abs=5e-4)
    run("remap", "d")
    assert pooled("d") == pytest.approx([0.713], abs=5e-4)


@pytest.mark.parametrize(
    ("grades", "accuracy"),
    [
        ("2 2 1 2", 0.75),
        ("2.0 2.0 1.0 1.0", 0.5),
        ("0 1 1 1", 0.75),
        ("true true true false", 0.75),
    ],
)
@pytest.mark.slow
def test_meanings_are_reused_only_for_the_same_values(no_yes, write, grades, accuracy):
    later = write(answers(grades), "b.csv")
    assert pooled(later) == [accuracy]
    run("import", later, *ADD)
    assert each_file() == [0.25, accuracy]


def test_values_that_fit_two_codes_are_asked_about(no_yes, write):
    ones = write(answers("1 1 1 1"), "b.csv")
    for command in (("metrics", ones), ("import", ones, *ADD)):
        assert "“d” reads “1” as 0" in refusal(*command)
    run("import", ones, *ADD, "--recode", "correct:1=1")
    assert each_file() == [0.25, 1]


def test_meanings_outlast_a_dataset_with_other_codes(no_yes, write):
    run("import", write(answers("0 1 1 1"), "b.csv"))
    assert pooled(write(answers("2 2 1 1"), "c.csv")) == [0.5]


def test_files_that_are_added_together_may_differ(no_yes, write):
    files = write(answers("0 1 1 1"), "b.csv"), write(answers("2 2 1 1"), "c.csv")
    run("import", *files, *ADD)
    assert each_file() == [0.25, 0.75, 0.5]


def test_a_meaning_given_for_an_added_file_leaves_the_others_alone(write):
    run("import", write(answers("0 1 1 1"), "a.csv"), "--name", "d")
    run("import", write(answers("1 1 1 2"), "a.csv"), *ADD, *NO_YES)
    assert list(table("files", "d")["file"]) == ["a.csv", "a (2).csv"]
    assert each_file() == [0.75, 0.25]
    assert "--file" in refusal("remap", "d", "--recode", "correct:1=1,2=0")
    run("remap", "d", "--file", "a (2).csv", "--recode", "correct:1=1,2=0")
    assert each_file() == [0.75, 0.75]


def test_a_rule_for_correctness_is_not_applied_unasked_to_other_codes(write):
    header = "stimulus,response,confidence\n"
    run("import", write(f"{header}1,1,4\n2,1,1\n", "a.csv"), "--name", "d", "--correct-if", "equal")
    added = write(f"{header}0,1,4\n1,2,3\n0,1,1\n1,1,2\n", "b.csv")
    assert "--recode response:1=0,2=1" in refusal("import", added, *ADD)
    run("import", added, *ADD, "--recode", "response:1=0,2=1")
    assert each_file() == [0.5, 0.75]


def test_a_second_workbook_makes_each_one_a_participant_without_a_question(shared):
    first, second = (shared / "inputs" / "uploads" / f"T0{number}.xlsx" for number in (1, 2))
    run("import", first, "--name", "d", "--sheet", "*")
    run("import", second, *ADD)
    assert each_file("participant") == ["T01", "T02"]


def test_a_code_for_no_rating_holds_only_on_its_scale(write):
    run("import", write(answers("1 0 1 0", "7 1 3 99")), "--recode", "confidence:99=")
    assert pooled(write(answers("1 0 1 0", "2 4 6 99"), "b.csv"), "confidence") == [4]
    assert pooled(write(answers("1 0 1 0", "99 51 80 70"), "c.csv"), "confidence") == [75]


def test_reversed_ratings_are_not_reused_for_another_scale(write):
    reverse = ("--recode", "confidence:1=4,2=3,3=2,4=1")
    run("import", write(answers("1 0 1 0", "1 2 3 4")), *reverse)
    assert "not the same" in refusal("metrics", write(answers("1 0 1 0", "1 2 6 7"), "b.csv"))


def test_meanings_do_not_follow_a_role_to_another_column(write):
    file = write("correct,second,confidence\n1,1,90\n2,1,80\n1,0,70\n1,1,60\n")
    run("import", file, "--name", "d", "--map", "correct=correct", *NO_YES)
    run("remap", "d", "--map", "correct=second")
    assert pooled("d") == [0.75]


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        (answers("1 0 1 0", "4 1 3 2"), answers("1 0 1 0", "7 1 6 2"), "1–7, and not 1–4"),
        (
            answers("1 0 1 0", "high low high low"),
            answers("1 0 1 0", "high low medium low"),
            "confidence would have another value in 2 trials",
        ),
    ],
)
def test_adding_asks_before_it_changes_the_earlier_trials(write, first, second, words):
    run("import", write(first, "a.csv"), "--name", "d")
    before, added = run("export", "d").stdout, write(second, "b.csv")
    assert words in refusal("import", added, *ADD)
    assert run("export", "d").stdout == before
    run("import", added, *ADD, "--yes")
    assert pooled("d", "trials") == [8]


def test_a_role_does_not_move_without_asking(write):
    models = [write(answers("1 0 1 1"), "gpt-4.csv"), write(answers("0 0 1 1"), "claude.csv")]
    run("import", *models, "--name", "d")
    added = write("model,correct,confidence\nours,1,90\nours,0,20\n", "more.csv")
    assert "their agent would come from “model”" in refusal("import", added, *ADD)
    run("import", added, *ADD, "--map", "agent=file")
    assert pooled("d", by="agent") == [0.5, 0.75, 0.5]


def test_a_scale_that_was_set_is_not_replaced_by_the_added_files_option(write):
    run("import", write(answers("1 0 1 0", "4 1 3 2")), "--name", "d", "--scale", "1:4")
    added = write(answers("1 0 1 0", "7 1 6 2"), "b.csv")
    assert "--yes" in refusal("import", added, *ADD, "--scale", "1:7")
    assert str(Workspace().open("d").scale) == "1–4"


@pytest.mark.parametrize("with_items", [True, False])
@pytest.mark.parametrize("name", ["copy.csv", "copy.json", "copy.parquet"])
@pytest.mark.slow
def test_the_same_trials_are_noticed_in_any_form(write, tmp_path, name, with_items):
    columns = ["correct", "confidence", *["item"] * with_items]
    frame, other = (random_trials(seed=seed)[columns][:30] for seed in (0, 1))
    run("import", write(frame, "a.csv"), "--name", "d")
    assert "Warning" not in run("import", write(other, "b.csv"), *ADD).stderr
    copy = frame.sample(frac=1, random_state=0)[columns[::-1]].astype({"confidence": float})
    path = tmp_path / name
    if name.endswith("json"):
        copy.astype({"correct": bool}).to_json(path, orient="records")
    else:
        (copy.to_csv if name.endswith("csv") else copy.to_parquet)(path, index=False)
    assert f"“{name}” has the same trials as “a.csv”" in run("import", path, *ADD).stderr


def test_a_longer_export_of_the_same_person_is_noticed(write):
    frame = pd.DataFrame(
        {"item": range(30), "correct": [1, 0, 1] * 10, "confidence": range(60, 90)}
    )
    run("import", write(frame[:20], "monday.csv"), "--name", "d")
    said = run("import", write(frame, "tuesday.csv"), *ADD).stderr
    assert "“tuesday.csv” repeats 20 trials of “monday.csv”" in said


def test_files_are_listed_downloaded_and_removed(no_yes, write, tmp_path):
    second = write(answers("0 1 1 1"), "b.csv")
    run("import", second, *ADD)
    assert table("files", "d").to_numpy().tolist() == [[1, "a.csv", 39], [2, "b.csv", 39]]
    run("files", "d", "--download", "b.csv", "--out", tmp_path / "back.csv")
    assert (tmp_path / "back.csv").read_bytes() == second.read_bytes()
    assert "no file named “c.csv”" in refusal("files", "d", "--remove", "c.csv")
    run("files", "d", "--remove", "1")
    assert pooled("d") == [0.75]
    assert "Delete the dataset instead" in refusal("files", "d", "--remove", "b.csv")


def test_removing_keeps_the_scale_and_drops_choices_about_the_removed_file(write):
    first = write("condition,correct,confidence\nx,1,7\nx,0,2\n", "a.csv")
    second = write("condition,correct,confidence\ny,1,4\ny,0,1\n", "b.csv")
    run("import", first, second, "--name", "d", "--chance", "x=0.5")
    run("files", "d", "--remove", "a.csv")
    assert (str(mc.read("d").scale), pooled("d", "confidence")) == ("1–7", [2.5])


def test_removing_asks_before_it_changes_the_other_trials(write):
    first = write(answers("1 0 1 0", "high low high low"), "a.csv")
    run("import", first, write(answers("1 0", "medium low"), "b.csv"), "--name", "d")
    assert "would get another grade or confidence" in refusal("files", "d", "--remove", "b.csv")


def test_a_threshold_for_grades_is_not_applied_unasked_to_a_file_of_outcomes(write):
    losses = write(answers("0.2 0.9 0.1 0.3"), "a.csv")
    run("import", losses, "--name", "d", "--correct-if", "at-most:0.5")
    outcomes = write(answers("1 1 1 0", "50 40 30 20"), "b.csv")
    assert "--recode correct:1=0.5,0=1.5" in refusal("import", outcomes, *ADD)
    run("import", outcomes, *ADD, "--recode", "correct:1=0.5,0=1.5")
    assert pooled("d") == [6 / 8]


def test_a_rescaled_export_keeps_its_bias_when_the_other_is_removed(shared):
    short, long = (shared / "inputs" / "uploads" / f"export_scale{top}.csv" for top in (4, 7))
    run("import", short, long, "--name", "d", "--mixed-scales", "rescale")
    run("files", "d", "--remove", long.name)
    assert pooled("d", "overconfidence") == pytest.approx([-0.25])


def test_rescaled_ratings_go_back_to_their_own_scale_when_the_other_file_is_removed(write):
    shares = write(answers("1 0 1 0 " * 3, "0.9 0.8 0.7 0.6 " * 3), "a.csv")
    percent = write(answers("1 1 1 0 " * 3, "90 80 70 60 " * 3), "b.csv")
    run("import", shares, percent, "--name", "d", "--mixed-scales", "rescale")
    run("files", "d", "--remove", "b.csv", "--yes")
    assert pooled("d", "overconfidence") == pytest.approx([0.75 - 0.5])


def test_an_export_keeps_the_order_of_difficulty(write, tmp_path):
    file = write("difficulty,correct,confidence\n1,0,60\n2,1,70\n3,1,90\n,1,80\n")
    run("import", file, "--name", "d", "--difficulty-order", "3,2,1")
    run("export", "d", "--out", tmp_path / "export.csv")
    assert pooled(tmp_path / "export.csv", "confidence", by="difficulty") == [90, 70, 60, 80]
    assert table("export", tmp_path / "export.csv").equals(table("export", "d"))


def test_a_name_with_half_a_surrogate_pair_is_cleaned():
    data = mc.read(pd.DataFrame({"correct": [1, 0], "confidence": [90, 60]}), name="a\ud83d")
    assert mc.metrics(data).table()["agent"][0] == "a?"
