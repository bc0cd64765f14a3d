import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import metacog_core as mc
from metacog_core.domain.trials import Scale
from metacog_core.ingest.choices import QuestionError
from metacog_core.ingest.values.chance import chance_from_name
from metacog_core.runtime.bundled_files import TEMPLATE_FILE
from tests.conftest import refusal, table
from tests.support.tables import read


def ratings(*values):
    return "correct,confidence\n" + "".join(f"1,{value}\n" for value in values)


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
        (range(0, 1000, 7), (0, 1000)),
        ((*(n / 40 for n in range(40)), 1.002), (0, 1)),
    ],
)
def test_the_scale_is_guessed_and_told(values, scale):
    trials = read(ratings(*values))
    assert trials.scale == Scale(*scale)
    assert any(f"taken to be on {Scale(*scale)}, because" in note for note in trials.notes)


def test_a_given_scale_overrides_the_guess_and_keeps_zeros():
    trials = read(ratings(0, 3, 5), scale=Scale(1, 10))
    assert (trials.scale, list(trials.frame["confidence"])) == (Scale(1, 10), [0, 3, 5])
    with pytest.raises(mc.MetacogError, match="“11” in 1 row, first on line 3"):
        read(ratings(3, 11), scale=Scale(1, 10))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("correct,confidence\n1,90\n0,50,x\n", "Line 3 has 3 cells"),
        (ratings(90, "sure"), "“sure” in 1 row, first on line 3"),
        (ratings("red", "green"), "must hold numbers"),
        (ratings("none", "low", "high"), "needs an order"),
        (ratings(*[1, 2, 3, 4] * 20, 9), "has “9”"),
        (ratings(*range(50, 100), 0.85), "1 value on 0–1"),
        (ratings(-5, -2), "unclear"),
        (ratings(90, "inf"), "“inf”"),
        (ratings(1, 2, 3, 4, 99), "has “99”"),
        (ratings(-1, 20, 80), "has “-1”"),
        (ratings(20, 80, 999), "has “999”"),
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
    file = write("who,hit,how\na,1,90\na,0,30\n")
    message = refusal("metrics", file)
    assert "“who”, “hit”, “how”" in message
    assert "--map correct=COLUMN --map confidence=COLUMN" in message
    pooled = table(
        "metrics", file, "--map", "correct=hit", "--map", "confidence=how", "--table", "pooled"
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


@pytest.mark.parametrize(
    "words",
    [
        ("Low", "medium", "HIGH"),
        ("very low", "low", "high", "very high"),
        ("guess", "unsure", "fairly sure", "certain"),
        ("Not at all confident", "Slightly confident", "Very confident", "Extremely confident"),
        ("very unsure", "somewhat unsure", "somewhat sure", "very sure"),
        ("1 - Guess", "2", "Certain (3)"),
    ],
)
def test_ordered_words_count_from_one(words):
    assert list(read(ratings(*reversed(words))).frame["confidence"]) == list(
        range(len(words), 0, -1)
    )


def test_each_question_has_an_option_that_answers_it(write):
    def pooled(content, *options):
        found = table("metrics", write(content), *options, "--table", "pooled", "--by", "")
        return list(found.loc[0, ["trials", "accuracy", "confidence"]])

    partial = "correct,confidence\n1,90\n0.50,60\n-1,30\n2,10\n"
    assert pooled(partial, "--recode", "correct:0.5=1,-1=0,2=") == [3, pytest.approx(2 / 3), 60]
    assert pooled(ratings("red", "Green"), "--recode", "confidence:red=1,green=4") == [2, 1, 2.5]
    assert pooled(ratings(0.9, 0.3, 80, 40), "--mixed-scales", "rescale") == [4, 1, 60]
    assert pooled(ratings(0.5, 0.5, 80, 39), "--mixed-scales", "keep") == [4, 1, 30]


def test_a_rating_scale_among_percentages_is_asked_about():
    people = "".join(f"human,1,{n % 4 + 1}\n" for n in range(12))
    content = f"agent,correct,confidence\n{people}model,1,80\nmodel,0,60\nmodel,0,15\n"
    with pytest.raises(mc.MetacogError, match="12 values on 1–4"):
        read(content)
    rescaled = read(content, mixed_scales="rescale").frame["confidence"]
    assert list(rescaled[:4]) == pytest.approx([0, 100 / 3, 200 / 3, 100])


def test_log_probabilities_become_probabilities():
    trials = read("correct,logprob\n1,0\n0,-0.6931471805599453\n")
    assert list(trials.frame["confidence"]) == [1, 0.5]


@pytest.mark.parametrize(
    ("content", "roles"),
    [
        (
            "model,id,subject\na,1,anatomy\na,2,world_history\n",
            {"item": "id", "category": "subject"},
        ),
        ("id\n1\n1\n", {"participant": "id"}),
        ("Subj_idx,subject,RT,RT_dec\n1,ann,3,4\n2,bo,5,6\n", {"participant": "Subj_idx"}),
        ("participant,condition\n,\n,\n", {}),
    ],
)
def test_the_values_settle_what_a_header_leaves_open(content, roles):
    lines = zip(content.splitlines(), ("correct,confidence", "1,90", "0,40"), strict=True)
    found = read("".join(f"{own},{usual}\n" for own, usual in lines)).roles
    assert {r: c for r, c in found.items() if r not in ("agent", "correct", "confidence")} == roles


def test_labels_are_merged_and_gaps_found():
    trials = read(
        "participant,difficulty,group,correct,confidence\n"
        "7,2,Zoë,1,90\n7.0,NA,zoe\u0308 ,1,90\n007,10,NA,1,90\n"
    )
    assert trials.frame[["participant", "difficulty", "group"]].to_numpy().tolist() == [
        ["7", "2", "Zoë"],
        ["7", "", "Zoë"],
        ["007", "10", "NA"],
    ]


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
    "semicolons percent_signs title_rows missing answer_key wide survey_export nested words "  # noqa: SIM905
    "rating_on_next_row before_and_after odd_labels label_case mixed_scales partial_credit "
    "two_confidences".split(),
)
@pytest.mark.slow
def test_awkward_tables(shared, name):
    (file,) = (shared / "inputs" / "tables").glob(f"{name}.*")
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


