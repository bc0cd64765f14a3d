"""The findings and the report on a million trials, and the heaviest work on ten million."""

import json
import os
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

import metacog_core as mc
from benchmarks.speed.line import MOST_MEGABYTES, Line, check_same, peak_megabytes, timed
from benchmarks.speed.studies import KINDS, METACOG, LargeSample, output, stored
from metacog_core.datasets.opening import open_dataset

# Each curve's table, and the column that resampling must leave as it is.
_CURVES = {"folded_x": ("intervals", "confidence"), "calibration": ("bins", "accuracy")}


def findings_and_report() -> Iterator[Line]:
    """Each command is timed as a whole process."""
    for kind, is_whole in KINDS.items():
        name = stored(LargeSample(1_000_000, is_whole))
        report = ["--no-pins", "--out", str(Path(os.environ["METACOG_HOME"], "report.html"))]
        metrics, _ = timed(partial(output, [*METACOG, "metrics", name]), 3)
        for command, options, target in (("findings", [], 3), ("report", report, 10)):
            ours, _ = timed(partial(output, [*METACOG, command, name, *options]), 2)
            work = f"`metacog {command}` on a million trials, {kind}"
            yield Line(work, "`metacog metrics`", ours, metrics, "at most", target)


def at_ten_million() -> Iterator[Line]:
    name = stored(LargeSample(10_000_000, is_whole=False))
    for curve in _CURVES:
        plain, resampled = (_in_child(name, curve, over) for over in ("participants", "both"))
        check_same(resampled["values"], plain["values"])
        work = f"`{curve}`, resampled, on ten million trials, continuous"
        yield Line(work, "the plain curve", resampled["seconds"], plain["seconds"], "at most", 10)
        yield _memory(work, resampled)
    yield _memory("`meta_d` on the same", _in_child(name, "metrics", "participants"))


def _memory(work: str, found: Any) -> Line:
    return Line(f"Peak memory of {work}", "2 GB", found["peak"], MOST_MEGABYTES, "at most", 1, "MB")


def _in_child(*arguments: str) -> Any:
    return json.loads(output([sys.executable, "-m", __name__, *arguments]))


def _measure(name: str, analysis: str, resample: str) -> dict[str, object]:
    """The table with its headline and notes, as a page needs them, from an empty cache."""
    table, column = _CURVES.get(analysis, ("summary", "mean"))
    options = {} if analysis in _CURVES else {"measures": "meta_d", "by": ["agent", "condition"]}

    def work() -> pd.DataFrame:
        open_dataset(name).database.answers.clear()
        result = getattr(mc, analysis)(name, resample=resample, **options)
        _ = result.headline, result.notes(table)
        return pd.DataFrame(result.table(table))

    seconds, found = timed(work, 2 if analysis in _CURVES else 1)
    return {"seconds": seconds, "peak": peak_megabytes(), "values": found[column].tolist()}


if __name__ == "__main__":
    print(json.dumps(_measure(*sys.argv[1:])))
