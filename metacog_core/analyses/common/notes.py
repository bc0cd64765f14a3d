"""Which notes stand beside a result, and which are folded away."""

from collections.abc import Iterable


class Detail(str):
    """A note that says how a result was made, but does not change how it is read.

    A page folds it away. Every other note is a caution, and stands beside the result.
    """

    __slots__ = ()


class Lead(str):
    """A caution without which the result misleads. It comes before all other notes."""

    __slots__ = ()


def split_notes(notes: Iterable[str]) -> tuple[list[str], list[str]]:
    """Return the cautions and then the details, each in its order and without repeats."""
    distinct = list(dict.fromkeys(notes))
    return (
        [note for note in distinct if not isinstance(note, Detail)],
        [note for note in distinct if isinstance(note, Detail)],
    )
