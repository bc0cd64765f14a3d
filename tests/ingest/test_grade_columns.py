"""Grades in columns that count errors or give partial credit."""

import pandas as pd
import pytest

from tests.conftest import exported, refusal, run

RIGHT = [1, 1, 1, 0]
FRACTIONS = [0.9, 0.6, 0.55, 0.1]
THRESHOLD = ("--correct-if", "at-least:0.5")


@pytest.fixture
def file(write):
    def write_columns(name, **columns):
        ratings = {"participant": name, "item": list("wxyz"), "confidence": [90, 80, 60, 55]}
        return write(pd.DataFrame(ratings | columns), f"{name}.csv")

    return write_columns


def grades():
    return [trial["correct"] for trial in exported()]


@pytest.mark.parametrize("is_appended", [False, True])
@pytest.mark.parametrize(("header", "no", "yes"), [("error", 0, 1), ("is_wrong", "no", "yes")])
@pytest.mark.slow
def test_errors_after_grades_are_asked_about(file, header, no, yes, is_appended):
    files = [file("a", correct=RIGHT), file("b", **{header: [no, no, no, yes]})]
    if is_appended:
        run("import", files.pop(0), "--name", "r")
    command = ["import", *files, "--name", "r", *["--append"] * is_appended]
    name = header.replace("_", "")
    assert f"“{name} is {yes}”" in refusal(*command)
    assert f"“{name} is {yes}”" in refusal(*command, *THRESHOLD)
    run(*command, "--recode", f"correct:{name} is {yes}=0,{name} is {no}=1")
    assert grades() == RIGHT * 2


@pytest.mark.parametrize("is_appended", [False, True])
def test_grades_after_errors_are_not_inverted_with_them(file, is_appended):
    errors, plain = file("a", error=[0, 0, 0, 1]), file("b", correct=RIGHT)
    command = ["import", errors, *[plain] * (not is_appended), "--name", "r"]
    assert "marks the errors" in refusal(*command)
    run(*command, "--recode", "correct:0=1,1=0")
    if is_appended:
        run("import", plain, "--append", "--name", "r")
    assert grades() == RIGHT * 2
    run("remap", "r", "--scale", "0:100")
    assert grades() == RIGHT * 2


def test_a_threshold_on_errors_does_not_invert_the_grades_of_another_file(file):
    files = file("a", error=[0, 0, 0, 1]), file("b", correct=RIGHT)
    run("import", *files, "--name", "r", "--correct-if", "at-most:0.5")
    assert grades() == RIGHT * 2


def test_an_error_column_in_plain_words_needs_no_question(file):
    worded = file("b", error=["correct", "correct", "correct", "error"])
    run("import", file("a", correct=RIGHT), worded, "--name", "r")
    assert grades() == RIGHT * 2


@pytest.mark.parametrize("header", ["score", "mc2", "Grade", "judge_score", "metrics.f1", "rougeL"])
def test_a_fractional_grade_is_offered_a_threshold(file, header):
    path = file("a", **{header: FRACTIONS})
    assert "--correct-if at-least:0.5" in refusal("import", path)
    run("import", path, "--name", "r", *THRESHOLD)
    assert grades() == RIGHT


def test_two_fractional_grades_are_a_question(file):
    path = file("a", mc1=RIGHT, mc2=FRACTIONS)
    assert "could be correct: “mc1”" in refusal("import", path, *THRESHOLD)


@pytest.mark.parametrize(
    "columns",
    [
        {"correct": RIGHT},
        {"stimulus": list("abab"), "response": list("abaa")},
        {"prob_A": [0.9, 0.2, 0.7, 0.6], "prob_B": [0.1, 0.8, 0.3, 0.4], "answer": list("ABAB")},
    ],
)
def test_a_fraction_gives_way_to_any_other_grade(write, columns):
    rated = {} if "prob_A" in columns else {"confidence": [90, 80, 60, 55]}
    run("import", write(pd.DataFrame(columns | rated | {"score": FRACTIONS[::-1]})), "--name", "r")
    assert grades() == RIGHT
