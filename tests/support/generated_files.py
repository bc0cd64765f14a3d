"""Write what is generated from the product's declarations: make manual"""

import inspect
import re
import textwrap
from pathlib import Path

import click

import metacog_core as mc
from metacog_core.analyses.catalogue import SUMMARIES, all_analyses, command_name
from metacog_core.cli import main
from metacog_core.cli.file_options import reading
from metacog_core.cli.options import formatting
from metacog_core.cli.slice_options import filtering
from metacog_core.datasets.preparing.steps import STEPS
from metacog_core.measures.catalogue import QUESTIONS, SYMBOLS
from metacog_core.runs.client.services import SERVICES
from metacog_core.ui.shell.pages import MAIN_VIEWS, SECTIONS, TITLES

ROOT = Path(__file__).parents[2]
_GENERATED = re.compile(r"(<!-- make manual: (\w+) -->\n).*?(?=<!-- end -->)", re.DOTALL)
# Where the manual explains each. One that is not listed gets no link.
_EXPLAINED_IN = {
    "app": "hosting.md",
    "import": "files.md",
    "remap": "workspace.md#adding-and-removing-files",
    "files": "workspace.md#adding-and-removing-files",
    "datasets": "workspace.md",
    "simulate": "data.md#simulated-studies",
    "prepare": "prepare.md",
    "run": "runs.md",
    "local-model": "servers.md#try-it-without-a-key",
    "report": "sharing.md#the-report",
    "bundle": "sharing.md#bundles",
    "unbundle": "sharing.md#bundles",
    "rename": "workspace.md#renaming",
    "delete": "workspace.md#the-bin",
    "restore": "workspace.md#the-bin",
    "bin": "workspace.md#the-bin",
    "check": "workspace.md#damaged-files",
    "repair": "workspace.md#damaged-files",
    "overview": "#findings",
    "findings": "#findings",
    "metrics": "metrics.md",
    "scatter": "plots.md#confidence-and-accuracy",
    "folded-x": "plots.md#folded-x",
    "calibration": "plots.md#calibration",
    "pre-post": "plots.md#before-and-after",
    "bets": "bets.md",
    "anova": "group-tests.md#anova",
    "t-test": "group-tests.md#t-tests",
    "correlate": "relations.md#correlations",
    "regress": "relations.md#regression",
    "split-half": "planning.md#reliability",
    "efficiency": "efficiency.md",
    "dunning-kruger": "group-tests.md#dunningkruger",
    "plan": "planning.md#planning-a-study",
    "export": "#trials",
}
_STUB_HEAD = """\
# The signatures that editors and type checkers read. `make manual` writes this file.
from collections.abc import Sequence

from metacog_core.analyses.common.result import Result
from metacog_core.api.analysis_functions import Sources, Where
from metacog_core.api.data import read as read
from metacog_core.api.data import simulate as simulate
from metacog_core.api.preparing import prepare as prepare
from metacog_core.charts.theme import Chart
from metacog_core.datasets.simulator import SimulatedAgent as SimulatedAgent
from metacog_core.domain.errors import MetacogError as MetacogError
"""


def current_texts():
    """What each generated file should hold."""
    texts = {ROOT / "metacog_core" / "__init__.pyi": _stub()}
    for path in sorted(ROOT.glob("docs/*.md")):
        text, count = _GENERATED.subn(_part, path.read_text(encoding="utf-8"))
        if count:
            texts[path] = text
    return texts


def menu_paths():
    """For each page of the app, the labels that lead to it from the menu."""
    paths = {page: [title] for page, title in TITLES.items()}
    for section, titles in SECTIONS.items():
        paths |= {page: [section, title] for page, title in titles.items()}
    in_sight = {*MAIN_VIEWS, *SECTIONS["Data"], *SECTIONS["Share"]}
    return {page: path if page in in_sight else ["More", *path] for page, path in paths.items()}


def _part(found):
    writers = {
        "addresses": _addresses,
        "analyses": _analysis_tables,
        "commands": _command_table,
        "measures": _measure_tables,
        "menu": _menu_table,
        "presets": _preset_table,
        "steps": _step_table,
    }
    return found[1] + "\n".join(writers[found[2]]()) + "\n\n"


