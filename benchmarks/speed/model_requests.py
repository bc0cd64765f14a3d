"""A model run against a slow server, beside the time that the server alone takes."""

import subprocess
import sys
from collections.abc import Iterator

from benchmarks.speed import slow_server
from benchmarks.speed.line import Line, check_same, timed
from benchmarks.speed.studies import uncached
from metacog_core.runs.banks.choosing import choose_questions
from metacog_core.runs.banks.reading import built_in_bank
from metacog_core.runs.design.wordings import prompts_for
from metacog_core.runs.plan import Plan
from metacog_core.runs.runner import Runner
from metacog_core.runs.settings import Settings
from metacog_core.runs.stored_run import StoredRun

_REQUESTS, _AT_ONCE, _QUESTIONS = 1000, 16, 50


def lines() -> Iterator[Line]:
    command = [sys.executable, "-m", slow_server.__name__]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout is not None
            url = server.stdout.readline().strip()
            ours, name = timed(lambda: _run(url))
        finally:
            server.terminate()
    ratings = uncached(name).rows(0, 2 * _REQUESTS)["confidence"]
    check_same(ratings, [slow_server.CONFIDENCE] * _REQUESTS)
    work = f"{_REQUESTS:,} model requests of {slow_server.SECONDS} s, {_AT_ONCE} at once, stored"
    ideal = _REQUESTS * slow_server.SECONDS / _AT_ONCE
    yield Line(work, "the ideal", ours, ideal, "at most", 1.15)


def _run(url: str) -> str:
    bank, settings = (
        built_in_bank(),
        Settings(repeats=_REQUESTS // _QUESTIONS, concurrency=_AT_ONCE),
    )
    questions = choose_questions(bank.questions, ["2C"], limit=_QUESTIONS)
    plan = Plan(url, ["slow"], bank.name, questions, ["2C"], settings, prompts_for(settings))
    run = StoredRun.create(None, plan)
    runner = Runner(run)
    runner.wait()
    if runner.failure:
        raise runner.failure
    return run.name
