"""Which of several bank files may hold the same questions, each in a language of its own."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from metacog_core.ingest.shapes.stack import stem
from metacog_core.runs.banks.languages import is_language, language_code
from metacog_core.runs.banks.reading import BankReading
from metacog_core.runs.banks.translations import Version

_WORD = re.compile(r"[^\W_]+")
_REGION = re.compile(r"[-_](?:[A-Za-z]{2}|[A-Z][a-z]{3})(?![^\W_])")


@dataclass(frozen=True)
class Parallel:
    """Files that are in one language each, and all in different ones."""

    # What their names have in common.
    name: str
    # By each file's position among all files.
    languages: dict[int, str]

    def versions(self, readings: Sequence[BankReading]) -> list[Version]:
        return [
            replace(version, language=language)
            for position, language in self.languages.items()
            for version in readings[position].versions
        ]


def parallel_files(readings: Sequence[BankReading]) -> list[Parallel]:
    """Those whose names differ only in a language, and those whose own columns name a language."""
    declared = {at: _only_language(reading) for at, reading in enumerate(readings)}
    free = {at: language for at, language in declared.items() if language is not None}
    by_name: dict[str, dict[int, str]] = defaultdict(dict)
    for position, language in free.items():
        name = stem(readings[position].bank.name)
        for rest, named in [*_languages_in_name(name), (name, "")]:
            if language or named:
                by_name[" ".join(_WORD.findall(rest))][position] = language or named
    by_column = {position: language for position, language in free.items() if language}
    found = []
    for name, files in [*sorted(by_name.items(), key=lambda own: -len(own[1])), ("", by_column)]:
        files = {position: language for position, language in files.items() if position in free}
        codes = {language_code(language, with_region=True) for language in files.values()}
        is_plausible = files.keys() <= by_column.keys() or _names_mean_languages(files, readings)
        if len(codes) == len(files) > 1 and is_plausible:
            shared = name.replace(" ", "_") or stem(readings[min(files)].bank.name)
            found.append(Parallel(shared, files))
            free = {position: own for position, own in free.items() if position not in files}
    return found


def _only_language(reading: BankReading) -> str | None:
    """The language in the file's column, or "" without one. None if it has several, or no IDs."""
    written = dict.fromkeys(version.language for version in reading.versions if version.language)
    has_ids = any(version.shared_id for version in reading.versions)
    if not has_ids or len({language_code(text, with_region=True) for text in written}) > 1:
        return None
    return next(iter(written), "")


def _languages_in_name(name: str) -> Iterator[tuple[str, str]]:
    """Each part of the name that could be a language, after the rest of the name."""
    for word in _WORD.finditer(name):
        if is_language(word[0]):
            region = _REGION.match(name, word.end())
            for end in (word.end(), *([region.end()] if region else [])):
                yield name[: word.start()] + name[end:], name[word.start() : end]


def _names_mean_languages(files: dict[int, str], readings: Sequence[BankReading]) -> bool:
    """Numbered from 1, "exam_cs" and "exam_ml" are not likely to be in Czech and Malayalam."""
    ids = (version.shared_id for position in files for version in readings[position].versions)
    return "en" in map(language_code, files.values()) or not all(map(str.isdecimal, ids))
