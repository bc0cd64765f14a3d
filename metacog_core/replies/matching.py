"""Whether two answers are the same. A miss goes to review, so every rule errs towards missing."""

import re
import unicodedata
from collections.abc import Iterable
from fractions import Fraction

Words = tuple[str, ...]

_ARTICLES = {"a", "an", "the"}
_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
_UNITS += "fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBER_WORDS = {word: str(n) for n, word in enumerate(_UNITS.split())}
_NUMBER_WORDS |= {word: str(10 * n) for n, word in enumerate(_TENS.split(), start=2)}
_NUMERAL = r"(?:(?<![\w)])-)?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+|(?<![\w.])(?=\.\d))(?:\.\d+)?(?:/\d+)?"
_CJK = r"\u3040-\u30ff\u3400-\u9fff"
_KANA = re.compile(r"[\u3040-\u30ff]+")
# A number, one Japanese character, a word, or a symbol that changes the meaning of an answer.
_WORD = re.compile(
    rf"{_NUMERAL}|[{_CJK}]|[^\W\d_{_CJK}]+|[+#^√<>≤≥≠±*/×÷∞°♭♯]|(?<!\w)-(?=\w)|(?<=\d)!"
)
_ASIDE = re.compile(r"\s*\(([^()]*)(?:\)|$)")
_DOUBT = re.compile(
    r"\b(?:or|not|no|never|neither|nor|except|but|than|maybe|either)\b|n't|\?|ない|ません|または|以外|かも"
)
_NOT_A_UNIT = re.compile(
    r"\b(?:hundred|thousand|dozen|\w*illion|k|bn|squared|cubed|factorial|halves|thirds?|quarters?|"
    r"\w+ths|pi|π|[a-fi-jnxyz]|bce?|below|negative|plus|minus)\b|[十百千万億兆割倍半以未超前]"
)
_LINKING = {"is", "are", "was", "were", "it", "its", "s", "answer", "has", "have", "there"}
_TO_HIRAGANA = {code: code - 0x60 for code in range(0x30A1, 0x30F7)}


def words(text: str) -> Words:
    """Without case, width, accents, punctuation or articles, and with numbers in one spelling."""
    text = re.sub(r"[⁰¹²³⁴-⁹]+", r"^\g<0>", text)
    text = re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", text)
    text = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    text = unicodedata.normalize("NFC", text).casefold().translate(_TO_HIRAGANA)
    text = text.replace("−", "-").replace("⁄", "/").replace("&", " and ").replace("・", " ")
    found: list[str] = []
    after_tens = False
    for word in _WORD.findall(text):
        number = _NUMBER_WORDS.get(word)
        if after_tens and number and 0 < int(number) < 10:
            found[-1] = str(int(found[-1]) + int(number))
        else:
            found.append(number or _one_spelling(word))
        after_tens = word in _TENS.split()
    # The last word is never an article: "Vitamin A".
    kept = [word for word in found[:-1] if word not in _ARTICLES] + found[-1:]
    return tuple(kept) or tuple(text.split())


def canonical(text: str) -> str:
    """The same text for answers that count as identical."""
    return " ".join(words(text))


def forms(text: str) -> set[Words]:
    """The text whole, without what is in brackets, and as the reading given there in kana."""
    text = unicodedata.normalize("NFC", text.replace("（", "(").replace("）", ")"))
    asides = _ASIDE.findall(text)
    found = {words(text)} | {words(aside) for aside in asides if _KANA.fullmatch(aside)}
    is_formula = re.search(
        r"\w\([\w\s]*[-+*/^,\d]|\)\s*[-+*/^(\d]|\b[a-z]+\([a-z]\)", text, re.ASCII
    )
    if not is_formula and not any(
        _DOUBT.search(a.casefold()) for a in asides if not _KANA.fullmatch(a)
    ):
        found.add(words(_ASIDE.sub(" ", text)))
    return found - {()}


def same(answer: str, key: str) -> bool:
    if _differ_in_asides(answer, key):
        return False
    ours, theirs = forms(answer), forms(key)
    return bool(ours & theirs) or any(_is_same_pair(a, k) for a in ours for k in theirs)


def matches(answer: str, accepted: Iterable[str], question: str = "") -> bool:
    """Whether an open answer is one of the accepted ones, perhaps with a unit or in a sentence."""
    accepted = list(accepted)
    if any(same(answer, key) for key in accepted):
        return True
    if has_doubt(answer):
        return False
    first_sentence = re.split(r"(?<=\w\w)\.\s+(?=[A-Z])|\n|。", answer.strip())[0]
    filler = _LINKING | set(words(question)) - {"and"}
    return any(
        _differs_by_unit(said, key) or _is_restated(said, key, filler)
        for said in forms(first_sentence)
        for text in accepted
        if not _differ_in_asides(first_sentence, text)
        for key in forms(text)
    )


def has_doubt(text: str) -> bool:
    """Whether the text negates or hedges."""
    return bool(_DOUBT.search(text.casefold().replace("’", "'")))


def position(part: Words, whole: Words) -> int | None:
    starts = range(len(whole) - len(part) + 1)
    return next((start for start in starts if whole[start : start + len(part)] == part), None)


def _differ_in_asides(first: str, second: str) -> bool:
    """Two asides tell two things apart: Georgia (country) is not Georgia (state)."""
    asides = [_ASIDE.findall(unicodedata.normalize("NFKC", text)) for text in (first, second)]
    is_reading = any(_KANA.fullmatch(aside) for side in asides for aside in side)
    return all(asides) and not is_reading and words(first) != words(second)


def _one_spelling(word: str) -> str:
    if len(word) > 40 or not word[-1].isdecimal():
        return word
    top, _, bottom = word.replace(",", "").partition("/")
    divisor = int(bottom or 1)
    return str(Fraction(top) / divisor) if divisor else word


def _is_number(word: str) -> bool:
    return word[-1].isdecimal()


def _is_same_pair(first: Words, second: Words) -> bool:
    """ "Salt and pepper" is "pepper and salt"."""
    for joint in ("and", "と"):
        if first.count(joint) == 1:
            at = first.index(joint)
            if (*first[at + 1 :], joint, *first[:at]) == second:
                return True
    return False


def _differs_by_unit(first: Words, second: Words) -> bool:
    number, (head, *unit) = sorted((first, second), key=len)
    is_short = len(unit) == 1 or (len(unit) == 2 and all(len(word) == 1 for word in unit))
    return (
        number == (head,)
        and _is_number(head)
        and is_short
        and all(word.isalpha() or word == "°" for word in unit)
        and not _NOT_A_UNIT.search(" ".join(unit))
    )


def _is_restated(said: Words, key: Words, filler: set[str]) -> bool:
    """The key alone on one side of "is", with only the question's own words on the other."""
    for at in (at for at, word in enumerate(said) if word in _LINKING):
        for claim, rest in ((said[at + 1 :], said[:at]), (said[:at], said[at + 1 :])):
            if claim == key and set(rest) <= filler:
                return True
    return said == key
