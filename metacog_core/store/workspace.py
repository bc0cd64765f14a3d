"""The folder of datasets that the app and the commands share.

A DuckDB file is built in `staging/`, moved into its dataset's folder and never changed. Only the
manifest is ever replaced. So readers need no lock, and a crash leaves the old or the new dataset.
"""

import os
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import platformdirs

from metacog_core.domain.errors import MetacogError
from metacog_core.domain.labels import unused_name
from metacog_core.domain.phrases import quoted
from metacog_core.domain.trials import LowestMeans, Origin, SourceFile, Trials
from metacog_core.runtime.access import require_writable, visible_folder
from metacog_core.runtime.bundled_files import RESERVED_NAMES
from metacog_core.store import staging
from metacog_core.store.bin import (
    BinEntry,
    add_entry,
    entries_in,
    mark_deleted,
    start_grace_period,
    sweep,
)
from metacog_core.store.damage import BUILT_FROM, Damage, damage_to_file, find_damage, fingerprint
from metacog_core.store.database import open_database
from metacog_core.store.dataset import Dataset, StoredFile
from metacog_core.store.durable_files import Fingerprint, move, replace_with_spare
from metacog_core.store.listing import Listing
from metacog_core.store.manifest import (
    FIXES,
    Manifest,
    UnreadableDatasetError,
    read_manifest,
    write_manifest,
)

if TYPE_CHECKING:
    from metacog_core.store.write_lock import WriteLock

_LONGEST_NAME = 120


