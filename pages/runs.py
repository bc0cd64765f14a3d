import streamlit as st

from metacog_core.runs.stored_run import StoredRun
from metacog_core.ui.data.damage_notes import show_damage
from metacog_core.ui.runs.run_card import run_card
from metacog_core.ui.shell.links import page_link
from metacog_core.ui.shell.page_frame import data_page

with data_page("runs", "Model runs"):
    runs = list(StoredRun.all())
    st.markdown(
        "A run goes on when you change page or close the tab, as long as the app is running."
        if runs
        else "There are no runs yet. With no key, `metacog local-model` serves a model to try."
    )
    show_damage(StoredRun.kind)
    for position, run in enumerate(runs):
        run_card(run, is_newest=position == 0)
    page_link("run", "Run a model", "play_arrow")
