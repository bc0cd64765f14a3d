from metacog_core.analyses.folded_x import ANALYSIS
from metacog_core.analyses.folded_x.ease import has_direction
from metacog_core.ui.analysis import blocks
from metacog_core.ui.shell import address
from metacog_core.ui.shell.page_frame import analysis_page

with analysis_page("folded_x") as view:
    can_reverse = has_direction(view.selection, address.current().value("ease"))
    result = blocks.answer_and_controls(
        ANALYSIS, view, **{} if can_reverse else {"higher_is": None}
    )
    blocks.figure(result, view, "intervals")
    blocks.tables(result)
    blocks.method(result)
