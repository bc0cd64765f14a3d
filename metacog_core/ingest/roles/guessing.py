"""Guesses each column's role from its header and, where the header says little, its values."""

import re
from collections.abc import Callable, Iterator, Mapping, Set
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from metacog_core.domain.errors import MetacogError
from metacog_core.domain.phrases import listed, quoted
from metacog_core.domain.trials import ROLES
from metacog_core.ingest.choices import QuestionError
from metacog_core.ingest.raw_replies.reply_column import holds_replies
from metacog_core.ingest.roles import column_names, psychopy
from metacog_core.ingest.table import LIST_COLUMNS, Table, is_filled
from metacog_core.ingest.values.cells import (
    grades,
    holds_correctness,
    is_given,
    parse_correct,
    parse_numbers,
    parse_ratings,
    spellings,
)
from metacog_core.ingest.values.outcomes import parse_grades
from metacog_core.ingest.values.rating_words import step_of

_NEEDED = ("confidence", "correct")
# No number depends on these, so two columns that fit are no reason to stop.
_NEVER_ASKED = ("response_time", "reply")
_FURTHER_RATINGS = ("confidence_pre", "relative_pre", "relative")
_SAMPLE_SIZE = 200
_REPLY_NAMES = {"response", "output", "answer", "text", "content", "modelresponse", "modelanswer"}
_SCHOOL_SUBJECT = (
    r"math|algebra|geometry|histor|biolog|physics|chemi|anatom|astronom|econom|geograph|science"
    r"|\blaw|_law|medic|philosoph|psycholog|literature|english|statistic|ethic|theory|business"
)
_MODEL_FAMILY = re.compile(
    r"gpt|claude|llama|gemini|gemma|qwen|mi[sx]tral|deepseek|grok|smollm|olmo|\bphi|\bo[134]\b|human",
    re.I,
)
_PART_OF_A_STUDY = re.compile(
    r"(?:block|session|day|part|phase|round|wave|condition|task)[\W_]*\w{1,2}"
    r"|(?:pre|post)\W?(?:test)?|practice|training|test|main",
    re.I,
)
_NUMBERED_PERSON = re.compile(r"(?:p|pp|s|sub|subj|subject|participant|id|vp)[\W_]*[0-9]+", re.I)

_Fits = Callable[[str], bool]


@dataclass(frozen=True)
class RoleGuess:
    roles: dict[str, str]
    ties: dict[str, list[str]]
    notes: list[str]


def guess_roles(table: Table, given: Mapping[str, str | None] | None = None) -> RoleGuess:
    """Fill in the roles that `given` leaves open. A role given as None stays without a column."""
    return _with_fractional_grade(table, guess_firm_roles(table, given), given or {})


def guess_firm_roles(table: Table, given: Mapping[str, str | None] | None = None) -> RoleGuess:
    """Without a fractional grade, since reshaping the table may yet give it a better one."""
    given = given or {}
    if unknown := [role for role in given if role not in ROLES]:
        raise MetacogError(f"There is no role {listed(unknown)}. Roles: {', '.join(ROLES)}.")
    roles = {role: find_column(table, column) for role, column in given.items() if column}
    settled = {role: column for role, column in table.settled.items() if role not in given}
    roles |= {r: column for r, column in settled.items() if column and column not in roles.values()}
    guesser = _Guesser(table, roles, closed={*given, *settled})
    guesser.by_header()
    guesser.by_values()
    guesser.fill_from_other_columns()
    notes = guesser.drop_doubtful_extras()
    return RoleGuess({role: roles[role] for role in ROLES if role in roles}, guesser.ties, notes)


def resolve_roles(table: Table, given: Mapping[str, str | None] | None) -> RoleGuess:
    """The column of each role. The user is asked if a needed role has none, or two columns tie."""
    guess = guess_roles(table, given)
    for role, columns in guess.ties.items():
        filled = {name: int(is_given(table.columns[name]).sum()) for name in columns}
        raise QuestionError(
            f"More than one column could be {role}: {listed(columns)}.",
            f"Choose one with --map {role}=COLUMN.",
            "roles",
            role=role,
            options={name: f"{rows:,} of {len(table):,} filled" for name, rows in filled.items()},
        )
    roles = guess.roles
    absent = [role for role in reversed(_NEEDED) if role not in roles]
    if has_key(roles) and "correct" in absent:
        absent.remove("correct")
    if "reply" in roles and "confidence" in absent:
        absent.remove("confidence")
    if absent:
        key = " (or, to derive it, a response and its key, the stimulus)" * ("correct" in absent)
        needs_key = "correct" in absent and table.grader is None
        raise QuestionError(
            "No column was recognised as "
            f"{absent[0]}{key}{' or as confidence' * (len(absent) - 1)}. The columns are "
            f"{listed(table.columns, most=60)}."
            + " Answers without grades need an answer key."
            * needs_key,
            f"Choose with {' '.join(f'--map {role}=COLUMN' for role in absent)}."
            + " Give a key with --key FILE." * needs_key,
            "roles",
            role=absent[0],
        )
    if "correct" in roles and roles["correct"] == roles.get("confidence"):
        raise MetacogError(
            f"{quoted(roles['confidence'])} cannot be both correct and confidence. "
            "Choose a different column for one of them."
        )
    return guess


