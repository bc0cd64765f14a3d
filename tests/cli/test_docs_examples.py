"""Runs every command and Python snippet of the manual, page by page and in the page's order."""

import json
import os
import re
import shlex
import shutil
import socket
from dataclasses import replace
from pathlib import Path
from unittest import mock
from urllib.parse import urlsplit

import click
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import metacog_core as mc
from metacog_core.cli import main
from metacog_core.runs.banks.reading import built_in_bank
from metacog_core.runs.client import endpoints
from metacog_core.runs.quiz import Quiz, QuizPlan
from tests.conftest import run
from tests.support.manual import PAGES, blocks, commands
from tests.support.pinning import pin
from tests.support.scripted_server import prompt_of

# The analysis that the architecture adds, with its command, is run by test_declaring.py.
DECLARING, DECLARED = "docs/architecture.md", "rating-use"


@pytest.fixture(scope="module")
def prepared_folder(tmp_path_factory):
    """The files and the datasets that the manual supposes its reader to have."""
    folder = tmp_path_factory.mktemp("reader")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setenv("METACOG_HOME", str(folder / "workspace"))
        write_trials()
        write_questions()
        Path("sample_data").mkdir()
        Path("steps.json").write_text(blocks(PAGES["docs/prepare.md"], "json")[0])
        run("import", "trials.csv")
        run("import", "pilot.csv")
        pin("pilot", "Accuracy", measures=["accuracy"])
        Quiz.create("Seminar", QuizPlan("a bank", built_in_bank().questions[:3], ["2C"]))
    return folder


def write_trials():
    rng = np.random.default_rng(0)
    trials = mc.simulate(participants=6, items=30)
    trials["response_time"] = rng.lognormal(size=len(trials)).round(2)
    trials.to_csv("trials.csv", index=False)

    people = pd.DataFrame(rng.integers(20, 60, (6, 3)), columns=["zung", "iq", "age"])
    people = people.assign(Subj_idx=range(1, 7), gender=list("fmfmmf"))
    people.to_csv("people.csv", index=False)
    two_choice = trials[trials["condition"] == "2C"].astype({"participant": int})
    scores = two_choice.merge(people, left_on="participant", right_on="Subj_idx")
    scores.drop(columns="Subj_idx").to_csv("scores.csv", index=False)

    pilot = "participant,item,correct,confidence\n1,a,1,6\n1,b,0,2\n1,c,1,4\n1,d,0,5\n"
    Path("pilot.csv").write_text(pilot)
    Path("more.csv").write_text(pilot.replace("\n1,", "\n2,"))
    Path("data").mkdir()
    for name in ("pilot.csv", "more.csv"):
        shutil.copy(name, Path("data", f"first {name}"))
    Path("answers.csv").write_text(pilot.replace("\n1,", "\nОльга,"), encoding="cp1251")


def write_questions():
    Path("survey.csv").write_text("Q1,Q1_conf,Q2,Q2_conf\nLima,90,Oslo,60\nQuito,40,Bern,80\n")
    key = [("Q1", "The capital of Peru?", "Lima"), ("Q2", "The capital of Norway?", "Oslo")]
    lines = [json.dumps({"id": i, "question": text, "answer": right}) for i, text, right in key]
    Path("bank.jsonl").write_text("\n".join(lines))
    Path("exam.csv").write_text(
        "Nr,Frage,W,X,Y,Z,answer\n1,Was ist Obst?,Lauch,Kohl,Birne,Reis,C\n"
    )
    Path("mmlu/test").mkdir(parents=True)
    for topic in ("addition", "sums"):
        rows = [f"What is {n} plus {n}?,{n},{2 * n},{3 * n},{4 * n},B\n" for n in range(1, 13)]
        Path(f"mmlu/test/{topic}_test.csv").write_text("".join(rows))


@pytest.fixture
def reader(prepared_folder, tmp_path, monkeypatch):
    folder = shutil.copytree(prepared_folder, tmp_path / "reader")
    monkeypatch.chdir(folder)
    monkeypatch.setenv("METACOG_HOME", str(folder / "workspace"))
    return folder


@pytest.fixture
def scripted_presets(server, monkeypatch):
    """Every preset leads to the scripted server, and no other address can be reached."""
    services = [replace(service, url=server.url) for service in endpoints.SERVICES]
    monkeypatch.setattr(endpoints, "SERVICES", services)
    scripted, look_up = urlsplit(server.url), socket.getaddrinfo

    def look_up_only_scripted(host, port, *others, **options):
        assert (host, port) == (scripted.hostname, scripted.port)
        return look_up(host, port, *others, **options)

    monkeypatch.setattr(socket, "getaddrinfo", look_up_only_scripted)
    server.reply = answer


def answer(body):
    fields = {"answer": "A", "confidence": 50 + len(prompt_of(body)) % 50, "decision": "bet"}
    if "response_format" in body:
        return json.dumps(fields)
    return "\n".join(f"{name}: {value}" for name, value in fields.items())


def follow(words):
    """Does what a reader would do with the command, and gives what went wrong, if anything."""
    name, *rest = words
    if (command := main.get_command(None, name)) is None:
        return "" if name in (DECLARED, "--help") else "There is no such command."
    needs = [p.name for p in command.params if p.required]
    if not rest and (needs or name == "run"):
        return ""  # A sentence only names the command.
    if name == "local-model":
        command.make_context(name, rest)  # Running it would download a model.
        return ""
    if needs == ["sources"] and rest[0].startswith("--"):
        words = [name, "Simulated sample", *rest]  # A sentence leaves the source to the reader.
    # `app` sets variables for Streamlit, which would then serve until it is stopped.
    with mock.patch.dict(os.environ), mock.patch("streamlit.web.cli.main"):
        result = CliRunner().invoke(main, words, catch_exceptions=False)
    return f"It exits with {result.exit_code}. {result.stderr}" if result.exit_code else ""


@pytest.mark.usefixtures("reader", "scripted_presets")
@pytest.mark.parametrize("page", [page for page, text in PAGES.items() if commands(text)])
def test_every_command_runs(page, server):
    text = re.sub(r"http://127\.0\.0\.1:\d+/v1", server.url, PAGES[page])
    outcomes = [(shlex.join(words), follow(words)) for words in commands(text)]
    assert [(command, fault) for command, fault in outcomes if fault] == []


@pytest.mark.parametrize(
    "page", [page for page, text in PAGES.items() if blocks(text, "python") and page != DECLARING]
)
def test_every_python_snippet_runs_and_saves_the_figures_that_it_names(page, reader):
    for snippet in blocks(PAGES[page], "python"):
        before = set(reader.iterdir())
        exec(compile(snippet, page, "exec"), {})
        saved = [path for path in set(reader.iterdir()) - before if path.stat().st_size]
        assert len(saved) == snippet.count(".save(")


def test_commands_are_found_in_blocks_and_in_sentences():
    text = (
        'Run `metacog\ncheck`, not `make app`.\n\n```sh\nmetacog rename a \\\n  "b c"  # why\n```\n'
        "```bat\n.venv\\Scripts\\metacog import data\\*.csv\n```\n"
    )
    assert commands(text) == [["check"], ["rename", "a", "b c"], ["import", "data/*.csv"]]


@pytest.mark.usefixtures("reader")
def test_a_stale_command_is_noticed():
    assert "no such command" in follow(["metrix"])
    assert "--bogus" in follow(["metrics", "trials.csv", "--bogus"])
    assert "missing.csv" in follow(["metrics", "missing.csv"])
    with pytest.raises(click.BadParameter):
        follow(["local-model", "--size", "7B"])
