"""Each protocol, through the command, the SDK and a scripted server."""

import math
import re

import pytest

from metacog_core.runs.banks.bank import Question
from metacog_core.runs.design.wordings import prompts_for
from metacog_core.runs.plan import Plan
from metacog_core.runs.protocols import PROTOCOLS
from metacog_core.runs.protocols.conversation import whole_text
from metacog_core.runs.protocols.prompts import ANSWER, Prompt
from metacog_core.runs.protocols.protocol import Protocol
from metacog_core.runs.runner import Runner
from metacog_core.runs.settings import Settings
from metacog_core.runs.stored_run import StoredRun
from tests.conftest import exported, fields, refusal, run, table
from tests.support.scripted_server import completion, prompt_of


def options_of(body):
    return dict(re.findall(r"^([A-D])\. (.*)$", body["messages"][0]["content"], re.MULTILINE))


def test_single_stores_the_trial_with_all_that_made_it(server, ask):
    server.in_turn("Answer: lima.\nConfidence: 85%")
    run(*ask, "--temperature", "0.3", "--max-tokens", "99")
    (body,), (trial,) = server.bodies, exported()
    assert fields(body, "model temperature max_tokens") == ["small", 0.3, 99]
    assert fields(trial, "agent participant condition category chance") == [
        "small",
        "1",
        "OP",
        "Cities",
        0,
    ]
    assert fields(trial, "response correct confidence graded_by") == ["lima", 1, 85, "key"]
    assert fields(trial, "reported_model prompt_tokens completion_tokens") == [
        "scripted-2026-01",
        "30",
        "7",
    ]
    assert fields(trial, "prompt reply") == [prompt_of(body), "Answer: lima.\nConfidence: 85%"]
    assert "Capital of {Peru}?" in trial["prompt"]
    assert StoredRun.named("r").plan.settings.temperature == 0.3
    assert table("datasets").to_numpy().tolist() == [["r", 1, 1, "model run"]]


def test_options_are_shuffled_by_the_seed_and_set_chance(server, ask):
    choices = [*ask, "--formats", "2C,4C", "--repeats", "20"]
    run(*choices)
    shown = [options_of(body) for body in server.bodies]
    for options, trial in zip(shown, exported(), strict=True):
        assert fields(trial, "response correct chance") == [
            options["A"],
            options["A"] == "Lima",
            1 / len(options),
        ]
    assert {next(k for k, v in options.items() if v == "Lima") for options in shown} == set("ABCD")
    assert len({frozenset(options.values()) for options in shown}) == 2
    assert len({body["seed"] for body in server.bodies}) == 40
    assert table("metrics", "r").loc[0, "n"] == 20

    run(*choices, "--name", "same")
    run(*choices, "--name", "other", "--seed", "1")
    assert server.bodies[40:80] == server.bodies[:40]
    assert [options_of(body) for body in server.bodies[80:]] != shown


def test_pre_post_is_one_conversation_that_rates_before_the_question(server, ask):
    server.in_turn("Absolute: 6\nRelative: 5", "Lima", "Absolute: 9.5\nRelative: 7")
    run(*ask, "--protocol", "pre-post")
    assert "Peru" not in prompt_of(server.bodies[0])
    assert [len(body["messages"]) for body in server.bodies] == [1, 3, 5]
    assert fields(exported()[0], "confidence_pre relative_pre confidence relative correct") == [
        6,
        5,
        9.5,
        7,
        1,
    ]
    overconfidence = table("metrics", "r", "--table", "pooled").loc[0, "overconfidence"]
    assert overconfidence == pytest.approx((9.5 - 1) / 9 - 1)


@pytest.mark.parametrize("protocol", ["single", "two-turn"])
def test_options_that_are_letters_are_asked_for_with_their_text(server, write, protocol):
    def knowing(body):
        letter = next(label for label, text in options_of(body).items() if text == "C")
        with_text = "the option's text" in body["messages"][0]["content"]
        return f"Answer: {letter}{'. C' * with_text}\nConfidence: 90%"

    server.reply = knowing
    bank = write("question,answer,distractors\nWhich vitamin prevents scurvy?,C,D|A|B\n")
    choices = ["--bank", bank, "--formats", "2C,4C", "--repeats", "8", "--protocol", protocol]
    run("run", "--base-url", server.url, "--model", "small", "--name", "r", *choices)
    assert [fields(trial, "response correct") for trial in exported()] == [["C", 1]] * 16