def _with_fractional_grade(
    table: Table, guess: RoleGuess, given: Mapping[str, str | None]
) -> RoleGuess:
    """The last resort. Whoever reads such a column asks for a threshold."""
    roles = guess.roles
    is_open = (
        "correct" not in {*given, *roles, *guess.ties} and not has_key(roles) and not table.grader
    )
    if not is_open or not {"confidence", "reply"} & roles.keys():
        return guess
    found = [
        name
        for name, column in table.columns.items()
        if name not in roles.values() and column_names.may_name_a_grade(name)
        if _is_within_0_and_1(column)
    ]
    if all(holds_correctness(table.columns[name]) for name in found):
        return guess
    if len(found) > 1:
        return replace(guess, ties=guess.ties | {"correct": found})
    roles = roles | {"correct": found[0]}
    return replace(guess, roles={role: roles[role] for role in ROLES if role in roles})


def _is_within_0_and_1(column: pd.Categorical) -> bool:
    numbers, is_unread = parse_grades(spellings(column))
    return not is_unread.any() and 0 <= np.fmin.reduce(numbers) <= np.fmax.reduce(numbers) <= 1


def find_column(table: Table, column: str) -> str:
    if column in table.columns:
        return column
    for same in (lambda name: name.strip().casefold(), column_names.bare):
        alike = [name for name in table.columns if same(name) == same(column) != ""]
        if len(alike) == 1:
            return alike[0]
    raise MetacogError(
        f"There is no column {quoted(column)}. The columns are {listed(table.columns, most=60)}."
    )


def roles_with_a_column(table: Table, given: Mapping[str, str | None]) -> dict[str, str | None]:
    """Without the roles whose column is yet to be added to the table."""
    names = {*map(column_names.bare, table.columns)}
    return {r: c for r, c in given.items() if c is None or column_names.bare(c) in names}


def has_key(roles: Mapping[str, str]) -> bool:
    """Whether the trials can be graded by comparing each answer with the right one."""
    return "stimulus" in roles and ("response" in roles or "reply" in roles)


def is_jspsych(table: Table) -> bool:
    return {"trial_type", "trial_index"} <= table.columns.keys()