def test_practice_trials_are_kept_and_pointed_out(shared):
    file = shared / "data" / "other_labs" / "data_Rausch_2016.csv"
    data, practice = mc.read(file), pd.read_csv(file)["Training"].sum()
    assert any(f"look like practice: {practice} rows" in note for note in data.notes)
    assert data.scale == Scale(-12, 12)


def test_of_three_confidences_the_user_picks_one(shared):
    file = shared / "data" / "other_labs" / "llm-confidence-correct.csv"
    assert "“stated_confidence”, “chosen_token_confidence”" in refusal("metrics", file)
    options = ("--map", "confidence=stated_confidence", "--by", "", "--table", "pooled")
    pooled = table("metrics", file, *options).loc[0, ["trials", "accuracy", "confidence", "auroc"]]
    assert list(pooled) == pytest.approx([15516, 0.893594, 0.881654, 0.657987], abs=1e-6)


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


def graded(content, **choices):
    return list(read(content, **choices).frame["correct"])


@pytest.mark.parametrize("name", ["Outcome", "Score", "success", "Cue_correct", "Acc_lag1"])
def test_a_weakly_named_grade_is_checked_against_the_key(name):
    content = f"Stimulus,Response,Confidence,{name}\n1,1,4,0\n2,2,3,0\n1,2,1,1\n2,2,4,1\n"
    with pytest.raises(QuestionError, match="in 75% of trials it differs") as asked:
        read(content)
    by_key, by_column = (answer.roles for answer in asked.value.answers.values())
    assert graded(content, roles=by_key) == [1, 1, 0, 1]
    assert graded(content, roles=by_column) == [0, 0, 1, 1]
    assert graded(content.replace(name, "Accuracy")) == [0, 0, 1, 1]


def test_a_judges_score_may_accept_other_words_than_the_keys():
    lines = "".join(f"city {n},{'town' if n < 4 else 'city'} {n},1,90\n" for n in range(12))
    assert graded(f"gold,prediction,score,confidence\n{lines}") == [1] * 12


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("format_correct,score,confidence\n1,1,90\n1,0,40\n", "More than one column could be"),
        *(
            (f"{name},confidence\n1,90\n0,40\n", "marks the errors")
            for name in ("not_correct", "InCorrect")
        ),
        ("not.correct,confidence\n1,90\n0,40\n", "No column was recognised as correct"),
        (ratings("1 - very sure", "2", "4 - guessing"), "must rise with confidence"),
        (ratings("Certain (1)", "Guess (2)"), "must rise with confidence"),
        (ratings(1, 2, 3, 4, -99, -77), "has “-99”, “-77”"),
        (ratings(1, 2, 3, 4, -1, -2), "has “-1”, “-2”"),
        (ratings(1, 2, 3, 4, 98, 99), "has “98”, “99”"),
        (ratings(0.25, 0.5, 1, -1), "has “-1”"),
        (ratings("almost certain", "certain", "very certain"), "must hold numbers"),
        ("correct,logprob\n1,-0.1\n0,0.7\n", "at most 0, but has “0.7”"),
    ],
)
def test_what_would_be_misread_is_asked_about(content, words):
    with pytest.raises(QuestionError, match=words):
        read(content)


@pytest.mark.parametrize("top", ["Very certain", "Extremely certain"])
def test_more_than_certain_ranks_above_certain(top):
    assert list(read(ratings(top, "Uncertain", "Certain")).frame["confidence"]) == [3, 1, 2]


def test_a_log_probability_may_be_rounded_above_zero():
    trials = read("correct,logprob\n1,1e-07\n0,-0.6931471805599453\n")
    assert list(trials.frame["confidence"]) == [1, 0.5]


@pytest.mark.parametrize(
    ("given", "is_told"),
    [((-3, -2, -1, 1, 2, 3), True), ((1, 2, 3, 4, 5, 6), True), ((1, 6, 3, 4, 2, 5), False)],
)
def test_a_confidence_that_codes_the_answer_gets_a_warning(given, is_told):
    lines = "".join(f"{side},1,{n}\n" for side, n in zip("aaabbb", given, strict=True))
    notes = read(f"response,correct,confidence\n{lines}").notes
    assert any("sure of one to sure of the other" in note for note in notes) == is_told


def test_amounts_are_compared_as_numbers_and_open_misses_are_told():
    trials = read('prediction,gold,confidence\n1000,"1,000",90\n$18,18,40\n5,5,80\n12,13,20\n')
    assert list(trials.frame["correct"]) == [1, 1, 1, 0]
    assert any("Counted as wrong: 1 open answer" in note for note in trials.notes)


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("A1,R1", "left,up"),
        ("Relative,x", "low,1"),
        ("CorrectKey,corrAns", "j,2"),
        ("a.keys,b.keys", "f,j"),
    ],
)
def test_a_doubt_about_a_needless_role_does_not_stop_the_import(header, cells):
    trials = read(f"Accuracy,Confidence,{header}\n1,4,{cells}\n0,2,{cells}\n")
    assert list(trials.roles) == ["correct", "confidence"]
    assert any(f"“{header.partition(',')[0]}”" in note for note in trials.notes)
