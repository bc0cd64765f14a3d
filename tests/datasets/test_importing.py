"""Many files as one dataset, trials added later, remembered and changed mappings, and exports."""

import io

import pandas as pd
import pytest

import metacog_core as mc
from metacog_core.datasets.importing import Upload
from metacog_core.ingest.choices import Choices
from metacog_core.ingest.paths import load_files
from metacog_core.store.workspace import Workspace
from tests.conftest import refusal, run, table
from tests.support.tables import ODD_LABELS, random_trials, read

ANN, BO = "item,correct,confidence\n1,1,90\n2,0,40\n", "Confidence,Item,Correct\n30,1,0\n"
ODD = "who,hit,how\na,1,5\na,0.5,2\n"
MAPPED = ("--map", "correct=hit", "--map", "confidence=how", "--recode", "correct:0.5=0")


def people(name):
    frame = table("metrics", name, "--table", "participants", "--measures", "confidence")
    return frame.to_numpy().tolist()


def test_several_files_are_one_dataset_with_a_participant_or_an_agent_each(write):
    files = write(ANN, "ann.csv"), write(BO, "bo.csv")
    run("import", *files, "--name", "d")
    assert people("d") == [["d", "ann", 2, 65], ["d", "bo", 1, 30]]
    run("remap", "d", "--map", "agent=file")
    assert people("d") == [["ann", "all", 2, 65], ["bo", "all", 1, 30]]


def test_files_named_after_models_are_agents(write):
    run("import", write(ANN, "gpt-4.1.csv"), write(BO, "claude.csv"), "--name", "d")
    assert [row[0] for row in people("d")] == ["claude", "gpt-4.1"]


def test_files_of_one_name_are_told_apart_by_their_folders(write, tmp_path):
    for folder in ("p1", "p2"):
        (tmp_path / folder).mkdir()
    run("import", write(ANN, "p1/data.csv"), write(BO, "p2/data.csv"), "--name", "d")
    assert [row[1] for row in people("d")] == ["p1/data", "p2/data"]


def test_files_may_differ_in_format_and_in_their_names_for_a_role():
    trials = read(ANN, '{"qid": 3, "acc": true, "certainty": 70, "age": 30}\n' * 2)
    assert trials.frame[["item", "confidence", "age"]].to_numpy().tolist() == [
        ["1", 90, ""],
        ["2", 40, ""],
        *[["3", 70, "30"]] * 2,
    ]


@pytest.mark.parametrize(
    ("other", "words"),
    [
        ("item,correct\n1,1\n", "“confidence” is not in “f2.csv”"),
        (BO.replace("30", "0.3"), "mix two scales"),
        (BO.replace("30", "sure?"), "first on line 2 of “f2.csv”"),
    ],
)
def test_a_file_that_does_not_fit_the_others_is_named(other, words):
    with pytest.raises(mc.MetacogError, match=words):
        read(ANN, other)


@pytest.mark.slow
def test_the_studys_workbooks_are_thirty_participants_of_one_agent(study):
    folder = study.parent / "gpt4_runs"
    run("import", *sorted(folder.glob("*.xlsx")), "--name", "GPT-4")
    found = table("metrics", "GPT-4", "--table", "participants")
    expected = [pd.read_excel(file, engine="openpyxl") for file in sorted(folder.glob("*.xlsx"))]
    assert set(found["agent"]) == {"GPT-4"}
    assert list(found["participant"]) == [f"ChatGPT-{n:03}" for n in range(1, 31)]
    assert list(found["accuracy"]) == pytest.approx([e["Correctness"].mean() for e in expected])
    assert list(found["confidence"]) == pytest.approx([e["Confidence"].mean() for e in expected])
    assert table("metrics", folder, "--table", "pooled").loc[0, "trials"] == 1800


def test_trials_are_added_with_a_warning_if_they_repeat(write):
    frame = random_trials()
    run("import", write(frame[frame["participant"] < 4]), "--name", "d")
    add = ("--append", "--name", "d")
    assert (
        "Warning" not in run("import", write(frame[frame["participant"] > 3], "b.csv"), *add).stderr
    )
    assert table("metrics", "d").equals(table("metrics", write(frame, "whole.csv")))
    assert "5 of 5 added trials repeat" in run("import", write(frame[:5], "c.csv"), *add).stderr


def test_repeats_without_items_or_under_another_name_are_noticed(write):
    first = "subject,correct,confidence\na,1,90\na,0,40\n"
    run("import", write(first), "--name", "d")
    add = ("--append", "--name", "d")
    assert "Warning" not in run("import", write(first.replace("40", "50"), "b.csv"), *add).stderr
    assert "2 of 3 added" in run("import", write(first + "b,1,90\n", "c.csv"), *add).stderr
    run("import", write(ANN, "ann.csv"), "--name", "e")
    said = run("import", write(ANN, "copy.csv"), "--append", "--name", "e").stderr
    assert "“copy.csv” repeats “ann.csv” byte for byte" in said


