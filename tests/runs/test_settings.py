"""Settings that shape the requests, and the dry run that shows them."""

import json

import pytest

from metacog_core.store.workspace import Workspace
from tests.conftest import exported, fields, refusal, run, table
from tests.support.scripted_server import fault, prompt_of

SECRET = "0a1b2c3d4e5f60718293"
MIXED = "question,answer,options\nRed or blue?,red,red|blue|grey\nOne?,1,1|2|3|4|5\n"


def test_the_system_prompt_effort_and_extra_fields_go_with_every_request(server, ask):
    extra = {"top_p": 0.5, "chat_template_kwargs": {"enable_thinking": False}}
    options = ["--system", "Be {terse}.", "--reasoning-effort", "low"]
    server.in_turn("Lima", fault(401, "Incorrect API key provided", code="invalid_api_key"))
    refusal(*ask, "--protocol", "two-turn", *options, "--extra-body", json.dumps(extra))
    server.in_turn("70%")
    run("run", "--resume", "r")
    for body in server.bodies:
        assert body["messages"][0] == {"role": "system", "content": "Be {terse}."}
        assert fields(body, "reasoning_effort top_p chat_template_kwargs") == [
            "low",
            *extra.values(),
        ]
    roles = [message["role"] for message in server.bodies[-1]["messages"]]
    assert roles == ["system", "user", "assistant", "user"]
    notes = " ".join(Workspace().open("r").notes)
    for words in ("reasoning effort low", "system prompt “Be {terse}.”", '"top_p": 0.5'):
        assert words in notes


@pytest.mark.parametrize(
    "options",
    [
        ["--extra-body", f'{{"api_key": "{SECRET}"}}'],
        ["--extra-body", f'{{"extra_headers": {{"X-Api-Key": "{SECRET}"}}}}'],
        ["--extra-body", f'{{"fallbacks": [{{"accessToken": "{SECRET}"}}]}}'],
        ["--extra-body", f'{{"user": "sk-proj-{SECRET}"}}'],
        ["--extra-body", f'{{"user": "{SECRET}"}}', "--key-env", "MY_KEY"],
        ["--extra-body", f'{{"user": "{SECRET}"'],
        ["--system", f"My key is {SECRET}", "--key-env", "MY_KEY"],
        ["--base-url", f"URL/{SECRET}", "--key-env", "MY_KEY"],
        ["--base-url", f"URL?key={SECRET}"],
    ],
)
def test_a_key_in_the_plan_is_refused_and_not_repeated(server, ask, monkeypatch, options):
    monkeypatch.setenv("MY_KEY", SECRET)
    assert SECRET not in refusal(*ask, *(text.replace("URL", server.url) for text in options))
    assert (server.bodies, len(table("datasets"))) == ([], 0)


def test_ordinary_fields_are_not_taken_for_keys(server, ask):
    extra = {
        "prompt_cache_key": "study-1",
        "eos_token": "</s>",
        "user": "task-risk-assessment-2026",
    }
    run(*ask, "--extra-body", json.dumps(extra))
    assert server.bodies[0].items() >= extra.items()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--extra-body", "{'top_p': 1}"], "not valid JSON"),
        (["--extra-body", '{"top_p": NaN}'], "not valid JSON"),
        (["--extra-body", "[1]"], "must be a JSON object"),
        (["--extra-body", '{"stream": true}'], "“stream”"),
        (["--extra-body", '{"seed": 1}', "--protocol", "sampling"], "all samples agree"),
        (["--reasoning-effort", "very high"], "one word"),
        (["--retry-unscored"], "--resume"),
    ],
)
def test_bad_request_settings_are_refused(server, ask, options, words):
    assert words in refusal(*ask, *options)
    assert server.bodies == []


@pytest.mark.parametrize("protocol", ["single", "pre-post"])
def test_a_dry_run_shows_what_is_then_sent(server, write, protocol):
    ask = ["run", "--base-url", server.url, "--model", "small", "--name", "r"]
    choices = ["--bank", write(MIXED), "--formats", "OP,MC", "--protocol", protocol, "--seed", "3"]
    shown = table("run", "--dry-run", *choices)
    assert list(shown.columns) == ["item", "condition", "prompt", "key"]
    assert list(shown["condition"] + shown["key"]) == ["OPred", "MCred", "OP1", "MC1"]
    assert table(*ask, "--dry-run", *choices, "--repeats", "2").equals(shown)
    in_terminal = run("run", "--dry-run", *choices).stdout
    assert "item 1, condition MC, prompt:\n    Red or blue?\n\n    A. " in in_terminal
    assert in_terminal.count("\nkey: red\n") == 2
    assert (server.bodies, len(table("datasets"))) == ([], 0)

    server.in_turn("Answer: A\nConfidence: 80%\nAbsolute: 5\nRelative: 5")
    run(*ask, *choices)
    assert set(shown["prompt"]) <= {prompt_of(body) for body in server.bodies}
    assert [trial["chance"] for trial in exported()] == pytest.approx([0, 1 / 3, 0, 1 / 5])
