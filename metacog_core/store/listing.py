"""The datasets of a workspace, and how one is found by its name, its ID or a former name."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from metacog_core.domain.errors import MetacogError
from metacog_core.domain.phrases import listed, quoted
from metacog_core.runtime.access import is_read_only
from metacog_core.runtime.bundled_files import BUILT_IN
from metacog_core.store.manifest import Manifest, UnreadableDatasetError, deleted_manifest

Stored = tuple[Path, Manifest]


@dataclass(frozen=True)
class Listing:
    """The datasets by folder, oldest first, and those that cannot be opened."""

    folders: dict[Path, Manifest]
    unreadable: list[UnreadableDatasetError]
    deleted: Sequence[Path] = ()

    @property
    def names(self) -> list[str]:
        return [manifest.name for manifest in self.folders.values()]

    @property
    def samples(self) -> list[str]:
        """The built-in samples that no dataset of the same name hides."""
        return [name for name in BUILT_IN if name not in self.names]

    def named(self, name: str) -> Stored | None:
        """The dataset that has this name now."""
        for error in self.unreadable:
            if error.name == name:
                raise error
        return next((entry for entry in self.folders.items() if entry[1].name == name), None)

    def with_id(self, dataset_id: str) -> Stored | None:
        return next((entry for entry in self.folders.items() if entry[0].name == dataset_id), None)

    def find(self, reference: str) -> Stored | None:
        """The dataset with this name, or else with this ID, or else that had the name last."""
        renamed = (entry for entry in self.folders.items() if reference in entry[1].former_names)
        return self.named(reference) or self.with_id(reference) or next(renamed, None)

    def without_manifest(self, dataset_id: str) -> Path | None:
        """The folder with this ID, if its manifest is damaged beyond use."""
        damaged = (error.folder for error in self.unreadable if error.name is None)
        return next((folder for folder in damaged if folder.name == dataset_id), None)

    def require(self, reference: str) -> Stored:
        if found := self.find(reference):
            return found
        known = f"The workspace has {listed(self.names)}." if self.names else "Import one first."
        raise self.absence(reference, f"There is no dataset named {quoted(reference)}.", known)

    def absence(self, reference: str, fact: str, advice: str) -> MetacogError:
        """The error for a dataset that was not found, with where it may have gone."""
        for manifest in filter(None, map(deleted_manifest, self.deleted)):
            if reference in (manifest.name, *manifest.former_names) and not is_read_only():
                return MetacogError(
                    f"{fact} It can be restored from the bin on the Datasets page.",
                    command_hint="The command for that is metacog restore.",
                )
        damaged = [error.message for error in self.unreadable if error.name is None]
        return MetacogError(" ".join([fact, advice, *damaged[:1]]))

    def unclaimed(self, names: Sequence[str]) -> tuple[str, ...]:
        """Those of the names that lead to no dataset."""
        claimed = {name for m in self.folders.values() for name in (m.name, *m.former_names)}
        return tuple(name for name in names if name not in claimed and name not in BUILT_IN)

    def present_name(self, reference: str) -> str:
        """What a dataset is called now. Any other text, such as a sample's name, stays."""
        found = None if any(e.name == reference for e in self.unreadable) else self.find(reference)
        return found[1].name if found else reference