def test_what_cannot_be_added_leaves_the_dataset_alone(write):
    run("import", write(ANN), "--name", "d", "--scale", "0:100")
    fractions = write(BO.replace("30", "0.3"), "b.csv")
    assert "mix two scales" in refusal("import", fractions, "--append", "--name", "d")
    assert people("d") == [["d", "all", 2, 65]]
    run("import", fractions, "--append", "--name", "d", "--mixed-scales", "rescale")
    assert people("d") == [["d", "b", 1, 30], ["d", "table", 2, 65]]
    run("simulate", "--name", "s", "--participants", "2", "--items", "5")
    assert "not imported from files" in refusal("import", fractions, "--append", "--name", "s")


def test_of_two_additions_at_once_neither_is_lost_unseen(write):
    run("import", write(ANN), "--name", "d")
    slow = Upload.into("d", load_files([write(BO, "b.csv")])).read(Choices())
    run("import", write(BO, "c.csv"), "--append", "--name", "d")
    with pytest.raises(mc.MetacogError, match="changed or removed meanwhile"):
        slow.save("d")
    assert [row[1] for row in people("d")] == ["c", "table"]


def test_a_mapping_is_remembered_for_the_same_header(write):
    run("import", write(ODD), *MAPPED, "--scale", "1:7", "--name", "first")
    later = write("HOW,who,hit\n3,b,0.5\n4,b,1\n", "later.csv")
    said = run("import", later).stderr
    assert "the choices made for “first”" in said
    assert (str(Workspace().open("later").scale), people("later")) == (
        "1–7",
        [["later", "all", 2, 3.5]],
    )
    assert "No column was recognised" in refusal("metrics", later, "--fresh")
    assert "No column was recognised" in refusal("metrics", write("who,hit,how,x\na,1,5,1\n"))


@pytest.mark.parametrize(
    ("values", "scale"), [("0.9,0.4", "0–1"), ("4,1", "1–4"), ("70,60", "50–100")]
)
def test_a_remembered_scale_holds_only_where_it_fits(write, values, scale):
    run("import", write("correct,confidence\n1,90\n"), "--scale", "50:100")
    later = write("correct,confidence\n" + "".join(f"1,{value}\n" for value in values.split(",")))
    assert str(mc.read(later).scale) == scale


def test_a_mapping_is_changed_without_the_file(write):
    file = write(ODD)
    run("import", file, *MAPPED, "--name", "d")
    file.unlink()
    run("remap", "d", "--map", "participant=who", "--recode", "correct:0.5=")
    assert people("d") == [["d", "a", 1, 5]]
    assert b"3,unscored,no correctness" in Workspace().row_report("d")
    assert "No column was recognised" in refusal("remap", "d", "--fresh")
    assert people("d") == [["d", "a", 1, 5]]


@pytest.mark.parametrize("suffix", ["csv", "json"])
@pytest.mark.slow
def test_an_export_gives_the_same_numbers_again(write, tmp_path, suffix):
    frame = random_trials(ODD_LABELS, participants=2).rename(columns={"difficulty": "level"})
    frame["confidence"] = frame["confidence"] // 20
    frame.loc[3, "correct"] = None
    for label in ODD_LABELS:
        frame[label] = label
    run("import", write(frame), "--name", "a", "--scale", "1:9", "--map", "difficulty=")
    run("import", write(random_trials(ODD_LABELS[:2], seed=1)), "--name", "b")
    for sources in (["a"], ["a", "b"]):
        run("export", *sources, "--out", out := tmp_path / f"out.{suffix}")
        options = ("--measures", "accuracy,auroc,brier,overconfidence", "--by", "agent,condition")
        again, before = (table("metrics", *s, *options) for s in ([out], sources))
        pd.testing.assert_frame_equal(again, before, rtol=1e-12)
    run("export", "a", "--out", out)
    assert run("export", out).stdout == run("export", "a").stdout
    assert "difficulty" not in pd.read_csv(io.StringIO(run("export", out).stdout))


def test_what_a_folder_holds_besides_is_told(write, tmp_path):
    (tmp_path / "study" / "late").mkdir(parents=True)
    for name in ("p1.csv", "p3.dat", "late/p2.csv"):
        write(ANN, f"study/{name}")
    assert "not read: “late/”, “p3.dat”" in run("import", tmp_path / "study").stderr


def test_a_rule_for_correctness_is_not_carried_over_to_another_study(write):
    header = "Stimulus,Response,Confidence\n"
    run("import", write(f"{header}1,1,4\n2,2,3\n1,2,1\n"), "--correct-if", "equal")
    assert "codes differ" in refusal("import", write(f"{header}0,1,4\n1,2,3\n1,1,1\n", "b.csv"))


@pytest.mark.parametrize(
    ("header", "told"),
    [("correct,logprob", "is not in “f2.csv”"), ("not_correct,confidence", "“notcorrect is 1”")],
)
def test_a_column_with_another_meaning_is_not_stacked(header, told):
    with pytest.raises(mc.MetacogError, match=told):
        read(ANN, f"{header}\n1,0\n0,-0.9\n")
