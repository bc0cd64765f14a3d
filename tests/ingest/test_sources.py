"""Where the trials are: in JSON, in workbooks, in folders of logs and among probabilities."""

import json
import math
import shutil

import numpy as np
import pandas as pd
import pytest

import metacog_core as mc
from metacog_core.datasets.importing import Upload
from metacog_core.ingest.choices import Choices
from metacog_core.ingest.formats.answer_probability import answer_probability
from tests.conftest import exported, refusal, run, table
from tests.ingest.test_formats import workbook
from tests.ingest.test_shapes import HARNESS, LOGS, rows
from tests.support.tables import read


def judged(correct, confidence):
    """An entry as the judge of Humanity's Last Exam writes it."""
    verdict = {"correct_answer": "4", "model_answer": "5", "reasoning": "…", "correct": correct}
    usage = {"completion_tokens": 9, "total_tokens": 20}
    return {
        "model": "m",
        "response": "…",
        "usage": usage,
        "judge_response": verdict | {"confidence": confidence},
    }


UNGRADED = {f"{n:024x}": {"model": "m", "response": ""} for n in range(60)}
KEYED = UNGRADED | {
    "66b91693d86bff9a12fc1f99": judged("yes", 90),
    "66b827b9b64deaedfbb997a2": judged("no", 70),
    "66b727d367968fa27f2dddda": None,
}
ABOUT = {
    "metadata": {"model": "m", "date": "today"},
    "summary": {"accuracy": 0.5, "confidence": 80},
}
TRIALS = [{"is_correct": True, "confidence": 90}, {"is_correct": False, "confidence": 70}]
BINS = [{"confidence": 80, "accuracy": 0.5, "count": 2}]


@pytest.mark.parametrize(
    "document",
    [KEYED, ABOUT | KEYED | {"seed": 1}, ABOUT | {"run": {"results": KEYED}}],
    ids=range(3),
)
def test_json_keyed_by_question_keeps_its_ungraded_entries(document):
    trials = read(json.dumps(document))
    assert (trials.scored, len(trials.frame)) == (2, 63)
    assert rows(trials, "agent item correct confidence")[60] == [
        "m",
        "66b91693d86bff9a12fc1f99",
        1,
        90,
    ]


def test_a_key_such_as_total_may_be_an_item():
    assert read(json.dumps(dict.fromkeys(["tree", "total", "_x", "sun"], TRIALS[0]))).scored == 4


def test_keyed_people_with_a_few_questions_each_stay_participants():
    trials = read(json.dumps({name: {"q1": TRIALS[0], "q2": TRIALS[1]} for name in "abcd"}))
    assert trials.frame[["participant", "item"]].nunique().tolist() == [4, 2]


def test_keyed_json_under_each_model():
    trials = read(json.dumps({"gpt-4.1": KEYED, "claude": KEYED}), roles={"agent": "list"})
    assert trials.frame.groupby("agent")["confidence"].mean().to_dict() == {
        "gpt-4.1": 80,
        "claude": 80,
    }


@pytest.mark.parametrize("summary", [ABOUT, {"accuracy": 0.5, "confidence": 80}, {"bins": BINS}])
def test_a_summary_beside_the_trials_is_no_trial(summary):
    assert rows(read(json.dumps(summary | {"predictions": TRIALS}))) == [[1, 90], [0, 70]]


def test_the_user_points_at_a_list(write):
    lists = {"dev": [{"correct": 1, "p": 0.9}], "v1.5": {"test": [{"correct": 0, "p": 0.6}] * 2}}
    file = write(json.dumps({"model": "m"} | lists), "r.json")
    assert "“dev”, “v1.5.test”. Choose one with --trials-at" in refusal("metrics", file)
    assert "no trials at “x”" in refusal("metrics", file, "--trials-at", "x")
    run("import", file, "--trials-at", "v1.5.test", "--map", "confidence=p")
    run("remap", "r", "--scale", "0:1")
    assert [(t["agent"], t["confidence"]) for t in exported()] == [("m", 0.6)] * 2
    assert "No file is JSON" in refusal(
        "metrics", write("correct,conf\n1,90\n"), "--trials-at", "x"
    )


def test_a_path_applies_to_each_line_and_to_columns():
    lines = [{"subject": name, "practice": TRIALS[:1], "main": TRIALS[1:]} for name in "ab"]
    trials = read("\n".join(map(json.dumps, lines)), trials_at="main")
    assert rows(trials, "participant confidence") == [["a", 70], ["b", 70]]
    columns = {"n": 2, "data": {"correct": [1, 0], "confidence": [90, 70]}}
    assert rows(read(json.dumps(columns), trials_at="data")) == [[1, 90], [0, 70]]


