"""The cautions that a reviewer would raise about a slice."""

import numpy as np
import pandas as pd

from metacog_core.analyses.common.wording import group_names, with_interval
from metacog_core.analyses.metrics.analysis import FEW_TRIALS, Metrics
from metacog_core.domain.arrays import Floats, Ints, ratio, sum_by
from metacog_core.domain.labels import MISSING
from metacog_core.domain.phrases import count, joined, quoted
from metacog_core.measures.catalogue import MEASURES
from metacog_core.measures.counts import as_probability
from metacog_core.store.grouping import group_rows

FEW_ERRORS = 10
CEILING_SHARE = 1 / 3
HANDFUL, HANDFUL_SHARE = 5, 0.75
_MOST_NAMED = 4
_BESIDE_AUROC = {
    "narrow_interval": "in some groups it may not hold on new items",
    "few_items": "the errors rest on a handful of items",
    "few_errors": "errors are few",
    "ceiling": "confidence is at a ceiling",
}


def weak_points(metrics: Metrics) -> dict[str, str]:
    """The cautions that apply. Each is a short claim, and then sentences with its numbers.

    They need resampled auroc, meta_i_max and meta_i_max_corrected.
    """
    names = group_names(metrics.groups.keys, short=True)
    found = {
        "few_trials": _few_trials(metrics),
        "few_errors": _few_errors(metrics),
        "ceiling": _ceiling(metrics, names),
        "few_items": _few_items(metrics, names),
        "narrow_interval": _narrow_interval(metrics, names),
        "shuffled": _shuffled(metrics, names),
    }
    return {topic: sentence for topic, sentence in found.items() if sentence}


def for_auroc(found: dict[str, str]) -> list[str]:
    """A reminder of the weak points that bear on AUROC, to stand beside that finding."""
    reasons = [words for topic, words in _BESIDE_AUROC.items() if topic in found]
    return [f"Read with care: {joined(reasons)}."] if reasons else []


def _abridged(cases: list[str], separator: str = "; ") -> str:
    more = len(cases) - _MOST_NAMED
    return separator.join([*cases[:_MOST_NAMED], *([f"and {more} more"] if more > 0 else [])])


def _per_cell(metrics: Metrics) -> str:
    return "per participant" + (" and condition" if len(metrics.by) > 1 else "")


def _few_trials(metrics: Metrics) -> str:
    typical = np.median(metrics.cells.n)
    if typical >= FEW_TRIALS:
        return ""
    return (
        f"Trials are few. The median is {typical:g} {_per_cell(metrics)}. Below {FEW_TRIALS}, a "
        "participant's values are noisy."
    )


def _few_errors(metrics: Metrics) -> str:
    names = group_names(metrics.groups.keys[["agent"]], short=True)
    agents = np.array(names)[metrics.groups.of_row]
    typical = pd.Series(metrics.cells.n_incorrect).groupby(agents).median().sort_values()
    few = [f"{errors:g} for {name}" for name, errors in typical[typical < FEW_ERRORS].items()]
    if not few:
        return ""
    return f"Errors are few. The median {_per_cell(metrics)} is {_abridged(few, ', ')}."


def _ceiling(metrics: Metrics, names: list[str]) -> str:
    trials, scale = metrics.resampled_trials, metrics.selection.scale
    at_top = trials.n * (as_probability(trials.confidence, scale.low, scale.high) >= 0.95)
    groups = trials.grouped(metrics.by)
    share = ratio(*(sum_by(groups.of_row, n, len(groups)) for n in (at_top, trials.n)))
    # On a short scale the top rating is common anyway, so it takes a larger share to count.
    span = scale.high - scale.low
    least = max(CEILING_SHARE, 2 / (span + 1)) if span >= 2 else CEILING_SHARE
    piled = np.flatnonzero(share >= least)
    cases = [f"{share[group]:.0%} for {names[group]}" for group in _largest_first(piled, share)]
    if not cases:
        return ""
    return (
        f"Confidence is at a ceiling. Ratings in the top 5% of the scale: {_abridged(cases, ', ')}."
    )