class _Guesser:
    def __init__(self, table: Table, roles: dict[str, str], closed: set[str]) -> None:
        self._table, self._roles, self._closed = table, roles, closed
        # In jsPsych, "success" only says whether its files were loaded.
        self._passed_over = {"success"} if is_jspsych(table) else set()
        self._passed_over |= psychopy.copies(table)
        self.ties: dict[str, list[str]] = {}

    def by_header(self) -> None:
        """Clear names are assigned before likely ones, and the needed roles before the others."""
        others = [role for role in ROLES if role not in _NEEDED]
        for roles, tiers in (
            (_NEEDED, _clear),
            (_NEEDED, _loose),
            (others, _clear),
            (ROLES, _likely),
        ):
            for role in filter(self._is_open, roles):
                for fits in tiers(role):
                    if self._assign(role, fits, is_clear=tiers is _clear):
                        break

    def by_values(self) -> None:
        roles, columns = self._roles, self._table.columns
        if self._is_guessed("correct") and (rivals := self._rival_grades()):
            self.ties["correct"] = [roles.pop("correct"), *rivals]
        if self._is_named("participant", "subject") and _names_subjects(
            columns[roles["participant"]]
        ):
            self._move("participant", "category")
        if self._is_named("participant", "id") and self._counts_rows(roles["participant"]):
            self._move("participant", "item")
        if (
            self._is_named("correct", "correct")
            and self._is_open("stimulus")
            and self._holds_the_key()
        ):
            self._move("correct", "stimulus")
        if self._is_open("confidence") and self._is_open("reply"):
            named = (name for name in columns if column_names.short_name(name) in _REPLY_NAMES)
            if reply := next((name for name in named if holds_replies(columns[name])), None):
                roles["reply"] = reply
                for role, tied in [*self.ties.items(), *((r, [c]) for r, c in roles.items())]:
                    if role != "reply" and reply in tied:
                        self.ties.pop(role, None)
                        roles.pop(role, None)
        is_raw = "reply" in roles and "confidence" not in roles
        if is_raw and self._is_open("stimulus") and self._is_named("response", "answer"):
            # Beside a raw reply, a column named "answer" is the key.
            self._move("response", "stimulus")
        if self._is_open("correct") and not has_key(roles) and self._table.grader is None:
            self._assign_errors()

    def _assign_errors(self) -> None:
        """Whoever reads the values of such a column asks which of them marks an error."""
        found = [
            name
            for name, column in self._table.columns.items()
            if column_names.names_errors(name) and holds_correctness(column)
        ]
        if len(found) > 1:
            self.ties["correct"] = found
        elif found:
            self._roles["correct"] = found[0]

    def fill_from_other_columns(self) -> None:
        roles, columns = self._roles, self._table.columns
        if self._is_open("item") and "question" in roles:
            roles["item"] = roles["question"]
        for name in filter(columns.__contains__, LIST_COLUMNS):
            labels = list(columns[name].categories[:_SAMPLE_SIZE])
            if self._is_open("agent") and len(labels) > 1 and _names_models(labels):
                roles["agent"] = name
        if (ids := self._table.id_column) and ids not in roles.values() and self._is_open("item"):
            roles["item"] = ids
        lists = [LIST_COLUMNS[1]] if self._table.id_column and LIST_COLUMNS[1] in columns else []
        for name in [*self._sources(), *lists]:
            if name in roles.values() or len(columns[name].categories) < 2:
                continue
            if self._is_open("agent") and _names_models(list(columns[name].categories)):
                roles["agent"] = name
            elif self._is_open("participant"):
                roles["participant"] = name

    def _sources(self) -> list[str]:
        """The columns, made from the names of files or sheets, that can tell who answered."""
        table = self._table
        if not table.file_column or not table.sheet_columns:
            return [table.file_column] if table.file_column else []
        workbook, sheet = table.sheet_columns
        names = list(table.columns[sheet].categories)
        if _names_models(names):
            return [sheet, workbook]
        if all(map(_PART_OF_A_STUDY.fullmatch, names)):
            return [workbook]
        # Each sheet is a person, unless the workbooks have the same sheets.
        is_shared = len(names) < len(table.places.files.categories)
        if not is_shared or len(table.columns[workbook].categories) == len(
            table.places.files.categories
        ):
            return [table.file_column]
        return [sheet] if all(map(_NUMBERED_PERSON.fullmatch, names)) else [workbook]

    def drop_doubtful_extras(self) -> list[str]:
        """If a role that no default measure needs is in doubt, leave it empty with a note."""
        roles, notes = self._roles, []
        is_graded = "correct" in roles and "confidence" in roles
        for role in (*_FURTHER_RATINGS, *(("stimulus", "response") if is_graded else ())):
            if tied := self.ties.pop(role, None):
                notes.append(f"No column is the {role}, since {listed(tied)} could each be it.")
        for role in filter(self._is_guessed, _FURTHER_RATINGS):
            if not self._holds_ratings(role):
                notes.append(f"{quoted(roles.pop(role))} holds text, so it is not the {role}.")
        return notes

    def _holds_ratings(self, role: str) -> bool:
        """Words count only if the confidence is in words too."""

        def has_numbers(header: str) -> bool:
            texts = spellings(self._table.columns[header])[:_SAMPLE_SIZE]
            return not np.isnan(parse_ratings(texts)).all()

        own, main = self._roles[role], self._roles.get("confidence")
        if has_numbers(own) or not is_given(self._table.columns[own]).any():
            return True
        texts = spellings(self._table.columns[own])[:_SAMPLE_SIZE]
        is_worded = any(step_of(text) is not None for text in texts)
        return is_worded and main is not None and not has_numbers(main)

    def _rival_grades(self) -> list[str]:
        """Columns such as "score" that are as likely the grade as a guessed "format_correct"."""
        header, columns = self._roles["correct"], self._table.columns
        if column_names.plainly_names_correctness(header):
            return []
        taken = {*self._roles.values(), *self._passed_over}
        return [
            name
            for name, column in columns.items()
            if name not in taken
            and any(fits(name) for fits in _likely("correct"))
            and holds_correctness(column)
            and not _agree("correct", columns[header], column)
        ]

    def _is_open(self, role: str) -> bool:
        return role not in self._closed and role not in self._roles and role not in self.ties

    def _is_guessed(self, role: str) -> bool:
        return role in self._roles and role not in self._closed

    def _is_named(self, role: str, name: str) -> bool:
        return self._is_guessed(role) and column_names.short_name(self._roles[role]) == name

    def _assign(self, role: str, fits: _Fits, *, is_clear: bool = False) -> bool:
        columns, used = self._table.columns, {*self._roles.values(), *self._passed_over}
        found = [name for name in columns if name not in used and fits(name)]
        found = [name for name in found if role not in _NEEDED or not column_names.is_negated(name)]
        found = [name for name in found if role in _NEEDED or is_filled(columns[name]).any()]
        if len(found) > 1:
            found = [name for name in found if is_given(columns[name]).any()] or found
        if role in ("response", "response_time") and "correct" in self._roles:
            found = psychopy.of_same_component(found, self._roles["correct"]) or found
        if role == "correct":
            found = [name for name in found if not column_names.mentions_confidence(name)]
            readable = [name for name in found if holds_correctness(columns[name])]
            found = readable or (found if is_clear else [])
        if len(found) > 1 and not all(
            _agree(role, columns[found[0]], columns[n]) for n in found[1:]
        ):
            if role not in _NEVER_ASKED:
                self.ties[role] = found
        elif found:
            self._roles[role] = found[0]
        return bool(found)

    def _move(self, role: str, to: str) -> None:
        header = self._roles.pop(role)
        if self._is_open(to):
            self._roles[to] = header
        self._passed_over.add(header)
        any(self._assign(role, fits) for fits in _likely(role))

    def _counts_rows(self, header: str) -> bool:
        """Whether no ID repeats within an agent and a file. A person's ID would repeat."""
        parts = [header, self._roles.get("agent"), self._table.file_column]
        codes = {name: self._table.columns[name].codes for name in parts if name}
        return len(self._table) > 1 and not pd.DataFrame(codes).duplicated().any()

    def _holds_the_key(self) -> bool:
        """Whether the column named "correct" holds answers, such as B or Paris, and not grades."""
        if "response" not in self._roles:
            return False
        key, response = (self._table.columns[self._roles[r]] for r in ("correct", "response"))
        texts = spellings(key)
        is_word = parse_correct(texts)[1] & np.isnan(parse_numbers(texts))
        return bool(is_word.any() and texts[is_word].isin(spellings(response)).mean() >= 0.5)


