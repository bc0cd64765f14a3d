"""What a quiz asks, and in which order each person gets it. Quizzes store these fields."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from metacog_core.domain.bets import checked_penalties, penalties_text
from metacog_core.domain.errors import MetacogError, check_range
from metacog_core.domain.phrases import count
from metacog_core.runs.banks.bank import Question
from metacog_core.runs.banks.choosing import omissions, require_formats
from metacog_core.runs.banks.languages import language_name
from metacog_core.runs.plan import Task
from metacog_core.runs.seeded_draws import draw

# Open questions come first, so that no options seen earlier give an open answer away.
_ORDER = ("OP", "MC", "4C", "2C")


@dataclass(frozen=True)
class QuizPlan:
    bank: str
    questions: Sequence[Question]
    formats: Sequence[str]
    agent: str = "Human"
    # Whether a person gets each question in every format, or in one that varies between people.
    every_format: bool = False
    # The datasets that a person sees themselves beside.
    beside: Sequence[str] = ()
    seed: int = 0
    # How the bank was read, and which of its questions were left out.
    bank_notes: Sequence[str] = ()
    # The IDs of the stored datasets in `beside`, by their names then. They outlast a rename.
    beside_ids: Mapping[str, str] = field(default_factory=dict)
    # Whether unfinished attempts count until the host says otherwise. Older plans lack this, and
    # in their quizzes they do.
    includes_unfinished: bool | None = None
    # Those of the betting game, from the cheapest. Without any, people only state a confidence.
    penalties: Sequence[float] = ()
    # The language in which the questions are asked, if the bank has translations.
    language: str = ""

    def __post_init__(self) -> None:
        require_formats(self.formats)
        if not self.agent.strip():
            raise MetacogError("Name the people who take the quiz, for example Students.")
        if self.penalties:
            object.__setattr__(self, "penalties", checked_penalties(self.penalties))
        check_range("The number of questions in a quiz", len(self.tasks("")), 1, 2000)

    def tasks(self, participant: str) -> list[Task]:
        """A person's trials, in an order of their own, with the distractors that a run has."""
        own, asked = draw(participant), []
        for position, question in enumerate(self.questions):
            fitting = [name for name in _ORDER if name in self.formats and question.fits(name)]
            if fitting and not self.every_format:
                fitting = [fitting[(own + position) % len(fitting)]]
            asked += [(_ORDER.index(name), draw(own, position), position) for name in fitting]
        tasks = []
        for number, (step, _, position) in enumerate(sorted(asked)):
            in_bank = self.questions[position]
            question = in_bank.translated(self.language)
            tasks.append(
                Task(number, self.agent, own, _ORDER[step], question, self.seed, in_bank=in_bank)
            )
        return tasks

    @property
    def notes(self) -> list[str]:
        each = "every format" if self.every_format else "one format, which varies between people"
        stakes = penalties_text(self.penalties)
        game = (
            f"Betting game with the penalties {stakes}. A trial's confidence is the one that its "
            "bets imply. The stated one was asked for after them."
        )
        return [
            f"{count(len(self.questions), 'question')} from {self.bank}, each asked in {each}.",
            f"Formats: {', '.join(self.formats)}. Confidence is chosen in steps of 10%.",
            *[f"Asked in {language_name(self.language)}."] * bool(self.language),
            *[game] * bool(self.penalties),
            *self.bank_notes,
            *omissions(self.questions, self.formats),
        ]
