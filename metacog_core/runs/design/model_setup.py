"""What one model of a run has of its own, in place of the run's server and settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from metacog_core.domain.errors import MetacogError
from metacog_core.domain.phrases import quoted
from metacog_core.runs.settings import Settings

OWN_SETTINGS = (
    "temperature",
    "reasoning_effort",
    "max_tokens",
    "concurrency",
    "timeout",
    "system",
    "extra_body",
)


@dataclass(frozen=True)
class ModelSetup:
    base_url: str = ""
    # The name that the server knows, so that one model can take part twice, as two agents.
    served_name: str = ""
    settings: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name, value in self.settings.items():
            if name not in OWN_SETTINGS:
                raise MetacogError(
                    f"A model cannot have its own {quoted(name)}. It can have its own "
                    f"{', '.join(OWN_SETTINGS)}."
                )
            usual = type(getattr(Settings(), name))
            if not isinstance(value, int | float if usual is float else usual):
                raise MetacogError(f"A model's own {name} cannot be {quoted(str(value))}.")

    def applied_to(self, settings: Settings) -> Settings:
        return replace(settings, **self.settings) if self.settings else settings
