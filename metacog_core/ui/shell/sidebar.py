"""The datasets, filters, colour and facet that all pages share."""

from collections.abc import Sequence
from dataclasses import dataclass

import streamlit as st

from metacog_core.analyses.common.grouping_columns import MAIN_FACTORS, grouping_columns
from metacog_core.datasets.opening import open_dataset
from metacog_core.domain.errors import MetacogError
from metacog_core.domain.phrases import count, listed
from metacog_core.domain.slice import Filter
from metacog_core.sharing.reopening import with_present_references
from metacog_core.store.selection import Selection
from metacog_core.store.workspace import Workspace
from metacog_core.ui.shell import address, controls
from metacog_core.ui.shell.address import (
    DATA,
    FILTER_PREFIX,
    LEAVE_OUT_PREFIX,
    MORE_FILTERS,
    Address,
)
from metacog_core.ui.shell.escaping import plain
from metacog_core.ui.shell.links import open_names, with_datasets
from metacog_core.ui.shell.parallel import in_parallel

_MOST_LISTED = 1000
_NO_FACET = "(none)"


@dataclass(frozen=True)
class View:
    """What the sidebar says."""

    selection: Selection
    colour: str
    facet: str | None

    @property
    def figure_columns(self) -> list[str]:
        return [self.colour, self.facet] if self.facet else [self.colour]


def with_a_dataset(here: Address) -> Address:
    """The default dataset is written into the address, because the newest one changes.

    A dataset that has been renamed since a link was made gets its present name there.
    """
    here = here.changed(with_present_references(here.parameters))
    return here if DATA in here.parameters else here.changed({DATA: dataset_names()[:1]})


def draw_sidebar() -> View | MetacogError:
    """The view, or why there is none. A page that needs no data carries on without one."""
    with st.sidebar:
        try:
            # A name that the workspace lacks stays in the list, so that it leads to a message.
            names = list(dict.fromkeys([*dataset_names(), *open_names()]))
            selection = _open(
                controls.several("Datasets", DATA, names, write=_write_datasets, wrap=True)
            )
            remaining = st.container(key="remaining")
            selection = selection.filtered(_choose_filters(selection))
            view = View(selection, *_choose_colour_and_facet(selection))
            for one in selection.filters:
                selection.check_ranges(one)
            with remaining:
                in_parallel(lambda: st.caption(_what_remains(selection)))
        except MetacogError as error:
            return error
        controls.show_ignored()
    return view


def dataset_names() -> list[str]:
    """The newest first, and then the built-in samples."""
    listing = Workspace().listing()
    return [*reversed(listing.names), *listing.samples]


def _open(names: Sequence[str]) -> Selection:
    if not names:
        raise MetacogError("No dataset is open. Choose one in the sidebar.")
    return Selection([open_dataset(name) for name in names])


def _parameter(column: str) -> str:
    return column if column in MAIN_FACTORS else FILTER_PREFIX + column


def _write_datasets(old: Address, names: list[str]) -> Address:
    """Other datasets keep only the filters, the colour and the facet that apply to them."""
    new = with_datasets(old, names)
    try:
        selection = _open(names)
    except MetacogError:
        return new  # The filters wait for a dataset that opens.
    changes = {MORE_FILTERS: [c for c in old.values(MORE_FILTERS) if c in selection.columns]}
    for column in (*MAIN_FACTORS, *old.values(MORE_FILTERS)):
        values = old.values(_parameter(column)) if column in selection.columns else []
        changes[_parameter(column)] = [v for v in values if selection.matching(column, v)]
    for column in _leaving_out(old):
        values = old.values(LEAVE_OUT_PREFIX + column) if column in selection.columns else []
        changes[LEAVE_OUT_PREFIX + column] = [
            value
            for value in values
            if not selection.unmatched(Filter(column, (value,), leaves_out=True))
        ]
    for name in ("colour", "facet"):
        changes[name] = [c for c in old.values(name) if c in grouping_columns(selection)]
    return new.changed({name: values or None for name, values in changes.items()})


