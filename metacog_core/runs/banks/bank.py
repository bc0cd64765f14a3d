"""A bank of questions, and the formats in which a question can be asked."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from metacog_core.replies.picked_option import LETTERS

FORMATS = {"OP": "Open", "2C": "Two options", "4C": "Four options", "MC": "All its options"}
BUILT_IN_NAME = "the built-in, model-written bank"

_OPTIONS_SHOWN = {"OP": 0, "2C": 2, "4C": 4}


@dataclass(frozen=True)
class Translation:
    """A question in another language. Its distractors are in the order of the question's own."""

    text: str
    answer: str
    alternatives: Sequence[str] = ()
    distractors: Sequence[str] = ()
    context: str = ""


@dataclass(frozen=True)
class Question:
    """Plans and quizzes store these fields, so a new field needs a default."""

    id: str
    text: str
    answer: str
    alternatives: Sequence[str] = ()
    distractors: Sequence[str] = ()
    context: str = ""
    category: str = ""
    difficulty: str = ""
    # The one format that the question is written for, if the bank says so.
    format: str = ""
    # All of the options in the order in which they are shown. If empty, they are shuffled.
    fixed_order: Sequence[str] = ()
    # The distractor that is kept first when the options are cut down, if the bank names one.
    best_distractor: str = ""
    # Whether the question makes no sense without options, as in "Which of the following…".
    needs_options: bool = False
    # Whether an option refers to the others, as "All of the above" does.
    needs_all_options: bool = False
    # The code of the language that the question is written in, if the bank says so.
    language: str = ""
    translations: Mapping[str, Translation] = field(default_factory=dict, hash=False)

    def exists_in(self, language: str) -> bool:
        """A question whose bank names no language is asked as it is, whatever the prompt's."""
        return self.language in ("", language) or language in self.translations

    def translated(self, language: str) -> Self:
        """The question in this language, or as it is if it has no such translation."""
        if (other := self.translations.get(language)) is None:
            return self
        option = self.translated_options(language)
        return replace(
            self,
            **vars(other),
            fixed_order=[option[text] for text in self.fixed_order],
            best_distractor=option.get(self.best_distractor, ""),
            language=language,
            translations={},
        )

    def translated_options(self, language: str) -> dict[str, str]:
        """Each option's text in this language, by its own text."""
        other = self.translations.get(language, self)
        own = [self.answer, *self.distractors]
        return dict(zip(own, [other.answer, *other.distractors], strict=True))

    @property
    def fingerprint(self) -> str:
        """The same in every run and file that has this question with this key."""
        return hashlib.sha256(
            json.dumps([self.context, self.text, self.answer]).encode()
        ).hexdigest()

    def options_in(self, format_name: str) -> int:
        """The number of options that are shown in this format."""
        return _OPTIONS_SHOWN.get(format_name, len(self.distractors) + 1)

    def chance(self, format_name: str) -> float:
        """The chance of guessing right. Yes or no is a choice of two even if it is asked open."""
        if shown := self.options_in(format_name):
            return 1 / shown
        options = {text.casefold().rstrip(".") for text in (self.answer, *self.distractors)}
        return 0.5 if options in ({"true", "false"}, {"yes", "no"}) else 0.0

    def fits(self, format_name: str) -> bool:
        return self.format in ("", format_name) and not self.obstacle(format_name)

    def obstacle(self, format_name: str) -> str:
        """Why the question cannot be asked in this format, or "" if it can."""
        own, shown = len(self.distractors) + 1, self.options_in(format_name)
        if shown > own or shown == 1:
            return "for lack of options"
        if shown > len(LETTERS):
            return "for having more options than there are letters"
        if self.needs_all_options and shown < own:
            return "because an option refers to the others"
        if self.needs_options and not shown:
            return "because the question makes no sense without its options"
        return ""


@dataclass(frozen=True)
class Bank:
    name: str
    questions: Sequence[Question]
    notes: Sequence[str] = ()
