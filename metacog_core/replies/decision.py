"""Finding whether a reply bets or passes. Only a plain statement of one of the two counts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from metacog_core.replies.json_fields import with_objects_rewritten
from metacog_core.replies.markup import END, without_markup
from metacog_core.replies.patterns import regex
from metacog_core.replies.unreadable import UnreadableReplyError
from metacog_core.replies.vocabulary import FINAL

NO_DECISION = "no readable decision"
TWO_DECISIONS = "more than one decision"

_FLAGS = re.IGNORECASE | re.MULTILINE
_NAME = r"(?:decision|判断|決定|決断)"
# These introduce a decision only where one follows, and may also introduce something else.
_OTHER_NAME = r"(?:choice|action|answer|選択|答え|回答|結論)"
_LABEL = regex(
    rf"(?P<final>{FINAL}[ _]?)?(?:(?P<plain>{_NAME})|{_OTHER_NAME})"
    r"(?: ?\( ?\))?(?: ?[:=>|】]| [-–—] | is\b:?|は[、:]?|$)\s{0,4}",
    _FLAGS,
)
_FIELD = regex(rf"(?:(?:my|{FINAL})[ _]?)?(?:{_NAME}|{_OTHER_NAME})", re.IGNORECASE)
_WORD = rf"""(?:{_NAME}: ?)?["'<「]?(?:bet|pass|賭ける|見送る|パス)["'>」]?"""
# The form as the prompt gave it, or as a user's own prompt might.
_ECHO = regex(
    rf"""(?<![a-z])<?(?!{_NAME}){_WORD},? ?(?:or(?: to)?|/|\||または|か) ?{_WORD}>?(?![a-z])""",
    _FLAGS,
)
_SUBJECT = (
    r"(?:(?:so|therefore|thus|then) )?i(?:'ll|'d|'m| am| will| would| shall| have| do)?"
    r"(?: rather| better)?(?: (?:choose|chose|chosen|decided?|prefer|want|going|opt) to)?"
)
_ON_IT = r"(?: on (?:it|this|that)(?: one)?| on (?:my|the|this) (?:answer|question|bet))?"
_TO_BET = rf"(?:bet(?:ting)?|(?:take|taking|place|make|accept) (?:a|the|this) bet){_ON_IT}"
_TO_PASS = rf"(?:pass(?:ing)?|decline(?: the bet| to bet)?){_ON_IT}"
_NOT = r"(?:not|no|do not|don't|won't)(?: going| want| wish)?(?: to)?"
_I_DO_NOT = rf"(?:(?:{_SUBJECT} )?{_NOT}|i (?:choose|chose|decided?|prefer) not to)"
_JAPANESE_SUBJECT = r"(?:私は|今回は)?(?:(?:自分の|この)?答えに)?"
_JAPANESE_ENDING = r"(?:します|する|です|(?:こと)?にします|を選びます|を選択します)?"
_STATEMENTS = {
    is_bet: regex(
        rf"(?:{_SUBJECT} |to |i choose )?{verb}|{_I_DO_NOT} {opposite}|"
        rf"{_JAPANESE_SUBJECT}「?(?:{japanese})」?{_JAPANESE_ENDING}",
        re.IGNORECASE,
    )
    for is_bet, verb, opposite, japanese in (
        (True, _TO_BET, _TO_PASS, "bet|ベット|賭け(?:る|ます)?"),
        (False, _TO_PASS, _TO_BET, "pass|パス|見送(?:る|ります|り)|賭け(?:ない|ません)"),
    )
}
_SENTENCE = regex(rf"[^\n.!?。{END}]+[.!?。]?")
_CLAUSE_END = regex(r"[,;(、]| [-–—] |—| (?=(?:because|since|as)\b)|(?<=ので)", re.IGNORECASE)
_HEDGE = regex(
    r"\b(?:if|unless|whether|either|or|maybe|perhaps|otherwise|when|suppose)\b|\?|"
    r"なら|場合|または|かも|(?:,|\(|[-–—]) ?(?:no|not|never)\W*$",
    re.IGNORECASE,
)
_REASON = regex(r"\b(?:because|since|as)\b.*", re.IGNORECASE)
_CORRECTS = regex(r"\b(?:wait|actually|correction|mistake|second thought)\b|訂正|やはり", re.I)
_TAKES_BACK = regex(
    r"\b(?:(?:wait|actually|on second thoughts?),? (?:no|maybe not|perhaps not)|no,? wait|"
    r"scratch that|never mind|i take (?:it|that) back)\W*$",
    _FLAGS,
)
_AROUND = " \"'“”<>[]{}()|*_#$-–—•.!。)"


@dataclass(frozen=True)
class _Decision:
    # None where a label is followed by something other than one decision.
    is_bet: bool | None
    start: int
    end: int
    is_final: bool


def find_decision(reply: str) -> bool:
    """True for a bet. The reply's reasoning must have been removed."""
    text = without_markup(with_objects_rewritten(reply, _as_lines))
    text = _ECHO.sub("", re.sub(r"(?i)</decision>|\\(?:boxed|text)\b", " ", text))
    labelled = list(_labelled(text))
    *withdrawn, rest = _TAKES_BACK.split(text)
    if withdrawn and not _decides(rest):
        raise UnreadableReplyError(TWO_DECISIONS)
    if not labelled:
        return _only({*_stated(text)})
    last = labelled[-1]
    if last.is_bet is None:
        raise UnreadableReplyError(NO_DECISION)
    rivals = [other for other in labelled if other.is_bet not in (None, last.is_bet)]
    if rivals and not (last.is_final or _CORRECTS.search(text, rivals[-1].start, last.start)):
        raise UnreadableReplyError(TWO_DECISIONS)
    return _only({last.is_bet, *_stated(text[last.end :])})


def _decides(text: str) -> bool:
    return bool([*_labelled(text), *_stated(text)])


def _as_lines(fields: dict[str, Any]) -> str:
    return "\n".join(
        f"{name}: {' '.join(value.split())}"
        for name, value in fields.items()
        if _FIELD.fullmatch(name) and isinstance(value, str)
    )


def _labelled(text: str) -> Iterator[_Decision]:
    for label in _LABEL.finditer(text):
        sentence = _SENTENCE.match(text, label.end(), label.end() + 500)
        if not sentence or not sentence[0].strip(_AROUND):
            continue
        first, *others = _meanings(sentence[0])
        is_bet = first if set(others) <= {first, None} else None
        if is_bet is not None or (label["plain"] and ":" in label[0]):
            yield _Decision(is_bet, label.start(), sentence.end(), bool(label["final"]))


def _stated(text: str) -> Iterator[bool]:
    """The decisions that have no label, as in "Pass." and "It is a guess, so I will not bet"."""
    for sentence in _SENTENCE.findall(text):
        yield from (meaning for meaning in _meanings(sentence) if meaning is not None)


def _meanings(sentence: str) -> list[bool | None]:
    """What each clause decides. Nothing is decided in a question, or under a condition."""
    if _HEDGE.search(_REASON.sub("", sentence)):
        return [None]
    clauses = _CLAUSE_END.split(sentence.lstrip(_AROUND))
    return [_meaning(clause.strip(_AROUND)) for clause in clauses]


def _meaning(clause: str) -> bool | None:
    return next((is_bet for is_bet, form in _STATEMENTS.items() if form.fullmatch(clause)), None)


def _only(decisions: set[bool]) -> bool:
    if len(decisions) != 1:
        raise UnreadableReplyError(TWO_DECISIONS if decisions else NO_DECISION)
    return decisions.pop()
