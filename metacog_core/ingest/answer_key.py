"""Correctness for a table that has only the answer given and the right answer."""

import numpy as np
import pandas as pd

from metacog_core.arrays import Floats, Ints
from metacog_core.errors import MetacogError
from metacog_core.ingest.table import Table
from metacog_core.ingest.values import spellings
from metacog_core.labels import MISSING, as_number, number_label
from metacog_core.phrases import listed, quoted

_FEW_CODES = 20


def derive_correct(table: Table, response_header: str, stimulus_header: str) -> Floats:
    """1 where response and stimulus agree, provided that they use the same codes."""
    response, stimulus = table.columns[response_header], table.columns[stimulus_header]
    keys, answers = _comparable(stimulus), _comparable(response)
    gaps = _gaps(keys)
    is_numeric = "na" in gaps
    key_set, answer_set = set(keys) - set(gaps), set(answers) - set(gaps)
    share_needed = 1.0 if is_numeric and len(key_set) <= _FEW_CODES else 0.5
    if not key_set or len(key_set & answer_set) < share_needed * len(key_set):
        raise MetacogError(
            f"No column says whether an answer was correct, and {quoted(response_header)} "
            f"({listed(sorted(answer_set), most=4)}) cannot be compared with "
            f"{quoted(stimulus_header)} ({listed(sorted(key_set), most=4)}): their codes differ. "
            "Add a column named correct, with 1 or 0, or map one with --map correct=COLUMN."
        )
    codes, _ = pd.factorize(answers.append(keys))
    agree = codes[: len(answers)][response.codes] == codes[len(answers) :][stimulus.codes]
    is_gap = answers.isin(gaps)[response.codes] | keys.isin(gaps)[stimulus.codes]
    return np.where(is_gap, np.nan, agree)


def answer_codes(column: pd.Categorical) -> Ints:
    """A number for each row's answer, the same for "1" and "1.0", and -1 for a gap."""
    answers = _comparable(column)
    codes, _ = pd.factorize(answers.where(~answers.isin(_gaps(answers))))
    return np.asarray(codes[column.codes])


def _gaps(keys: "pd.Index[str]") -> list[str]:
    """Among words "NA" can be an answer; among numbers it is a gap."""
    is_numeric = all(key in ("", "na", MISSING) or as_number(key) is not None for key in keys)
    return ["", MISSING, "na"] if is_numeric else ["", MISSING]


def _comparable(column: pd.Categorical) -> "pd.Index[str]":
    def canonical(text: str) -> str:
        number = as_number(text) if "," not in text else None
        return number_label(number) if number is not None else "" if text == "nan" else text

    return pd.Index([canonical(text) for text in spellings(column)], dtype="str")
