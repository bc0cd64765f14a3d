"""The settings that can take several values in one run, and the combinations that they make."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any

from metacog_core.domain.errors import MetacogError, check_range
from metacog_core.domain.phrases import listed, quoted
from metacog_core.runs.banks.languages import language_code
from metacog_core.runs.protocols import PROTOCOLS
from metacog_core.runs.settings import CONTEXTS, STYLES, Settings

MOST_COMBINATIONS = 200
# The level of reasoning effort at which none is sent.
OWN_EFFORT = "default"
# For each setting that varies, its levels as they stand in the trials' column.
Crossed = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Factor:
    """A field of `Settings` that can vary. Its column has the name of the field."""

    label: str
    choices: Sequence[str] = ()
    # Turns a level into the field's value, and back.
    value: Callable[[str], Any] = str
    level: Callable[[Any], str] = str


FACTORS = {
    "protocol": Factor("protocol", list(PROTOCOLS)),
    "style": Factor("style", STYLES),
    "language": Factor("language", value=partial(language_code, with_region=True)),
    "variant": Factor("prompt variant"),
    "context": Factor("context", CONTEXTS),
    "temperature": Factor("temperature", value=float, level="{:g}".format),
    "reasoning_effort": Factor(
        "reasoning effort",
        value=lambda level: "" if level == OWN_EFFORT else level,
        level=lambda effort: effort or OWN_EFFORT,
    ),
}


def level_of(settings: Settings, name: str) -> str:
    return FACTORS[name].level(getattr(settings, name))


def levels_in(settings: Settings, crossed: Crossed, name: str) -> Sequence[str]:
    """The levels of a setting in a run, whether or not it varies."""
    return crossed.get(name) or [level_of(settings, name)]


def cross(values: Mapping[str, Any]) -> tuple[Settings, dict[str, list[str]]]:
    """The shared settings and those that vary. In `values`, each factor has a list of levels."""
    levels = {name: checked_levels(name, values[name]) for name in FACTORS if name in values}
    shared = {name: FACTORS[name].value(own[0]) for name, own in levels.items()}
    if values.get("structured") and "protocol" in levels:
        can_read_json = [name for name in levels["protocol"] if PROTOCOLS[name].allows_structured]
        shared["protocol"] = (can_read_json or levels["protocol"])[0]
    crossed = {name: own for name, own in levels.items() if len(own) > 1}
    settings = Settings(**{**values, **shared})
    combinations(settings, crossed)
    return settings, crossed


def checked_levels(name: str, given: Iterable[str]) -> list[str]:
    factor, levels = FACTORS[name], []
    for text in given:
        if factor.choices and text not in factor.choices:
            raise MetacogError(
                f"There is no {factor.label} {quoted(text)}. Choose from {listed(factor.choices)}."
            )
        try:
            levels.append(factor.level(factor.value(text)))
        except ValueError:
            raise MetacogError(
                f"The {factor.label} cannot be {quoted(text)}. Give a number, such as 0.7."
            ) from None
    if not levels:
        raise MetacogError(f"No {factor.label} is chosen. Choose one or more.")
    return list(dict.fromkeys(levels))


def combinations(settings: Settings, crossed: Crossed) -> list[Settings]:
    """The settings of each combination. Their order numbers the trials, so it must not change."""
    for name, levels in crossed.items():
        if name not in FACTORS or checked_levels(name, levels) != list(levels):
            raise MetacogError(f"The setting {quoted(name)} cannot vary over {listed(levels)}.")
    number = math.prod(map(len, crossed.values()))
    check_range("The number of combinations of settings", number, 1, MOST_COMBINATIONS)
    return [
        _with_levels(settings, dict(zip(crossed, levels, strict=True)))
        for levels in product(*crossed.values())
    ]


def _with_levels(settings: Settings, levels: Mapping[str, str]) -> Settings:
    values = {name: FACTORS[name].value(level) for name, level in levels.items()}
    protocol = PROTOCOLS[values.get("protocol", settings.protocol)]
    return replace(
        settings, **values, structured=settings.structured and protocol.allows_structured
    )
