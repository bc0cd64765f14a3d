"""The public function that prepares a dataset."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import pandas as pd

from metacog_core.api.data import as_sources
from metacog_core.datasets.opening import Source, open_sources
from metacog_core.datasets.preparing.applying import stage_table
from metacog_core.datasets.preparing.steps_file import checked_steps, steps_in_file, with_files
from metacog_core.datasets.preparing.storing import Plan
from metacog_core.store.dataset import Dataset
from metacog_core.store.workspace import Workspace


class PreparedDataset(Dataset):
    """A dataset that can also say what its steps did."""

    def table(self) -> pd.DataFrame:
        """The participants, items and trials that are left after each step, from step 0."""
        assert self.preparation
        return stage_table(self.preparation.stages)

    @property
    def methods(self) -> str:
        """A paragraph for a Methods section."""
        assert self.preparation
        return self.preparation.methods


def prepare(
    source: Source | list[Source] | tuple[Source, ...],
    *,
    steps: Sequence[Mapping[str, Any]] | str | os.PathLike[str] = (),
    name: str | None = None,
    replace: bool = False,
) -> PreparedDataset:
    """Make a new dataset by applying steps, in order, to one or several others.

    Parameters
    ----------
    source
        A file, a folder, a dataset's name, a DataFrame, what `read` returns, or a list of those.
        It is never changed.
    steps
        The steps, or the path of a JSON file that lists them. Each has "do", which is exclude,
        common-items, join, bin, transform, relabel, order, stack or lowest-means, and the settings
        in docs/prepare.md. The "file" of a join may be a DataFrame.
    name
        Store the result in the workspace under this name. Without one, nothing is stored.
    replace
        Replace a stored dataset of that name, which goes to the bin.

    Returns
    -------
    PreparedDataset
        It can be given to any analysis. Its `table()` counts what each step left, its `methods`
        is a paragraph for a paper, and its `notes` say what to check.

    Examples
    --------
    >>> import metacog_core as mc, pandas as pd
    >>> trials = pd.DataFrame({"correct": [1, 0, 1], "confidence": [9, 6, 7], "rt": [0.05, 1, 2]})
    >>> too_fast = {"do": "exclude", "unit": "trial", "column": "response_time", "below": 0.1}
    >>> mc.prepare(trials, steps=[too_fast]).table()["description"][1]
    'We excluded 1 trial (33.3%) with response times below 0.1 s.'
    """
    sources = as_sources(source)
    if isinstance(steps, str | os.PathLike):
        entries, files = steps_in_file(Path(steps))
    else:
        entries, files = with_files([steps] if isinstance(steps, Mapping) else steps, Path())
    checked = checked_steps(entries)
    plan = Plan(open_sources(sources), checked, files)
    dataset = plan.dataset(plan.usual_name if name is None else name)
    parts = {field.name: getattr(dataset, field.name) for field in fields(dataset)}
    if name is not None:
        stored = plan.store(dataset, overwrite=replace)
        folder, _ = Workspace().listing().require(stored.name)
        parts |= {"name": stored.name, "id": folder.name, "version": stored.version}
    return PreparedDataset(**parts)