class Workspace:
    """A dataset is given by its name, its ID or a former name; see `Listing.find`."""

    def __init__(self, home: Path | None = None) -> None:
        default = os.environ.get("METACOG_HOME") or platformdirs.user_data_dir("metacog-explorer")
        self.home = visible_folder((home or Path(default)).expanduser().resolve())
        self._datasets = self.home / "datasets"

    def listing(self) -> Listing:
        folders, unreadable, deleted = {}, [], []
        for folder in self._folders():
            try:
                folders[folder] = read_manifest(folder)
            except FileNotFoundError:
                deleted.append(folder)
            except UnreadableDatasetError as error:
                unreadable.append(error)
        oldest_first = dict(sorted(folders.items(), key=lambda entry: entry[1].saved))
        return Listing(oldest_first, unreadable, deleted)

    def manifest_in(self, folder: Path) -> Manifest | None:
        try:
            return read_manifest(folder)
        except (FileNotFoundError, UnreadableDatasetError):
            return None

    def open(self, name: str) -> Dataset:
        folder, manifest = self.listing().require(name)
        for damage in find_damage(folder, manifest, "database"):
            raise damage.as_error()
        try:
            database = open_database(path := folder / manifest.database)
        except OSError:
            fault = "it cannot be opened"
            raise Damage(manifest.name, "database", path, "database", fault).as_error() from None
        return Dataset(
            manifest.name,
            manifest.scale,
            manifest.origin,
            manifest.roles,
            tuple(manifest.notes),
            database,
            # The files of a run or of a prepared dataset are not what its trials were read from.
            files=[]
            if manifest.journal or manifest.preparation
            else _source_files(folder, manifest),
            earlier_checksums=manifest.checksums,
            coding=manifest.coding,
            preparation=manifest.preparation,
            id=folder.name,
            version=manifest.version,
            former_names=manifest.former_names,
            warnings=tuple(map(str, find_damage(folder, manifest, *BUILT_FROM))),
        )

    def source_files(
        self, name: str, only: Sequence[int] | None = None, *, checked: bool = True
    ) -> list[SourceFile]:
        """All files, or those at some positions. Raises if one is not as it was stored."""
        folder, manifest = self.listing().require(name)
        stored, files = list(manifest.sources), _source_files(folder, manifest)
        positions = range(len(files)) if only is None else only
        for position in positions if checked else ():
            _require_whole(folder, manifest, stored[position])
        return [files[position] for position in positions]

    def row_report(self, name: str) -> bytes:
        folder, manifest = self.listing().require(name)
        if not manifest.row_report:
            return b""
        _require_whole(folder, manifest, manifest.row_report)
        return (folder / manifest.row_report).read_bytes()

    def save(
        self,
        name: str,
        trials: Trials,
        origin: Origin,
        files: Sequence[SourceFile] = (),
        *,
        overwrite: bool = False,
        journalled: bool = False,
        based_on: Manifest | None = None,
        carried: staging.Carried | None = None,
    ) -> Manifest:
        """Store a dataset. With `based_on`, replace it only if nobody has changed it since.

        A dataset that is replaced moves to the bin.
        """

        def stage(staged: Path, kept: staging.Kept) -> Manifest:
            manifest = staging.stage_trials(staged, trials, origin, files, kept)
            if journalled:
                return staging.with_journal(staged, manifest)
            return staging.with_carried(staged, manifest, carried) if carried else manifest

        return self._store(name, stage, overwrite, based_on, carried.id if carried else "")

    def save_dataset(
        self,
        name: str,
        dataset: Dataset,
        files: Sequence[SourceFile] = (),
        *,
        overwrite: bool = False,
        based_on: Manifest | None = None,
    ) -> Manifest:
        """Store a dataset that is held in memory, without building a frame of its trials."""

        def stage(staged: Path, kept: staging.Kept) -> Manifest:
            return staging.stage_dataset(staged, dataset, files, kept)

        return self._store(name, stage, overwrite, based_on)

    def amend(self, name: str, change: Callable[[Manifest], Manifest]) -> None:
        """Change a dataset's manifest, and move the old one to the bin if it differs."""
        require_writable()
        with self.lock.held():
            folder, old = self.listing().require(name)
            if (new := change(old)) != old:
                add_entry(folder, old, "replaced")
            write_manifest(folder, new)

    def rename(self, name: str, new_name: str) -> str:
        require_writable()
        new_name = checked_name(new_name)
        with self.lock.held():
            folder, manifest = self.listing().require(name)
            if new_name != manifest.name:
                self.refuse_taken(new_name)
                former = (*manifest.former_names, manifest.name)
                write_manifest(folder, replace(manifest, name=new_name, former_names=former))
                self.take_name(new_name)
        return new_name

    def set_lowest_means(self, name: str, meaning: LowestMeans) -> None:
        """Record what the lowest rating means. The trials stay as they are."""
        require_writable()
        with self.lock.held():
            folder, old = self.listing().require(name)
            coding = replace(old.coding, lowest_means=meaning)
            choices = old.choices | {"lowest_means": meaning}
            write_manifest(folder, replace(old, coding=coding, choices=choices))

    def rewrite(self, file_name: str, content: Callable[[], bytes]) -> None:
        """Replace a small file. `content` runs under the lock, so it can read the old file."""
        require_writable()
        with self.lock.held():
            replace_with_spare(self.home / file_name, content())

    def delete(self, name: str) -> None:
        """Move a dataset to the bin. One whose manifest is damaged is given by its ID."""
        require_writable()
        with self.lock.held():
            listing = self.listing()
            damaged = listing.without_manifest(name)
            folder, manifest = (damaged, None) if damaged else listing.require(name)
            add_entry(folder, manifest, "deleted")
            mark_deleted(folder)

    def bin(self) -> list[BinEntry]:
        """What was deleted or replaced and can still be restored, newest first."""
        entries = [entry for folder in self._folders() for entry in entries_in(folder)]
        kept = [entry for entry in entries if not entry.has_expired]
        return sorted(kept, key=lambda entry: entry.removed, reverse=True)

    def delete_for_good(self, entries: Sequence[BinEntry]) -> None:
        require_writable()
        with self.lock.held():
            for entry in entries:
                entry.path.unlink(missing_ok=True)
                sweep(entry.folder, self.manifest_in(entry.folder), at_once=True)

    def free_name(self, name: str, reserved: Sequence[str] = ()) -> str:
        listing = self.listing()
        taken = [*listing.names, *filter(None, (e.name for e in listing.unreadable)), *reserved]
        return unused_name(name[:110], [*taken, name]) if name in taken else name

    def _store(
        self,
        name: str,
        stage: Callable[[Path, staging.Kept], Manifest],
        overwrite: bool,
        based_on: Manifest | None,
        wanted_id: str = "",
    ) -> Manifest:
        require_writable()
        name = checked_name(name)

        def replaced() -> tuple[Path, Manifest] | None:
            if not based_on:
                if not overwrite:
                    self.refuse_taken(name)
                return self.listing().named(name)
            if (old := self.listing().find(name)) and old[1].saved == based_on.saved:
                return old
            raise MetacogError(
                f"{quoted(name)} was changed or removed meanwhile, so nothing was saved. "
                "Start again."
            )

        before = replaced()
        kept = partial(_kept_in, *before) if before and based_on else lambda file: None
        with self.lock.staging_folder() as staged:
            manifest = replace(stage(staged, kept), name=name)
            with self.lock.held():
                if not (found := replaced()):
                    return self.add(staged, manifest, wanted_id)
                folder, old = found
                manifest = manifest.named_like(old)
                manifest = replace(manifest, notes=[*manifest.notes, *_shrinkage(old, manifest)])
                if manifest.fixes == FIXES:
                    scope = manifest.review_scope or old.review_scope
                    manifest = replace(manifest, fixes=old.fixes, review_scope=scope)
                if not (based_on and _only_follows_its_sources(old, manifest)):
                    add_entry(folder, old, "replaced")
                replace_files(staged, folder, old, manifest)
        return manifest

    def add(self, staged: Path, manifest: Manifest, wanted_id: str = "") -> Manifest:
        """Make a staged folder a new dataset. The caller holds the lock."""
        manifest = replace(manifest, former_names=self.listing().unclaimed(manifest.former_names))
        write_manifest(staged, manifest)
        self._datasets.mkdir(exist_ok=True)
        is_free = wanted_id and not (self._datasets / wanted_id).exists()
        move(staged, self._datasets / (wanted_id if is_free else staging.new_id()))
        self.take_name(manifest.name)
        return manifest

    def take_name(self, name: str) -> None:
        """A name that a dataset has taken never leads to its former owner again."""
        for folder, manifest in self.listing().folders.items():
            if name in manifest.former_names:
                former = tuple(other for other in manifest.former_names if other != name)
                write_manifest(folder, replace(manifest, former_names=former))

    def refuse_taken(self, name: str) -> None:
        if self.listing().named(name):
            raise MetacogError(
                f"There is already a dataset named {quoted(name)}. Choose another name.",
                command_hint="An import or a simulation can also replace it, with --replace.",
            )

    def _folders(self) -> list[Path]:
        return list(self._datasets.glob("[!.]*/"))

    @property
    def lock(self) -> "WriteLock":
        from metacog_core.store.write_lock import WriteLock  # Readers need not load filelock.

        return WriteLock(self.home, self._sweep)

    def _sweep(self) -> None:
        for folder in self._folders():
            sweep(folder, self.manifest_in(folder))


