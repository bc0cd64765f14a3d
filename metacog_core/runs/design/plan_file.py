"""Reading a plan from a file, which may have been edited, or written by someone else."""

import json
from dataclasses import fields, replace

from pydantic import TypeAdapter, ValidationError

from metacog_core.domain.errors import MetacogError
from metacog_core.domain.phrases import listed, quoted
from metacog_core.domain.trials import SourceFile
from metacog_core.runs.client.endpoints import checked_url
from metacog_core.runs.client.messages import check_extra_body
from metacog_core.runs.plan import Plan
from metacog_core.runs.settings import Settings

_MOST_MEGABYTES = 200


def read_plan(file: SourceFile) -> Plan:
    """No message repeats a value, in case someone has put a key there."""
    if file.size > _MOST_MEGABYTES * 1_000_000:
        raise _refusal(file, f"it is larger than {_MOST_MEGABYTES} MB")
    try:
        given = json.loads(file.read())
        plan = TypeAdapter(Plan).validate_python(given)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "its top"
        raise _refusal(file, f"at {quoted(place)}, {first['msg'].lower()}") from None
    except (ValueError, RecursionError):
        raise _refusal(file, "it is not valid JSON") from None
    for kind, names in ((Plan, given), (Settings, given["settings"])):
        if unknown := set(names) - {field.name for field in fields(kind)}:
            raise _refusal(file, f"this version knows no {listed(sorted(unknown))}")
    for settings in plan.arms.values():
        check_extra_body(settings.extra_body)
    setups = {
        model: replace(setup, base_url=setup.base_url and checked_url(setup.base_url))
        for model, setup in plan.setups.items()
    }
    return replace(plan, base_url=checked_url(plan.base_url), setups=setups)


def _refusal(file: SourceFile, cause: str) -> MetacogError:
    return MetacogError(
        f"{quoted(file.name)} is not a run's plan: {cause}. Use a plan as it was saved from a run."
    )
