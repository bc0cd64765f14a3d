"""Writes a bundle, and says what it leaves out."""

import json
import re
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path
from typing import Any, BinaryIO

from pydantic import ValidationError

from metacog_core.datasets.opening import open_dataset
from metacog_core.domain import limits
from metacog_core.domain.errors import MetacogError
from metacog_core.domain.phrases import count, listed, quoted
from metacog_core.ingest.formats.zip_archive import BUNDLE_INDEX
from metacog_core.runs.review.decisions import Decisions, ReviewKey
from metacog_core.runtime.access import require_writable
from metacog_core.runtime.progress import advance
from metacog_core.sharing.bundle.index import (
    FORMAT_VERSION,
    ID_PATTERN,
    REVIEWS_MEMBER,
    Entry,
    Originals,
    checked_pin,
    member,
)
from metacog_core.sharing.pins import Pins
from metacog_core.sharing.reopening import open_pin, with_present_names
from metacog_core.store.damage import find_damage
from metacog_core.store.database import open_database
from metacog_core.store.manifest import Manifest
from metacog_core.store.parquet_snapshot import snapshot_of
from metacog_core.store.workspace import Workspace


@dataclass
class _Packing:
    """One dataset, ready to be written."""

    entry: Entry
    trials: bytes
    files: dict[str | int, Path] = field(default_factory=dict)
    reviewed: set[ReviewKey] = field(default_factory=set)
    messages: list[str] = field(default_factory=list)


def write_bundle(
    names: Sequence[str], stream: BinaryIO, *, with_originals: bool = False
) -> list[str]:
    """Pack these datasets, and the pins that need no others. Returns what to tell the user."""
    if with_originals:
        require_writable()  # An original file may hold more than a visitor is meant to see.
    workspace = Workspace()
    listing = workspace.listing()
    stored = dict(listing.require(name) for name in names if name not in listing.samples)
    entries: list[Entry] = []
    reviewed: set[ReviewKey] = set()
    problems = []
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for position, (folder, manifest) in enumerate(stored.items()):
            advance(position / len(stored), f"Packing {quoted(manifest.name)}")
            try:
                packing = _packing(workspace, folder, with_originals=with_originals)
            except MetacogError as error:
                if len(stored) == 1:
                    raise
                problems.append(f"Left out: {quoted(manifest.name)}. {error.message}")
                continue
            _write(archive, len(entries), packing)
            entries.append(packing.entry)
            reviewed |= packing.reviewed
            problems += packing.messages
        pins, without = _pins_on([entry.name for entry in entries])
        if not entries and not pins:
            advice = problems or ["Import a dataset, or pin something."]
            raise MetacogError(" ".join(["There is nothing to bundle.", *advice]))
        index = {
            "format": FORMAT_VERSION,
            "version": metadata.version("metacog-explorer"),
            "pins": pins,
            "datasets": [entry.model_dump(mode="json") for entry in entries],
        }
        archive.writestr(BUNDLE_INDEX, json.dumps(index, indent=1))
        archive.writestr(REVIEWS_MEMBER, json.dumps(Decisions(workspace).records_on(reviewed)))
    messages = [f"Packed {count(len(entries), 'dataset')} and {count(len(pins), 'pin')}."]
    messages += _about_originals(entries, list(stored.values()), with_originals=with_originals)
    if without:
        messages.append(f"Left out because their data is not in it: {count(without, 'pin')}.")
    return [*messages, *_absent_sources(entries), *problems, *Pins().problems()]