def _source_files(folder: Path, manifest: Manifest) -> list[SourceFile]:
    hashes = {kept: recorded.sha256 for kept, recorded in manifest.fingerprints.items()}
    return [
        StoredFile(original, folder / kept, hashes.get(kept, ""))
        for kept, original in manifest.sources.items()
    ]


def _require_whole(folder: Path, manifest: Manifest, file: str) -> None:
    if damage := damage_to_file(folder, manifest, file):
        raise damage.as_error()


def _kept_in(folder: Path, manifest: Manifest, file: SourceFile) -> tuple[str, Fingerprint] | None:
    if not isinstance(file, StoredFile) or not isinstance(path := file.content, Path):
        return None
    if path.parent != folder or path.name not in manifest.sources:
        return None
    _require_whole(folder, manifest, path.name)
    return path.name, fingerprint(path)


def _shrinkage(old: Manifest, new: Manifest) -> list[str]:
    """Storage format 1 recorded no sizes, so a file that was cut shows only in its trials."""
    before, after = (m.trials + m.unscored for m in (old, new))
    is_unchecked = old.sources.keys() - old.fingerprints.keys()
    if not is_unchecked or old.sources != new.sources or after >= before:
        return []
    return [
        f"Warning: The same files now give {after:,} trials, and gave {before:,}. Unless your "
        "choices explain that, a stored file is damaged: restore the earlier version from the bin."
    ]


def _only_follows_its_sources(old: Manifest, new: Manifest) -> bool:
    """The same steps on the same sources. What a source was before is in the bin already."""
    if not old.preparation or not new.preparation:
        return False
    before, after = (
        (preparation.steps, [source.id for source in preparation.sources], _source_hashes(manifest))
        for manifest, preparation in ((old, old.preparation), (new, new.preparation))
    )
    return before == after


def _source_hashes(manifest: Manifest) -> set[Fingerprint | None]:
    return set(map(manifest.fingerprints.get, manifest.sources))


def replace_files(staged: Path, folder: Path, old: Manifest, new: Manifest) -> None:
    """Move the staged files in, and then replace the manifest. The caller holds the lock."""
    for path in list(staged.iterdir()):
        move(path, folder / path.name)
    start_grace_period(folder, old.files - new.files)
    fingerprints = {name: new.fingerprints[name] for name in new.fingerprints if name in new.files}
    write_manifest(folder, replace(new, fingerprints=fingerprints))


def checked_name(name: str) -> str:
    name = name.strip()
    has_controls = any(unicodedata.category(character) in ("Cc", "Cs") for character in name)
    if not name or len(name) > _LONGEST_NAME or has_controls:
        raise MetacogError(
            f"Give the dataset a name of 1 to {_LONGEST_NAME} characters, on one line."
        )
    if name in RESERVED_NAMES:
        raise MetacogError(f"{quoted(name)} is a built-in sample. Choose another name.")
    return name
