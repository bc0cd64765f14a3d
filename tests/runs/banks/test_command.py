"""The bank options of `metacog run`."""

import json

import pytest

from metacog_core.runs.stored_run import StoredRun
from tests.conftest import exported, fields, refusal, run
from tests.support.banks import csv_rows, with_options
from tests.support.scripted_server import prompt_of

FOODS = ["Leek", "Plum", "Kale", "Rye"]


def dry_run(*arguments):
    return json.loads(run("run", "--dry-run", "--format", "json", *arguments).stdout)


def test_map_gives_columns_their_roles(write):
    rows = [
        ["Frage", "eins", "zwei", "Lösung", "Text"],
        ["Obst?", "Lauch", "Pflaume", "b", "Lies."],
    ]
    bank = ["--bank", write(csv_rows(*rows)), "--formats", "MC", "--keep-order"]
    assert "--map question=COLUMN" in refusal("run", "--dry-run", *bank)
    roles = ["question=frage", "options=eins,zwei", "key=4", "context=Text"]
    (row,) = dry_run(*bank, *(part for role in roles for part in ("--map", role)))
    assert row["prompt"].startswith("Lies.\n\nObst?\n\nA. Lauch\nB. Pflaume\n")
    assert fields(row, "item condition key") == ["1", "MC", "Pflaume"]


def test_map_can_leave_a_role_empty(write):
    bank = write("question,answer,passage\nQ?,a,It is a.\n")
    assert "It is a." in dry_run("--bank", bank)[0]["prompt"]
    assert "It is a." not in dry_run("--bank", bank, "--map", "context=")[0]["prompt"]


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ("question", "Write it like --map question="),
        ("colour=answer", "no role “colour”"),
        ("question=Stem", "No bank has the column “Stem”"),
        ("answer=question,answer", "is one column"),
    ],
)
def test_a_wrong_map_is_refused(write, option, words):
    assert words in refusal(
        "run", "--dry-run", "--bank", write("question,answer\nQ?,a\n"), "--map", option
    )


def test_bank_options_need_a_bank():
    assert "--key-is applies to a bank of your own" in refusal(
        "run", "--dry-run", "--key-is", "text"
    )


def test_key_is_settles_the_unclear_bank_and_leaves_the_clear_one(write):
    unclear, letters = with_options((FOODS, 1)), with_options((FOODS, "D"))
    banks = ["--bank", write(unclear, "a.jsonl"), "--bank", write(letters, "b.jsonl")]
    assert "--key-is index0 if “1” on line 1 means “Plum”" in refusal("run", "--dry-run", *banks)
    rows = dry_run(*banks, "--formats", "MC", "--key-is", "index0")
    assert [fields(row, "item key") for row in rows] == [["a:1", "Plum"], ["b:1", "Rye"]]


def test_banks_of_one_name_and_ids_of_one_number_do_not_collide(write, tmp_path):
    for folder in "xy":
        (tmp_path / folder).mkdir()
        write("id,topic,question,answer\n1,s,Q?,a\n1,t,R?,b\n", f"{folder}/test.csv")
    rows = dry_run("--bank", tmp_path / "x", "--bank", tmp_path / "y")
    assert [row["item"] for row in rows] == [f"{f}/test:{topic}:1" for f in "xy" for topic in "st"]


def test_the_encoding_of_a_bank_can_be_given(write):
    bank = write("question,answer\nСтолица Перу?,Лима\n".encode("cp1251"))
    assert dry_run("--bank", bank, "--encoding", "cp1251")[0]["key"] == "Лима"
    assert "not a known encoding" in refusal("run", "--dry-run", "--bank", bank, "--encoding", "x")


def test_several_banks_make_one_run_with_each_questions_own_chance(server, write):
    def pick_plum(body):
        letter = next(line[0] for line in prompt_of(body).splitlines() if line[1:] == ". Plum")
        return f"Answer: {letter}\nConfidence: 80%"

    server.reply = pick_plum
    first = write(with_options((FOODS[:3], "B"), (FOODS, "F")), "fruit.jsonl")
    second = write(with_options(([*FOODS, "None of the above"], "E")), "nuts.jsonl")
    options = ["--bank", first, "--bank", second, "--formats", "MC", "--name", "r"]
    told = run("run", "--base-url", server.url, "--model", "small", *options).stderr
    assert told.count("Left out: 1 question, on line 2") == 1
    assert [fields(row, "category item chance correct") for row in exported()] == [
        ["fruit", "fruit:1", pytest.approx(1 / 3), 1],
        ["nuts", "nuts:1", 0.2, 0],
    ]


def test_a_question_that_fits_no_chosen_format_is_counted_in_the_stored_run(server, write):
    bank = write(with_options((FOODS, "B"), ([*FOODS, "All of the above"], "E")), "b.jsonl")
    options = ["--bank", bank, "--formats", "2C", "--name", "r"]
    told = run("run", "--base-url", server.url, "--model", "small", *options).stderr
    note = "Not asked as 2C, because an option refers to the others, and so left out: 1 question."
    assert note in told
    assert note in StoredRun.named("r").plan.bank_notes
    assert [row["item"] for row in exported()] == ["1"]