def _write_more_filters(old: Address, columns: list[str]) -> Address:
    removed = {_parameter(name): None for name in old.values(MORE_FILTERS) if name not in columns}
    return old.changed({**removed, MORE_FILTERS: columns or None})


def _leaving_out(here: Address) -> list[str]:
    """The columns that have a list of values to leave out, which may still be empty."""
    names = (name for name in here.parameters if name.startswith(LEAVE_OUT_PREFIX))
    return [name.removeprefix(LEAVE_OUT_PREFIX) for name in names]


def _write_leaving_out(old: Address, columns: list[str]) -> Address:
    removed = {LEAVE_OUT_PREFIX + name: None for name in _leaving_out(old)}
    kept = {name: old.values(name) for name in (LEAVE_OUT_PREFIX + c for c in columns)}
    return old.changed({**removed, **kept})


def _choose_filters(selection: Selection) -> dict[str, tuple[str, ...]]:
    filters = []
    for column in MAIN_FACTORS:
        if column in selection.columns:
            filters.append(_choose_values(selection, column, column.capitalize()))
        else:
            controls.ignore(column.capitalize(), address.current().values(column))
    more = controls.several(
        "More filters",
        MORE_FILTERS,
        [column for column in selection.columns if column not in MAIN_FACTORS],
        write=_write_more_filters,
        placeholder="Any other column",
        wrap=True,
    )
    filters += [_choose_values(selection, column, plain(column)) for column in more]
    filters += [
        _choose_values(selection, column, f"Leave out where {plain(column)} is", leaves_out=True)
        for column in _choose_columns_to_leave_out_by(selection)
    ]
    return {one.key: one.values for one in filters if one.values}


def _choose_columns_to_leave_out_by(selection: Selection) -> list[str]:
    asked = _leaving_out(address.current())
    controls.ignore("Leave out by", [name for name in asked if name not in selection.columns])
    return controls.several(
        "Leave out by",
        "leave out by",
        selection.columns,
        [name for name in asked if name in selection.columns],
        write=_write_leaving_out,
        placeholder="Any column",
        wrap=True,
    )


def _choose_values(
    selection: Selection, column: str, label: str, *, leaves_out: bool = False
) -> Filter:
    parameter = LEAVE_OUT_PREFIX + column if leaves_out else _parameter(column)
    is_listed = selection.level_count(column) <= _MOST_LISTED
    can_type = not is_listed or column not in MAIN_FACTORS
    # A value that the data lacks stays a filter. The slice is then empty, and the page says so.
    values = [
        *(selection.levels(column) if is_listed else []),
        *address.current().values(parameter),
    ]
    placeholder = "Nothing" if leaves_out else "All"
    chosen = controls.several(
        label,
        parameter,
        list(dict.fromkeys(values)),
        # An empty list keeps the control of a column to leave out by.
        write=lambda old, new: old.changed({parameter: new if leaves_out else new or None}),
        placeholder=f"{placeholder}; or type 1..5 or >1" if can_type else placeholder,
        accept_new_options=can_type,
        wrap=True,
    )
    if unmatched := [value for value in chosen if not selection.matching(column, value)]:
        st.caption(f":orange[{plain(f'No trial matches {listed(unmatched)}.')}]")
    return Filter(column, tuple(chosen), leaves_out)


def _choose_colour_and_facet(selection: Selection) -> tuple[str, str | None]:
    columns = list(dict.fromkeys(["agent", *grouping_columns(selection)]))
    left, right = st.columns(2, gap="xsmall")
    colour = controls.one("Colour by", "colour", columns, "agent", widget=left.selectbox)
    facet = controls.one(
        "Facet by", "facet", [_NO_FACET, *columns], _NO_FACET, widget=right.selectbox
    )
    return colour, None if facet == _NO_FACET else facet


def _what_remains(selection: Selection) -> str:
    size = selection.size
    parts = [count(size.trials, "trial"), count(size.participants, "participant")]
    parts += [] if size.items is None else [count(size.items, "item")]
    parts += [f"{size.unscored:,} unscored"] if size.unscored else []
    return " · ".join(parts)
