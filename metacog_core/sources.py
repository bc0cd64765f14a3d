"""The ways trials come in: a file, a DataFrame, the simulator, the sample, the workspace."""

import functools
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd

from metacog_core.access import require_writable
from metacog_core.errors import MetacogError
from metacog_core.importing import Incoming, Upload, load_files, name_for
from metacog_core.ingest import published
from metacog_core.ingest.choices import Choices
from metacog_core.ingest.table import from_frame, unused_name
from metacog_core.ingest.validate import read_trials
from metacog_core.phrases import listed
from metacog_core.resources import SAMPLE_FOLDER
from metacog_core.runs.quiz import Quiz
from metacog_core.runs.stored import StoredRun
from metacog_core.simulator import Design, simulate_trials
from metacog_core.store.dataset import Dataset
from metacog_core.store.workspace import RECORDED_NAME, SAMPLE_NAME, Listing, Workspace
from metacog_core.trials import PERCENT, Origin

Source = str | os.PathLike[str] | pd.DataFrame | Dataset

SAMPLE_FILE = SAMPLE_FOLDER / "simulated_study.csv"
TEMPLATE_FILE = SAMPLE_FOLDER / "template.csv"
BUILT_IN = {SAMPLE_NAME: SAMPLE_FILE, RECORDED_NAME: SAMPLE_FOLDER / "recorded_run.csv"}
_RECORDED = Origin(
    "model run",
    "A real run of Hugging Face's SmolLM2-360M-Instruct on the built-in, model-written bank.",
)


def from_design(design: Design) -> Incoming:
    trials = read_trials(from_frame(simulate_trials(design)), Choices(scale=PERCENT))
    return Incoming(replace(trials, notes=(design.describe(),)), Origin("simulated"))


def save_published_study() -> str:
    """Download the study unless the workspace has it, and return its name there."""
    listing = Workspace().listing()
    for manifest in listing.folders.values():
        if manifest.origin == published.ORIGIN:
            return manifest.name
    require_writable()
    incoming = Upload([published.download()]).read(Choices(), fresh=True)
    return incoming.save(unused_name(published.NAME, listing.names)).name


@functools.cache
def _built_in(name: str) -> Dataset:
    incoming = Upload(load_files([BUILT_IN[name]])).read(Choices(scale=PERCENT), fresh=True)
    return (replace(incoming, origin=_RECORDED) if name == RECORDED_NAME else incoming).unstored(
        name
    )


def open_dataset(name: str) -> Dataset:
    """A model run or a quiz is first brought up to date with its answers and reviews."""
    if name in BUILT_IN:
        return _built_in(name)
    workspace = Workspace()
    folder, manifest = workspace.listing().require(name)
    if manifest.log:
        (Quiz if manifest.origin.kind == Quiz.kind else StoredRun)(
            workspace, folder, manifest
        ).fold()
    return workspace.open(name)


def current_listing() -> Listing:
    """The datasets, with the counts of every model run and quiz up to date."""
    for run in (*StoredRun.all(), *Quiz.all()):
        with suppress(MetacogError):  # Opening that run tells what is wrong with it.
            run.fold()
    return Workspace().listing()


def open_sources(
    sources: Sequence[Source], choices: Choices | None = None, *, fresh: bool = False
) -> list[Dataset]:
    """A text names a dataset if the workspace has one of that name, and otherwise a file."""
    found = [_find(source) if isinstance(source, str) else source for source in sources]
    if choices and choices != Choices() and all(isinstance(source, Dataset) for source in found):
        raise MetacogError(
            "Roles, scale and chance apply when a file is read, not to a stored dataset. "
            "Change how it is read with metacog remap."
        )
    return [_open(source, choices or Choices(), fresh) for source in found]


def _find(name: str) -> Dataset | Path:
    listing = Workspace().listing()
    if name in BUILT_IN or listing.find(name):
        return open_dataset(name)
    if not os.path.lexists(name):
        raise MetacogError(
            f"There is no file or dataset named “{name}”. "
            f"The datasets are {listed([*listing.names, *BUILT_IN])}."
        )
    return Path(name)


def _open(source: Source, choices: Choices, fresh: bool) -> Dataset:
    if isinstance(source, Dataset):
        return source
    if isinstance(source, pd.DataFrame):
        return Upload([], frame=source).read(choices, fresh=True).unstored("data")
    incoming = Upload(load_files([source])).read(choices, fresh=fresh)
    return replace(incoming.unstored(name_for([source])), is_from_file=True)