def _clear(role: str) -> Iterator[_Fits]:
    own, names = column_names.bare(role), column_names.clear_names(role)
    # "Correct" may hold the right answer and "Accuracy" the grade, so neither name comes first;
    # and beside a "correct response", a "stimulus" is what was shown.
    special: dict[str, list[Set[str]]] = {"correct": [names], "stimulus": [names - {own}, {own}]}
    for name_of in (column_names.bare, column_names.short_name):
        for tier in special.get(role, [{own}, names]):
            yield _named(tier, name_of)


def _loose(role: str) -> Iterator[_Fits]:
    yield (
        column_names.mentions_confidence
        if role == "confidence"
        else column_names.mentions_correctness
    )
    if role == "confidence":
        yield column_names.names_a_slider


def _likely(role: str) -> Iterator[_Fits]:
    for tier in column_names.likely_names(role):
        yield _named(tier, column_names.bare)
        yield _named(tier - {"id"}, column_names.short_name)
    if role == "response":
        yield lambda header: header.endswith(".keys")


def _named(names: Set[str], name_of: Callable[[str], str]) -> _Fits:
    return lambda header: name_of(header) in names


def _agree(role: str, first: pd.Categorical, second: pd.Categorical) -> bool:
    if role == "correct":
        one, other = grades(first), grades(second)
        both_hold_it = holds_correctness(first) and holds_correctness(second)
        return both_hold_it and np.array_equal(one, other, equal_nan=True)
    is_same_grouping = np.array_equal(pd.factorize(first.codes)[0], pd.factorize(second.codes)[0])
    is_only_a_name = role in ("participant", "item")
    return is_same_grouping and (is_only_a_name or _first_labels(first) == _first_labels(second))


def _first_labels(column: pd.Categorical) -> list[str]:
    return list(column.categories[column.codes[:1000]])


def _names_subjects(column: pd.Categorical) -> bool:
    return bool(spellings(column).str.contains(_SCHOOL_SUBJECT).mean() >= 1 / 3)


def _names_models(stems: list[str]) -> bool:
    """True for "gpt-4o" and "claude", but "ChatGPT-001" and "ChatGPT-002" are runs of one model."""
    unnumbered = {
        re.sub(r"(?:(?<![0-9.])0[0-9]*|(?<=run)\W?_?[0-9]+)$", "", stem) for stem in stems
    }
    has_counter = len(unnumbered) < len(stems)
    return not has_counter and all(_MODEL_FAMILY.search(stem) for stem in stems)
