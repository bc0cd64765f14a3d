"""Filters checked against the data, and what a reader must know about any slice."""

from collections.abc import Mapping, Sequence

from metacog_core.errors import MetacogError
from metacog_core.phrases import count, listed, quoted
from metacog_core.store.selection import Selection


def checked_slice(selection: Selection, where: Mapping[str, Sequence[str]]) -> Selection:
    """Filter, refusing a value that matches nothing: a typo must not quietly drop a group."""
    filters: dict[str, list[str]] = {}
    for name, values in where.items():
        column = selection.column(name)
        for value in values:
            if not selection.matching(column, value):
                raise MetacogError(
                    f"No trial has {quoted(value)} as its {quoted(column)}. "
                    f"The values are {listed(selection.levels(column))}."
                )
        filters.setdefault(column, []).extend(values)
    return selection.filtered(filters)


def require_trials(selection: Selection) -> None:
    if selection.size.trials == 0:
        unscored = selection.size.unscored
        only = f"only {count(unscored, 'unscored trial')}" if unscored else "no trials"
        raise MetacogError(f"This slice is empty: it has {only}. Remove or widen a filter.")


def provenance(selection: Selection) -> list[str]:
    """Which data is simulated, and whose credit the rest carries."""
    return [
        f"{quoted(dataset.name)} holds simulated data, which measures no real person or model."
        if dataset.origin.kind == "simulated"
        else f"Source: {dataset.origin.credit}"
        for dataset in selection.datasets
        if dataset.origin.kind == "simulated" or dataset.origin.credit
    ]


def slice_notes(selection: Selection) -> list[str]:
    notes = []
    if unscored := selection.size.unscored:
        notes.append(
            f"Left out of every measure: {count(unscored, 'unscored trial')}, "
            "without a correctness or a confidence."
        )
    notes += scale_notes(selection)
    if selection.dataset_column:
        notes.append(
            "Across datasets, agents and items with the same labels count as the same, and "
            f"participants do not. Group by {quoted(selection.dataset_column)} to keep all apart."
        )
    return notes


def scale_notes(selection: Selection) -> list[str]:
    if len({dataset.scale for dataset in selection.datasets}) == 1:
        return []
    scales = ", ".join(f"{quoted(d.name)} {d.scale}" for d in selection.datasets)
    return [f"The datasets' scales differ ({scales}), so all are mapped to 0–100."]


def mapped_scale_notes(selection: Selection, what: str) -> list[str]:
    """The caution for anything that reads a rating scale as a probability."""
    scales = dict.fromkeys(str(d.scale) for d in selection.datasets if not d.scale.is_probability)
    if not scales:
        return []
    return [
        f"For {what}, confidence on {' and '.join(scales)} was mapped linearly to 0–1. "
        "A rating is not a probability, so read the level with care."
    ]