@pytest.mark.parametrize(
    "content",
    [
        "prob_A,prob_B,prob_C,response,correct\n.9,.05,.05,A,1\n.1,.7,.2,C,0\n",
        "P(yes),P(no),choice,key\n.9,.1,Yes,yes\n.8,.2,no,yes\n",
        "A_prob,B_prob,response,gold\n.9,.1,0,0\n.8,.2,1,0\n",
        'probs,prediction,label\n"[0.9, 0.1]",A,0\n"[0.8, 0.2]",B,0\n',
        "probs,prediction,label\n[0.9 0.1],A,A\n[0.8 0.2],B,A\n",
        """probs,response,correct\n"{'x': 0.9, 'y': 0.1}",x,1\n"{'u': 0.2, 'v': 0.8}",u,0\n""",
        '{"probs": {"x": 0.9, "y": 0.1}, "response": "x", "correct": 1}\n'
        '{"probs": {"x": 0.2, "y": 0.8}, "response": "x", "correct": 0}',
        '{"probs": [0.1, 0.9], "options": ["x", "y"], "response": "y", "key": "y"}\n'
        '{"probs": [0.2, 0.8], "options": ["u", "v"], "response": "u", "key": "v"}',
        f"logprob_A,logprob_B,response,correct\n{math.log(0.45)},{math.log(0.05)},A,1\n"
        f"{math.log(0.4)},{math.log(0.1)},B,0\n",
    ],
)
def test_the_confidence_is_the_chosen_options_probability(content):
    assert rows(read(content)) == [[1, 0.9], [0, 0.2]]


@pytest.mark.parametrize("grades", [["", "", ""], [",correct", ",1", ",0"]])
def test_without_a_response_the_likeliest_option_is_the_answer(grades):
    lines = ["pA,pB,answer", "90,10,A", "20,80,A"]
    assert rows(read("\n".join(map(str.__add__, lines, grades)))) == [[1, 90], [0, 80]]


def test_an_answer_that_is_always_the_likeliest_is_not_taken_as_the_key():
    content = "pA,pB,answer\n90,10,A\n20,80,B\n"
    with pytest.raises(mc.MetacogError, match="No column was recognised as correct"):
        read(content)
    assert rows(read(content, roles={"stimulus": "answer"})) == [[1, 90], [1, 80]]


def test_positions_that_could_count_from_0_or_1_are_asked_about():
    content = 'probs,label\n"[0.7, 0.2, 0.1]",1\n"[0.1, 0.6, 0.3]",2\n'
    with pytest.raises(mc.MetacogError, match="--key-is index0 or index1"):
        read(content)
    assert rows(read(content, key_is="index1"), "correct chance") == [[1, 1 / 3]] * 2
    assert rows(read(content, key_is="index0", roles={"confidence": "probs"})) == [
        [0, 0.7],
        [0, 0.6],
    ]


def test_a_confidence_of_its_own_comes_before_the_options():
    assert rows(read("prob_A,prob_B,correct,confidence\n.9,.1,1,60\n")) == [[1, 60]]


SHEET = [["item", "correct", "confidence"], [1, 1, 90], [2, 0, 60]]


@pytest.mark.parametrize(
    ("first", "second", "wanted", "people"),
    [
        (["P1", "P2"], ["P3", "P4"], ["*"], ["a › P1", "a › P2", "b › P3", "b › P4"]),
        (["P1", "P2"], ["P3", "P4"], ["P1", "p4"], ["a", "b"]),
        (["P1", "P2"], ["P1", "P2"], ["*"], ["P1", "P2"]),
        (["Block 1", "Block 2"], ["Block 1", "Block 2"], ["*"], ["a", "b"]),
        (["faces", "words"], ["faces", "words"], ["*"], ["a", "b"]),
        (["ann"], ["bo"], [], ["a", "b"]),
    ],
)
@pytest.mark.slow
def test_the_participant_is_the_workbook_or_the_sheet(first, second, wanted, people, write):
    files = [
        write(workbook(**dict.fromkeys(names, SHEET)), f"{name}.xlsx")
        for name, names in (("a", first), ("b", second))
    ]
    run("import", *files, *(f"--sheet={name}" for name in wanted), "--name", "r")
    assert sorted({trial["participant"] for trial in exported()}) == people
    run("remap", "r", "--map", "participant=sheet", "--map", "condition=workbook")
    assert (exported()[-1]["participant"], exported()[-1]["condition"]) == (second[-1], "b")
    assert "No workbook has a sheet “x”" in refusal(
        "remap", "r", "--sheet=x", f"--sheet={first[0]}", f"--sheet={second[0]}"
    )