def _head(*titles):
    return _row(*titles), "|---" * len(titles) + "|"


def _codes(words, between=", "):
    return between.join(f"`{word}`" for word in words)


def _linked(command, text):
    return f"[{text}]({_EXPLAINED_IN[command]})" if command in _EXPLAINED_IN else text


def _row(*cells):
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _measure_tables():
    yield SYMBOLS
    for question, measures in QUESTIONS.items():
        yield from ("", f"## {question}?", "", "| Name | Formula | Range | Needs | Source |")
        yield "|---" * 5 + "|"
        for m in measures:
            yield _row(f"`{m.name}`", m.formula, m.range_text, m.needs.value, m.source)


def _analysis_tables():
    yield "| Command and function | Options | Tables and their columns (the first is the default) |"
    yield "|---|---|---|"
    for analysis in all_analyses():
        names = dict.fromkeys([command_name(analysis.name), analysis.name])
        options = [
            f"`{f.flag}{' ' + '|'.join(f.choices) if f.choices else ' a,b' * (f.kind is list)}`"
            for f in analysis.options.described().values()
        ]
        tables = (f"`{table.name}`: {table.columns}" for table in analysis.tables)
        yield _row(
            ", ".join(f"`{name}`" for name in names), ", ".join(options), "<br>".join(tables)
        )


def _addresses():
    return textwrap.wrap(f"The pages are {_codes(f'/{page}' for page in TITLES)}.", 120)


def _menu_table():
    yield from _head("Question", "Page", "Command")
    paths = menu_paths()
    for analysis in all_analyses():
        command = command_name(analysis.name)
        page = " → ".join(paths[analysis.page or "overview"])
        yield _row(_linked(command, analysis.question), f"**{page}**", f"`{command}`")


def _command_table():
    yield from _head("Command", "What it does", "Its own options")
    with_shared = click.command()(reading(filtering(formatting(lambda: None))))
    shared = {option.opts[0] for option in with_shared.params}
    for name, command in main.commands.items():
        _, *arguments = command.collect_usage_pieces(click.Context(command))
        flags = [p.opts[0] for p in command.params if isinstance(p, click.Option)]
        own = _codes(flag for flag in flags if flag not in shared)
        if name == "run":
            own = "See [runs](runs.md), [experiments](experiments.md) and [banks](banks.md)"
        usage = _linked(name, f"`{' '.join([name, *arguments])}`")
        yield _row(usage, command.get_short_help_str(200), own)


def _preset_table():
    yield from _head("Preset", "URL", "Key variable")
    for service in SERVICES:
        urls = _codes(filter(None, [service.url_variable, service.url]), ", or else ")
        url = urls if service.url else f"Your own, or {urls}"
        yield _row(service.name, url, _codes(filter(None, [service.key_variable])))


def _step_table():
    yield from _head("`do`", "On the page", "Required settings", "Other settings")
    for name, step in STEPS.items():
        settings = {True: [], False: []}
        schema = step.model_json_schema()
        for key, field in schema["properties"].items():
            values = [v for kind in field.get("anyOf", [field]) for v in kind.get("enum", []) if v]
            text = f"`{key}` ({_codes(values)})" if values else f"`{key}`"
            settings[key in schema.get("required", [])].append(text)
        yield _row(f"`{name}`", step.title, ", ".join(settings[True]), ", ".join(settings[False]))


def _stub():
    parts = [_STUB_HEAD]
    for name, summary in SUMMARIES.items():
        parts.append(_function(name, ["source: Sources"], "Result", summary))
    first = ["result: Result", "table: str | None = None"]
    parts.append(_function("chart", first, "Chart", "The Altair chart of a result's table."))
    return "\n".join(parts)


def _function(name, first, returns, summary):
    keywords = list(inspect.signature(getattr(mc, name)).parameters.values())[len(first) :]
    lines = [*first, "*"]
    lines += [f"{p.name}: {p.annotation} = {p.default!r}".replace("'", '"') for p in keywords]
    parameters = "".join(f"    {line},\n" for line in lines)
    return f'def {name}(\n{parameters}) -> {returns}:\n    """{summary}"""\n'


if __name__ == "__main__":
    for file, text in current_texts().items():
        file.write_text(text, encoding="utf-8")
