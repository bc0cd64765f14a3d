import streamlit as st

from metacog_core.ingest.table import unused_name
from metacog_core.phrases import count, listed
from metacog_core.sources import TEMPLATE_FILE, recognised
from metacog_core.store.workspace import Workspace
from metacog_core.ui import blocks, upload_form
from metacog_core.ui.frame import data_page, explore
from metacog_core.ui.text import bullets, plain

with data_page("upload", "Upload a response table"):
    draft = upload_form.current_draft()
    if draft is None:
        st.markdown(
            "Only two columns are needed: whether each answer was **correct**, and the "
            "**confidence** in it. Columns for agent, participant, condition, category, difficulty "
            "and item are recognised by their names, and any others are kept to slice by. You can "
            "check every guess before anything is saved."
        )
        blocks.download("Template CSV", TEMPLATE_FILE.read_bytes, "template.csv")
        st.stop()

    with st.container(horizontal=True, vertical_alignment="center"):
        files = listed((file.name for file in draft.files), most=3)
        st.markdown(
            plain(f"{files}: {count(len(draft.table), 'row')}. Check the guesses, then save.")
        )
        st.button("Choose another file", on_click=upload_form.discard_draft, type="tertiary")
    trials = upload_form.review(draft)

    taken = Workspace().listing().names
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Name", unused_name(draft.name, taken), **draft.widget("name"))
        overwrite = name.strip() in taken and st.checkbox("Replace the dataset of this name")
        save = st.button("Save and explore", type="primary")
    unscored = len(trials.frame) - trials.scored
    kept = f"{count(trials.scored, 'scored trial')}, and {unscored:,} unscored."
    st.caption(bullets([kept, *(note for note in trials.notes if not note.startswith("Roles:"))]))
    if save:
        saved = recognised(trials, draft.files).save(name, overwrite=overwrite)
        upload_form.discard_draft()
        explore(saved.name)
