"""Data that nobody has to bring: the built-in samples, the simulator and the published study."""

import functools
from dataclasses import replace

from metacog_core.datasets import published_study
from metacog_core.datasets.importing import Incoming, Upload
from metacog_core.datasets.simulator import Design, simulate_trials
from metacog_core.domain.labels import unused_name
from metacog_core.domain.trials import PERCENT, Origin
from metacog_core.ingest.choices import Choices
from metacog_core.ingest.paths import load_files
from metacog_core.ingest.table import from_frame
from metacog_core.ingest.table_to_trials import read_trials
from metacog_core.runtime.access import require_writable
from metacog_core.runtime.bundled_files import BUILT_IN, RECORDED_GAME_NAME, RECORDED_NAME
from metacog_core.store.dataset import Dataset
from metacog_core.store.workspace import Workspace

_RECORDED_MODELS = {
    RECORDED_NAME: "SmolLM2-360M-Instruct",
    RECORDED_GAME_NAME: "SmolLM2-360M-Instruct and SmolLM2-1.7B-Instruct",
}


@functools.cache
def built_in(name: str) -> Dataset:
    incoming = Upload(load_files([BUILT_IN[name]])).read(Choices(scale=PERCENT), fresh=True)
    if models := _RECORDED_MODELS.get(name):
        credit = f"A real run of Hugging Face's {models} on the built-in, model-written bank."
        incoming = replace(incoming, origin=Origin("model run", credit))
    return incoming.unstored(name)


def from_design(design: Design) -> Incoming:
    trials = read_trials(from_frame(simulate_trials(design)), Choices(scale=PERCENT))
    notes = (design.describe(), *(f"Warning: {warning}" for warning in design.warnings))
    return Incoming(replace(trials, notes=notes), Origin("simulated"))


def save_published_study() -> str:
    """Download the study unless the workspace has it, and return its name there."""
    listing = Workspace().listing()
    for manifest in listing.folders.values():
        if manifest.origin == published_study.ORIGIN and not manifest.preparation:
            return manifest.name
    require_writable()
    incoming = Upload([published_study.download()]).read(Choices(), fresh=True)
    return incoming.save(unused_name(published_study.NAME, listing.names)).name