def _few_items(metrics: Metrics, names: list[str]) -> str:
    trials, item_keys = metrics.resampled_trials, metrics.selection.item_keys
    if not item_keys:
        return ""
    items = trials.grouped([*metrics.by, *item_keys])
    errors = sum_by(items.of_row, trials.n * (1 - trials.correct), len(items))
    group = group_rows(items.keys, metrics.by).of_row
    has_item = (items.keys["item"] != MISSING).to_numpy()
    within = [name for name in item_keys[:-1] if name not in metrics.by]
    within = [name for name in within if items.keys[name].nunique() > 1]
    cases = {}
    for number, name in enumerate(names):
        own = _largest_first(np.flatnonzero((group == number) & has_item), errors)
        total = errors[group == number].sum()
        needed = int(np.searchsorted(np.cumsum(errors[own]), HANDFUL_SHARE * total)) + 1
        if total and needed <= min(HANDFUL, len(own) / 4):
            labels = items.keys.iloc[own[:needed]][[*within, "item"]].astype("str")
            which = joined(quoted(" · ".join(row)) for row in labels.to_numpy())
            share = errors[own[:needed]].sum() / total
            text = f"for {name}, {share:.0%} are on {needed} of {count(len(own), 'item')} ({which})"
            cases[text] = needed
    if not cases:
        return ""
    most_fragile = _abridged(sorted(cases, key=lambda text: cases[text]))
    return f"The errors rest on a handful of items. So do AUROC and meta-I: {most_fragile}."


def _narrow_interval(metrics: Metrics, names: list[str]) -> str:
    auroc = MEASURES["auroc"]
    plain, wider = metrics.means(auroc).intervals(""), metrics.intervals(auroc)
    cases = [
        f"for {names[group]} it is {with_interval(plain, group, '.2f')} over participants or runs, "
        f"but [{wider.low[group]:.2f}, {wider.high[group]:.2f}] once items are resampled too"
        for group in np.flatnonzero((plain.side_of(0.5) != 0) & (wider.side_of(0.5) == 0)).tolist()
        if not np.isnan(wider.low[group])
    ]
    if not cases:
        return ""
    return f"An AUROC off chance may not hold on new items. F{_abridged(cases)[1:]}."


def _shuffled(metrics: Metrics, names: list[str]) -> str:
    """Compare each agent's meta-I, averaged over its conditions, with that of shuffled data."""
    observed = metrics.means(MEASURES["meta_i_max"]).mean
    corrected = metrics.intervals(MEASURES["meta_i_max_corrected"])
    agents = group_rows(metrics.groups.keys, ["agent"])
    seen, by_chance = (
        sum_by(agents.of_row, values, len(agents)) / np.bincount(agents.of_row)
        for values in (observed, observed - corrected.estimate)
    )
    agent_names = group_names(agents.keys, short=True)
    cases = [
        f"{by_chance[agent]:.2f} for {agent_names[agent]} (observed {seen[agent]:.3f})"
        for agent in np.flatnonzero((by_chance >= seen / 4) & (by_chance >= 0.005))
    ]
    sentences = []
    if cases:
        over = ", averaged over conditions" if len(metrics.by) > 1 else ""
        values = _abridged(cases, ", ")
        sentences.append(f"Shuffled confidence alone gives a best-cutoff meta-I of {values}{over}.")
    unclear = np.flatnonzero(np.fmin(corrected.low, corrected.estimate) <= 0)
    if len(unclear):
        groups = _abridged([names[group] for group in unclear], ", ")
        sentences.append(f"Meta-I is not clearly higher than shuffled for {groups}.")
    return " ".join(["Part of meta-I is chance.", *sentences]) if sentences else ""


def _largest_first(rows: Ints, values: Floats) -> Ints:
    return rows[np.argsort(-values[rows], kind="stable")]
