from metacog_core.analyses.efficiency import ANALYSIS
from metacog_core.ui.analysis import blocks
from metacog_core.ui.shell.page_frame import analysis_page

with analysis_page("efficiency") as view:
    result = blocks.answer_and_controls(ANALYSIS, view)
    blocks.figures_and_tables(result, view)
    blocks.method(result)
