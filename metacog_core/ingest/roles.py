"""Which column plays which role, judged by the header."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass

from metacog_core.errors import MetacogError
from metacog_core.ingest.table import Table
from metacog_core.phrases import listed, quoted
from metacog_core.trials import ROLES

# Headers without case, spaces or punctuation. A role's own name comes first, then each tier.
_SYNONYMS = {
    "agent": ("llm model modelname modelid agentname agenttype", "system"),
    "participant": (
        "participantid subject subjectid subj subjid subjidx sub subid pid agentid workerid "
        "prolificpid userid respondent respondentid observer participantnumber subjectnr ppt",
        "run runid person user repeat",
        "id",
    ),
    "condition": ("cond", "format optionformat questionformat"),
    "category": ("cat", "topic domain qset questionset"),
    "difficulty": ("difficultylevel problemlevel", "level"),
    "item": ("itemid questionid qid qnum problemid questionnumber questionno itemnumber",),
    "correct": ("iscorrect correctness", "accuracy acc corr", "score outcome"),
    "confidence": ("conf confidencepost postconfidence confidenceafter a2",),
    "confidence_pre": ("preconfidence confidencebefore confpre preconf a1",),
    "relative_pre": ("prerelative relativebefore r1",),
    "relative": ("relativepost postrelative relativeafter relativeconfidence r2",),
    "chance": ("chancelevel guessrate",),
    "stimulus": ("correctanswer correctresponse answerkey groundtruth gold", "stim target key"),
    "response": ("resp givenanswer", "answer choice prediction"),
    "question": ("questiontext problem", "prompt"),
    "reply": ("rawreply rawresponse completion",),
    "response_time": ("rt reactiontime rtdec", "latency"),
}
_CONFIDENCE_WORDS = {"confidence", "conf", "certainty"}
_NOT_THE_RATING = {"rt", "time", "latency", "pre", "before", "relative", "interval", "scale"}
_HOW_TO_MAP = "Choose it on the Upload page, or on the command line with --map {role}=COLUMN."


@dataclass(frozen=True)
class RoleGuess:
    roles: dict[str, str]
    ties: dict[str, list[str]]


def guess_roles(table: Table, given: Mapping[str, str | None] | None = None) -> RoleGuess:
    """Fill in the roles that `given` leaves open. A role given as None stays without a column."""
    given = given or {}
    if unknown := [role for role in given if role not in ROLES]:
        raise MetacogError(f"There is no role {listed(unknown)}. Roles: {', '.join(ROLES)}.")
    roles = {role: _find(table, column) for role, column in given.items() if column}
    free = [name for name in table.columns if name not in roles.values()]
    ties = {}
    for role in (role for role in ROLES if role not in given):
        candidates = _candidates(role, free)
        if len(candidates) == 1:
            roles[role] = candidates[0]
            free.remove(candidates[0])
        elif candidates:
            ties[role] = candidates
    for role, stand_in in (("item", roles.get("question")), ("participant", table.file_column)):
        is_open = role not in given and role not in roles and role not in ties
        if is_open and stand_in and stand_in != roles.get("agent"):
            roles[role] = stand_in
    return RoleGuess({role: roles[role] for role in ROLES if role in roles}, ties)


def resolve_roles(table: Table, given: Mapping[str, str | None] | None) -> dict[str, str]:
    """The column of each role; an error if a needed one is absent or two columns tie."""
    guess = guess_roles(table, given)
    for role, columns in guess.ties.items():
        raise MetacogError(
            f"More than one column could be {role}: {listed(columns)}. "
            + _HOW_TO_MAP.format(role=role)
        )
    roles = guess.roles
    absent = [role for role in ("correct", "confidence") if role not in roles]
    if "correct" in absent and "response" in roles and "stimulus" in roles:
        absent.remove("correct")
    if absent:
        options = " ".join(f"--map {role}=COLUMN" for role in absent)
        raise MetacogError(
            f"No column was recognised as {' or as '.join(absent)}. The columns are "
            f"{listed(table.columns, most=60)}. Choose the roles on the Upload page, or on the "
            f"command line with {options}."
        )
    if roles.get("correct") == roles["confidence"]:
        raise MetacogError(
            f"{quoted(roles['confidence'])} cannot be both correct and confidence. "
            "Choose a different column for one of them."
        )
    return roles


def _find(table: Table, column: str) -> str:
    if column in table.columns:
        return column
    alike = [name for name in table.columns if name.casefold() == column.strip().casefold()]
    if len(alike) == 1:
        return alike[0]
    raise MetacogError(
        f"There is no column {quoted(column)}. The columns are {listed(table.columns, most=60)}."
    )


def _words(header: str) -> list[str]:
    # A repeated header is stored as "name (2)", and competes with the first for its role.
    header = re.sub(r" \([0-9]+\)$", "", unicodedata.normalize("NFKC", header))
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header).casefold())


def _candidates(role: str, headers: list[str]) -> list[str]:
    words = {header: _words(header) for header in headers}
    for tier in (role.replace("_", ""), *_SYNONYMS[role]):
        if found := [header for header in headers if "".join(words[header]) in tier.split()]:
            return found
    if role != "confidence":
        return []
    return [
        header
        for header in headers
        if _CONFIDENCE_WORDS & set(words[header]) and not _NOT_THE_RATING & set(words[header])
    ]
