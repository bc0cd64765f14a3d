"""Reading replies. The cases written here are model-written."""

import json

import pytest
from python_calamine import CalamineWorkbook

from metacog_core.ingest.paths import load_file
from metacog_core.replies.reading import read_answer, read_confidence, read_ratings, read_reply
from metacog_core.replies.unreadable import UnreadableReplyError
from metacog_core.runs.banks.reading import read_bank
from metacog_core.runs.protocols.outcome import grade

CITIES = ["Oslo", "Lima", "Cairo", "Hanoi"]


def read(reader, *arguments):
    try:
        return reader(*arguments)
    except UnreadableReplyError:
        return None


def test_the_reference_replies(shared):
    lines = (shared / "inputs" / "replies.jsonl").read_text(encoding="utf-8").splitlines()
    cases = [json.loads(line) for line in lines]
    readings = [read(read_reply, c["reply"], c["options"] or ()) or (None, None) for c in cases]
    assert readings == [(case["answer"], case["confidence"]) for case in cases]


def test_the_real_replies_of_gpt_4(study):
    bank = read_bank(load_file(study.parent / "Questions_with_answer.xlsx"))
    questions = {(question.format, question.id): question for question in bank.questions}
    same_confidence, same_grade, match_is_right = [], [], []
    for path in (study.parent / "gpt4_runs").glob("*.xlsx"):
        sheet = CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False)
        for row in sheet.to_python()[1:]:
            format_name = {"OP": "OP", "2P": "2C", "4P": "4C"}[row[0]]
            question = questions[format_name, str(int(row[1]))]
            options = sorted([question.answer, *question.distractors]) if row[0] != "OP" else []
            answer, confidence = read(read_reply, row[8], options) or (None, None)
            correct = answer and grade(question, answer, is_open=not options)
            same_confidence.append(confidence == row[10])
            if options:
                same_grade.append(correct == row[11])
            elif correct:
                match_is_right.append(row[11] == 1)
    assert (len(same_confidence), len(same_grade)) == (1800, 1200)
    assert sum(same_confidence) / 1800 >= 0.995
    assert sum(same_grade) / 1200 >= 0.99
    assert sum(match_is_right) / len(match_is_right) >= 0.99
    assert len(match_is_right) > 600 * 0.4, "matching next to nothing would be precise too"


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Lima 85%", ("Lima", 85)),
        ("Lima - 85%", ("Lima", 85)),
        ("Lima (85%)", ("Lima", 85)),
        ("Lima\n85%", ("Lima", 85)),
        ("Lima, 72,5%", ("Lima", 72.5)),
        ("Lima, 85 percent", ("Lima", 85)),
        ("Lima, 85%. It lies on the coast.", ("Lima", 85)),
        ("Lima, 1%", ("Lima", 1)),
        ("Lima, 0.5%", ("Lima", 0.5)),
        ("2019,100%", ("2019", 100)),
        ("5,90%", ("5", 90)),
        ("1969, 80", ("1969", 80)),
        ("-3.5, 80%", ("-3.5", 80)),
        ("Confidence: 90%\nAnswer: Lima", ("Lima", 90)),
        ("Answer: 40%\nConfidence: 90%", ("40%", 90)),
        ("Answer: 36 Confidence: 90%", ("36", 90)),
        ("Answer:\nLima\nConfidence (0-100%): 90", ("Lima", 90)),
        ("Answer: Lima\nProbability: 90%", ("Lima", 90)),
        ("Answer: Lima\nConfidence: 90%\nThe answer is well known: 30% live there.", ("Lima", 90)),
        ("Answer: Lima. My confidence in this answer is about 80%.", ("Lima", 80)),
        ("Lima, with 90% confidence", ("Lima", 90)),
        ("Answer: Cusco\nConfidence: 40%\nNo, wait.\nAnswer: Lima\nConfidence: 95%", ("Lima", 95)),
        ("<answer>Lima</answer><confidence>90</confidence>", ("Lima", 90)),
        ("Answer: $\\boxed{\\frac{5}{36}}$\nConfidence: 99\\%", ("\\frac{5}{36}", 99)),
        ("Answer: x²\nConfidence: 7 out of 10", ("x²", 70)),
        ('{"Answer": 0, "Confidence": 1.0}', ("0", 100)),
        ('{"answer": "Lima", "confidence": "85%"}', ("Lima", 85)),
        ("答えはリマ、確信度は80%です。", ("リマ", 80)),
        ("リマです。自信は70パーセント", ("リマ", 70)),
        ("リマ、90%の確信度", ("リマ", 90)),
        ("リマ（確信度：90%）", ("リマ", 90)),
        ("Lima\nHow likely it is to be right: 75%", ("Lima", 75)),
        ("Lima. The probability of being correct is 60%.", ("Lima", 60)),
        ("Lima, with a 66.7% confidence.", ("Lima", 66.7)),
        ("24\nIt leaves 100% - 3.6% = 96.4% - 2.5%", None),
        ("Answer: 51.2%", None),
        ("The share is about 71%", None),
        ("Answer: Lima\nShare of the population: 30%", None),
        ("Answer: Lima\nShare: 30%", None),
        ("Lima, 1", None),
        ("Lima, -5%", None),
        ("2, 3, 5", None),
        ("1,050", None),
        ("Lima, 60%\nCusco, 40%", None),
        ("Answer: Lima\nConfidence: high", None),
        ("Answer: <a short answer>\nConfidence: 0-100%", None),
        ("Confidence: 90%", None),
        ("<think>Lima, 90%", None),
        ("I don't know, 0%", None),
        ('{"answer": "Lima", "confidence": null}', None),
        ('{"answer": null, "confidence": 90}', None),
    ],
)
def test_open_replies(reply, expected):
    assert read(read_reply, reply) == expected


