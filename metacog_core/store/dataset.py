"""A dataset that is open for reading, stored or not."""

from dataclasses import dataclass
from typing import Self

from metacog_core.store.database import Database
from metacog_core.trials import Origin, Scale, Trials


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    scale: Scale
    origin: Origin
    roles: dict[str, str]
    # How the table was read: the roles, the scale and every other guess.
    notes: tuple[str, ...]
    database: Database
    # Whether it was read just now, and the user has yet to see the notes.
    is_from_file: bool = False

    @classmethod
    def unstored(cls, name: str, trials: Trials, origin: Origin) -> Self:
        database = Database.in_memory(trials.frame)
        return cls(name, trials.scale, origin, trials.roles, trials.notes, database)
