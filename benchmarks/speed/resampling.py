"""AUROC in 2,000 resamples of participants and items, on the trials of Yoshizawa et al."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.speed import peers
from benchmarks.speed.line import Line, check_same, timed
from benchmarks.speed.studies import METACOG, output, uncached
from metacog_core.analyses.metrics.analysis import Metrics, MetricsOptions
from metacog_core.stats.resampling import RESAMPLES

_NAME, _BY, _PEER_RESAMPLES = "published", ["agent", "condition"], 10
_USUAL_FILE = "../shared/data/yoshizawa2026/all_correctness_confidence_long.csv"
_ROLES = {
    "Agent": "agent",
    "AgentID": "participant",
    "Cond": "condition",
    "Qnum": "item",
    "Correctness": "correct",
    "Confidence": "confidence",
}


def lines() -> Iterator[Line]:
    path = Path(os.environ.get("YOSHIZAWA_CSV", _USUAL_FILE))
    if not path.is_file():
        print(f"Skipped: {path} is not there. Name the file in YOSHIZAWA_CSV.", file=sys.stderr)
        return
    output([*METACOG, "import", str(path), "--name", _NAME, "--replace"])
    trials = pd.read_csv(path).rename(columns=_ROLES).astype({"participant": str, "item": str})

    # The peer is given our draws, so that the two can be compared resample by resample.
    result = _metrics()
    crossed, rows = result.resampled_trials, np.arange(len(result.resampled_trials.n))
    draws = crossed.mean_draws(rows, crossed.grouped(_BY).of_row, result.measures, as_drawn=True)
    people, items = next(crossed.bootstrap.weights(rows, _PEER_RESAMPLES))
    who, what = (
        own.keys.iloc[own.of_row].reset_index(drop=True) for own in (crossed.people, crossed.asked)
    )
    units = (
        who.join(what.drop(columns=_BY))
        .astype(str)
        .assign(
            person=crossed.bootstrap.participants.of_row, question=crossed.bootstrap.items.of_row
        )
    )
    trials = trials.merge(units)

    def loop() -> list["pd.Series[float]"]:
        return [
            _mean_auroc(trials.assign(copies=who[trials["person"]], times=what[trials["question"]]))
            for who, what in zip(people.T, items.T, strict=True)
        ]

    slow, expected = timed(loop)
    check_same(draws["auroc"].both[:_PEER_RESAMPLES], expected)
    ours, _ = timed(lambda: _metrics().table("summary"), 5)
    yield Line(
        f"{RESAMPLES:,} resamples of participants and items, AUROC, {len(trials):,} real trials",
        f"a pandas and scikit-learn loop, timed on {_PEER_RESAMPLES} resamples and scaled",
        ours,
        slow * RESAMPLES / _PEER_RESAMPLES,
        "faster",
        100,
    )


def _metrics() -> Metrics:
    return Metrics(uncached(_NAME), MetricsOptions(by=_BY, measures=["auroc"], resample="both"))


def _mean_auroc(trials: pd.DataFrame) -> "pd.Series[float]":
    cells = trials.query("copies > 0 and times > 0").groupby([*_BY, "participant"])
    values = cells.apply(lambda cell: peers.auroc(cell, "times"))
    copies = cells["copies"].first()[values.notna()]
    return (values * copies).groupby(_BY).sum() / copies.groupby(_BY).sum()
