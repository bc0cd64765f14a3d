"""The findings as HTML: for each a claim, a small picture, and its numbers below.

The pictures are plain elements, so they need no script, fit any width and take the page's colours.
The app and the report share `STYLE`.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from importlib import resources

import numpy as np

from metacog_core.analyses.common.wording import with_interval
from metacog_core.analyses.findings.analysis import Findings
from metacog_core.analyses.findings.finding import Estimates, Finding
from metacog_core.stats.intervals import Intervals

STYLE = resources.files(__package__).joinpath("finding_cards.css").read_text(encoding="utf-8")
_NO_CAUTIONS = "None applies. There are enough trials and errors, and no ceiling on confidence."
# Of more agents, a picture has the first and the last few.
_MOST_DRAWN = 20
_MOST_NUMBERS_IN_SIGHT = 4
LEGEND = "Bars and brackets are 95% intervals. A dot is hollow if its bar does not clear the line."


def as_html(result: Findings, table: str, *, folded: bool = True) -> str:
    """All the findings, or all the cautions. With `folded`, long lists of numbers are closed."""
    if table == "cautions":
        return cautions_html(result.weak_points)
    cards = "".join(finding_html(finding, folded=folded) for finding in result.findings)
    return f'<div class="findings">{cards}</div>{_element("p", "finding-small", LEGEND)}'


def finding_html(finding: Finding, *, folded: bool = True) -> str:
    parts = [
        _element("p", "finding-title", finding.title),
        _element("p", "finding-claim", finding.claim),
        _picture(finding.estimates) if finding.estimates else "",
        *(_element("p", "finding-caution", caution) for caution in finding.cautions),
        _numbers(finding.estimates, finding.comparisons, folded) if finding.estimates else "",
    ]
    return f'<div class="finding">{"".join(parts)}</div>'


def cautions_html(weak_points: Mapping[str, str]) -> str:
    if not weak_points:
        return _element("p", "", _NO_CAUTIONS)
    items = (
        f"<div>{_element('p', 'finding-claim', f'{claim}.')}"
        f"{_element('p', 'finding-small', numbers)}</div>"
        for claim, _, numbers in (text.partition(". ") for text in weak_points.values())
    )
    return f'<div class="weak-points">{"".join(items)}</div>'


def _element(tag: str, classes: str, text: str, style: str = "") -> str:
    placed = f' style="{style}"' if style else ""
    return f'<{tag} class="{classes}"{placed}>{escape(text)}</{tag}>'


def _picture(shown: Estimates) -> str:
    axis = _Axis(shown)
    agents, half = list(shown.order), _MOST_DRAWN // 2
    rows = _rows(shown, axis, agents if len(agents) <= _MOST_DRAWN else agents[:half])
    if len(agents) > _MOST_DRAWN:
        between = f"{len(agents) - _MOST_DRAWN:,} more"
        rows += _element("span", "finding-name finding-small", between) + axis.track("")
        rows += _rows(shown, axis, agents[-half:])
    keys = "".join(
        _element("span", f"finding-key finding-{name}", name) for name in shown.series if name
    )
    return (
        f'<div class="finding-picture" role="img" aria-label="{escape(shown.title)}">{rows}'
        f'<span class="finding-keys">{keys}</span>{axis.labels()}</div>'
        + _element("p", "finding-small finding-axis-title", shown.title)
    )


def _rows(shown: Estimates, axis: "_Axis", agents: Iterable[int]) -> str:
    return "".join(
        _element("span", "finding-name", shown.names[agent])
        + axis.track("".join(axis.mark(v, agent, name) for name, v in shown.series.items()))
        for agent in agents
    )


class _Axis:
    """A scale with round ends that holds every interval and the reference."""

    def __init__(self, shown: Estimates) -> None:
        self._shown = shown
        values = [part for v in shown.series.values() for part in (v.estimate, v.low, v.high)]
        ends = np.concatenate([*values, shown.reference[:1] if shown.reference else []])
        ends = ends[~np.isnan(ends)]
        low, high = (float(ends.min()), float(ends.max())) if len(ends) else (0.0, 0.0)
        span = high - low if high - low > 1e-9 else 1.0
        step = 10.0 ** math.floor(math.log10(span / 2))
        step *= 5 if span / step > 10 else 1
        if shown.spec.endswith("%"):
            step = max(step, 0.1)
        self.low = max((math.ceil(low / step) - 1) * step, shown.limits[0])
        self.high = min((math.floor(high / step) + 1) * step, shown.limits[1])

    def _at(self, value: float) -> float:
        return 100 * (value - self.low) / (self.high - self.low)

    def track(self, marks: str) -> str:
        if reference := self._shown.reference:
            line = f"left:{self._at(reference[0]):.1f}%"
            marks = _element("i", "finding-reference", "", line) + marks
        return f'<span class="finding-track">{marks}</span>'

    def mark(self, values: Intervals, agent: int, series: str) -> str:
        """A dot is hollow where its interval does not clear the reference."""
        estimate, low, high = (
            self._at(part[agent]) for part in (values.estimate, values.low, values.high)
        )
        if math.isnan(estimate):
            return "" if series else _element("i", "finding-blank finding-small", "blank")
        reference, classes = self._shown.reference, f" finding-{series}" if series else ""
        is_hollow = reference and not values.side_of(reference[0])[agent]
        bar = _element("i", f"finding-bar{classes}", "", f"left:{low:.1f}%;right:{100 - high:.1f}%")
        dot = f"finding-dot{classes}{' finding-unclear' if is_hollow else ''}"
        return ("" if math.isnan(low) else bar) + _element("i", dot, "", f"left:{estimate:.1f}%")

    def labels(self) -> str:
        spec = self._shown.spec
        spec = "z.0%" if spec.endswith("%") else "+g" if spec.startswith("+") else "g"
        texts = {self._at(end): format(round(end, 9), spec) for end in (self.low, self.high)}
        if reference := self._shown.reference:
            at = self._at(reference[0])
            texts = {end: text for end, text in texts.items() if abs(end - at) > 22}
            texts[at] = reference[1]
        labels = (_element("i", "", text, f"left:{at:.1f}%") for at, text in texts.items())
        return f'<span class="finding-axis">{"".join(labels)}</span>'


def _numbers(shown: Estimates, comparisons: Sequence[str], folded: bool) -> str:
    def row(cells: Iterable[str], tag: str = "td") -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

    rows = [row(["", *shown.series], "th")] if len(shown.series) > 1 else []
    reference = shown.reference[0] if shown.reference else 0
    for agent in shown.order:
        values = (
            with_interval(each, agent, shown.spec, reference) for each in shown.series.values()
        )
        rows.append(row([shown.names[agent], *values]))
    lines = "".join(f"<p>{escape(line)}</p>" for line in comparisons)
    table = f"<table>{''.join(rows)}</table>"
    numbers = f'<div class="finding-numbers finding-small">{table}{lines}</div>'
    if folded and len(shown.order) > _MOST_NUMBERS_IN_SIGHT:
        return f'<details><summary class="finding-small">Numbers</summary>{numbers}</details>'
    return numbers
