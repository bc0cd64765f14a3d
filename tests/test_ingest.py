import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import metacog_core as mc
from metacog_core.ingest.chance import chance_from_name
from metacog_core.ingest.validate import Choices
from metacog_core.sources import TEMPLATE_FILE, from_files
from metacog_core.trials import Scale, SourceFile
from tests.conftest import refusal, run, table

CLEAN = "agent,correct,confidence\nZoë,1,0.9\nZoë,0,0.25\nZoë,1,0.5\n"


def read(content, **choices):
    content = content if isinstance(content, bytes) else content.encode()
    return from_files([SourceFile("t.csv", content)], Choices(**choices)).trials


def ratings(*values):
    return "correct,confidence\n" + "".join(f"1,{value}\n" for value in values)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", ", "),
        CLEAN.replace(",1,", ",TRUE,").replace(",0,", ",wrong,"),
        CLEAN.replace("correct,confidence", "Is Correct,Confidence (0-1)"),
        "\n" + CLEAN.replace("0.9\n", "0.9\n\n,,\n") + "\n",
        CLEAN.rstrip(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
    ],
)
def test_a_file_saved_another_way_reads_the_same(content):
    assert read(content).frame.to_dict("list") == {
        "agent": ["Zoë"] * 3,
        "correct": [1, 0, 1],
        "confidence": [0.9, 0.25, 0.5],
    }


def test_shift_jis():
    assert (
        list(read(CLEAN.replace("Zoë", "人間の回答").encode("cp932")).frame["agent"])
        == ["人間の回答"] * 3
    )


@pytest.mark.parametrize(
    ("values", "scale"),
    [
        ((0.2, 0.9), (0, 1)),
        ((50, 100), (0, 100)),
        ((5, 40, 85), (0, 100)),
        (("5%", "8%"), (0, 100)),
        ((1, 2, 4), (1, 4)),
        ((2, 9), (1, 10)),
        ((0, 7.5, 10), (0, 10)),
        ((-11.5, -3, 12), (-12, 12)),
    ],
)
def test_the_scale_is_guessed_and_told(values, scale):
    trials = read(ratings(*values))
    assert trials.scale == Scale(*scale)
    assert any(f"taken to be on {Scale(*scale)}, because" in note for note in trials.notes)


def test_a_given_scale_overrides_the_guess_and_keeps_zeros():
    trials = read(ratings(0, 3, 5), scale=Scale(1, 10))
    assert (trials.scale, list(trials.frame["confidence"])) == (Scale(1, 10), [0, 3, 5])
    with pytest.raises(mc.MetacogError, match="first 11 in data row 2"):
        read(ratings(3, 11), scale=Scale(1, 10))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "empty"),
        ("correct,confidence\n", "no rows"),
        (b"PK\x03\x04\x00\x00", "not a text table"),
        ("correct,confidence\n1,90\n0,50,x\n", "Row 3 has 3 cells"),
        ('correct,confidence,note\n1,90,"open\n0,50,x\n', "never closed"),
        (ratings(90, "sure"), "“sure” in 1 row, first in data row 2"),
        (ratings(90, "inf"), "“inf”"),
        (ratings(1, 2, 3, 4, 99), "holds 99"),
        (ratings(-1, 20, 80), "holds -1"),
        (ratings(20, 80, 999), "unclear"),
        (ratings(0.9, 0.4, 85, 60), "mix two scales"),
        (ratings("NA", ""), "No row has both"),
        ("correct,confidence\n2,90\n0.5,80\n", "“2”, “0.5”"),
        ("correct,confidence,confidence\n1,90,80\n", "More than one column could be confidence"),
        ("stimulus,response,confidence\n0,1,50\n1,2,60\n", "codes differ"),
        ("correct,confidence,chance\n1,90,25\n", "proportions"),
    ],
)
def test_bad_input_is_refused_with_its_cause(content, words):
    with pytest.raises(mc.MetacogError, match=words):
        read(content)


