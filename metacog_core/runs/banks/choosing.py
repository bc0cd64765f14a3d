"""Which of a bank's questions are asked, in which formats, and with which options."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from metacog_core.domain.errors import MetacogError, check_range
from metacog_core.domain.labels import ordered
from metacog_core.domain.phrases import count, joined, listed
from metacog_core.runs.banks.bank import FORMATS, Question
from metacog_core.runs.banks.languages import language_name
from metacog_core.runs.seeded_draws import draw


def options_shown(question: Question, format_name: str, repeat: int, seed: int) -> list[str]:
    """Every repeat and model gets the same distractors, and each repeat has its own order."""
    if not (size := question.options_in(format_name)):
        return []
    wrong = sorted(
        question.distractors,
        key=lambda text: (text != question.best_distractor, draw(seed, question.text, text)),
    )
    shown = [question.answer, *wrong[: size - 1]]
    if question.fixed_order:
        return [text for text in question.fixed_order if text in shown]
    fingerprint = question.fingerprint
    return sorted(shown, key=lambda text: draw(seed, repeat, format_name, fingerprint, text))


def chance_by_format(questions: Sequence[Question], formats: Sequence[str]) -> dict[str, float]:
    """The chance in each format, leaving out a format in which it differs between questions."""
    chances = {name: {q.chance(name) for q in questions if q.fits(name)} for name in formats}
    return {name: values.pop() for name, values in chances.items() if len(values) == 1}


def omissions(questions: Sequence[Question], formats: Sequence[str]) -> list[str]:
    """Notes that count the questions which cannot be asked in each format, and say why."""
    obstacles = Counter(
        (name, obstacle)
        for name in formats
        for question in questions
        if question.format in ("", name) and (obstacle := question.obstacle(name))
    )
    return [
        f"Not asked as {name}, {obstacle}: {count(number, 'question')}."
        for (name, obstacle), number in obstacles.items()
    ]


def unasked(questions: Sequence[Question], formats: Sequence[str]) -> list[str]:
    """Notes that count the questions which fit none of the formats, and so are in no plan."""
    known = [name for name in formats if name in FORMATS]
    obstacles: Counter[str] = Counter()
    for question in questions:
        meant_for = [name for name in known if question.format in ("", name)]
        if meant_for and not any(map(question.fits, meant_for)):
            obstacles[question.obstacle(meant_for[0])] += 1
    return [
        f"Not asked as {' or '.join(known)}, {obstacle}, and so left out: "
        f"{count(number, 'question')}."
        for obstacle, number in obstacles.items()
    ]


def require_formats(formats: Sequence[str]) -> None:
    if not formats or set(formats) - set(FORMATS):
        raise MetacogError(f"Choose one or more of the formats {', '.join(FORMATS)}.")


def usable_formats(questions: Sequence[Question], *, needs_options: bool) -> list[str]:
    fitting = [name for name in FORMATS if any(question.fits(name) for question in questions)]
    return [name for name in fitting if name != "OP" or not needs_options]


def default_formats(questions: Sequence[Question], *, needs_options: bool) -> list[str]:
    """Those of OP, 2C and 4C that can be used. MC is the default only if none of them can."""
    usable = usable_formats(questions, needs_options=needs_options)
    return [name for name in usable if name != "MC"] or usable


def choose_questions(
    questions: Sequence[Question],
    formats: Sequence[str],
    *,
    limit: int | None = None,
    seed: int = 0,
) -> list[Question]:
    """Of those that fit a format, `limit`, spread evenly over categories, levels and formats."""
    kept = [q for q in questions if any(q.fits(name) for name in formats if name in FORMATS)]
    if limit is None or limit >= len(kept):
        return kept
    check_range("The number of questions", limit, 1, len(kept))
    return [kept[index] for index in sorted(_balanced(kept, limit, seed))]


def filtered(
    questions: Sequence[Question], categories: Collection[str], levels: Collection[str]
) -> list[Question]:
    for column, wanted in (("category", categories), ("difficulty", levels)):
        known = ordered(filter(None, (getattr(q, column) for q in questions)), column)
        if unknown := [value for value in wanted if value not in known]:
            has = f"It has {listed(known)}." if known else "Leave that filter out."
            raise MetacogError(f"The bank has no {column} {listed(unknown)}. {has}")
    return [
        question
        for question in questions
        if (not categories or question.category in categories)
        and (not levels or question.difficulty in levels)
    ]


def languages_of(questions: Sequence[Question]) -> list[str]:
    return sorted({code for q in questions for code in (q.language, *q.translations)} - {""})


def in_languages(
    questions: Sequence[Question], languages: Sequence[str]
) -> tuple[list[Question], list[str]]:
    """The questions that exist in all of these languages, and a note that counts the others."""
    kept = [question for question in questions if all(map(question.exists_in, languages))]
    wanted = joined(map(language_name, languages))
    if questions and not kept:
        raise MetacogError(
            f"No chosen question exists in {wanted}. Choose among the bank's languages: "
            f"{', '.join(languages_of(questions))}."
        )
    lacking = count(len(questions) - len(kept), "question")
    note = f"Left out, since they do not exist in {wanted}: {lacking}."
    return kept, [note] if len(kept) < len(questions) else []


def _balanced(questions: Sequence[Question], limit: int, seed: int) -> list[int]:
    """Draw each next question from the cell, and then the margins, that have had the fewest."""
    cells = defaultdict(list)
    for index in sorted(range(len(questions)), key=lambda index: draw(seed, index)):
        question = questions[index]
        cells[question.category, question.difficulty, question.format].append(index)
    used: Counter[object] = Counter()
    chosen: list[int] = []
    while len(chosen) < limit:
        cell = min(
            (cell for cell, left in cells.items() if left),
            key=lambda cell: (used[cell], *(used[margin] for margin in enumerate(cell))),
        )
        used.update([cell, *enumerate(cell)])
        chosen.append(cells[cell].pop())
    return chosen
