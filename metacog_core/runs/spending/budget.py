"""Hands a run's trials to its workers, for as long as the budget can pay for them."""

import threading
from collections import defaultdict, deque
from collections.abc import Sequence

from metacog_core.runs.history import History
from metacog_core.runs.plan import Plan, Task
from metacog_core.runs.seeded_draws import draw
from metacog_core.runs.spending.estimate import guess_trial
from metacog_core.runs.spending.prices import Tokens, money, total_cost

# A trial is expected to cost as much as the dearest of this many before it.
_TRIALS_REMEMBERED = 20
_WATCH_SECONDS = 0.2
# Sums of prices are not exact, and a budget that just covers a round should pay for it.
_ROUNDING = 1 + 1e-9


class BudgetSpentError(Exception):
    """Replies cost more than was expected, so a round cannot be finished."""


def spent(plan: Plan, history: History) -> float:
    """The cost of every reply so far, at the plan's prices."""
    tokens = ((plan.tasks[number].model, own) for number, own in history.tokens.items())
    return total_cost(tokens, plan.prices)


class TaskQueue:
    """Safe to share between threads.

    Under a budget, a round starts only if all of it is expected to fit beside the trials that are
    under way. So the run ends with the same questions for each model and setting.
    """

    def __init__(
        self, plan: Plan, tasks: Sequence[Task], history: History, stop: threading.Event
    ) -> None:
        # Why the budget ended the run, if it did.
        self.ending = ""
        self._plan, self._stop, self._changed = plan, stop, threading.Condition()
        self._ready = deque(tasks if plan.budget is None else ())
        self._rounds = deque([] if plan.budget is None else _rounds(tasks))
        self._spent = spent(plan, history)
        # For each trial that is under way, what it is expected to cost and what it has cost.
        self._expected: dict[int, float] = {}
        self._paid: dict[int, float] = defaultdict(float)
        self._recent: dict[tuple[str, int], deque[float]] = defaultdict(
            lambda: deque(maxlen=_TRIALS_REMEMBERED)
        )
        for number in history.outcomes if plan.budget is not None else ():
            task = plan.tasks[number]
            self._recent[task.arm].append(self._cost(task, history.tokens[number]))

    def take(self) -> Task | None:
        with self._changed:
            while not self._ready and self._rounds and not self.ending and not self._stop.is_set():
                self._start_a_round()
            return self._ready.popleft() if self._ready and not self._stop.is_set() else None

    def check_before_request(self) -> None:
        with self._changed:
            if self._plan.budget is not None and self._spent >= self._plan.budget * _ROUNDING:
                self.ending = f"{self._state()}, since replies cost more than those before them."
                raise BudgetSpentError

    def pay(self, task: Task, tokens: Tokens) -> None:
        if self._plan.budget is not None:
            with self._changed:
                self._spent += (cost := self._cost(task, tokens))
                self._paid[task.number] += cost

    def finish(self, task: Task) -> None:
        with self._changed:
            if self._expected.pop(task.number, None) is not None:
                self._recent[task.arm].append(self._paid.pop(task.number, 0))
                self._changed.notify_all()

    def _start_a_round(self) -> None:
        """Or else wait for the trials under way, whose real cost may leave room for it."""
        tasks = self._rounds[0]
        expected = {task.number: self._expect(task) for task in tasks}
        owed = sum(max(cost - self._paid[number], 0) for number, cost in self._expected.items())
        needed = sum(expected.values())
        fits = self._spent + owed + needed <= (self._plan.budget or 0) * _ROUNDING
        is_measured = all(self._recent[task.arm] for task in tasks)
        if fits and (is_measured or not self._expected):
            self._ready += self._rounds.popleft()
            self._expected |= expected
        elif self._expected:
            self._changed.wait(_WATCH_SECONDS)
        else:
            self.ending = f"{self._state()}, and the next question needs about {money(needed)}."

    def _expect(self, task: Task) -> float:
        guessed = guess_trial(self._plan, task)
        if not (recent := self._recent[task.arm]):
            return self._cost(task, guessed)
        # A question with a long context can cost more to send than any before it did in all.
        return max(*recent, self._cost(task, Tokens(sent=guessed.sent)))

    def _cost(self, task: Task, tokens: Tokens) -> float:
        return self._plan.prices[task.model].of(tokens)

    def _state(self) -> str:
        budget = money(self._plan.budget or 0)
        return f"The budget of {budget} is reached: {money(self._spent)} is spent"


def _rounds(tasks: Sequence[Task]) -> list[list[Task]]:
    """Unfinished rounds come first. The others are shuffled, so that no category comes last."""
    rounds = defaultdict(list)
    for task in tasks:
        rounds[task.round].append(task)
    return sorted(
        rounds.values(), key=lambda own: (len(own), own[0].repeat, draw(own[0].seed, own[0].round))
    )
