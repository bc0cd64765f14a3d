"""Each tested difference, with its interval."""

import pandas as pd

from metacog_core.analyses.common.wording import group_names
from metacog_core.analyses.t_test.analysis import TTests
from metacog_core.charts import axes
from metacog_core.charts.interval_rows import interval_rows_chart
from metacog_core.charts.theme import Chart, FigureStyle
from metacog_core.domain.phrases import in_sentence


def t_test_chart(result: TTests, style: FigureStyle) -> Chart:
    """A test against a number shows the means themselves, with that number as a line."""
    measure, reference = result.measure, result.against or 0
    rows = group_names(result.keys)
    if result.compare:
        levels = (pd.DataFrame({result.compare: [c.first, c.second]}) for c in result.comparisons)
        contrasts = [" − ".join(group_names(two)) for two in levels]
        named = (f"{group}: {contrast}" for group, contrast in zip(rows, contrasts, strict=True))
        rows = list(named) if len(result.groups) > 1 else contrasts
    tests = pd.DataFrame([comparison.test for comparison in result.comparisons])
    ends = (tests[["estimate", "ci_low", "ci_high"]] + reference).set_axis(
        ["value", "low", "high"], axis=1
    )
    limits = axes.possible(measure, result.selection.scale, difference=bool(result.compare))
    points = axes.cut_to_possible(ends.assign(row=rows), *limits)
    title = f"Difference in {in_sentence(measure.title)}" if result.compare else measure.title
    what = "The first level minus the second" if result.compare else "Means"
    caption = f"{what}, with unadjusted 95% intervals over participants."
    return interval_rows_chart(result, style, points, title, caption, reference)
