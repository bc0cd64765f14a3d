"""The commands that print an analysis."""

from typing import TYPE_CHECKING, Any

import click

from metacog_core.cli.options import analysing, select, split
from metacog_core.cli.output import print_table, tell, write_file
from metacog_core.measures.catalogue import MEASURES

if TYPE_CHECKING:
    from metacog_core.analyses.result import Result


@click.command(epilog="\n\n".join(f"{m.name}: {m.definition}" for m in MEASURES.values()))
@click.option("--measures", metavar="A,B", help="The measures to compute.  [default: all]")
@analysing("summary", "participants", "pooled")
def metrics(measures: str | None, **options: Any) -> None:
    """Measures for each participant, summarised by group."""
    from metacog_core.analyses.metrics import Metrics

    names = None if measures is None else split(measures)
    _present(Metrics(select(options), split(options["by"]), names), options)


@click.command()
@click.option(
    "--unit",
    type=click.Choice(["item", "participant"]),
    help="What a point is.  [default: item, if there are items]",
)
@analysing("fits", "comparisons", "points")
def scatter(unit: str | None, **options: Any) -> None:
    """Confidence against accuracy, with a line for each group."""
    from metacog_core.analyses.scatter import Scatter

    _present(Scatter(select(options), split(options["by"]), unit), options)


@click.command("folded-x")
@click.option("--bins", type=int, help="Bins of ease.  [default: 4, or one a difficulty level]")
@click.option(
    "--ease",
    metavar="own|pooled|difficulty|agent:NAME",
    help="Where an item's ease comes from.  [default: the first the data supports]",
)
@analysing("curves", "intervals")
def folded_x(bins: int | None, ease: str | None, **options: Any) -> None:
    """Confidence in right and wrong answers, by ease."""
    from metacog_core.analyses.folded_x import FoldedX

    _present(FoldedX(select(options), split(options["by"]), ease, bins), options)


def _present(result: "Result", options: dict[str, Any]) -> None:
    table = result.table(options["table"], reasons=options["form"] == "table")
    if path := options["chart"]:
        from metacog_core.charts.figures import chart_of, figure_file

        write_file(path, [figure_file(chart_of(result), path.suffix.lower().removeprefix("."))])
    print_table(table, options["form"])
    tell(*result.notes(options["table"]))