def _packing(workspace: Workspace, folder: Path, *, with_originals: bool) -> _Packing:
    dataset = open_dataset(folder.name)
    _, manifest = workspace.listing().require(folder.name)
    entry = Entry(
        name=manifest.name,
        origin=dataset.origin,
        scale=dataset.scale,
        roles=dataset.roles,
        notes=dataset.notes,
        checksums=dataset.checksums(),
        id=folder.name if re.match(ID_PATTERN, folder.name) else "",
        trials_id=manifest.trials_id,
        former_names=manifest.former_names,
        chance=manifest.chance,
        left_out=manifest.left_out,
        coding=dataset.coding,
        preparation=dataset.preparation,
    )
    if not with_originals or not manifest.sources:
        return _Packing(entry, snapshot_of(dataset.database), messages=list(dataset.warnings))
    damage = find_damage(folder, manifest, thorough=True)
    if damage := [found for found in damage if found.part != "manifest"]:
        messages = [f"{found} Only its trials are packed." for found in damage]
        return _Packing(entry, snapshot_of(dataset.database), messages=messages)

    further = {
        "journal": manifest.journal.file if manifest.journal else None,
        "fixes": manifest.fixes if (folder / manifest.fixes).is_file() else None,
        "rows": manifest.row_report,
    }
    files: dict[str | int, Path] = {n: folder / kept for n, kept in enumerate(manifest.sources)}
    files |= {part: folder / name for part, name in further.items() if name}
    entry.checksums = manifest.checksums
    entry.originals = Originals(
        files=list(manifest.sources.values()),
        choices=manifest.choices,
        header=manifest.header,
        review_scope=manifest.review_scope or folder.name,
        has_journal="journal" in files,
        has_fixes="fixes" in files,
        has_row_report="rows" in files,
    )
    # Reviews are applied again where the bundle is opened, so that each can still be undone.
    database = open_database(folder / (manifest.unreviewed or manifest.database))
    reviewed = _reviewed_answers(workspace, folder, manifest)
    return _Packing(entry, snapshot_of(database), files, reviewed, list(dataset.warnings))


def _write(archive: zipfile.ZipFile, number: int, packing: _Packing) -> None:
    size = len(packing.trials) + sum(path.stat().st_size for path in packing.files.values())
    if size + sum(written.file_size for written in archive.infolist()) > limits.BYTES:
        raise MetacogError(
            f"With {quoted(packing.entry.name)} the bundle would hold more than the limit of "
            f"{limits.BYTES / 2**30:g} GB. Pack fewer datasets, or leave out the original files."
        )
    archive.writestr(member(number, "trials"), packing.trials, zipfile.ZIP_STORED)
    for part, path in packing.files.items():
        archive.writestr(member(number, part), path.read_bytes())


def _reviewed_answers(workspace: Workspace, folder: Path, manifest: Manifest) -> set[ReviewKey]:
    """Only the reviews of its own answers go along, since the others are about other data."""
    if not manifest.journal and not manifest.holds_raw_replies:
        return set()
    from metacog_core.runs.reviewable import open_reviewable

    trials = open_reviewable(workspace, folder, manifest).graded()
    return {trial.review_key for trial in trials if trial.decision}


def _pins_on(names: Sequence[str]) -> tuple[list[dict[str, Any]], int]:
    """The pins that need no other datasets, and how many others there are."""
    pins, stored, samples = [], Pins().all(), Workspace().listing().samples
    for pin in stored:
        try:
            present = with_present_names(checked_pin(pin))
            if set(present.recipe.datasets) <= {*names, *samples}:
                present = pin if present == pin else open_pin(pin).pin
                pins.append(present.model_dump() | {"folders": [""] * len(pin.folders)})
        except (MetacogError, ValidationError):
            continue
    return pins, len(stored) - len(pins)


def _about_originals(
    entries: Sequence[Entry], manifests: Sequence[Manifest], *, with_originals: bool
) -> list[str]:
    if with_originals:
        whole = [entry.name for entry in entries if entry.originals]
        note = f"It holds the original files, journals and reviews of {listed(whole)}."
        return [note] if whole else []
    left_out: dict[str, list[str]] = {}
    for manifest in manifests:
        if manifest.sources and any(entry.name == manifest.name for entry in entries):
            left_out.setdefault(_what_stays_behind(manifest), []).append(manifest.name)
    return [sentence.format(listed(names)) for sentence, names in left_out.items()]


def _what_stays_behind(manifest: Manifest) -> str:
    if manifest.journal:
        return "Left out: the journals and reviews of {}, which then cannot go on or be reviewed."
    if manifest.preparation:
        return "Left out: the files that the steps of {} need, which then cannot be applied again."
    if manifest.holds_raw_replies:
        return "Left out: the original files of {}, which then cannot be mapped again or reviewed."
    return "Left out: the original files of {}, which then cannot be mapped again or added to."


def _absent_sources(entries: Sequence[Entry]) -> list[str]:
    packed, listing = {entry.id for entry in entries}, Workspace().listing()
    return [
        f"Left out: {quoted(found[1].name)}, from which {quoted(entry.name)} was prepared."
        for entry in entries
        for source in (entry.preparation.sources if entry.preparation else ())
        if source.id not in packed and (found := listing.with_id(source.id))
    ]