def test_psychopy_writes_each_component_again_under_its_loop():
    fields = ["key_resp.keys", "key_resp.corr", "conf_resp.keys"]
    header = [
        "practice.thisN",
        "trials.thisN",
        "corrAns",
        *(f"{loop}{f}" for loop in ("practice.", "trials.", "") for f in fields),
    ]
    content = f"{','.join(header)}\n0,,f,f,1,4,,,,f,1,4\n,0,f,,,,j,0,2,j,0,2\n"
    assert rows(read(content), "response correct confidence") == [["f", 1, 4], ["j", 0, 2]]


@pytest.mark.parametrize("name", ["error", "is_wrong", "Incorrect", "result.error"])
def test_a_column_of_errors_is_found_and_never_read_as_it_stands(name):
    content = f"{name},confidence\n0,90\n0,80\n1,60\n"
    with pytest.raises(mc.MetacogError, match="--recode"):
        read(content)
    assert rows(read(content, recode={"correct": {"0": "1", "1": "0"}}), "correct") == [
        [1],
        [1],
        [0],
    ]


def test_an_eval_set_gives_each_answers_own_probability(tmp_path):
    """record_eval_set.py gives the answer's token 0.99, and every other token 0.5."""
    folder = shutil.copytree(LOGS / "eval_set", tmp_path / "r")
    log = next(folder.glob("*_match_*"))
    shutil.copy(log, log.with_name("2020" + log.name[4:]))
    for files in ([folder], folder.iterdir()):
        said = run("import", *files, "--name", "r", "--replace").stderr
        assert "an earlier attempt" in said
        assert "the answer's own tokens cannot be told from the rest of the reply: 3 rows" in said
        assert sorted((t["condition"], t["item"], t["confidence"]) for t in exported()) == [
            (scorer, item, None if item == "Lomé" else 99)
            for scorer in ("includes", "match", "model_graded_qa")
            for item in ("Bamako", "Lima", "Lomé", "N'Djamena")
        ]


@pytest.mark.parametrize(
    ("before", "answer", "after", "scored"),
    [
        ("Answer: ", "80", "\nConfidence: 80%", "80"),
        ("It makes 100,000.\nANSWER: ", "100,000", "", "1e+05"),
        ("So $\\boxed{", "12", "}$. I checked 12.", None),
        ("<think>Lima or Oslo?</think>", "Lima", ".", None),
        ("**Answer:** ", "Lima", "\n\nLima is in Peru.", None),
    ],
)
def test_the_answers_tokens_are_those_where_the_reply_commits(before, answer, after, scored):
    tokens, reply = [(before, -5), (answer, math.log(0.99)), (after, -5)], before + answer + after
    assert answer_probability(tokens, reply, scored or reply, has_options=False) == pytest.approx(
        0.99
    )


def test_the_harness_has_a_folder_for_each_model(tmp_path):
    for model in ("org__a", "org__b"):
        shutil.copytree(HARNESS, tmp_path / "r" / model, ignore=shutil.ignore_patterns("*stated*"))
    assert "hold no samples with a confidence" in run("import", tmp_path / "r").stderr
    accuracy = json.loads(next(HARNESS.glob("results_*")).read_text())["results"]["choice"][
        "acc,none"
    ]
    pooled = table("metrics", "r", "--table", "pooled")[["agent", "trials", "accuracy"]]
    assert pooled.to_numpy().tolist() == [["org/a", 8, accuracy], ["org/b", 8, accuracy]]


@pytest.mark.parametrize("kind", ["float32", "Float32", "float32[pyarrow]", "float16"])
def test_short_floats_are_read_as_the_decimal_that_was_meant(kind, tmp_path):
    values = pd.Series([0.7, 0.35, None]).astype(kind)
    frame = pd.DataFrame({"correct": [1, 0, 1], "confidence": values, "contrast": values})
    frame.to_parquet(tmp_path / "t.parquet")
    for source in (frame, tmp_path / "t.parquet"):
        trials = mc.trial_list(mc.read(source)).table()[:2]
        assert [*trials["confidence"], *trials["contrast"]] == [0.7, 0.35, "0.7", "0.35"]