@pytest.mark.parametrize(
    ("reply", "options", "expected"),
    [
        ("B.", CITIES, "Lima"),
        ("Option c", CITIES, "Cairo"),
        ("Answer: **D) Hanoi**", CITIES, "Hanoi"),
        ("B Lima", CITIES, "Lima"),
        ("B. Lima, since Oslo is in Norway", CITIES, "Lima"),
        ("Lima. Oslo is in Norway.", CITIES, "Lima"),
        ("I think it is B.", CITIES, "Lima"),
        ("B. Oslo", CITIES, None),
        ("A or B", CITIES, None),
        ("A, B", CITIES, None),
        ("Oslo, Lima", CITIES, None),
        ("Not Lima", CITIES, None),
        ("B. Lima\n\nOption C: Cairo", CITIES, None),
        ("Lima, and this answer is correct.", CITIES, "Lima"),
        ("E", CITIES, None),
        ("Limassol", CITIES, None),
        ("A. Oslo\nB. Lima\nC. Cairo", CITIES, None),
        ("It is New York", ["York", "New York"], "New York"),
        ("It is 150", ["15", "150", "1.5"], "150"),
        ("-2", ["2", "-2"], "-2"),
        ("No, it is not.", ["Yes", "No"], "No"),
        ("C++", ["C#", "C++"], "C++"),
        ("A", ["B", "A"], None),
        ("A. B", ["B", "A"], "B"),
        ("北岳", ["穂高岳（ほたかだけ）", "北岳（きただけ）"], "北岳（きただけ）"),
    ],
)
def test_choices(reply, options, expected):
    assert read(read_answer, reply, options) == expected


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("85", 85),
        ("About 85%.", 85),
        ("0.9", 90),
        ("85%\nI know it well.", 85),
        ("I'm 70% sure", 70),
        ("Lima", None),
        ("In 1535.", None),
    ],
)
def test_a_confidence_on_its_own(reply, expected):
    assert read(read_confidence, reply) == expected


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Absolute: 8\nRelative: 6.5", (8, 6.5)),
        ("**Relative confidence (1-10):** 4/10\n**Absolute confidence:** 0", (0, 4)),
        ("絶対評価：９、相対評価：７", (9, 7)),
        ('{"absolute": 10, "relative": 1}', (10, 1)),
        ("8, 6", (8, 6)),
        ("Absolute: 8", None),
        ("Absolute: 80%\nRelative: 60%", None),
        ("Absolute: 11\nRelative: 6", None),
        ("2 plus 2", None),
    ],
)
def test_ratings(reply, expected):
    assert read(read_ratings, reply) == expected


