"""The options of `metacog run` that name the models, and give each its server, key and price."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import click

from metacog_core.cli.options import split, together
from metacog_core.domain.errors import MetacogError
from metacog_core.domain.phrases import listed, quoted
from metacog_core.runs.client.endpoints import Endpoint, own_key, url_for
from metacog_core.runs.design.crossing import FACTORS
from metacog_core.runs.design.model_setup import OWN_SETTINGS, ModelSetup
from metacog_core.runs.settings import NUMBERS, Settings, parse_extra_body
from metacog_core.runs.spending.prices import Price

if TYPE_CHECKING:
    from metacog_core.runs.plan import Plan

_OWN = ("base_url", "key_env", "model", "price", *OWN_SETTINGS)
_OWN_FLAGS = ", ".join(name.replace("_", "-") for name in _OWN)

model_options = together(
    click.option("--model", multiple=True, help="The model's name. Repeatable, or with commas."),
    click.option("--base-url", help="A server's URL, or a preset's name.  [default: OpenAI]"),
    click.option(
        "--key-env", metavar="VARIABLE", help="Send the key in this environment variable."
    ),
    click.option(
        "--for",
        "own",
        type=(str, str),
        multiple=True,
        metavar="MODEL OPTION=VALUE",
        help=f"Give one model its own value of one of these: {_OWN_FLAGS}. Repeatable.",
    ),
    click.option(
        "--price",
        metavar="IN,OUT",
        help="The price of a million tokens in and out.  [default: as the server lists it]",
    ),
    click.option("--budget", type=float, help="Stop before the run has cost more than this."),
)


@dataclass
class OwnOptions:
    """What --for gives, by the option and then by the model."""

    given: dict[str, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))

    @classmethod
    def read(cls, pairs: Sequence[tuple[str, str]], models: Sequence[str]) -> "OwnOptions":
        """No message repeats a value, in case it is a key."""
        own = cls()
        for model, text in pairs:
            flag, equals, value = text.partition("=")
            name = flag.removeprefix("--").replace("-", "_")
            if not equals or name not in _OWN:
                raise MetacogError(
                    f"--for takes a model and then OPTION=VALUE, with one of {_OWN_FLAGS}. Write "
                    "it like --for gpt-4o base-url=OpenAI."
                )
            if model not in models:
                raise MetacogError(
                    f"--for names {quoted(model)}, which is not among the models: {listed(models)}."
                )
            own.given[name][model] = value.strip()
        return own

    @property
    def urls(self) -> dict[str, str]:
        return {model: url_for(address) for model, address in self.given["base_url"].items()}

    def prices(self, shared: str | None, models: Sequence[str]) -> dict[str, Price]:
        texts = (dict.fromkeys(models, shared) if shared else {}) | self.given["price"]
        return {model: Price.parse(text) for model, text in texts.items()}

    def setups(self, earlier: Mapping[str, ModelSetup]) -> dict[str, ModelSetup]:
        setups = defaultdict(ModelSetup, earlier)
        for model, url in self.urls.items():
            setups[model] = replace(setups[model], base_url=url)
        for model, name in self.given["model"].items():
            setups[model] = replace(setups[model], served_name=name)
        for name in OWN_SETTINGS:
            for model, text in self.given[name].items():
                settings = {**setups[model].settings, name: _setting(name, text)}
                setups[model] = replace(setups[model], settings=settings)
        return dict(setups)


def models_named(texts: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(model for text in texts for model in split(text)))


def keys_for(plan: "Plan", options: Mapping[str, Any]) -> dict[str, str]:
    """A key goes only to the server that it was given for, and a preset's only to its address."""
    from metacog_core.runs.key_check import refuse_keys_in

    variables = OwnOptions.read(options["own"], plan.models).given["key_env"]
    if shared := options["key_env"]:
        at_the_server = [model for model in plan.models if plan.url_of(model) == plan.base_url]
        if not at_the_server:
            raise MetacogError(
                "Each model has a server of its own, so --key-env belongs to none. Give it as "
                "--for MODEL key-env=VARIABLE."
            )
        variables = dict.fromkeys(at_the_server, shared) | variables
    if not all(os.environ.get(variable) for variable in variables.values()):
        # The name is not repeated, in case the key itself was given in its place.
        raise MetacogError("The variable named by --key-env is not set. Export the key in it.")
    keys = {model: own_key(plan.url_of(model)) for model in plan.models}
    keys |= {model: os.environ[variable].strip() for model, variable in variables.items()}
    refuse_keys_in(plan, keys.values())
    return {model: Endpoint(plan.url_of(model), key).key for model, key in keys.items()}


def _setting(name: str, text: str) -> Any:
    if name == "extra_body":
        return parse_extra_body(text)
    if name not in NUMBERS:
        return FACTORS[name].value(text) if name in FACTORS else text
    try:
        return type(getattr(Settings, name))(text)
    except ValueError:
        raise MetacogError(
            f"A model's own “{NUMBERS[name].label}” must be one number, such as "
            f"{getattr(Settings, name)}."
        ) from None
