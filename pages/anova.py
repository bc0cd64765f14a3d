from functools import partial

import streamlit as st

from metacog_core.analyses.anova import Anova, UntestableError
from metacog_core.analyses.factors import find_factors
from metacog_core.charts.interaction import interaction_chart
from metacog_core.ui import blocks
from metacog_core.ui.choices import choose_measure
from metacog_core.ui.frame import analysis_page
from metacog_core.ui.group_test import choose_factors, offer_paired_comparison
from metacog_core.ui.memory import remembered

TITLES = {"effects": "Effects", "contrasts": "Contrasts", "cells": "Cell means"}

with analysis_page("anova", "Do the groups differ?") as view:
    sentence = st.container()
    with st.container(horizontal=True):
        measure = choose_measure("Measure", "accuracy")
        between, within = choose_factors(view)
    factors = find_factors(view.selection, between=between, within=within)
    result = remembered(Anova, view.selection, factors, measure.name)
    try:
        headline = result.headline
    except UntestableError as error:
        offer_paired_comparison(view, result, error)
    else:
        with sentence:
            blocks.answer(headline)
        blocks.figure(partial(interaction_chart, result), view.look, "interaction")

        def sentences(table: str) -> None:
            if table != "cells":
                blocks.copyable(result.sentences(table))

        blocks.tables(result, "anova", TITLES, below=sentences)
        blocks.method(result)
