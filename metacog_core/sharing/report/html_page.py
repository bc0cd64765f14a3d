"""Writing a report as one HTML file, which needs no server and no network."""

import base64
import hashlib
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from importlib import metadata, resources
from typing import Any

import jinja2

from metacog_core.analyses.common.readable_tables import readable_table
from metacog_core.analyses.common.result import Result
from metacog_core.analyses.common.slice_notes import provenance, slice_text
from metacog_core.analyses.findings.analysis import Findings, FindingsOptions
from metacog_core.analyses.trial_list import TrialList
from metacog_core.charts.figure_files import file_of_spec, spec_of
from metacog_core.domain.errors import MetacogError
from metacog_core.domain.phrases import count, listed
from metacog_core.domain.preparation import STEP_NOTE
from metacog_core.runs.design.description import PROMPT_NOTE
from metacog_core.runtime.progress import advance
from metacog_core.sharing import finding_cards
from metacog_core.sharing.recipe import Recipe
from metacog_core.sharing.report.references import cited_in
from metacog_core.sharing.report.sections import Contents, Section
from metacog_core.sharing.report.vega_script import vega_script
from metacog_core.store.dataset import Dataset
from metacog_core.store.selection import Selection
from metacog_core.table_formats.csv_and_json import csv_batches
from metacog_core.table_formats.html_table import footnotes_html, table_html
from metacog_core.table_formats.page_fit import blocks_of

USUAL_TITLE = "Do they know when they are right?"
# A printed page is about this many digits wide.
_PAGE_WIDTH, _MOST_ROWS_UNBROKEN = 115, 25
_MOST_ROWS, _MOST_TRIALS_SHOWN, _MOST_TRIALS_HELD = 300, 100, 500_000


def report_html(contents: Contents, title: str = "", *, with_trials: bool = False) -> str:
    if not contents.sections:
        causes = " ".join(dict.fromkeys(why for _, why in contents.left_out))
        raise MetacogError(f"There is nothing to report. {causes}".strip())
    script = vega_script()
    results = [section.result for section in contents.sections]
    slices = list({result.selection.identity: result.selection for result in results}.values())
    datasets = {d.database: d for selection in slices for d in selection.datasets}.values()
    findings = [
        Findings(selection, FindingsOptions()) for selection in slices if selection.size.trials
    ]
    sections = []
    for number, section in enumerate(contents.sections):
        advance(number / len(contents.sections), "Drawing the figures")
        sections.append(_section(section))
    named = [("Findings", result) for result in findings[:1]]
    methods = [(f"The run {d.name}", _run_methods(d)) for d in datasets if _is_a_run(d)]
    methods += [(f"Preparing {d.name}", [d.preparation.methods]) for d in datasets if d.preparation]
    methods += _methods([*named, *((s.title, s.result) for s in contents.sections)])
    template = resources.files(__package__).joinpath("template.html").read_text(encoding="utf-8")
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    return environment.from_string(template).render(
        title=title.strip() or USUAL_TITLE,
        version=metadata.version("metacog-explorer"),
        date=datetime.now(UTC).date().isoformat(),
        is_simulated=any(dataset.origin.kind == "simulated" for dataset in datasets),
        findings=[_findings(result, contents) for result in findings],
        sections=sections,
        is_from_pins=contents.is_from_pins,
        left_out=contents.left_out,
        methods=methods,
        references=cited_in(text for _, paragraphs in methods for text in paragraphs),
        datasets=list(map(_dataset, datasets)),
        trials=[_trials(selection) for selection in slices] if with_trials else [],
        cards_style=finding_cards.STYLE,
        script=script.result(),
    )


def _findings(result: Findings, contents: Contents) -> dict[str, Any]:
    """The findings of a slice and their cautions, unless a pin shows them already."""
    pinned = {
        section.recipes[0].table
        for section in contents.sections
        if isinstance(section.result, Findings)
        and section.result.selection.identity == result.selection.identity
    }
    shown: dict[str, Any] = {"slice": slice_text(result.selection), "problem": "", "notes": []}
    try:
        shown["notes"] = result.cautions("findings")
        tables = ["findings", *["cautions"] * bool(result.weak_points)]
        cards = {name: _cards(result, name) for name in tables if name not in pinned}
    except MetacogError as error:
        cards, shown["problem"] = {}, str(error)
    return shown | {"cards": cards}


def _cards(result: Findings, table: str) -> str:
    return finding_cards.as_html(result, table, folded=False)


