"""What a report holds: a section for each pin, or for each analysis that the data supports."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from metacog_core.analyses.catalogue import all_analyses
from metacog_core.analyses.common.figure_options import FigureOptions
from metacog_core.analyses.common.near_copies import usual_resampling
from metacog_core.analyses.common.record import Analysis
from metacog_core.analyses.common.result import Result
from metacog_core.domain.errors import MetacogError, UnsupportedError
from metacog_core.runtime.progress import advance
from metacog_core.sharing.pins import Pin
from metacog_core.sharing.recipe import Recipe
from metacog_core.sharing.reopening import CHANGED, Compute, open_pin
from metacog_core.store.selection import Selection

_MOST_MEASURES_DRAWN = 2


@dataclass(frozen=True)
class Section:
    title: str
    result: Result
    # Each recipe gives one figure or one table of the result.
    recipes: Sequence[Recipe]
    note: str = ""
    warning: str = ""


@dataclass
class Contents:
    is_from_pins: bool = False
    sections: list[Section] = field(default_factory=list)
    # The title of each section that could not be made, and why.
    left_out: list[tuple[str, str]] = field(default_factory=list)


def from_pins(pins: Sequence[Pin], compute: Compute = Analysis.run) -> Contents:
    contents = Contents(is_from_pins=True)
    for number, pin in enumerate(pins):
        advance(number / len(pins), "Opening the pins")
        try:
            opened = open_pin(pin, compute)
        except MetacogError as error:
            contents.left_out.append((pin.title, str(error)))
            continue
        recipe, warning = opened.pin.recipe, CHANGED if opened.has_changed else ""
        recipes = [recipe]
        if recipe.figure is not None and not recipe.record.table(recipe.table).is_long:
            recipes.append(recipe.model_copy(update={"figure": None}))
        contents.sections.append(Section(pin.title, opened.result, recipes, pin.note, warning))
    return contents


def from_every_analysis(selection: Selection, by: Sequence[str], *, with_trials: bool) -> Contents:
    contents = Contents()
    analyses = [a for a in all_analyses() if any(table.in_report for table in a.tables)]
    for number, analysis in enumerate(analyses):
        advance(number / len(analyses), f"Computing {analysis.title}")
        for options in _options_of_sections(analysis, selection, by):
            table = options.pop("table", None)
            try:
                result = analysis.run(selection, **options)
                contents.sections.append(_section(result, table, with_trials))
            except MetacogError as error:
                contents.left_out.append((_title(analysis, table), str(error)))
    return contents


def _options_of_sections(
    analysis: Analysis[Result], selection: Selection, by: Sequence[str]
) -> list[dict[str, Any]]:
    fields = analysis.options.model_fields
    grouping = {"by": by} if "by" in fields else {}
    sections = analysis.report_options(selection, by) if analysis.report_options else [grouping]
    # One run of a model has no interval over participants, and that of several is too narrow.
    is_resampled = "resample" in fields and (selection.ran_once or usual_resampling(selection))
    resample = {"resample": "both"} if is_resampled else {}
    return [{**options, **resample} for options in sections]


def _title(analysis: Analysis[Result], table: str | None) -> str:
    return analysis.table(table).title if table else analysis.title


def _section(result: Result, only: str | None, with_trials: bool) -> Section:
    if result.shows_single_trials and not with_trials:
        raise UnsupportedError("Its points are single trials, which are left out unless asked for.")
    measures = getattr(result.options, "measures", None) or ()
    figure = FigureOptions(measures=measures[:_MOST_MEASURES_DRAWN])
    recipes = []
    for kind, options in (("figure", figure), ("table", None)):
        for table in result.analysis.tables:
            if table.name == only or (not only and table.in_report in (kind, "both")):
                result.table(table.name)  # This raises if the data cannot support the table.
                recipes.append(Recipe.of(result, table.name, options))
    subject = f": {recipes[0].measure}" if recipes[0].measure else ""
    return Section(_title(result.analysis, only) + subject, result, recipes)
