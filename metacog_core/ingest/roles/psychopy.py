"""PsychoPy's columns, which are named after a component and one of its fields."""

from collections.abc import Sequence

import numpy as np

from metacog_core.ingest.table import Table, concatenated, is_filled


def copies(table: Table) -> set[str]:
    """Recent versions write `key_resp.corr` again under its loop, as `trials.key_resp.corr`."""
    loops = {name.removesuffix(".thisN") for name in table.columns if name.endswith(".thisN")}
    found = set()
    for name, column in table.columns.items() if loops else ():
        loop, _, own = name.partition(".")
        if loop in loops and "." in own and own in table.columns:
            in_loop, plain = concatenated([column, table.columns[own]]).codes.reshape(2, -1)
            if np.all((in_loop == plain) | ~is_filled(column)):
                found.add(name)
    return found


def of_same_component(headers: Sequence[str], grade: str) -> list[str]:
    """Beside `key_resp.corr`, the answer is `key_resp.keys`, and not the rating's keys."""
    component, _, field = grade.rpartition(".")
    return [name for name in headers if field == "corr" and name.rpartition(".")[0] == component]