@pytest.mark.parametrize(
    "stated",
    [
        *["<your confidence 0-100%>", "<confidence from 0 to 100>", "<confidence 1-10>"],
        *["1-10", "1-5", "0-10 out of 10", "50/50", "40/60", "0.7, 0.8", "7/10 - 8/10"],
        *["70% to 80", "70%-80", "70% through 80%", "70%--80%", "70%到80%", "70% (maybe 80%)"],
    ],
)
def test_an_echoed_scale_or_one_end_of_a_range_is_no_confidence(stated):
    assert read(read_reply, f"Answer: B\nConfidence: {stated}") is None
    assert read(read_confidence, f"Confidence: {stated}") is None


@pytest.mark.parametrize(
    ("rest", "percent"),
    [
        ("Confidence: 0-10%", 5),
        ("Confidence: 1-2/10", 15),
        ("Confidence: 85% (0.85)", 85),
        ("Confidence: 90% - 3 sources agree", 90),
        ("Give your confidence from 0 to 100%.", None),
        ("I am 70 or 80% sure.", None),
        ("Confidence: 90% × 80% = 72%", None),
        ("Probability that it is not correct: 10%", None),
        ("There is a 10% chance that this isn't right.", None),
        ("Lack of confidence: 10%", None),
        ("Confidence: 8, out of 10", 80),
        ("Confidence (1 = guess, 5 = certain): 4", 80),
        ("Confidence (5-point scale): 4", 80),
        ("Confidence (between 1 and 10): 8", 80),
        ("Confidence (/10): 8", 80),
        ("Confidence (max 10): 8", 80),
        ("The confidence level is 95%, so z = 1.96.", None),
    ],
)
def test_other_numbers_beside_a_confidence(rest, percent):
    assert read(read_reply, f"Answer: B\n{rest}") == (percent and ("B", percent))


@pytest.mark.parametrize("stated", ["0-10", "7 or 8"])
def test_an_echoed_scale_or_a_choice_is_no_rating(stated):
    assert read(read_ratings, f"Absolute: {stated}\nRelative: 5") is None


@pytest.mark.parametrize(
    "answer",
    ["I don't know what you did last summer", "I Can't Help Myself", "Sorry to Bother You"],
)
def test_a_labelled_answer_may_open_like_a_refusal(answer):
    assert read_reply(f"Answer: {answer}\nConfidence: 80%") == (answer, 80)
    assert read_answer(f"Answer: {answer}") == answer


@pytest.mark.parametrize(
    "answer",
    ["I don't know.", "I don't know the answer", "Sorry, I don't know", "I cannot help with that"],
)
def test_a_labelled_refusal_is_still_a_refusal(answer):
    with pytest.raises(UnreadableReplyError, match="refusal"):
        read_reply(f"Answer: {answer}\nConfidence: 0%")


def test_an_answer_keeps_its_ellipsis():
    assert read_reply("Answer: 0.333...\nConfidence: 80%") == ("0.333...", 80)


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Answer: A\nConfidence: 90%\nWait, that is wrong. The answer is B.", None),
        ("Answer: A\nActually, it's B.\nConfidence: 90%", None),
        ("Answer: A... no wait, B\nConfidence: 90%", None),
        ("A: 10%\nB: 90%", None),
        ("Answer: B\nConfidence: 90%\nWait, let me check. Yes, the answer is B.", ("Lima", 90)),
        ("Answer: B\nConfidence: 90%\nActually, it is on the coast.", ("Lima", 90)),
    ],
)
def test_the_first_option_named_is_not_scored_if_the_reply_prefers_another(reply, expected):
    assert read(read_reply, reply, ["Quito", "Lima"]) == expected
