"""What `metacog run` can show before a run starts: its prompts, its plan, a pilot and its cost."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from metacog_core.cli.output import print_bytes, print_table, protect, tell, write_file
from metacog_core.domain.command_line import command_line
from metacog_core.domain.errors import MetacogError
from metacog_core.domain.phrases import printable
from metacog_core.runs.design.description import cautions, describe
from metacog_core.runs.dry_run import questions_as_asked
from metacog_core.runs.plan import Plan
from metacog_core.runs.servers import Keys
from metacog_core.runs.spending.estimate import MANY_REQUESTS, estimate_cost
from metacog_core.runs.spending.pilot import pilot_tasks, run_pilot


def dry_run(plan: Plan, form: str) -> None:
    questions = questions_as_asked(plan)
    if form == "table":  # A prompt has several lines, and would not fit a column.
        for row in questions.to_dict("records"):
            prompt, key = row.pop("prompt"), row.pop("key")
            _print_block(row, "prompt", prompt, f"key: {key}")
    else:
        print_table(questions, form)
    tell(
        *plan.bank_notes,
        *cautions(plan),
        f"Nothing was sent. The run would be {estimate_cost(plan)}",
    )


def save_plan(plan: Plan, options: Mapping[str, Any]) -> None:
    prompt_files = (text.partition("=")[2] for text in (*options["prompt"], *options["variant"]))
    protect(*map(Path, prompt_files), *filter(None, [options["plan"]]))
    write_file(path := options["save_plan"], [plan.to_json()])
    tell(f"Saved the plan. To run it: {command_line(['metacog', 'run', '--plan', str(path)])}")


def pilot(plan: Plan, keys: Keys, options: Mapping[str, Any]) -> None:
    tasks = pilot_tasks(plan, options["pilot"])
    requests = sum(len(plan.requests_of(task)) for task in tasks)
    if requests > MANY_REQUESTS and not options["yes"]:
        _ask_first("pilot", "a smaller number after --pilot")
    done = run_pilot(plan, keys, tasks)
    table = done.table(plan)
    if options["form"] == "table":
        for trial in done.trials:
            task = trial.task
            labels = {"agent": task.model, **plan.levels_of(task), "item": task.question.id}
            _print_block(labels | {"condition": task.format}, "reply", trial.replies, trial.reading)
        table = table.drop(columns="reply")
    print_table(table, options["form"])
    tell(*done.notes(plan), f"The run would be {estimate_cost(plan, done.measured)}")


def confirm(plan: Plan, *, is_confirmed: bool) -> None:
    estimate = estimate_cost(plan)
    tell(*describe(plan), str(estimate))
    if estimate.is_large and not is_confirmed:
        _ask_first("run", "--limit to shrink it")


def _ask_first(what: str, way_to_shrink: str) -> None:
    if not sys.stdin.isatty():
        raise MetacogError(f"This is a large {what}. Add --yes to start it, or {way_to_shrink}.")
    click.confirm(f"This is a large {what}. Start it?", abort=True, err=True)


def _print_block(labels: Mapping[Any, object], kind: str, text: str, last_line: str) -> None:
    heading = ", ".join([*(f"{name} {value}" for name, value in labels.items()), f"{kind}:"])
    indented = (f"    {line}".rstrip() for line in text.split("\n"))
    lines = [heading, *indented, last_line, ""]
    print_bytes("".join(f"{printable(line)}\n" for line in lines).encode())
