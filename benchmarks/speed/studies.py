"""Simulated studies with 100 trials to a cell, as CSV files and as stored datasets."""

import functools
import os
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow
import pyarrow.csv

from metacog_core.datasets.opening import open_dataset
from metacog_core.datasets.simulated_bets import Betting
from metacog_core.datasets.simulator import DEFAULT_AGENTS, Design, simulate_trials
from metacog_core.domain.trials import RATINGS
from metacog_core.store.selection import Selection

METACOG = [sys.executable, "-m", "metacog_core"]
CELL_TRIALS = 100
KINDS = {"whole-number": True, "continuous": False}
_PARTICIPANTS_AT_ONCE = 1000


@dataclass(frozen=True)
class Study:
    """Two agents choose between two stimuli. A larger study begins with a smaller one's trials."""

    participants: int
    is_whole: bool
    conditions: int = 1
    scale: tuple[int, int] = (0, 100)

    @property
    def name(self) -> str:
        return f"{self.participants}x{self.conditions}-{self.scale[1]}-{self.is_whole}"

    def parts(self) -> Iterator[pd.DataFrame]:
        for first in range(0, self.participants, _PARTICIPANTS_AT_ONCE):
            yield self._part(first, min(_PARTICIPANTS_AT_ONCE, self.participants - first))

    def _part(self, first: int, people: int) -> pd.DataFrame:
        rng, (low, high) = np.random.default_rng(first), self.scale
        person, condition, item = np.indices((people, self.conditions, CELL_TRIALS)).reshape(3, -1)
        ability = rng.normal(1.3, 0.2, people)[person] + 0.02 * (person % 2 + condition)
        stimulus = item % 2
        evidence = rng.normal(ability * (stimulus - 0.5), 1)
        share = np.tanh(np.abs(evidence + rng.normal(0, 0.5, len(item))) / 1.5)
        whole = np.minimum(low + (share * (high - low + 1)).astype(np.int64), high)
        names = np.array([f"p{first + number:06d}" for number in range(people)])
        return pd.DataFrame(
            {
                "agent": np.array(["Simulated A", "Simulated B"])[person % 2],
                "participant": names[person],
                **({"condition": condition + 1} if self.conditions > 1 else {}),
                "item": item + 1,
                "stimulus": stimulus,
                "response": (evidence > 0).astype(np.int64),
                "correct": ((evidence > 0) == stimulus).astype(np.int64),
                "confidence": whole if self.is_whole else (low + share * (high - low)).round(9),
            }
        )


@dataclass(frozen=True)
class LargeSample:
    """The built-in sample's design and its 14 columns, with about this many trials."""

    trials: int
    is_whole: bool
    has_bets: bool = False
    scale = (0, 100)

    @property
    def name(self) -> str:
        return f"{self.trials}-{self.is_whole}" + "-bets" * self.has_bets

    def parts(self) -> Iterator[pd.DataFrame]:
        cells = -(-self.trials // CELL_TRIALS)
        people = -(-cells // (len(DEFAULT_AGENTS) * len(Design().conditions)))
        betting, rng = Betting() if self.has_bets else None, np.random.default_rng(0)
        trials = simulate_trials(Design(participants=people, items=CELL_TRIALS, betting=betting))
        ratings = ["stated_confidence"] if self.has_bets else RATINGS[:2]
        for rating in () if self.is_whole else ratings:
            trials[rating] = (0.99 * trials[rating] + rng.random(len(trials))).round(9)
        yield trials


@functools.cache
def csv_file(study: Study | LargeSample) -> Path:
    path = Path(os.environ["METACOG_HOME"]) / f"{study.name}.csv"
    with path.open("wb") as file:
        for number, part in enumerate(study.parts()):
            options = pyarrow.csv.WriteOptions(include_header=number == 0, quoting_style="none")
            pyarrow.csv.write_csv(pyarrow.table(part), file, options)
        # Or else whoever writes next would wait for this file to reach the disk.
        file.flush()
        os.fsync(file.fileno())
    return path


@functools.cache
def stored(study: Study | LargeSample) -> str:
    """The name of the dataset, which is imported on first use."""
    scale = ":".join(map(str, study.scale))
    output([*METACOG, "import", str(csv_file(study)), "--name", study.name, "--scale", scale])
    return study.name


def uncached(name: str) -> Selection:
    """All trials of a dataset, with nothing remembered: not even its labels."""
    dataset = open_dataset(name)
    dataset.database.answers.clear()
    return Selection([dataset])


def output(command: list[str]) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{' '.join(command)} failed:\n{done.stderr}")
    return done.stdout
