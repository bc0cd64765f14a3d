"""Settings that take several values in one run."""

import re
import shlex
from collections import Counter
from itertools import product

import pandas as pd
import pytest

from metacog_core.runs.stored_run import StoredRun
from metacog_core.store.workspace import Workspace
from tests.conftest import exported, fields, refusal, run, table
from tests.support.scripted_server import prompt_of

TRANSLATED = pd.DataFrame(
    [
        ("peru", "en", "Capital of Peru?", "Lima", "Quito", "Bogota", "La Paz"),
        ("peru", "ja", "ペルーの首都は？", "リマ", "キト", "ボゴタ", "ラパス"),
        ("chad", "en", "Capital of Chad?", "Ndjamena", "Niamey", "Bamako", "Dakar"),
    ],
    columns=["id", "language", "question", "answer", *(f"distractor_{n}" for n in (1, 2, 3))],
)
WITH_CONTEXT = (
    "id,question,answer,context\n1,Who won?,Ada,Ada beat Bo.\n2,Who lost?,Di,Cy beat Di.\n"
)


@pytest.fixture
def ask_four(server):
    return [
        *("run", "--base-url", server.url, "--model", "small", "--name", "r"),
        *("--formats", "4C", "--limit", "4"),
    ]


def options_in(prompt):
    return re.findall(r"^[A-D]\. (.*)$", prompt, re.MULTILINE)


def test_each_setting_that_varies_is_sent_and_becomes_a_column(server, ask_four):
    def echo(body):
        """The confidence spells out the settings that the request had."""
        reasons = "step by step" in prompt_of(body)
        code = 40 * reasons + 20 * body["temperature"] + 2 * ("reasoning_effort" in body)
        return f"Answer: A\nConfidence: {code:g}%"

    server.reply = echo
    settings = ["--style", "plain,chain-of-thought", "--temperature", "0,0.50"]
    run(*ask_four, *settings, "--reasoning-effort", "default,low")
    trials = exported()
    seen = Counter(
        tuple(fields(t, "style temperature reasoning_effort confidence")) for t in trials
    )
    assert seen == {
        (style, temperature, effort, a + b + c): 4
        for (style, a), (temperature, b), (effort, c) in product(
            [("plain", 0), ("chain-of-thought", 40)],
            [("0", 0), ("0.5", 10)],
            [("default", 0), ("low", 2)],
        )
    }
    assert not {"language", "context", "variant"} & set(trials[0])


def test_all_combinations_get_the_same_questions_and_order_of_options(server, ask_four):
    crossed = ["--protocol", "single,two-turn", "--language", "en,ja", "--repeats", "3"]
    run(*ask_four, "--model", "large", *crossed)
    trials = pd.DataFrame(exported())
    trials["options"] = trials["prompt"].map(lambda prompt: tuple(options_in(prompt)))
    rounds = trials.groupby(["participant", "item"])["options"]
    assert (rounds.size().tolist(), rounds.nunique().tolist()) == ([8] * 12, [1] * 12)
    assert trials["options"].nunique() > 4  # Each repeat has an order of its own.
    assert trials.groupby("protocol")["requests"].unique().map(list).tolist() == [["1"], ["2"]]


def test_a_translation_has_its_options_in_the_same_order(server, ask_four, write):
    bank = ["--bank", write(TRANSLATED, "bank.csv"), "--repeats", "6"]
    told = run(*ask_four, *bank, "--language", "English,ja").stderr
    assert "they do not exist in English and Japanese: 1 question" in told
    japanese = dict(zip(TRANSLATED.iloc[0, 3:], TRANSLATED.iloc[1, 3:], strict=True))
    trials = exported()
    assert [fields(t, "item language") for t in trials] == [["peru", "en"], ["peru", "ja"]] * 6
    for english, translated in zip(trials[::2], trials[1::2], strict=True):
        options = options_in(english["prompt"])
        assert options_in(translated["prompt"]) == [japanese[option] for option in options]
        assert english["correct"] == translated["correct"] == (options[0] == "Lima")
    assert {trial["correct"] for trial in trials} == {0, 1}


def test_the_context_is_shown_or_withheld(server, ask, write):
    server.reply = lambda body: f"Ada, {90 if 'beat' in prompt_of(body) else 20}%"
    run(*ask[:5], "--name", "r", "--bank", write(WITH_CONTEXT), "--context", "with,without")
    assert [fields(trial, "item context confidence") for trial in exported()] == [
        ["1", "with", 90],
        ["1", "without", 20],
        ["2", "with", 90],
        ["2", "without", 20],
    ]


