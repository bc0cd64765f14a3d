"""The buttons that save a figure."""

from functools import partial

import streamlit as st

from metacog_core.analyses.common.result import Result
from metacog_core.charts.figure_files import check_fonts, figure_file, spec_of
from metacog_core.charts.theme import Spec
from metacog_core.domain.errors import MetacogError
from metacog_core.sharing.recipe import Recipe
from metacog_core.ui.shell.escaping import plain
from metacog_core.ui.shell.widgets import download


def figure_downloads(
    result: Result, recipe: Recipe, name: str, key: str, spec: Spec | None
) -> None:
    # Streamlit does not say why a download failed, so this is found out before the click.
    try:
        check_fonts(spec or spec_of(recipe.chart(result)))
        problem = None
    except MetacogError as error:
        problem = error.message
    for extension in ("png", "svg", "pdf"):
        label, own_key = extension.upper(), f"{extension} {key}"
        if problem and extension != "svg":
            with st.popover(label, type="tertiary", icon=":material/warning:", key=f"no {own_key}"):
                st.warning(plain(problem), width=420)
        else:
            draw = partial(_figure_file, result, recipe, extension)
            download(label, draw, f"{name}.{extension}", own_key)


def _figure_file(result: Result, recipe: Recipe, extension: str) -> bytes:
    return figure_file(recipe.chart(result), extension)
