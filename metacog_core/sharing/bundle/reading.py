"""Reads a bundle. All of it is checked here, before any of it is stored."""

import json
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from graphlib import TopologicalSorter
from typing import Any

from pydantic import TypeAdapter

from metacog_core.domain import limits
from metacog_core.domain.errors import MetacogError
from metacog_core.domain.phrases import quoted
from metacog_core.domain.trials import SourceFile, Trials
from metacog_core.ingest.choices import Choices
from metacog_core.ingest.formats.zip_archive import BUNDLE_INDEX
from metacog_core.sharing.bundle.index import (
    FORMAT_VERSION,
    REVIEWS_MEMBER,
    Entry,
    checked_pin,
    member,
    sha256,
)
from metacog_core.sharing.pins import Pin
from metacog_core.store.journal import Record
from metacog_core.store.parquet_snapshot import read_snapshot
from metacog_core.store.staging import Carried
from metacog_core.store.workspace import checked_name

_LARGEST_INDEX = 64 << 20


@dataclass(frozen=True)
class Packed:
    name: str
    entry: Entry
    trials: Trials
    carried: Carried
    files: Sequence[SourceFile] = ()


@dataclass(frozen=True)
class Bundle:
    # A prepared dataset comes after its sources.
    datasets: Sequence[Packed]
    pins: Sequence[Pin]
    reviews: list[Record]


def read_bundle(file: SourceFile) -> Bundle:
    try:
        with limits.within_memory(), file.open() as stream, zipfile.ZipFile(stream) as archive:
            limits.check_bytes(sum(m.file_size for m in archive.infolist()), is_unpacked=True)
            index = _json_in(archive, BUNDLE_INDEX)
            if index["format"] > FORMAT_VERSION:
                raise MetacogError("A newer version made it. Upgrade Metacog Explorer.")
            datasets = [_unpacked(archive, *numbered) for numbered in enumerate(index["datasets"])]
            if len({dataset.name for dataset in datasets}) < len(datasets):
                raise ValueError("a name twice")
            reviews = _json_in(archive, REVIEWS_MEMBER) if index["format"] > 1 else []
            return Bundle(
                _sources_first(datasets),
                list(map(checked_pin, index["pins"])),
                TypeAdapter(list[Record]).validate_python(reviews),
            )
    except MetacogError as error:
        cause = error.message
    except (
        *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
        *(ValueError, TypeError, KeyError, AttributeError, OverflowError),
    ):
        cause = "It is not a bundle, or it is cut off or damaged. Ask for it again."
    raise MetacogError(f"Cannot open {quoted(file.name)}. {cause}")


def _json_in(archive: zipfile.ZipFile, name: str) -> Any:
    with archive.open(name) as stream:
        value = json.loads(stream.read(_LARGEST_INDEX))
    json.dumps(value, ensure_ascii=False).encode()  # Broken Unicode is refused here.
    return value


def _unpacked(archive: zipfile.ZipFile, number: int, fields: Any) -> Packed:
    entry, content = Entry.model_validate(fields), archive.read(member(number, "trials"))
    identity = f"{entry.id} {entry.trials_id}".encode()
    trials = Trials(
        read_snapshot(content),
        entry.scale,
        entry.roles,
        entry.chance,
        entry.notes,
        checksums=entry.checksums,
        bundled=sha256(identity if entry.trials_id else json.dumps(fields).encode() + content),
        coding=entry.coding,
        preparation=entry.preparation,
    )
    name = checked_name(entry.name)
    carried = Carried(entry.id, entry.trials_id, entry.former_names, left_out=entry.left_out)
    if not (originals := entry.originals):
        return Packed(name, entry, trials, carried)

    def file(part: str | int, file_name: str = "") -> SourceFile:
        return SourceFile(file_name, archive.read(member(number, part)))

    files = [file(*numbered) for numbered in enumerate(originals.files)]
    Choices.from_stored(originals.choices)
    if originals.has_journal:
        _check_plan(entry, files)
    carried = replace(
        carried,
        review_scope=originals.review_scope,
        journal=file("journal") if originals.has_journal else None,
        fixes=file("fixes") if originals.has_fixes else None,
        row_report=file("rows") if originals.has_row_report else None,
    )
    trials = replace(trials, choices=originals.choices, header=originals.header)
    return Packed(name, entry, trials, carried, files)


def _check_plan(entry: Entry, files: Sequence[SourceFile]) -> None:
    from metacog_core.runs.plan import Plan
    from metacog_core.runs.quiz import Quiz
    from metacog_core.runs.quiz_plan import QuizPlan
    from metacog_core.runs.stored_run import StoredRun

    (settings,) = files
    kind = {Quiz.kind: QuizPlan, StoredRun.kind: Plan}[entry.origin.kind]
    TypeAdapter(kind).validate_python(json.loads(settings.read()))


def _sources_first(datasets: Sequence[Packed]) -> list[Packed]:
    positions = {dataset.entry.id: n for n, dataset in enumerate(datasets) if dataset.entry.id}
    order: TopologicalSorter[int] = TopologicalSorter()
    for position, dataset in enumerate(datasets):
        sources = dataset.entry.preparation.sources if dataset.entry.preparation else ()
        order.add(position, *{positions.get(s.id, position) for s in sources} - {position})
    return [datasets[position] for position in order.static_order()]