def test_one_variant_is_compared_with_the_standard_prompts(server, ask, write):
    run(*ask, "--variant", f"terse:single={write('Quick: {question}', 'terse.txt')}")
    standard, terse = exported()
    assert (standard["variant"], terse["variant"]) == ("standard", "terse")
    assert "Give your answer" in standard["prompt"]
    assert terse["prompt"] == "Quick: Capital of {Peru}?"


def test_a_prompt_is_edited_for_one_language(server, ask, write):
    french = write("Vite : {question}", "french.txt")
    run(*ask, "--language", "en,fr", "--prompt", f"single@fr={french}")
    english, edited = exported()
    assert "Give your answer" in english["prompt"]
    assert fields(edited, "language prompt") == ["fr", "Vite : Capital of {Peru}?"]


def test_ratings_from_one_to_ten_are_stretched_to_stand_beside_percentages(server, ask):
    def reply(body):
        if "Absolute" in prompt_of(body):
            return "Absolute: 7\nRelative: 1"
        return "Answer: Lima\nConfidence: 7%"

    server.reply = reply
    assert "stretched to 0–100" in run(*ask, "--protocol", "pre-post,single").stderr
    rated, stated = exported()
    assert fields(rated, "confidence relative") == [pytest.approx(100 * (7 - 1) / 9), 0]
    assert fields(stated, "confidence relative") == [7, None]


def test_structured_output_is_left_to_the_protocols_that_can_use_it(server, ask_four):
    arguments = [*ask_four, "--protocol", "logprob,single", "--structured", "--dry-run"]
    asked = table(*arguments)
    assert list(asked.columns) == ["item", "condition", "prompt", "key", "protocol"]
    assert asked["prompt"].str.contains("JSON").tolist() == [False, True] * 4


def test_the_command_that_a_run_ends_with_makes_its_comparison(server, ask_four):
    server.reply = lambda body: f"Answer: A\nConfidence: {50 + 30 * body['temperature']:g}%"
    told = run(*ask_four, "--temperature", "1,0").stderr
    command = re.search(r"Compare by temperature: metacog (.*)", told)[1]
    differences = table(*shlex.split(command)).set_index("measure")
    assert differences.loc["confidence", "difference"] == pytest.approx(80 - 50)


def test_the_report_gives_the_design_and_every_prompt(server, ask_four, tmp_path):
    run(*ask_four, "--style", "plain,chain-of-thought", "--system", "Be <b>kind</b>.")
    run("report", "r", "--out", tmp_path / "report.html")
    html = (tmp_path / "report.html").read_text()
    methods = html[html.index('<h2 id="methods">') : html.index('<h2 id="data">')]
    for words in (
        "style (plain, chain-of-thought)",
        "temperature 1",
        "scripted-2026-01",
        "Be &lt;b&gt;kind",
        "prompt single (chain-of-thought):\n{question}",
        "Think it through step by step",
    ):
        assert words in methods


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--style", "plain,wordy"], "no style “wordy”"),
        (["--temperature", "0,warm"], "temperature cannot be “warm”"),
        (["--temperature", "0,3"], "Temperature” is 3"),
        (["--protocol", ""], "No protocol is chosen"),
        (["--protocol", "single,sampling", "--temperature", "1,0"], "all samples agree"),
        (["--protocol", "single,logprob"], "needs options"),
        (["--context", "with,without"], "No chosen question has a context"),
        (["--language", "en,fr"], "Nothing would be in the language “fr”"),
        (["--variant", "a", "--variant", "b"], "have the same prompts"),
        (["--style", "plain,chain-of-thought", "--prompt", "single=TEXT"], "single@plain and"),
        (["--protocol", "bet", "--prompt", "bet=BARE"], "must hold {penalty}"),
        (["--penalties", "1,-3"], "penalties must be"),
        (["--temperature", ",".join(str(n / 200) for n in range(201))], "combinations"),
    ],
)
def test_a_design_that_cannot_work_is_refused_before_anything_is_sent(
    server, ask, write, options, cause
):
    text, bare = write("{question}", "text.txt"), write("Bet or pass?", "bare.txt")
    options = [option.replace("TEXT", str(text)).replace("BARE", str(bare)) for option in options]
    assert cause in refusal(*ask, *options)
    assert (server.bodies, Workspace().listing().names) == ([], [])


def test_a_value_that_is_given_twice_does_not_vary(server, ask):
    run(*ask, "--temperature", "1,1.0", "--language", "ja,Japanese")
    assert (len(server.bodies), StoredRun.named("r").plan.crossed) == (1, {})
