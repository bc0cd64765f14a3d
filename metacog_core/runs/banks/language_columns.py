"""The columns that tell a bank's languages: one that names them, or "question_ja" and its like."""

import re
from collections import defaultdict
from collections.abc import Sequence

from metacog_core.runs.banks.languages import is_language, language_code, language_name
from metacog_core.runs.banks.records import BankFile
from metacog_core.runs.banks.roles import Roles, bare_name, guess_roles

_NAMES = ("language", "lang", "locale", "languagecode", "langcode", "languagename", "lng")
_TRANSLATED_ROLES = (
    *("question", "answer", "options", "distractors"),
    *("context", "alternatives", "best_distractor"),
)
_WITH_SUFFIX = re.compile(r"(.+?)[_ .-]+\(?([^\W\d_]+(?:[-_][A-Z]{2})?)\)?")
# As in "question_id" and "question no", which are not in Indonesian and Norwegian.
_OTHER_MEANINGS = ("id", "no")


def language_column(file: BankFile) -> tuple[str, ...]:
    """The column that is named for the language, unless it holds programming languages."""
    for column in file.columns:
        if bare_name(column) in _NAMES:
            written = {record.cell([column]) for record in file.records} - {""}
            codes = set(map(language_code, written))
            if 2 * sum(map(is_language, codes)) > len(codes):
                return (column,)
    return ()


def roles_with_suffixes(columns: Sequence[str]) -> Roles:
    """The roles of the base language's columns, where every question's column names a language."""
    by_language = _by_language(columns)
    suffixed = {column for own in by_language.values() for column in own.values()}
    for language in sorted(by_language, key=lambda code: language_code(code) != "en"):
        names = {column: column for column in columns if column not in suffixed}
        names |= by_language[language]
        if "question" in (roles := guess_roles(list(names))):
            return {role: tuple(names[name] for name in own) for role, own in roles.items()}
    return {}


def roles_by_language(columns: Sequence[str], roles: Roles) -> dict[str, Roles]:
    """The roles in each language, from the given ones on. Empty if no question is translated.

    A column that has no translation serves all languages. A plain "question" is taken as English.
    """
    question, base = _split(roles["question"][0])
    others = {code: own for code, own in _by_language(columns).items() if question in own}
    if not base and "en" in others:
        return {}
    found: dict[str, Roles] = {base or "en": roles}
    for code, own in others.items():
        translated = {
            role: tuple(own.get(_split(column)[0], column) for column in roles.get(role, ()))
            for role in _TRANSLATED_ROLES
        }
        # In the base's language, it would be one option more.
        if translated["best_distractor"] == roles.get("best_distractor"):
            translated["best_distractor"] = ()
        found.setdefault(code, {**roles, **translated})
    return found if len(found) > 1 else {}


def untranslated_columns(by_language: dict[str, Roles]) -> list[str]:
    base, *others = by_language.values()
    return [
        column
        for role in _TRANSLATED_ROLES
        for column in base.get(role, ())
        if any(column in other[role] for other in others)
    ]


def _by_language(columns: Sequence[str]) -> dict[str, dict[str, str]]:
    """For each language, its columns by their names without the language."""
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for column in columns:
        name, code = _split(column)
        if code:
            found[code][name] = column
    return found


def _split(column: str) -> tuple[str, str]:
    """Codes of three letters do not count here, since "cat" and "ind" are usual abbreviations."""
    if (found := _WITH_SUFFIX.fullmatch(column)) and is_language(suffix := found[2]):
        is_name = suffix.casefold() == language_name(language_code(suffix)).casefold()
        if is_name or (len(suffix) != 3 and suffix.casefold() not in _OTHER_MEANINGS):
            return found[1].casefold(), language_code(suffix, with_region=True)
    return column.casefold(), ""