def _section(section: Section) -> dict[str, Any]:
    result, first = section.result, section.recipes[0]
    tables = dict.fromkeys(recipe.table for recipe in section.recipes)
    notes = [note for table in tables for note in result.notes(table)]
    # A table's footnotes explain its blanks.
    shown = {recipe.table for recipe in section.recipes if recipe.figure is None}
    footnoted = {note for table in shown for note in result.blanks(table)}
    return {
        "title": section.title,
        "note": section.note,
        "warning": section.warning,
        "headline": _headline(section),
        "slice": " · ".join(filter(None, [first.measure, slice_text(result.selection)])),
        "exhibits": [_exhibit(result, recipe) for recipe in section.recipes],
        "notes": [note for note in dict.fromkeys(notes) if note not in footnoted],
        "commands": [recipe.command for recipe in section.recipes],
        "python": first.python,
    }


def _headline(section: Section) -> str:
    """The headline describes the main table, so it is left out above any other table."""
    result, tables = section.result, [recipe.table for recipe in section.recipes]
    main = {result.tables[0], result.analysis.tabs[0].name}
    if isinstance(result, Findings) or not main & set(tables):
        return ""
    return result.headline


def _exhibit(result: Result, recipe: Recipe) -> dict[str, Any]:
    """A figure, a table or the findings, as the template needs it."""
    if isinstance(result, Findings):
        return {"kind": "cards", "html": _cards(result, recipe.table)}
    return _table(result, recipe) if recipe.figure is None else _figure(result, recipe)


def _figure(result: Result, recipe: Recipe) -> dict[str, Any]:
    try:
        spec = spec_of(recipe.chart(result))
        # The picture is shown until the chart is drawn, and stays if scripts are off, as in e-mail.
        picture = base64.b64encode(file_of_spec(spec, "svg")).decode()
    except MetacogError as error:
        return {"kind": "problem", "text": str(error)}
    return {"kind": "figure", "title": recipe.title, "spec": spec, "picture": picture}


def _table(result: Result, recipe: Recipe, most: int = _MOST_ROWS) -> dict[str, Any]:
    table = readable_table(result, recipe.table, recipe.digits, most)
    caption = result.analysis.table(recipe.table).title
    return {
        "kind": "table",
        "is_long": len(table) > _MOST_ROWS_UNBROKEN,
        "blocks": [
            table_html(table, block.columns, caption + ", continued" * (number > 0))
            for number, block in enumerate(blocks_of(table, _PAGE_WIDTH))
        ],
        "footnotes": footnotes_html(table),
    }


def _methods(results: Sequence[tuple[str, Result]]) -> Iterator[tuple[str, list[str]]]:
    """Yield each section's method. A paragraph is given only the first time that it applies."""
    first: dict[str, str] = {}
    for title, result in results:
        method = [f"Grouped by {', '.join(result.by)}."] if result.by else []
        earlier = dict.fromkeys(first[text] for text in result.method if text in first)
        method += [text for text in result.method if text not in first]
        method += [f"Otherwise as under {listed(earlier)}."] if earlier else []
        first = dict.fromkeys(result.method, title) | first
        yield title, method


def _is_a_run(dataset: Dataset) -> bool:
    return any(note.startswith(PROMPT_NOTE) for note in dataset.notes)


def _run_methods(dataset: Dataset) -> list[str]:
    """A run's notes are one paragraph on its design, and then each of its prompts."""
    prompts = [note for note in dataset.notes if note.startswith(PROMPT_NOTE)]
    design = (note for note in dataset.notes if not note.startswith((PROMPT_NOTE, STEP_NOTE)))
    return [" ".join(design), *prompts]


def _dataset(dataset: Dataset) -> dict[str, Any]:
    whole = Selection([dataset])
    checksums = dataset.checksums()
    if not checksums:
        digest = hashlib.sha256()
        for text in csv_batches(TrialList(whole).batches()):
            digest.update(text.encode())
        checksums = {"its CSV export": digest.hexdigest()}
    size, notes = whole.size, () if _is_a_run(dataset) else dataset.notes
    facts = f"{count(size.trials, 'scored trial')} and {size.unscored:,} unscored"
    facts += f", with confidence on {dataset.scale}"
    return {
        "name": dataset.name,
        "facts": f"{dataset.origin.kind.capitalize()}: {facts}.",
        "credit": provenance(whole),
        "checksums": checksums,
        # The notes on a preparation's steps name the participants who were excluded.
        "notes": [note for note in notes if not note.startswith(STEP_NOTE)],
    }


def _trials(selection: Selection) -> dict[str, Any]:
    result = TrialList(selection)
    if result.total > _MOST_TRIALS_HELD:
        raise MetacogError(
            f"A report holds up to {_MOST_TRIALS_HELD:,} trials, and this slice has "
            f"{result.total:,}. Leave the trials out, and send a bundle with it."
        )
    recipe = Recipe.of(result, "trials")
    content = "".join(csv_batches(result.batches())).encode()
    return {
        "slice": slice_text(selection),
        "table": _table(result, recipe, _MOST_TRIALS_SHOWN),
        "csv": base64.b64encode(content).decode(),
    }