@pytest.mark.parametrize("form", ["csv", "json"])
@pytest.mark.parametrize(
    "odd", ["a\0b", "\0\x01" * 900, 'x, "y"\n' * 300_000], ids=["nul", "control", "long"]
)
@pytest.mark.slow
def test_an_export_opens_again_with_the_same_trials(form, odd, write):
    frame = pd.DataFrame(
        {"correct": [1, 0, 1], "confidence": [90, 60, 70], "reply": [odd, "a\0c", ""]}
    )
    Upload([], frame=frame).read(Choices()).save("first")
    run("import", write(run("export", "first", "--format", form).stdout), "--name", "r")
    assert exported("r") == exported("first")
    assert [trial["reply"] for trial in exported()[:2]] == [odd, "a\0c"]


@pytest.mark.parametrize("form", ["csv", "json"])
@pytest.mark.slow
def test_an_export_of_several_datasets_opens_with_the_same_numbers(form, write):
    run(
        "import",
        write("agent,subject,correct,conf\nH,1,1,7\nH,1,0,2\nH,2,1,3\n"),
        "--name",
        "a",
        "--scale",
        "1:7",
    )
    run(
        "import",
        write("agent,subject,cond,correct,conf\nH,1,2C,0,90\nM,1,2C,1,55\n"),
        "--name",
        "b",
    )
    run("import", write("correct,conf\n1,0.8\n0,0.3\n"), "--name", "c")
    run("import", write(run("export", "a", "b", "c", "--format", form).stdout), "--name", "r")
    ours, theirs = (table("metrics", *names, "--by", "agent") for names in ("r", "abc"))
    pd.testing.assert_frame_equal(ours, theirs)


@pytest.mark.parametrize(
    ("files", "options", "expected"),
    [
        ("keyed_json_one_failed.json", [], (1100, 0.5, 75)),
        ("summary_beside_trials.json", ["--map=confidence=predicted_probability"], (4, 0.5, 0.75)),
        ("probability_per_option.csv", [], (4, 0.5, 0.75)),
    ],
)
def test_the_reference_uploads(files, options, expected, shared):
    pooled = table("metrics", shared / "inputs" / "uploads" / files, *options, "--table", "pooled")
    assert np.allclose(pooled.loc[0, ["trials", "accuracy", "confidence"]].astype(float), expected)


def test_a_frame_may_hold_half_of_a_surrogate_pair():
    frame = pd.DataFrame({"correct": [1, 0], "confidence": [90, 60]})
    frame["agent"] = pd.Series(["a\ud800", "b"], dtype=object)
    assert list(mc.metrics(frame).table("pooled")["agent"]) == ["a?", "b"]


def test_a_stray_cell_far_below_a_short_table_is_no_trial():
    assert read(workbook(a=[*SHEET, *[[]] * 500, [None, None, None, "x"]])).scored == 2


@pytest.mark.parametrize("name", ["summary", "Overall", "_meta"])
def test_a_summary_among_ids_is_no_trial_even_with_their_fields(name):
    entries = {id: {"correct": 0, "confidence": 60} for id in ("q1", "q2", "_k3")}
    text = json.dumps({name: {"correct": 1, "confidence": 75}} | entries)
    assert rows(read(text)) == [[0, 60]] * 3


@pytest.mark.parametrize(
    ("tokens", "expected"),
    [
        (["Probably", " Lima"], 0.99),
        (["Most", " likely", " Lima", "."], 0.99),
        (["Hmm", ",", " maybe", " Lima"], 0.99),
        (["I'd", " say", " Lima", "."], 0.99),
        (["Lima", ",", " I", " guess", "."], 0.99),
        (["Lima", " (", "probably", ")"], 0.99),
        (["San", " Lima"], 0.1 * 0.99),
        (["Maybe"], 0.1),
        (["Lima", " or", " maybe", " Quito"], None),
        (["It", " is", " Lima", "."], None),
    ],
)
def test_a_hedge_is_no_part_of_the_answer(tokens, expected):
    spelled = [(token, math.log(0.99 if "Lima" in token else 0.1)) for token in tokens]
    reply = "".join(tokens)
    for scored in (reply, reply.casefold().strip(".")):
        found = answer_probability(spelled, reply, scored, has_options=False)
        assert found == pytest.approx(expected)


def test_a_workbook_that_is_a_person_is_not_said_to_be_in_several_files(shared):
    files = [shared / "inputs" / "uploads" / name for name in ("T01.xlsx", "T02.xlsx")]
    told = run("import", *files, "--sheet", "*", "--name", "r").stderr
    assert {trial["participant"] for trial in exported()} == {"T01", "T02"}
    assert "more than one file" not in told
