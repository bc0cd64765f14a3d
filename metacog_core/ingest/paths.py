"""Finds the files to read, given the paths of files or folders that a user names."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from metacog_core.domain import limits
from metacog_core.domain.errors import MetacogError
from metacog_core.domain.phrases import listed, valid_text
from metacog_core.domain.trials import SourceFile
from metacog_core.ingest.formats import EXTENSIONS
from metacog_core.ingest.formats.harness_log import FILE_NAME as HARNESS_FILE
from metacog_core.ingest.formats.log_folders import describes_logs, is_log
from metacog_core.ingest.shapes.stack import stem

_Path = str | os.PathLike[str]


@dataclass(frozen=True)
class FileWithNote(SourceFile):
    """The first file of a folder, with a note that names the files that were not read."""

    note: str = ""


def name_for(paths: Sequence[_Path]) -> str:
    """A dataset's default name: that of the first path, or "GPT" for "GPT-01" and "GPT-02"."""
    found = [Path(path).resolve() if os.path.isdir(path) else Path(path) for path in paths]  # noqa: PTH112
    stems = [stem(valid_text(path.name)) for path in found]
    unnumbered = {re.sub(r"[\W_]*[0-9]+$", "", name) for name in stems}
    shared = unnumbered.pop() if len(unnumbered) == 1 < len(stems) else ""
    return shared if len(shared) > 2 else stems[0]


def load_files(paths: Sequence[_Path]) -> list[SourceFile]:
    """A folder stands for the tables in it. Files of one name are told apart by their folders."""
    found = list(dict.fromkeys(file for path in paths for file in _within(Path(path))))
    files = list(map(load_file, found))
    if len({file.name for file in files}) < len(files):
        whole = [Path(os.path.normpath(path.absolute())) for path in found]
        shared = os.path.commonpath([path.parent for path in whole])
        names = (valid_text(path.relative_to(shared).as_posix()) for path in whole)
        files = [replace(file, name=name) for file, name in zip(files, names, strict=True)]
    taken = {*found, *(file.parent for file in found), *map(Path, paths)}
    if others := [
        valid_text(entry.name) + "/" * entry.is_dir()
        for path in filter(os.path.isdir, paths)
        for entry in _entries(Path(path))
        if entry not in taken
    ]:
        note = f"In the folder, and not read: {listed(others, most=8)}. To read one, name it too."
        files[0] = FileWithNote(files[0].name, files[0].content, note)
    return files


def load_file(path: _Path) -> SourceFile:
    path = Path(path)
    name = path.name
    try:
        with path.open("rb") as stream:
            # A pipe can be read only once.
            content = path if path.is_file() else stream.read(limits.BYTES + 1)
        if HARNESS_FILE.fullmatch(name) and any(path.parent.glob("results_*.json")):
            name = f"{path.absolute().parent.name}/{name}"
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise MetacogError(f"Cannot open {path}: {cause}. Check the path.") from None
    return SourceFile(valid_text(name), content)


def _within(path: Path) -> list[Path]:
    if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
        return [path]
    files = [
        file for file in _entries(path) if file.suffix.lower() in EXTENSIONS and not file.is_dir()
    ]
    if all(describes_logs(file.name) for file in files):
        # The harness writes each model's samples into a folder of its own.
        files = [
            file for folder in _entries(path) for file in _entries(folder) if is_log(file.name)
        ] or files
    if not files:
        raise MetacogError(f"The folder {path} holds no tables. Name the files themselves.")
    logs = [file for file in files if HARNESS_FILE.fullmatch(file.name)]
    if not logs and any(is_log(file.name) for file in files):
        logs = [file for file in files if not describes_logs(file.name)]
    return logs or files


def _entries(folder: Path) -> list[Path]:
    return [entry for entry in sorted(folder.glob("*")) if not entry.name.startswith((".", "~$"))]
