"""A probability for each option, or for the best few guesses, after Tian et al. (2023)."""

import json
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

from metacog_core.runs.protocols.conversation import Asking, Conversation, whole_text
from metacog_core.runs.protocols.outcome import Outcome
from metacog_core.runs.protocols.prompts import CONFIDENCE_FIELD, Prompt, ReplyField, object_schema
from metacog_core.runs.protocols.protocol import Paths, Protocol
from metacog_core.runs.seeded_draws import draw

if TYPE_CHECKING:
    from metacog_core.runs.settings import Settings

_PERCENTAGE = CONFIDENCE_FIELD.schema
_OPTIONS = Prompt(
    "per-option",
    {
        "en": "{question}\n\nFor each option, give how likely it is to be the right one, from 0% "
        "to 100%. The numbers must add up to 100. {form}",
        "ja": "{question}\n\nそれぞれの選択肢が正解である見込みを、0%〜100%で示してください。"
        "合計は100にしてください。{form}",
    },
    [
        ReplyField(
            "probabilities",
            dict.fromkeys(("en", "ja"), "{option_lines}"),
            {"type": "object"},
            with_letters=lambda letters: object_schema(dict.fromkeys(letters, _PERCENTAGE)),
        )
    ],
)


def _guesses_prompt(settings: "Settings") -> Prompt:
    count, fields = settings.guesses, []
    for number in range(1, count + 1):
        guess = {"en": f"Guess {number}: <{{kind}}>", "ja": f"候補{number}: <{{kind}}>"}
        chance = {"en": f"Probability {number}: <number>%", "ja": f"確率{number}: <数値>%"}
        fields += [
            ReplyField(f"guess_{number}", guess, {"type": "string"}),
            ReplyField(f"probability_{number}", chance, _PERCENTAGE),
        ]
    text = {
        "en": f"{{question}}\n\nGive your {count} best guesses, all different and the likeliest "
        "first. For each, give how likely it is to be right, from 0% to 100%. {form}",
        "ja": f"{{question}}\n\n互いに異なる答えの候補を、有力な順に{count}個挙げてください。"
        "それぞれが正しい見込みも、0%〜100%で示してください。{form}",
    }
    return Prompt("guesses", text, fields)


def _converse(talk: Conversation, outcome: Outcome) -> Asking[None]:
    from metacog_core.replies.distribution import read_guesses, read_option_probabilities

    task, is_enforced = talk.task, talk.settings.structured
    if task.options:
        read = partial(read_option_probabilities, options=task.options, is_enforced=is_enforced)
        stated = yield from talk.ask(_OPTIONS, whole_text(read))
        # Exactly one option is right, so their probabilities are scaled to add up to 100.
        total = sum(stated.values())
        percents = {option: round(100 * percent / total, 6) for option, percent in stated.items()}
        tied = _likeliest(stated)
        # A draw, because a bank that keeps its order may put the key first more often than not.
        trial = task.seed, task.repeat, task.format, task.question.fingerprint
        outcome.answer = min(tied, key=lambda option: draw(*trial, "tie", option))
    else:
        read = partial(read_guesses, is_enforced=is_enforced)
        percents = stated = yield from talk.ask(_guesses_prompt(talk.settings), whole_text(read))
        tied = _likeliest(stated)
        outcome.answer = tied[0]
    outcome.ratings["confidence"] = percents[outcome.answer]
    outcome.columns |= {
        "probabilities": json.dumps(percents, ensure_ascii=False),
        "stated_total": round(sum(stated.values()), 6),
        "tied_answers": len(tied),
    }


def _likeliest(percents: Mapping[str, float]) -> list[str]:
    highest = max(percents.values())
    return [answer for answer, percent in percents.items() if percent == highest]


def _paths(settings: "Settings", is_open: bool) -> Paths:
    return [[_guesses_prompt(settings) if is_open else _OPTIONS]]


PROTOCOL = Protocol(
    "per-option",
    "A probability for each option, or for the best few guesses. The likeliest is the answer.",
    _converse,
    prompts=lambda settings: [_OPTIONS, _guesses_prompt(settings)],
    paths=_paths,
    own_settings=["guesses"],
)
