"""The model-written replies in tables/ are read alike when imported and when they come in a run."""

import json
from pathlib import Path

import pytest

from tests.conftest import exported, fields, run

TABLES = Path(__file__).parent / "tables"
EXPECTED = json.loads((TABLES / "expected.json").read_text())


@pytest.mark.parametrize("name", EXPECTED)
@pytest.mark.slow
def test_an_imported_table(name):
    run("import", TABLES / name, "--name", "r")
    assert [fields(row, "correct confidence") for row in exported()] == EXPECTED[name]


def test_a_run_with_open_questions(server, write):
    cases = [
        (json.loads(line), expected)
        for name, readings in EXPECTED.items()
        for line, expected in zip(
            (TABLES / name).read_text(encoding="utf-8").splitlines(), readings, strict=True
        )
        if "options" not in line
    ]
    bank = [
        json.dumps({"id": n, "question": f"Case <{n}>?", "answer": case["correct_answer"]})
        for n, (case, _) in enumerate(cases)
    ]
    server.reply = lambda body: next(
        case["reply"] for n, (case, _) in enumerate(cases) if f"Case <{n}>" in json.dumps(body)
    )
    options = ["--bank", write("\n".join(bank), "bank.jsonl"), "--formats", "OP", "--name", "r"]
    run("run", "--base-url", server.url, "--model", "small", *options)
    rows = sorted(exported(), key=lambda row: int(row["item"]))
    assert [fields(row, "correct confidence") for row in rows] == [read for _, read in cases]


def test_a_miss_is_pending_unless_it_cannot_be_a_paraphrase(write):
    rows = 'reply,answer\n"No, 50%",True\n"Cusco, 50%",Lima\n"C, 50%",B\n"Yes, 50%",True\n'
    run("import", write(rows), "--name", "r")
    assert [fields(row, "correct graded_by") for row in exported()] == [
        [0, "key"],
        [0, "pending review"],
        [0, "key"],
        [1, "key"],
    ]


def test_letter_keys_without_options_allow_any_letter(write):
    rows = 'reply,answer\n"H. Hanoi, 50%",B\n"I think it is B, 60%",B\n'
    run("import", write(rows), "--name", "r")
    assert [fields(row, "response correct") for row in exported()] == [["H", 0], ["B", 1]]


def test_replies_beside_a_confidence_column_need_not_state_one(write):
    path = write("reply,key,confidence\n\\boxed{7},7,90\nThe answer is 8.,9,60\n")
    run("import", path, "--map", "reply=reply", "--map", "stimulus=key", "--name", "r")
    assert [fields(row, "correct confidence") for row in exported()] == [[1, 90], [0, 60]]


@pytest.mark.parametrize(
    ("column", "ending"), [("finish_reason", "length"), ("stop_reason", "max_tokens")]
)
def test_an_imported_reply_that_was_cut_off_is_unscored(write, column, ending):
    rows = [
        {"reply": f"Answer: Lima\nConfidence: {stated}", "correct_answer": "Lima", column: end}
        for stated, end in [("90%", "stop"), ("9", ending), ("80%", "stop")]
    ]
    run("import", write("\n".join(map(json.dumps, rows)), "replies.jsonl"), "--name", "r")
    reasons = [row["unscored_reason"] for row in exported()]
    assert reasons == [None, "cut off at the token limit", None]
