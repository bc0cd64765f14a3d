"""A run's plan is stored and shared, so a plan that holds an API key is refused."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping

from metacog_core.domain.errors import MetacogError
from metacog_core.runs.client.endpoints import Secrets, presets
from metacog_core.runs.plan import Plan

# Shorter keys are placeholders such as "lm-studio", which an address or a prompt may well hold.
_SHORTEST_KEY = 12
_NAME_OF_A_SECRET = re.compile(
    r"^(key|token|auth|cookie)$|(api|access|auth|bearer|session|subscription|private|hf)(key|token)"
    r"|authorization|password|secret|credential"
)
# The prefixes that the large services give their keys.
_SHAPE_OF_A_KEY = re.compile(
    r"(?<![A-Za-z0-9])(sk-|gsk_|hf_|xai-|tgp_|AIza|Bearer )(?=[\w.-]{0,40}\d)[\w.-]{20}"
)


def refuse_keys_in(plan: Plan, given: Iterable[str], secrets: Secrets = os.environ.get) -> None:
    """No message repeats the text at fault."""
    variables = filter(None, (preset.key_variable for preset in presets(secrets).values()))
    keys = [*given, *((secrets(variable) or "").strip() for variable in variables)]
    all_settings = [plan.settings, *plan.arms.values()]
    extra_bodies = [settings.extra_body for settings in all_settings]
    served_names = [setup.served_name for setup in plan.setups.values()]
    places = {
        "server's URL": " ".join([plan.base_url, *map(plan.url_of, plan.models)]),
        "model's name": " ".join([*plan.models, *served_names]),
        "reasoning effort": " ".join(settings.reasoning_effort for settings in all_settings),
        "system prompt": " ".join(settings.system for settings in all_settings),
        "text of a prompt": " ".join(
            text for prompts in (plan.prompts, *plan.variants.values()) for text in prompts.values()
        ),
        "name of a variant": " ".join(plan.variants),
        "JSON of extra request fields": json.dumps(extra_bodies),
    }
    for place, text in places.items():
        holds_a_known_key = any(len(known) >= _SHORTEST_KEY and known in text for known in keys)
        if holds_a_known_key or _SHAPE_OF_A_KEY.search(text):
            raise _refusal(f"The {place} seems to hold an API key")
    for name in _names_of_texts(extra_bodies):
        if _NAME_OF_A_SECRET.search(re.sub(r"[\W_]", "", name.casefold())):
            raise _refusal("An extra request field is named like a key or a password")


def _names_of_texts(value: object, name: str = "") -> Iterator[str]:
    if isinstance(value, Mapping):
        for own_name, inner in value.items():
            yield from _names_of_texts(inner, own_name)
    elif isinstance(value, list):
        for inner in value:
            yield from _names_of_texts(inner, name)
    elif isinstance(value, str):
        yield name


def _refusal(cause: str) -> MetacogError:
    return MetacogError(
        f"{cause}, and would be stored with the run. Take it out, and give the key in the form's "
        "API key field or with --key-env."
    )
