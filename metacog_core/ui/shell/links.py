"""Going from page to page. The slice goes along, and a page opens as the user left it."""

from collections.abc import Sequence
from typing import Any, NoReturn

import streamlit as st

from metacog_core.ui.shell import address
from metacog_core.ui.shell.address import DATA, FIGURE_PREFIX, Address, Changes
from metacog_core.ui.shell.pages import ANALYSIS_OF_PAGE, HOME, TITLES, page_file


def open_names() -> list[str]:
    """The names of the datasets that are open."""
    return address.current().values(DATA)


def with_datasets(old: Address, names: Sequence[str]) -> Address:
    """Settings that were chosen for the data, such as a grouping, go when a dataset is closed."""
    analysis, changes = ANALYSIS_OF_PAGE.get(old.page), {}
    if analysis and not set(old.values(DATA)) <= set(names):
        changes = {
            field.option.parameter or name: None
            for name, field in analysis.options.described().items()
            if field.option.offered or field.option.usual
        }
        changes |= dict.fromkeys(name for name in old.settings if name.startswith(FIGURE_PREFIX))
    return old.changed({**changes, DATA: names})


def address_of(page: str, settings: Changes | None = None, data: Sequence[str] = ()) -> Address:
    """A page with this slice, or else with other `data`. By default it has its last settings."""
    if settings is None:
        settings = with_datasets(address.last_visit(page), data or open_names()).settings
    return Address(page).changed(
        {**({DATA: data} if data else address.current().slice), **settings}
    )


def page_link(to: str | Address, label: str = "", icon: str = "", **looks: Any) -> None:
    to = address_of(to) if isinstance(to, str) else to
    st.page_link(
        page_file(to.page),
        label=label or TITLES[to.page],
        icon=f":material/{icon}:" if icon else None,
        query_params=to.parameters,
        **looks,
    )


def go_to(to: str | Address) -> NoReturn:
    """For after a button has done its work. Where there is no work, `page_link` serves better."""
    to, here = address_of(to) if isinstance(to, str) else to, address.current()
    if to.page == here.page:
        address.show(to)
        st.rerun()
    # Streamlit gives the new parameters to the page that is left too, and Back returns to that.
    # So the settings that carry its name, and mean nothing elsewhere, go along.
    own = {
        name: values for name, values in here.settings.items() if name.startswith(f"{here.page}.")
    }
    st.switch_page(page_file(to.page), query_params=to.changed(own).parameters)


def explore(*names: str, page: str = HOME) -> NoReturn:
    """Go to the overview of these datasets, or to another view of them, without any filter."""
    go_to(address_of(page, data=names))