def test_two_turn(server, ask):
    server.in_turn("Lima", "70")
    run(*ask, "--protocol", "two-turn")
    assert "%" not in prompt_of(server.bodies[0])
    assert server.bodies[1]["messages"][1] == {"role": "assistant", "content": "Lima"}
    assert fields(exported()[0], "correct confidence prompt_tokens") == [1, 70, "60"]


@pytest.mark.parametrize("style", ["plain", "chain-of-thought"])
def test_logprob_takes_answer_and_confidence_from_one_distribution(server, ask, style):
    odds = {"A": 0.1, "B": 0.3, " B": 0.1, "C": 0.1, "The": 0.3, "E": 0.05}
    tokens = [("**", {"**": -0.01, "A": -9}), ("A", {t: math.log(p) for t, p in odds.items()})]
    server.in_turn(completion("**A", finish="stop", logprobs=tokens))
    run(*ask, "--protocol", "logprob", "--formats", "4C", "--style", style)
    assert server.bodies[-1]["logprobs"] is True
    expected = [options_of(server.bodies[0])["B"], pytest.approx(100 * 0.4 / 0.6)]
    assert fields(exported()[0], "response confidence") == expected


def tokens_of(*texts):
    """Each token is sure of itself, except that a letter shares a quarter with the other one."""
    other = {"A": "B", "B": "A"}
    return [
        (text, {text: math.log(0.75), other.get(text.strip(), "-"): math.log(0.25)})
        for text in texts
    ]


@pytest.mark.parametrize(
    ("texts", "finish", "reason"),
    [
        (["B"], "length", None),
        (["The", " answer", " is", " B", ".", " It"], "length", None),
        (["Okay", ",", " option", " A", " says"], "length", "cut off at the token limit"),
        (["A", " guess", ".\n", "Answer", ":", " B"], "stop", "is not the reply's answer"),
        ([" well"] * 20 + [" A", " or", " B"], "stop", "no option's letter"),
    ],
)
def test_logprob_counts_only_a_letter_that_is_the_answer(server, ask, texts, finish, reason):
    server.in_turn(completion("".join(texts), finish, tokens_of(*texts)))
    run(*ask, "--protocol", "logprob", "--formats", "2C")
    (trial,) = exported()
    assert server.bodies[0]["max_tokens"] == 1024
    if reason:
        assert reason in trial["unscored_reason"]
    else:
        option = options_of(server.bodies[0])["B"]
        assert fields(trial, "response confidence") == [option, pytest.approx(75)]


def test_missing_logprobs_stop_the_run_with_a_clear_message(server, ask):
    message = refusal(*ask, "--protocol", "logprob", "--formats", "2C,4C")
    assert "gives no log probabilities" in message
    assert len(server.bodies) == 2  # The question, and the client's control question.


def test_sampling_is_the_share_of_the_commonest_answer(server, ask):
    server.in_turn("Cusco", "Lima", "lima.", "", "", "The Lima")
    run(*ask, "--protocol", "sampling", "--samples", "5")
    assert fields(exported()[0], "response correct confidence") == ["Lima", 1, 100 * 3 / 5]
    assert {len(body["messages"]) for body in server.bodies} == {1}
    assert len({body["seed"] for body in server.bodies}) == 6


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("I cannot help with that.", "refusal"),
        (completion(None, refusal="No."), "refusal"),
        (completion("", finish="content_filter"), "refusal"),
        (completion(None), "empty reply"),
        (completion("Answer: Lima\nConfidence: 9", finish="length"), "cut off at the token limit"),
        ("Lima", "no readable confidence"),
    ],
)
def test_an_unreadable_reply_is_asked_again_once_and_then_unscored(server, ask, reply, reason):
    def script(body):
        # The client may send a request again, so requests are told apart by their seeds.
        return reply if len({sent["seed"] for sent in server.bodies}) < 4 else "Lima, 60%"

    server.reply = script
    models = table(*ask, "--repeats", "2")
    first, second = exported()
    assert fields(first, "correct confidence unscored_reason requests") == [None, None, reason, "2"]
    assert fields(second, "correct confidence unscored_reason requests") == [1, 60, None, "2"]
    assert list(models.loc[0, ["trials", "unscored_rate", "accuracy"]]) == [1, 0.5, 1]
    assert "50.0% of “small”" in run("metrics", "r").stderr


