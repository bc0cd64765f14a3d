"""Several banks as one. Files that translate one another are joined; the others are categories."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from metacog_core.domain.labels import unused_name
from metacog_core.domain.phrases import joined, listed
from metacog_core.ingest.shapes.stack import stem
from metacog_core.runs.banks.bank import Bank, Question
from metacog_core.runs.banks.reading import BankReading
from metacog_core.runs.banks.translated_files import parallel_files
from metacog_core.runs.banks.translations import join_translations

_BANKS_NAMED = 3


@dataclass(frozen=True)
class Combined:
    bank: Bank
    # On the files that were joined as translations. Both are in `bank.notes` too.
    notes: Sequence[str]
    warnings: Sequence[str]


def combine_banks(readings: Sequence[BankReading], *, joins_translations: bool = True) -> Combined:
    parts = {at: (stem(own.bank.name), own.bank.questions) for at, own in enumerate(readings)}
    names = [reading.bank.name for reading in readings]
    notes: list[str] = []
    warnings: list[str] = []
    for files in parallel_files(readings) if joins_translations and len(readings) > 1 else ():
        found = join_translations(files.versions(readings))
        warnings += found.warnings
        if found.questions:
            parts = {at: part for at, part in parts.items() if at not in files.languages}
            parts[min(files.languages)] = (files.name, found.questions)
            named = listed([names[position] for position in files.languages])
            notes += [f"Joined by their IDs, as translations: {named}.", *found.notes]
    if len(names) > _BANKS_NAMED + 1:
        names[_BANKS_NAMED:] = [f"{len(names) - _BANKS_NAMED:,} more files"]
    own_notes = [note for reading in readings for note in reading.bank.notes]
    questions = _as_categories([parts[position] for position in sorted(parts)])
    bank = Bank(joined(names), questions, [*own_notes, *notes, *warnings])
    return Combined(bank, notes, warnings)


def _as_categories(parts: Sequence[tuple[str, Sequence[Question]]]) -> Sequence[Question]:
    """A question's category becomes its part's name, which also goes before its ID."""
    if len(parts) == 1:
        return parts[0][1]
    categories: set[str] = set()
    questions: list[Question] = []
    for name, own in parts:
        categories.add(category := unused_name(name, categories))
        # A bank may count from 1 in each of its own categories, and those are about to be merged.
        ids = {(question.id, question.format) for question in own}
        for question in own:
            path = [category, *[question.category] * (len(ids) < len(own)), question.id]
            questions.append(replace(question, id=":".join(path), category=category))
    return questions
