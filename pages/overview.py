from metacog_core import api
from metacog_core.ui import blocks
from metacog_core.ui.analysed import analysed
from metacog_core.ui.findings import show_findings
from metacog_core.ui.frame import analysis_page

with analysis_page("overview", "How accurate is each agent, and how confident?") as view:
    shown = analysed(view, api.overview, by=view.look.columns)
    blocks.answer(shown.result.headline)
    blocks.figure(shown, "summary")
    findings = show_findings(view)
    blocks.tables(shown)
    blocks.method(shown, findings)
