"""Everything that decides a run, and the trials that follow from it. It never holds a key."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import product
from typing import Self

from metacog_core.errors import MetacogError, check_range
from metacog_core.labels import ordered
from metacog_core.phrases import count, listed, quoted
from metacog_core.runs.bank import FORMATS, Question
from metacog_core.runs.prompts import default_prompts
from metacog_core.runs.settings import PROTOCOLS, Settings
from metacog_core.trials import PERCENT, Scale

MOST_TRIALS = 200_000


@dataclass(frozen=True)
class Task:
    """One trial to ask for."""

    number: int
    model: str
    repeat: int
    format: str
    question: Question
    seed: int

    @cached_property
    def options(self) -> list[str]:
        """Every repeat and model gets the same distractors; each repeat has its own order."""
        if not (size := FORMATS[self.format]):
            return []
        question = self.question
        wrong = sorted(question.distractors, key=lambda text: draw(self.seed, question.text, text))
        return sorted(
            [question.answer, *wrong[: size - 1]],
            key=lambda text: draw(self.seed, self.repeat, self.format, question.fingerprint, text),
        )


@dataclass(frozen=True)
class Plan:
    base_url: str
    models: Sequence[str]
    bank: str
    questions: Sequence[Question]
    formats: Sequence[str]
    settings: Settings
    prompts: dict[str, str]

    def __post_init__(self) -> None:
        if not self.models:
            raise MetacogError(
                "Choose a model, or type its name. With no server or key, the command "
                "“make local-model” serves a small one for the llama.cpp preset."
            )
        if not self.formats or set(self.formats) - set(FORMATS):
            raise MetacogError(f"Choose one or more of the formats {', '.join(FORMATS)}.")
        if self.settings.protocol == "logprob" and "OP" in self.formats:
            raise MetacogError("The logprob protocol needs options. Choose the formats 2C or 4C.")
        if not self._asked:
            raise MetacogError(
                f"No chosen question can be asked as {' or '.join(self.formats)}. Choose another "
                "format or other questions; 2C and 4C need options in the bank."
            )
        trials = len(self.models) * self.settings.repeats * len(self._asked)
        check_range("The number of trials in one run", trials, 1, MOST_TRIALS)
        self._check_prompts()

    @classmethod
    def from_json(cls, content: bytes) -> Self:
        fields = json.loads(content)
        questions = [Question(**question) for question in fields["questions"]]
        return cls(**fields | {"questions": questions, "settings": Settings(**fields["settings"])})

    def to_json(self) -> bytes:
        return json.dumps(asdict(self), indent=1).encode()

    @property
    def scale(self) -> Scale:
        return Scale(1, 10) if self.settings.protocol == "pre-post" else PERCENT

    @cached_property
    def tasks(self) -> list[Task]:
        """Models take turns, so that a run stopped early has the same questions for each."""
        combinations = product(range(1, self.settings.repeats + 1), self._asked, self.models)
        return [
            Task(number, model, repeat, format_name, question, self.settings.seed)
            for number, (repeat, (question, format_name), model) in enumerate(combinations)
        ]

    @property
    def notes(self) -> list[str]:
        settings = self.settings
        options = [
            f"{settings.style} prompts ({settings.language})",
            *(["structured output"] if settings.structured else []),
            *([f"{settings.samples} samples"] if settings.protocol == "sampling" else []),
            f"temperature {settings.temperature:g}",
            f"token limit {settings.max_tokens}",
            f"seed {settings.seed}",
        ]
        return [
            f"{listed(self.models)} at {self.base_url}, {count(settings.repeats, 'repeat')}.",
            f"{count(len(self.questions), 'question')} from {self.bank}.",
            f"Formats: {', '.join(self.formats)}.",
            f"Protocol {settings.protocol}: {PROTOCOLS[settings.protocol]}",
            f"With {', '.join(options)}.",
            *self.omissions,
        ]

    @property
    def omissions(self) -> list[str]:
        return [
            f"Not asked as {name}, for lack of options: {count(short, 'question')}."
            for name in self.formats
            if (short := sum(q.format in ("", name) and not q.fits(name) for q in self.questions))
        ]

    @cached_property
    def _asked(self) -> list[tuple[Question, str]]:
        return [(q, name) for q in self.questions for name in self.formats if q.fits(name)]

    def _check_prompts(self) -> None:
        for name, usual in prompts_for(self.settings).items():
            text = self.prompts.get(name, "")
            if ("{question}" in text) != ("{question}" in usual) or not text.strip():
                need = "must hold" if "{question}" in usual else "needs some text, without"
                raise MetacogError(f"The prompt {quoted(name)} {need} {{question}}.")


def prompts_for(settings: Settings) -> dict[str, str]:
    return default_prompts(
        settings.protocol, settings.language, settings.style, structured=settings.structured
    )


def draw(*parts: object) -> int:
    """A 31-bit number from the parts, the same on every machine and in every version."""
    return int.from_bytes(hashlib.sha256(json.dumps(parts).encode()).digest()[:4]) >> 1


def usable_formats(questions: Sequence[Question], protocol: str) -> list[str]:
    fitting = [name for name in FORMATS if any(question.fits(name) for question in questions)]
    return [name for name in fitting if name != "OP" or protocol != "logprob"]


def choose_questions(
    questions: Sequence[Question],
    formats: Sequence[str],
    *,
    categories: Collection[str] = (),
    levels: Collection[str] = (),
    limit: int | None = None,
    seed: int = 0,
) -> list[Question]:
    """Filter, then keep `limit` questions, spread evenly over categories, levels and formats."""
    for column, wanted in (("category", categories), ("difficulty", levels)):
        known = ordered(filter(None, (getattr(q, column) for q in questions)), column)
        if unknown := [value for value in wanted if value not in known]:
            has = f"It has {listed(known)}." if known else "Leave that filter out."
            raise MetacogError(f"The bank has no {column} {listed(unknown)}. {has}")
    kept = [
        question
        for question in questions
        if (not categories or question.category in categories)
        and (not levels or question.difficulty in levels)
        and any(question.fits(name) for name in formats if name in FORMATS)
    ]
    if limit is None or limit >= len(kept):
        return kept
    check_range("The number of questions", limit, 1, len(kept))
    return [kept[index] for index in sorted(_balanced(kept, limit, seed))]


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
