from metacog_core.ui.frame import run_current_page

run_current_page()
