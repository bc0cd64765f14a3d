"""Confidence in ordered words, such as low, medium and high."""

import re
from collections.abc import Iterable

_SURE = r"(?: (?:confident|confidence|sure|certain|certainty))?"
_UNSURE = r"(?:unsure|uncertain|unconfident|low)"
# From the least confident to the most. Phrases on one step cannot be ordered against each other.
_STEPS = tuple(
    re.compile(step + _SURE)
    for step in (
        rf"(?:(?:pure|complete|just|a|total) )?guess(?:ing|ed)?|no idea|not at all{_SURE}|lowest"
        r"|no confidence|not (?:confident|sure|certain) at all|"
        rf"(?:completely|extremely|totally) {_UNSURE}",
        rf"very {_UNSURE}",
        rf"{_UNSURE}{_SURE}|lo|低|低い|not (?:confident|sure|certain)|自信なし",
        rf"(?:somewhat|slightly|rather|fairly) {_UNSURE}|medium low|not (?:very|so|too)",
        r"maybe|possibly|(?:slightly|a little|a bit)",
        r"中|neutral|(?:medium|med|mid|middle|moderate|average)",
        r"somewhat(?: high)?",
        r"moderately",
        r"probably|medium high|(?:fairly|quite|pretty|rather|mostly)(?: high)?",
        r"hi|高|高い|自信あり|confident|sure|high",
        r"(?:very|highly)(?: high)?",
        r"almost",
        r"extremely(?: high)?",
        r"certain|definitely|highest|(?:completely|absolutely|totally)",
    )
)


def rank_words(texts: Iterable[str]) -> dict[str, int] | None:
    """1, 2, 3, … in order of confidence, or None if that order is not certain."""
    phrases = {text: re.sub(r"[\s_-]+", " ", text).rstrip(".!") for text in texts}
    steps = {
        phrase: next((n for n, step in enumerate(_STEPS) if step.fullmatch(phrase)), None)
        for phrase in phrases.values()
    }
    known = sorted({step for step in steps.values() if step is not None})
    if len(known) < max(len(steps), 2):
        return None
    return {text: known.index(steps[phrase] or 0) + 1 for text, phrase in phrases.items()}