def test_unrecognised_columns_are_listed_and_can_be_mapped(write):
    file = write("who,hit,sureness\na,1,90\na,0,30\n")
    message = refusal("metrics", file)
    assert "“who”, “hit”, “sureness”" in message
    assert "--map correct=COLUMN --map confidence=COLUMN" in message
    pooled = table(
        "metrics", file, "--map", "correct=hit", "--map", "confidence=sureness", "--table", "pooled"
    )
    assert list(pooled.loc[0, ["accuracy", "confidence"]]) == [0.5, 60]


def test_a_column_that_loses_its_role_is_kept():
    trials = read("correct,confidence,other\n1,90,3\n", roles={"confidence": "other"})
    assert trials.frame.to_dict("list") == {
        "correct": [1],
        "confidence": [3],
        "confidence (2)": ["90"],
    }


def test_chance_comes_from_names_and_can_be_overridden():
    names = ["OP", "2C", "4c", "2AFC", "3-AFC", "four options", "2", "control", "1C"]
    assert list(map(chance_from_name, names)) == [0, 0.5, 0.25, 0.5, 1 / 3, 0.25, None, None, None]
    content = "condition,correct,confidence\n2C,1,90\nOP,1,90\nodd,1,90\n"
    assert read(content, chance={"op": 0.1}).chance == {"2C": 0.5, "OP": 0.1}
    with pytest.raises(mc.MetacogError, match="“3C”, which is not a condition"):
        read(content, chance={"3C": 0.3})


def test_several_files_are_one_dataset_with_a_participant_each(write):
    run(
        "import",
        write(ratings(90), "ann.csv"),
        write("confidence,correct\n30,0\n", "bo.csv"),
        "--name",
        "both",
    )
    people = table("metrics", "both", "--table", "participants", "--measures", "confidence")
    assert people.to_numpy().tolist() == [["both", "ann", 1, 90], ["both", "bo", 1, 30]]


def test_a_frames_index_and_types_are_read():
    frame = pd.DataFrame(
        {
            "subject": ["007", "7"],
            "correct": [True, False],
            "confidence": pd.array([90, 40], "Int64"),
        }
    )
    people = mc.metrics(frame.set_index("subject"), measures="accuracy").table("participants")
    assert people[["participant", "accuracy"]].to_numpy().tolist() == [["007", 1], ["7", 0]]


def test_the_template_opens():
    assert read(TEMPLATE_FILE.read_bytes()).scored == 6


@pytest.mark.parametrize(
    "name",
    "semicolons percent_signs missing answer_key before_and_after odd_labels label_case "  # noqa: SIM905
    "mixed_scales partial_credit two_confidences".split(),
)
def test_awkward_tables(shared, name):
    file = shared / "inputs" / "tables" / f"{name}.csv"
    expected = json.loads((file.parent / "expected.json").read_text())[file.name]
    if "error_names" in expected:
        assert all(word in refusal("metrics", file) for word in expected["error_names"])
        return
    pooled = table("metrics", file, "--by", "", "--table", "pooled").iloc[0]
    assert len(table("metrics", file, "--table", "participants")) == expected["participants"]
    for column in ("trials", "accuracy", "confidence"):
        assert pooled[column] == pytest.approx(expected[column], abs=1e-6)


@pytest.mark.parametrize("name", ["Gallagher_2019_Exp1", "Akdogan_2017_Exp4"])
def test_answers_in_other_codes_than_the_key_are_not_graded(shared, name):
    message = refusal("metrics", shared / "data" / "other_labs" / f"data_{name}.csv")
    assert "“Response”" in message
    assert "“Stimulus”" in message


cells = st.sampled_from(["1", "0", "0.5", "90", "", "NA", '"', "x", "-1e999", "é", ",", "\n", "%"])
rows = st.lists(st.lists(cells, min_size=3, max_size=3).map(",".join), max_size=4).map("\n".join)


@given(st.binary(max_size=40) | rows.map(lambda text: f"agent,correct,confidence\n{text}".encode()))
def test_any_bytes_give_trials_or_our_own_error(content):
    try:
        trials = read(content)
    except mc.MetacogError as error:
        assert str(error).endswith(".")
    else:
        assert set(trials.frame["correct"].dropna()) <= {0, 1}
        assert (
            trials.frame["confidence"].dropna().between(trials.scale.low, trials.scale.high).all()
        )
