"""The public functions that read and simulate trials."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from metacog_core.datasets.opening import Source, open_sources
from metacog_core.datasets.simulated_bets import Betting, betting_from
from metacog_core.datasets.simulator import DEFAULT_AGENTS, Design, SimulatedAgent, simulate_trials
from metacog_core.domain.errors import MetacogError
from metacog_core.domain.labels import number_label
from metacog_core.domain.phrases import valid_text
from metacog_core.domain.trials import LowestMeans, Scale
from metacog_core.ingest.choices import EVERY_TRIAL, Choices
from metacog_core.store.dataset import Dataset


def read(
    source: Source,
    *,
    roles: Mapping[str, str | None] | None = None,
    scale: tuple[float, float] | None = None,
    chance: Mapping[str, float] | float | None = None,
    name: str | None = None,
    sheets: str | Sequence[str] = (),
    layout: str | None = None,
    recode: Mapping[str, Mapping[str | float | None, str | float | None]] | None = None,
    correct_if: str | None = None,
    mixed_scales: str | None = None,
    encoding: str | None = None,
    key: str | os.PathLike[str] | None = None,
    key_is: str | None = None,
    answers_are: str | None = None,
    trials_at: str | None = None,
    lowest_means: LowestMeans | None = None,
    difficulty_order: Sequence[str | float] = (),
    fresh: bool = False,
) -> Dataset:
    """Read a file, a folder or a DataFrame once, with corrections. Nothing is stored.

    Parameters
    ----------
    source
        The path of a file or of a folder of files, or a DataFrame.
    roles
        The column of each role that is guessed wrongly. None leaves a role without a column.
    scale
        The two ends of the confidence scale.
    chance
        The chance of guessing right in each condition, or one number for all trials.
    name
        The dataset's name, which is also its agent's if it has no agent column.
    sheets
        The sheets of a workbook to read. "*" reads all.
    layout
        "as-is" keeps the rows. "rating-after" and "rating-before" say where a rating's own row is.
    recode
        For a role, the value to read in place of each given value. None is a blank, or missing.
    correct_if
        The rule that grades a response against its stimulus, such as "equal" or "within:2",
        or the threshold of a fractional grade, such as "at-least:0.5".
    mixed_scales
        "rescale" or "keep", where part of the confidence is on another scale.
    encoding
        The encoding of a text file, such as "cp1251", where the guess is wrong.
    key
        The path of an answer key or a question bank, which grades answers that have no grades.
    key_is
        How the key names the right option: "text", "letter", "index0" or "index1".
    answers_are
        How the answers name an option, with the same values.
    trials_at
        Where a JSON file holds its trials, as keys joined by dots.
    lowest_means
        "wrong" if the lowest rating means surely wrong, and "guess" if it means a guess.
    difficulty_order
        The levels of difficulty, from easy to hard.
    fresh
        Ignore the choices that are remembered for files with this header.

    Returns
    -------
    Dataset
        It can be given to any analysis. Its `notes` say how the table was read.

    Examples
    --------
    >>> import metacog_core as mc, pandas as pd
    >>> trials = pd.DataFrame({"hit": [1, 0], "rating": [4, 2]})
    >>> data = mc.read(trials, roles={"correct": "hit", "confidence": "rating"}, scale=(1, 7))
    >>> print(data.scale)
    1–7
    """
    changes = {
        role: {_as_cell(old): _as_cell(new) for old, new in values.items()}
        for role, values in (recode or {}).items()
    }
    choices = Choices(
        roles=dict(roles or {}),
        scale=Scale(*scale) if scale else None,
        chance={EVERY_TRIAL: chance} if isinstance(chance, int | float) else dict(chance or {}),
        sheets=(sheets,) if isinstance(sheets, str) else tuple(sheets),
        layout=layout,
        recode=changes,
        correct_if=correct_if,
        mixed_scales=mixed_scales,
        encoding=encoding,
        key=None if key is None else os.fspath(key),
        key_is=key_is,
        answers_are=answers_are,
        trials_at=trials_at,
        lowest_means=lowest_means,
        difficulty_order=tuple(map(as_label, difficulty_order)),
    )
    (dataset,) = open_sources([source], choices, fresh=fresh)
    return replace(dataset, name=valid_text(name)) if name else dataset


def simulate(
    *,
    agents: Sequence[SimulatedAgent] = DEFAULT_AGENTS,
    participants: int = Design.participants,
    items: int = Design.items,
    seed: int = Design.seed,
    penalties: Sequence[float] = (),
    loss_aversion: float = Betting.loss_aversion,
    random_bets: float = Betting.random_bets,
) -> pd.DataFrame:
    """Simulate signal-detection observers who answer two-option and four-option items.

    Parameters
    ----------
    agents
        The kinds of observer. By default there are an ideal, a noisy and an overconfident one.
    participants
        The number of participants of each agent.
    items
        The number of items in each of the two conditions.
    seed
        The same seed gives the same trials.
    penalties
        With these, such as (1, 3, 9), the observers also play the betting game. Their rating is
        then `stated_confidence`, and `confidence` is the one that their bets imply.
    loss_aversion
        A loss feels this many times as large as it is. Above 1 is cautious, and below 1 is bold.
    random_bets
        The share of decisions that are made by tossing a coin, from 0 to 1.

    Examples
    --------
    >>> import metacog_core as mc
    >>> len(mc.simulate(agents=[mc.SimulatedAgent("careful")], participants=3, items=10))
    60
    """
    betting = betting_from(penalties, loss_aversion, random_bets)
    return simulate_trials(Design(agents, participants, items, seed=seed, betting=betting))


def as_sources(given: Source | list[Source] | tuple[Source, ...]) -> list[Source]:
    if sources := list(given) if isinstance(given, list | tuple) else [given]:
        return sources
    raise MetacogError("No source is given. Give a file, a DataFrame or a dataset's name.")


def _as_cell(value: str | float | None) -> str:
    return "" if value is None or pd.isna(value) else as_label(value)


def as_label(value: object) -> str:
    return number_label(value) if isinstance(value, float) else str(value)
