"""Small tables that several tests use."""

from dataclasses import replace

import numpy as np
import pandas as pd

from metacog_core.datasets.importing import Upload
from metacog_core.datasets.simulator import DEFAULT_AGENTS, Design, simulate_trials
from metacog_core.domain.trials import SourceFile
from metacog_core.ingest.choices import Choices

ONE_QUESTION = (
    "question,answer,distractors,category\nCapital of {Peru}?,Lima,Oslo|Cairo|Hanoi,Cities\n"
)
ODD_LABELS = [
    "gpt-4.1:mini",
    'a[0] "b" \\',
    "O'Neil; DROP TABLE trials",
    "<b>x</b> *y* $z$ :smile:",
    "=1+1",
    "日本語, ../up",
]


def random_trials(agents=("A", "B"), participants=6, items=12, seed=0):
    rng = np.random.default_rng(seed)
    design = [agents, range(1, participants + 1), ["2C", "4C"], range(1, items + 1)]
    names = ["agent", "participant", "condition", "item"]
    frame = pd.MultiIndex.from_product(design, names=names).to_frame(index=False)
    frame["difficulty"] = frame["item"] % 3 + 1
    frame["correct"] = (rng.random(len(frame)) < 1.05 - 0.2 * frame["difficulty"]).astype(int)
    frame["confidence"] = 5 * rng.integers(4, 17, len(frame)) + 20 * frame["correct"]
    return frame


def with_bets(trials, seed=0):
    """The same trials, with a stated confidence and decisions that mostly follow it."""
    rng = np.random.default_rng(seed)
    stated = rng.integers(8, 19, len(trials)) * 5 + 10 * trials["correct"]
    edges = {"bet_1": 50, "bet_3": 75, "bet_9": 90}
    bets = {name: stated + rng.normal(0, 15, len(trials)) > edge for name, edge in edges.items()}
    return trials.assign(stated_confidence=stated, **{n: b.astype(int) for n, b in bets.items()})


def with_two_choices(trials):
    """The same trials, with a stimulus and the response that makes each right or wrong."""
    stimulus = trials["item"] % 2
    return trials.assign(stimulus=stimulus, response=stimulus ^ (1 - trials["correct"]), chance=0.5)


def read(*contents, **choices):
    """The trials in files of these contents, named f1.csv, f2.csv, …"""
    encoded = (c if isinstance(c, bytes) else c.encode() for c in contents)
    files = [SourceFile(f"f{n}.csv", content) for n, content in enumerate(encoded, start=1)]
    return Upload(files).read(Choices(**choices)).trials


def coded(dataset, **coding):
    """The dataset as if its user had said this about its values."""
    return replace(dataset, coding=replace(dataset.coding, **coding))


# Some tables of these analyses need `two_tasks`, and these options.
WITH_TWO_TASKS = {"efficiency": {"compare": "condition"}, "split_half": {"across": "condition"}}


def two_tasks(seed=0, participants=6, items=40):
    """Simulated people who each did two tasks with two choices."""
    conditions = {"memory": 2, "vision": 2}
    design = Design(DEFAULT_AGENTS[:2], participants, items, conditions, seed=seed)
    return simulate_trials(design).astype({"agent": str, "condition": str})
