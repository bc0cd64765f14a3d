"""The user's choices of how to read a file, and the question that asks for one."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Literal, Self, get_args

from metacog_core.domain.errors import MetacogError
from metacog_core.domain.phrases import quoted
from metacog_core.domain.trials import LowestMeans, Scale

EVERY_SHEET = "*"
LAYOUTS = ("as-is", "rating-after", "rating-before")
MIXED_SCALES = ("rescale", "keep")
# The ways in which a key or an answer can name one of a question's options.
KEY_KINDS = {
    "text": "the options' texts",
    "letter": "the options' letters",
    "index0": "positions counted from 0",
    "index1": "positions counted from 1",
}
# The forms suggest these, and take any other that Python knows.
USUAL_ENCODINGS = (
    *("UTF-8", "UTF-16", "Windows-1252", "Windows-1250", "Windows-1251", "Mac-Roman"),
    *("Shift-JIS", "EUC-JP", "GB18030", "Big5", "EUC-KR"),
)
LOWEST_MEANS = get_args(LowestMeans)
# In `chance`, this stands for every trial whose condition is not named.
EVERY_TRIAL = "*"

PARSING = ("sheets", "encoding", "trials_at", "key", "key_is", "answers_are")

Setting = Literal[
    "sheets",
    "trials_at",
    "key",
    "key_is",
    "answers_are",
    "layout",
    "roles",
    "recode",
    "correct_if",
    "mixed_scales",
    "scale",
    "chance",
    "difficulty_order",
]


@dataclass(frozen=True)
class Choices:
    """Whatever is not chosen here is guessed. If a guess is not safe, the user is asked."""

    # A role given as None stays without a column.
    roles: Mapping[str, str | None] = field(default_factory=dict)
    scale: Scale | None = None
    chance: Mapping[str, float | None] = field(default_factory=dict)
    sheets: tuple[str, ...] = ()
    layout: str | None = None
    # For each role, old values and their replacements. "" stands for missing.
    recode: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    correct_if: str | None = None
    mixed_scales: str | None = None
    encoding: str | None = None
    # Where a JSON file holds its trials, as keys joined by dots.
    trials_at: str | None = None
    # The name of the file, among those given, that holds the right answers.
    key: str | None = None
    key_is: str | None = None
    answers_are: str | None = None
    # For a file, the replacements for a role that hold in its rows in place of those in `recode`.
    recode_by_file: Mapping[str, Mapping[str, Mapping[str, str]]] = field(default_factory=dict)
    lowest_means: LowestMeans | None = None
    # The levels of difficulty, from easy to hard.
    difficulty_order: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name, allowed in (
            ("layout", LAYOUTS),
            ("mixed_scales", MIXED_SCALES),
            ("key_is", KEY_KINDS),
            ("answers_are", KEY_KINDS),
            ("lowest_means", LOWEST_MEANS),
        ):
            if (value := getattr(self, name)) not in (None, *allowed):
                raise MetacogError(f"{name} cannot be {quoted(value)}. Use {', '.join(allowed)}.")
        try:
            "a".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise MetacogError(
                f"{quoted(str(self.encoding))} is not a known encoding. Use a name such as utf-8, "
                "utf-16, windows-1252, windows-1251, shift-jis or gb18030."
            ) from None

    def __or__(self, later: Self) -> Self:
        """These choices, overridden by those that `later` makes."""
        merged: dict[str, Any] = {}
        for name in (setting.name for setting in fields(self)):
            ours, theirs = getattr(self, name), getattr(later, name)
            merged[name] = {**ours, **theirs} if isinstance(ours, Mapping) else theirs or ours
        for role in self.recode.keys() & later.recode.keys():
            merged["recode"][role] = {**self.recode[role], **later.recode[role]}
        return type(self)(**merged)

    @property
    def parsing(self) -> Self:
        """Only the choices that are needed to turn the files into a table."""
        return type(self)(**{name: getattr(self, name) for name in PARSING})

    @property
    def recoded_roles(self) -> list[str]:
        recodings = (self.recode, *self.recode_by_file.values())
        return list(dict.fromkeys(role for own in recodings for role in own if own[role]))

    def stored(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value}

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> Self:
        from pydantic import TypeAdapter, ValidationError

        try:
            return TypeAdapter(cls).validate_python(stored)
        except ValidationError:
            raise MetacogError(
                "A dataset's stored choices are damaged, so its files must be read afresh.",
                command_hint="Add --fresh.",
            ) from None


class QuestionError(MetacogError):
    """Raised when a file can be read in two ways. The user's answer comes back in `Choices`.

    The Upload page shows the question, and a command names the option that answers it.
    """

    def __init__(
        self,
        doubt: str,
        how: str,
        setting: Setting,
        *,
        role: str = "",
        options: Mapping[str, str] | None = None,
        answers: Mapping[str, Choices] | None = None,
    ) -> None:
        super().__init__(doubt, command_hint=how)
        self.doubt, self.setting, self.role = doubt, setting, role
        # Each possible answer with its description. For `recode`, the keys are the open values.
        self.options = dict(options or {})
        # For answers that change several settings: each description with its choices.
        self.answers = dict(answers or {})
