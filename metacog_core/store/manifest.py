"""The small JSON file that describes a stored dataset and names its current files."""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path

from metacog_core.errors import MetacogError
from metacog_core.phrases import quoted
from metacog_core.trials import Origin, Scale

FORMAT_VERSION = 1
MANIFEST = "manifest.json"


@dataclass(frozen=True)
class Log:
    """The journal that a dataset's trials are folded from, and how far that has got."""

    journal: str
    folded: str = ""


@dataclass(frozen=True)
class Manifest:
    name: str
    saved: str
    origin: Origin
    scale: Scale
    roles: dict[str, str]
    chance: dict[str, float]
    notes: list[str]
    trials: int
    unscored: int
    agents: int
    database: str
    # The generated name of each file kept as uploaded → the name that it came with.
    sources: dict[str, str]
    log: Log | None = None

    @property
    def files(self) -> set[str]:
        return {self.database, *self.sources, *([self.log.journal] if self.log else [])}


class UnreadableError(MetacogError):
    """A dataset that this version cannot open, and must leave as it is."""

    def __init__(self, message: str, name: str | None = None) -> None:
        super().__init__(message)
        self.name = name


def read_manifest(folder: Path) -> Manifest:
    """Raises FileNotFoundError where the folder holds no dataset."""
    try:
        fields = json.loads((folder / MANIFEST).read_bytes())
        version = fields.pop("format")
        if version > FORMAT_VERSION:
            name = str(fields.get("name", folder.name))
            raise UnreadableError(
                f"The dataset {quoted(name)} is in storage format {version}, and this version "
                f"reads up to {FORMAT_VERSION}. Upgrade Metacog Explorer to open it.",
                name,
            )
        parts = {"origin": Origin(**fields["origin"]), "scale": Scale(**fields["scale"])}
        log = Log(**fields["log"]) if fields.get("log") else None
        return Manifest(**(fields | parts | {"log": log}))
    except (FileNotFoundError, UnreadableError):
        raise
    except (OSError, ValueError, TypeError, KeyError, AttributeError, MetacogError):
        raise UnreadableError(
            f"The dataset in {folder} has a damaged {MANIFEST}. Restore that file, or import the "
            "dataset again; any file named source-… in that folder is the table as uploaded."
        ) from None


def write_manifest(folder: Path, manifest: Manifest) -> None:
    """Replace the manifest in one step. The caller holds the workspace's lock."""
    draft = folder / f"{MANIFEST}.new"
    fields = {"format": FORMAT_VERSION, **asdict(manifest)}
    write_durably(draft, json.dumps(fields, indent=1).encode())
    draft.replace(folder / MANIFEST)


def write_durably(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
