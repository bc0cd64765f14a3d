"""The records in a run's journal. Their kinds and fields are a stored format."""

import time
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Annotated, Any, Literal
from weakref import WeakKeyDictionary

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from metacog_core.runs.client.messages import Reply, Request
from metacog_core.runs.plan import Plan
from metacog_core.runs.protocols.outcome import Outcome
from metacog_core.runs.spending.prices import Price, guess_tokens_sent
from metacog_core.store.journal import Journal, Record


class Replied(BaseModel):
    kind: Literal["reply"]
    trial: int
    step: str
    prompt: str
    reply: Reply
    # The length of the request, for a server that gives no count of its tokens.
    guessed_tokens_sent: int = 0


class Finished(BaseModel):
    kind: Literal["outcome"]
    trial: int
    outcome: Outcome


class Fixed(BaseModel):
    kind: Literal["fix"]
    trial: int
    # None takes the fix back.
    outcome: Outcome | None


class Reread(BaseModel):
    kind: Literal["reread"]
    time: float
    outcomes: dict[int, Outcome]


class Refused(BaseModel):
    kind: Literal["refused"]
    model: str
    parameter: str


class LimitRaised(BaseModel):
    kind: Literal["token limit"]
    model: str
    limit: int


class Changed(BaseModel):
    """All that one resume changed. It is one record, so a crash cannot apply half of it."""

    kind: Literal["change"] = "change"
    # The sentence for the dataset's notes.
    note: str
    # None leaves a setting as it was.
    base_url: str | None = None
    max_tokens: int | None = None
    timeout: float | None = None
    dropped_models: list[str] | None = None
    # For each trial that is asked again, the steps whose replies are kept.
    retries: dict[int, list[str]] = {}
    # These two go by the model.
    urls: dict[str, str] = {}
    prices: dict[str, Price] = {}
    budget: float | None = None

    def applied_to(self, plan: Plan) -> Plan:
        """A new token limit or timeout holds for all models, also those that had their own."""
        given: dict[str, Any] = {"max_tokens": self.max_tokens, "timeout": self.timeout}
        shared = {name: value for name, value in given.items() if value is not None}
        setups = {}
        for model in {**plan.setups, **self.urls}:
            setup = plan.setup_of(model)
            own = {name: value for name, value in setup.settings.items() if name not in shared}
            url = self.urls.get(model, setup.base_url)
            setups[model] = replace(setup, base_url=url, settings=own)
        return replace(
            plan,
            base_url=self.base_url or plan.base_url,
            settings=replace(plan.settings, **shared),
            setups=setups,
            prices={**plan.prices, **self.prices},
            budget=plan.budget if self.budget is None else self.budget,
        )


class Event(BaseModel):
    kind: Literal["start", "wait", "end"]
    time: float
    message: str = ""


RunRecord = Replied | Finished | Fixed | Reread | Refused | LimitRaised | Changed | Event
_ANY_RECORD: TypeAdapter[RunRecord] = TypeAdapter(Annotated[RunRecord, Field(discriminator="kind")])


# A running card reads the journal every second, so each record is validated only once.
_VALIDATED: WeakKeyDictionary[Journal, list[tuple[Record, RunRecord | None]]] = WeakKeyDictionary()


def read_records(journal: Journal) -> list[RunRecord]:
    raw, known = journal.read(), _VALIDATED.get(journal, [])
    if known and (len(known) > len(raw) or known[-1][0] is not raw[len(known) - 1]):
        known = []
    known = _VALIDATED[journal] = known + [(new, _validated(new)) for new in raw[len(known) :]]
    return [record for _, record in known if record is not None]


def _validated(record: Record) -> RunRecord | None:
    """A damaged record counts as never written, like a line torn by a crash."""
    try:
        return _ANY_RECORD.validate_python(record)
    except ValidationError:
        return None


class Recorder:
    """The only writer of a run's journal."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def reply(self, trial: int, request: Request, reply: Reply) -> None:
        prompt = request.messages[-1]["content"]
        guess = {"guessed_tokens_sent": guess_tokens_sent(request)}
        self._add(
            "reply",
            trial=trial,
            step=request.step,
            prompt=prompt,
            reply=asdict(reply),
            **(guess if reply.prompt_tokens is None else {}),
        )

    def outcome(self, trial: int, outcome: Outcome) -> None:
        self._add("outcome", trial=trial, outcome=asdict(outcome))

    def fix(self, trial: int, outcome: Outcome | None) -> None:
        self._add("fix", trial=trial, outcome=outcome and asdict(outcome))

    def reread(self, outcomes: Mapping[int, Outcome]) -> None:
        self._add("reread", outcomes={trial: asdict(new) for trial, new in outcomes.items()})

    def change(self, change: Changed) -> None:
        self._add(**change.model_dump())

    def token_limit(self, model: str, limit: int) -> None:
        self._add("token limit", model=model, limit=limit)

    def refused(self, model: str, parameter: str) -> None:
        self._add("refused", model=model, parameter=parameter)

    def start(self) -> None:
        self._add("start")

    def wait(self, cause: str, seconds: float) -> None:
        self._add("wait", message=f"Trying again after {seconds:.0f} s: {cause}.")

    def end(self, message: str) -> None:
        self._add("end", message=message)

    def _add(self, kind: str, **fields: object) -> None:
        self._journal.append({"kind": kind, "time": time.time(), **fields})
