import streamlit as st

from metacog_core.analyses.common.slice_notes import slice_text
from metacog_core.domain.phrases import count
from metacog_core.sharing.pins import Pins
from metacog_core.sharing.report import sections
from metacog_core.sharing.report.html_page import USUAL_TITLE, report_html
from metacog_core.ui.analysis.result_cache import cached_result
from metacog_core.ui.shell import controls
from metacog_core.ui.shell.escaping import bullets, file_name, plain
from metacog_core.ui.shell.feedback import progress_shown
from metacog_core.ui.shell.page_frame import analysis_page
from metacog_core.ui.shell.widgets import download

with analysis_page("report", "Make a report") as view:
    st.markdown(
        "One HTML file with the findings, live charts, tables, methods, references and the data's "
        "checksums. It opens without a network, and prints."
    )
    pins = {pin.id: pin for pin in Pins().all()}
    for problem in Pins().problems():
        st.warning(plain(problem))
    kinds = {"pins": "The pins"} if pins else {}
    kinds["all"] = plain(f"Every analysis of {slice_text(view.selection)}")
    kind = controls.one(
        "From", "from", list(kinds), next(iter(kinds)), widget=st.radio, format_func=kinds.get
    )
    if kind == "pins":
        titles = {key: f"{number}. {pins[key].title}" for number, key in enumerate(pins, start=1)}
        chosen = controls.several(
            "Pins",
            "pins",
            list(pins),
            format_func=titles.get,
            placeholder=f"All {count(len(pins), 'pin')}, each with its own data and filters",
            wrap=True,
        )
        pins = {key: pins[key] for key in chosen or pins}
    title = controls.text("Title", "title", USUAL_TITLE)
    with_trials = controls.switch("Include the trial rows", "trials")
    if st.button("Make the report", type="primary"):
        with progress_shown():
            contents = (
                sections.from_pins(list(pins.values()), cached_result)
                if kind == "pins"
                else sections.from_every_analysis(
                    view.selection, ["agent"], with_trials=with_trials
                )
            )
            html = report_html(contents, title, with_trials=with_trials)
        download("Download the report", lambda: html, file_name(title, "html"), is_primary=True)
        st.caption(bullets([f"Not included: {name}. {why}" for name, why in contents.left_out]))
