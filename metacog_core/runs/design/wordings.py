"""The texts of a run's prompts, which may differ between its combinations of settings.

A prompt that differs has one text for each level, under a key such as "single@ja".
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations as subsets

from metacog_core.domain.errors import MetacogError
from metacog_core.domain.phrases import joined, quoted
from metacog_core.runs.design.crossing import Crossed, combinations, level_of
from metacog_core.runs.protocols import PROTOCOLS
from metacog_core.runs.protocols.prompts import REMINDER
from metacog_core.runs.settings import Settings

# The variant that a single edited one is compared with.
UNEDITED = "standard"
# By a variant's name, the prompts that it words in its own way.
Variants = Mapping[str, Mapping[str, str]]

_AT = "@"
_CHANGE_THE_TEXT = ("protocol", "style", "language")
_PLACEHOLDERS = ("{question}", "{penalty}")


def prompts_for(settings: Settings, crossed: Crossed | None = None) -> dict[str, str]:
    """The usual prompts in the order in which they are sent, then the reminder for a second try."""
    varying = {name: levels for name, levels in (crossed or {}).items() if name in _CHANGE_THE_TEXT}
    uses: dict[str, list[tuple[Settings, str]]] = defaultdict(list)
    for own in combinations(settings, varying):
        for prompt in (*PROTOCOLS[own.protocol].prompts(own), REMINDER):
            uses[prompt.name].append((own, prompt.default_text(own.for_prompts)))
    prompts: dict[str, str] = {}
    for name in sorted(uses, key=lambda name: name == REMINDER.name):
        prompts |= _by_level(name, uses[name], list(varying))
    return prompts


def _by_level(
    name: str, uses: Sequence[tuple[Settings, str]], varying: Sequence[str]
) -> dict[str, str]:
    """Keys name the fewest settings that decide the text. Each language always has its own."""
    for size in range(len(varying) + 1):
        for factors in subsets(varying, size):
            keyed = [
                (_AT.join([name, *(level_of(own, factor) for factor in factors)]), text)
                for own, text in uses
            ]
            is_decided = len(dict(keyed)) == len(set(keyed))
            if is_decided and ("language" in factors) == ("language" in varying):
                return dict(keyed)
    raise AssertionError("All the settings together decide the text.")


def prompts_of(settings: Settings, prompts: Mapping[str, str]) -> dict[str, str]:
    """The texts that one combination uses, by the prompts' own names."""
    levels = {level_of(settings, name) for name in _CHANGE_THE_TEXT}
    used = [prompt.name for prompt in (*PROTOCOLS[settings.protocol].prompts(settings), REMINDER)]
    texts = {}
    for key, text in prompts.items():
        name, *own = key.split(_AT)
        if name in used and levels.issuperset(own):
            texts[name] = text
    return texts


def prompt_title(key: str) -> str:
    name, *levels = key.split(_AT)
    return f"{name} ({', '.join(levels)})" if levels else name


def edited(prompts: Mapping[str, str], edits: Mapping[str, str]) -> dict[str, str]:
    for key in edits:
        if key in prompts:
            continue
        if by_level := [other for other in prompts if other.startswith(key + _AT)]:
            raise MetacogError(
                f"The prompt {quoted(key)} differs between the settings that vary, so one text "
                f"cannot replace it. Edit {joined(by_level)}."
            )
        raise MetacogError(f"There is no prompt {quoted(key)}. This run has {', '.join(prompts)}.")
    return {**prompts, **edits}


def with_a_comparison(variants: Variants) -> dict[str, Mapping[str, str]]:
    """One variant on its own is compared with the prompts as they stand."""
    return {UNEDITED: {}, **variants} if len(variants) == 1 else dict(variants)


def check_prompts(usual: Mapping[str, str], prompts: Mapping[str, str], variants: Variants) -> None:
    wordings = {name: edited(prompts, edits) for name, edits in variants.items()}
    for texts in (prompts, *wordings.values()):
        for key, usual_text in usual.items():
            _check_text(key, texts.get(key, ""), usual_text)
    for first, second in subsets(wordings, 2):
        if wordings[first] == wordings[second]:
            raise MetacogError(
                f"The variants {quoted(first)} and {quoted(second)} have the same prompts. Edit a "
                "prompt in one of them."
            )


def _check_text(key: str, text: str, usual: str) -> None:
    for placeholder in _PLACEHOLDERS:
        if (placeholder in text) != (placeholder in usual) or not text.strip():
            need = "must hold" if placeholder in usual else "needs some text, without"
            raise MetacogError(f"The prompt {quoted(key)} {need} {placeholder}.")
