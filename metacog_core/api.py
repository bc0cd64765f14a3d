"""The public functions. Import them from `metacog_core`; every other module may change."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from metacog_core.analyses.folded_x import FoldedX
from metacog_core.analyses.metrics import Metrics
from metacog_core.analyses.result import Result
from metacog_core.analyses.scatter import Scatter
from metacog_core.analyses.slicing import checked_slice
from metacog_core.errors import MetacogError
from metacog_core.ingest.validate import Choices
from metacog_core.labels import number_label
from metacog_core.simulator import DEFAULT_AGENTS, Design, SimulatedAgent, simulate_trials
from metacog_core.sources import Source, open_sources
from metacog_core.store.dataset import Dataset
from metacog_core.store.selection import Selection
from metacog_core.trials import Scale

if TYPE_CHECKING:
    import altair as alt

__all__ = ["SimulatedAgent", "chart", "folded_x", "metrics", "read", "scatter", "simulate"]

_Sources = Source | list[Source] | tuple[Source, ...]
_Where = Mapping[str, str | float | Sequence[str | float]] | None


def read(
    source: Source,
    *,
    roles: Mapping[str, str | None] | None = None,
    scale: tuple[float, float] | None = None,
    chance: Mapping[str, float] | None = None,
    name: str | None = None,
) -> Dataset:
    """Read a file or a DataFrame once, correcting what would be guessed. Nothing is stored.

    The result can be given to any analysis; its `notes` say how the table was read.
    """
    choices = Choices(roles or {}, Scale(*scale) if scale else None, chance or {})
    (dataset,) = open_sources([source], choices)
    return replace(dataset, name=name) if name else dataset


def metrics(
    source: _Sources,
    *,
    by: str | Sequence[str] = "agent",
    where: _Where = None,
    measures: str | Sequence[str] | None = None,
) -> Result:
    """Measures of metacognition, in the tables `summary`, `participants` and `pooled`.

    >>> trials = pd.DataFrame({"correct": [1, 1, 0, 0], "confidence": [90, 60, 70, 20]})
    >>> metrics(trials, measures="auroc").table("pooled")
      agent  trials  auroc
    0  data       4   0.75
    """
    return Metrics(
        _select(source, where), _names(by), None if measures is None else _names(measures)
    )


def scatter(
    source: _Sources,
    *,
    by: str | Sequence[str] = "agent",
    where: _Where = None,
    unit: str | None = None,
) -> Result:
    """Confidence against accuracy by "item" or "participant": `fits`, `comparisons`, `points`."""
    return Scatter(_select(source, where), _names(by), unit)


def folded_x(
    source: _Sources,
    *,
    by: str | Sequence[str] = "agent",
    where: _Where = None,
    ease: str | None = None,
    bins: int | None = None,
) -> Result:
    """Confidence by outcome and ease, in the tables `curves` and `intervals`.

    `ease` is "own", "pooled", "difficulty" or "agent:NAME"; by default, one the data supports.
    """
    return FoldedX(_select(source, where), _names(by), ease, bins)


def chart(result: Result) -> "alt.FacetChart":
    """A result's Altair chart, to show in a notebook or to `.save()`."""
    from metacog_core.charts.figures import chart_of

    return chart_of(result)


def simulate(
    *,
    agents: Sequence[SimulatedAgent] = DEFAULT_AGENTS,
    participants: int = Design.participants,
    items: int = Design.items,
    seed: int = Design.seed,
) -> pd.DataFrame:
    """Simulated trials: for each agent `participants`, each with `items` in two conditions."""
    return simulate_trials(Design(agents, participants, items, seed=seed))


def _names(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _select(source: _Sources, where: _Where) -> Selection:
    sources = list(source) if isinstance(source, list | tuple) else [source]
    if not sources:
        raise MetacogError("No source is given. Give a file, a DataFrame or a dataset's name.")
    filters = {
        column: [
            number_label(value) if isinstance(value, float) else str(value)
            for value in np.atleast_1d(np.asarray(values, dtype=object))
        ]
        for column, values in (where or {}).items()
    }
    return checked_slice(Selection(open_sources(sources)), filters)