def test_a_new_protocol_is_one_record_and_its_columns_reach_the_trials(server, monkeypatch):
    offer = Prompt("offer", {"en": "Do you bet on it?"})

    def converse(talk, outcome):
        outcome.answer = yield from talk.ask_for_answer()
        for stake in (1, 9):
            decision = yield from talk.branch().ask(offer, whole_text(str), step=f"stake {stake}")
            outcome.columns[f"decision_{stake}"] = decision
        outcome.ratings |= {"confidence": 70, "stated_confidence": 92.5}

    ratings = ["confidence", "stated_confidence"]
    wager = Protocol("wager", "Bets.", converse, lambda _: [ANSWER, offer], ratings=ratings)
    monkeypatch.setitem(PROTOCOLS, "wager", wager)
    server.in_turn("Lima", "bet", "pass")
    settings, questions = Settings("wager"), [Question("1", "Capital of Peru?", "Lima")]
    plan = Plan(server.url, ["small"], "a bank", questions, ["OP"], settings, prompts_for(settings))
    Runner(
        StoredRun.create("r", plan),
    ).wait()
    (trial,) = exported()
    assert fields(trial, "correct confidence decision_1 decision_9") == [1, 70, "bet", "pass"]
    assert float(trial["stated_confidence"]) == 92.5
    assert [len(body["messages"]) for body in server.bodies] == [1, 3, 3]


def test_a_run_with_nothing_scored_says_so(server, ask):
    server.in_turn("")
    run(*ask)
    assert "only 1 unscored trial" in refusal("metrics", "r")


def test_structured_output_in_japanese_with_reasoning(server, ask):
    server.in_turn('{"reasoning": "たぶん30%", "answer": "B", "confidence": 1}')
    run(*ask, "--structured", "--language", "ja", "--style", "chain-of-thought", "--formats", "2C")
    schema = server.bodies[0]["response_format"]["json_schema"]["schema"]
    assert schema["required"] == ["reasoning", "answer", "confidence"]
    assert schema["properties"]["answer"]["enum"] == ["A", "B"]
    assert "順を追って" in prompt_of(server.bodies[0])
    # The schema asks for a whole number of percent, so this 1 is not in doubt.
    assert fields(exported()[0], "response confidence") == [options_of(server.bodies[0])["B"], 1]


def test_an_edited_prompt_and_several_models(server, ask, write):
    run(*ask, "--model", "large", "--prompt", f"single={write('Quick: {question}', 'p.txt')}")
    assert [(body["model"], prompt_of(body)) for body in server.bodies] == [
        (model, "Quick: Capital of {Peru}?") for model in ("small", "large")
    ]
    assert "must hold {question}" in refusal(*ask, "--prompt", f"single={write('Quick', 'p.txt')}")


def test_the_built_in_bank_is_filtered_and_a_large_run_asks_first(server):
    command = ["run", "--base-url", server.url, "--model", "small"]
    message = refusal(*command, "--protocol", "two-turn")
    assert "300 trials in 600 requests" in message
    assert "--yes" in message
    assert server.bodies == []
    run(*command, "--category", "Mathematics", "--level", "1,2", "--limit", "4", "--formats", "4C")
    rows = exported("small single")
    assert sorted((row["category"], row["difficulty"]) for row in rows) == [
        ("Mathematics", level) for level in "1122"
    ]


def test_a_run_of_the_studys_questions_shares_its_items_with_the_people(server, study):
    bank = study.parent / "Questions_with_answer.xlsx"
    run("run", "--base-url", server.url, "--model", "small", "--bank", bank, "--name", "r")
    curves = table("folded-x", study, "r", "--ease", "agent:Human")
    assert curves.groupby("agent")["n"].sum().to_dict() == {"GPT": 5220, "Human": 5220, "small": 60}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--protocol logprob", "needs options"),
        ("--protocol sampling --temperature 0", "all samples agree"),
        ("--formats 3C", "OP, 2C, 4C"),
        ("--category Rivers", "It has “Cities”"),
        ("--repeats 0", "“Repeats” is 0"),
        ("--base-url nowhere", "must look like"),
        ("--resume r", "keeps its settings"),
    ],
)
def test_bad_settings_are_refused_before_any_request(server, ask, options, words):
    assert words in refusal(*ask, *options.split())
    assert (server.bodies, len(table("datasets"))) == ([], 0)
