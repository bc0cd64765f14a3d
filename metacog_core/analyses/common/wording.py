"""Pieces of the sentences that analyses write: names of groups, numbers and common notes."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd

from metacog_core.analyses.common.notes import Detail
from metacog_core.analyses.common.tables import as_text
from metacog_core.domain.arrays import Floats
from metacog_core.domain.phrases import count, joined
from metacog_core.domain.trials import Scale
from metacog_core.stats.intervals import Intervals

# A bin or a point with fewer trials than this gets a caution.
FEW_TRIALS_IN_BIN = 10
# A longer name is shortened, and then keeps this many characters of its beginning.
_LONGEST_NAME, _KEPT_BEGINNING = 32, 10
# A claim names its groups only while they can be read at a glance.
_MOST_IN_CLAIM, _LONGEST_LIST = 3, 70
_NUMBER = re.compile(r"[-+.0-9]+")


def group_names(keys: pd.DataFrame, *, short: bool = False) -> list[str]:
    """Name each row of labels. A bare number gets its column's name, as in “difficulty 3”.

    With `short`, long labels lose most of a beginning that they share.
    """
    if keys.shape[1] == 0:
        return ["All trials"] * len(keys)
    parts = []
    for name in keys.columns:
        labels = as_text(keys[name]).tolist()
        numbers = {label: f"{name} {label}" for label in set(labels) if _NUMBER.fullmatch(label)}
        named = [numbers.get(label, label) for label in labels]
        parts.append(_shortened(named) if short else named)
    return [" · ".join(labels) for labels in zip(*parts, strict=True)]


def varying_labels(keys: pd.DataFrame) -> pd.DataFrame:
    """Only the columns that tell the groups apart. A single group keeps all of its labels."""
    return keys[[name for name in keys.columns if keys[name].nunique() > 1 or len(keys) == 1]]


def _shortened(labels: list[str]) -> list[str]:
    families, short = defaultdict(list), {label: label for label in labels}
    for label in short:
        if len(label) > _LONGEST_NAME:
            families[label[:_KEPT_BEGINNING]].append(label)
    for beginning, family in families.items():
        same = takewhile(lambda letters: len(set(letters)) == 1, zip(*family, strict=False))
        shared = "".join(letters[0] for letters in same) if len(family) > 1 else ""
        # The cut falls between words, or failing that after a hyphen or a slash.
        cuts = (re.match(pattern, shared) for pattern in (r".{15,} ", r".{15,}[-_/]"))
        if cut := next(filter(None, cuts), None):
            short |= {label: f"{beginning}…{label[cut.end() :]}" for label in family}
    is_distinct = len(set(short.values())) == len(short)
    return [short[label] for label in labels] if is_distinct else labels


def some_of(names: Sequence[str], total: int, noun: str) -> str:
    """Name a few of all the groups, or count them where they are too many to read."""
    if len(names) == 1 or (len(names) <= _MOST_IN_CLAIM and len(joined(names)) <= _LONGEST_LIST):
        return joined(names)
    if len(names) == total:
        return f"both {noun}s" if total == 2 else f"all {count(total, noun)}"
    return f"{len(names):,} of {count(total, noun)}"


def _any_of(names: Sequence[str], total: int, noun: str) -> str:
    if (some := some_of(names, total, noun)) == joined(names):
        return " or ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
    if len(names) < total:
        return some
    return f"either {noun}" if total == 2 else f"any of the {count(total, noun)}"


def claims_about(
    names: Sequence[str], outcomes: Sequence[str], words: Mapping[str, str], noun: str
) -> str:
    """One sentence for each outcome that occurs. In it, “{}” stands for the groups that have it.

    “{any}” does so after a negative, and “{is}” and “{has}” agree with their number.
    """
    sentences = []
    for outcome, sentence in words.items():
        if own := [name for name, its in zip(names, outcomes, strict=True) if its == outcome]:
            who = some_of(own, len(names), noun)
            if sentence.startswith("{}") and who != joined(own):
                who = who.capitalize()
            verbs = {"is": "is", "has": "has"} if len(own) == 1 else {"is": "are", "has": "have"}
            sentences.append(sentence.format(who, any=_any_of(own, len(names), noun), **verbs))
    return " ".join(sentences)


def confidence_format(scale: Scale) -> str:
    return "z.1f" if scale.high - scale.low > 20 else "z.2f"


def with_interval(values: Intervals, row: int, spec: str, reference: float = 0) -> str:
    """If the interval only just excludes the reference, its ends get the decimals to show that."""
    estimate, low, high = (ends[row] for ends in (values.estimate, values.low, values.high))
    if np.isnan(estimate):
        return "blank"
    if np.isnan(low):
        return f"{estimate:{spec}} [no interval]"
    nearest = low if low > reference else high if high < reference else np.inf
    ends = _telling_apart(nearest, reference, spec)
    return f"{estimate:{spec}} [{low:{ends}}, {high:{ends}}]"


def _telling_apart(value: float, reference: float, spec: str) -> str:
    """A format such as ".3f", with up to two more decimals if the two would look the same."""
    signs, _, digits = spec.partition(".")
    for more in range(3):
        longer = f"{signs}.{int(digits[:-1]) + more}{digits[-1]}"
        if f"{abs(value):{longer}}" != f"{abs(reference):{longer}}":
            return longer
    return spec


def extremes(names: Sequence[str], values: Any, spec: str) -> str:
    """List the values of up to three groups. Of more, give only the lowest and the highest."""
    known = [
        (value, name) for name, value in zip(names, values, strict=True) if not np.isnan(value)
    ]
    if len(known) > 3:
        (low, first), (high, last) = min(known), max(known)
        return f"between {low:{spec}} ({first}) and {high:{spec}} ({last})"
    return joined(f"{value:{spec}} for {name}" for value, name in known)


def left_out_notes(number: int, noun: str, why: str) -> list[str]:
    return [f"Left out: {count(number, noun)} {why}."] if number else []


def sparse_bin_notes(trials: Floats, possible: int, noun: str) -> list[str]:
    """Count the bins that are empty or nearly so. `trials` has an entry for each filled bin."""
    notes: list[str] = []
    if empty := possible - len(trials):
        notes.append(Detail(f"Not shown: {count(empty, noun)} without trials."))
    if few := int((trials < FEW_TRIALS_IN_BIN).sum()):
        notes.append(f"Resting on fewer than {FEW_TRIALS_IN_BIN} trials: {count(few, noun)}.")
    return notes
