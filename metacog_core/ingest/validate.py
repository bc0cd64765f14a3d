"""A table of text and the user's choices → validated trials."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from metacog_core.arrays import Floats
from metacog_core.errors import MetacogError
from metacog_core.ingest import scales, values
from metacog_core.ingest.answer_key import derive_correct
from metacog_core.ingest.chance import chance_by_condition
from metacog_core.ingest.roles import resolve_roles
from metacog_core.ingest.table import Table, unused_name
from metacog_core.labels import MISSING
from metacog_core.phrases import count, quoted
from metacog_core.trials import FACTORS, RATINGS, ROLES, Scale, Trials

_Columns = dict[str, pd.Categorical | Floats]


@dataclass(frozen=True)
class Choices:
    """What the user has settled about a table. The rest is guessed."""

    roles: Mapping[str, str | None] = field(default_factory=dict)
    scale: Scale | None = None
    chance: Mapping[str, float | None] = field(default_factory=dict)


def read_trials(table: Table, choices: Choices | None = None) -> Trials:
    choices = choices or Choices()
    roles = resolve_roles(table, choices.roles)
    notes = [*table.notes, "Roles: " + ", ".join(f"{r} = {quoted(c)}" for r, c in roles.items())]
    factors = _read_factors(table, roles, notes)
    numbers = {
        role: values.read_numbers(table.columns[roles[role]], roles[role], role)
        for role in RATINGS
        if role in roles
    }
    numbers["correct"] = _read_correct(table, roles, notes)
    if (np.isnan(numbers["correct"]) | np.isnan(numbers["confidence"])).all():
        raise MetacogError(
            "No row has both a correctness and a confidence. Check the columns chosen for correct "
            "and confidence, and that each answer and its rating are on one row."
        )
    scale = choices.scale or _guess_scale(table, roles, numbers, factors, notes)
    notes += scales.check_within(scale, numbers["confidence"], roles["confidence"])

    chances: dict[str, float] = {}
    if "chance" in roles:
        numbers["chance"] = _read_chance(table, roles["chance"], choices)
    elif chances := chance_by_condition(_conditions(factors), choices.chance):
        condition = factors["condition"]
        by_code = np.array([chances.get(name, np.nan) for name in condition.categories])
        numbers["chance"] = by_code[condition.codes]
        notes.append("Chance: " + ", ".join(f"{name} = {p:.4g}" for name, p in chances.items()))

    frame = _assemble(table, roles, {**factors, **numbers}, notes)
    return Trials(frame, scale, roles, chances, tuple(notes))


def _read_factors(
    table: Table, roles: dict[str, str], notes: list[str]
) -> dict[str, pd.Categorical]:
    factors = {}
    for role in (role for role in FACTORS if role in roles):
        factors[role], merged = values.read_labels(table.columns[roles[role]], role)
        notes += merged
        if gaps := int((factors[role] == "").sum()):
            notes.append(f"{count(gaps, 'row')} without {role}, grouped as {MISSING}.")
    return factors


def _conditions(factors: dict[str, pd.Categorical]) -> list[str]:
    return (
        [name for name in factors["condition"].categories if name] if "condition" in factors else []
    )


def _read_correct(table: Table, roles: dict[str, str], notes: list[str]) -> Floats:
    if "correct" in roles:
        return values.read_correct(table.columns[roles["correct"]], roles["correct"])
    response, stimulus = roles["response"], roles["stimulus"]
    notes.append(f"An answer counts as correct when {quoted(response)} equals {quoted(stimulus)}.")
    return derive_correct(table, response, stimulus)


def _guess_scale(
    table: Table,
    roles: dict[str, str],
    numbers: dict[str, Floats],
    factors: dict[str, pd.Categorical],
    notes: list[str],
) -> Scale:
    header, confidence = roles["confidence"], numbers["confidence"]
    parts = [column for role, column in factors.items() if role != "item"]
    scales.refuse_mixed_scales(confidence, header, parts)
    percent_signs = bool(values.spellings(table.columns[header]).str.endswith("%").any())
    scale, reason = scales.guess_scale(confidence, header, percent_signs=percent_signs)
    if header.casefold() == "a2" and scales.fits_before_and_after(confidence):
        scale, reason = scales.BEFORE_AND_AFTER, "that is the scale of A2 in Singh et al. (2024)"
    elif "confidence_pre" in numbers and (
        wider := scales.widened(scale, numbers["confidence_pre"])
    ):
        scale, reason = wider, "the ratings before the question reach that far"
    notes.append(f"Confidence is taken to be on {scale}, because {reason}.")
    return scale


def _read_chance(table: Table, header: str, choices: Choices) -> Floats:
    if choices.chance:
        raise MetacogError(
            f"Chance is given both by condition and in the column {quoted(header)}. "
            "Leave one out; --map chance= ignores the column."
        )
    column = table.columns[header]
    is_percent = np.asarray(values.spellings(column).str.endswith("%"))
    chance = (
        values.read_numbers(column, header, "chance") / np.where(is_percent, 100, 1)[column.codes]
    )
    values.refuse_values(
        column,
        np.bincount(column.codes, (chance < 0) | (chance >= 1), len(column.categories)) > 0,
        f"The chance column {quoted(header)} must hold proportions from 0 to below 1",
        "Write 0.25 for four options, or leave this role without a column.",
    )
    return np.asarray(chance)


def _assemble(
    table: Table, roles: dict[str, str], read: _Columns, notes: list[str]
) -> pd.DataFrame:
    """Roles first, under their own names, then every other column."""
    columns: _Columns = {
        role: read[role] if role in read else table.columns[roles[role]]
        for role in ROLES
        if role in read or role in roles
    }
    for header, column in table.columns.items():
        if header in roles.values():
            continue
        name = (
            unused_name(header, [*ROLES, *table.columns, *columns]) if header in ROLES else header
        )
        if name != header:
            notes.append(f"The column {quoted(header)} has no role, and is kept as {quoted(name)}.")
        columns[name] = column
    return pd.DataFrame(columns, copy=False)
