"""Opening a dataset from its name, from a file or from a DataFrame.

Modules that only some of these need are imported where they are used, so commands start quickly.
"""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd

from metacog_core.datasets.preparing.freshness import stored_sources, why_out_of_date
from metacog_core.domain.errors import MetacogError
from metacog_core.domain.phrases import listed
from metacog_core.ingest.choices import Choices
from metacog_core.runtime.access import open_quiz
from metacog_core.runtime.bundled_files import BUILT_IN
from metacog_core.store.dataset import Dataset
from metacog_core.store.listing import Listing
from metacog_core.store.manifest import Manifest
from metacog_core.store.workspace import Workspace

Source = str | os.PathLike[str] | pd.DataFrame | Dataset


def open_dataset(name: str) -> Dataset:
    """A run, a quiz or imported replies are first brought up to date with answers and reviews."""
    if open_quiz():
        from metacog_core.datasets.quiz_keys import without_quiz_keys

        return without_quiz_keys(_whole_dataset(name))
    return _whole_dataset(name)


def _whole_dataset(name: str) -> Dataset:
    workspace = Workspace()
    listing = workspace.listing()
    if name in listing.samples:
        from metacog_core.datasets.samples import built_in

        return built_in(name)
    folder, manifest = listing.require(name)
    _bring_up_to_date(workspace, folder, manifest)
    dataset = workspace.open(name)
    if reason := _why_out_of_date(workspace, manifest):
        return replace(dataset, warnings=(*dataset.warnings, reason))
    return dataset


def current_listing() -> Listing:
    """The datasets, each with its counts of trials brought up to date."""
    workspace = Workspace()
    for folder, manifest in workspace.listing().folders.items():
        with suppress(MetacogError):  # Opening that one tells what is wrong with it.
            _bring_up_to_date(workspace, folder, manifest)
    return workspace.listing()


def _why_out_of_date(workspace: Workspace, manifest: Manifest) -> str:
    if not manifest.preparation:
        return ""
    for source in stored_sources(manifest, workspace.listing()):
        with suppress(MetacogError):  # A damaged source does not block what was made from it.
            _bring_up_to_date(workspace, *source)
    return why_out_of_date(manifest, workspace.listing())


def _bring_up_to_date(workspace: Workspace, folder: Path, manifest: Manifest) -> None:
    if manifest.journal or manifest.holds_raw_replies:
        from metacog_core.runs.reviewable import open_reviewable

        open_reviewable(workspace, folder, manifest).rebuild_if_stale()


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
    # A file of that name comes before a dataset that only had the name once.
    if name in BUILT_IN or (listing.named if os.path.lexists(name) else listing.find)(name):
        return open_dataset(name)
    if not os.path.lexists(name):
        raise listing.absence(
            name,
            f"There is no file or dataset named “{name}”.",
            f"The datasets are {listed([*listing.names, *listing.samples])}.",
        )
    return Path(name)


def _open(source: Source, choices: Choices, fresh: bool) -> Dataset:
    if isinstance(source, Dataset):
        return source
    from metacog_core.datasets.importing import Upload
    from metacog_core.ingest.paths import load_files, name_for

    if isinstance(source, pd.DataFrame):
        return Upload([], frame=source).read(choices, fresh=True).unstored("data")
    incoming = Upload(load_files([source])).read(choices, fresh=fresh)
    return replace(incoming.unstored(name_for([source])), is_from_file=True)
