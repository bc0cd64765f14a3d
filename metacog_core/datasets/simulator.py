"""A signal-detection simulator of confidence studies.

On each trial every option gives off unit normal evidence, and the right one's mean is raised by
d′. The observer picks the strongest option and reports the probability that it is right. It knows
its own ability and how much items vary, but not how hard this item is: that is what makes
confidence in errors fall as items get easier, the folded X.
"""

import math
import string
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from metacog_core.datasets.simulated_bets import Betting, with_bets
from metacog_core.domain.arrays import Floats, Ints
from metacog_core.domain.errors import MetacogError, check_range
from metacog_core.domain.phrases import count, listed, quoted

MOST_TRIALS = 20_000_000
_EASIEST, _HARDEST = 1.8, 0.2  # Multiples of an agent's ability.
_ITEM_SPREAD = 0.15
_CATEGORY_SPREAD = 0.15
_BELIEF_POINTS = 15
_FORECAST_NOISE = 0.4
_PILOT_PARTICIPANTS, _PILOT_ITEMS = 100, 150


@dataclass(frozen=True)
class SimulatedAgent:
    """A kind of observer, for `simulate`.

    Parameters
    ----------
    name
        The agent's name. The trials put “Simulated” before it, unless it says so already.
    ability
        Its d′ on an average item, from 0 (guessing) to 10.
    metacognitive_noise
        The SD of the noise that is added to the log odds of its confidence, from 0 to 10.
    overconfidence
        A constant that is added to the log odds of its confidence, from −10 to 10.

    Examples
    --------
    >>> import metacog_core as mc
    >>> trials = mc.simulate(agents=[mc.SimulatedAgent("boaster", ability=0.5, overconfidence=2)])
    >>> print(trials["agent"][0], trials["confidence"].mean() > 100 * trials["correct"].mean())
    Simulated boaster True
    """

    name: str
    ability: float = 1.5
    metacognitive_noise: float = 0.0
    overconfidence: float = 0.0

    @property
    def label(self) -> str:
        """The name in the table, which says that it is simulated wherever the table goes."""
        name = self.name.strip()
        return name if "simulated" in name.casefold() else f"Simulated {name}"


DEFAULT_AGENTS = (
    SimulatedAgent("Simulated ideal", 1.5, 0.0, 0.0),
    SimulatedAgent("Simulated noisy", 1.2, 1.5, -0.3),
    SimulatedAgent("Simulated overconfident", 1.8, 0.7, 1.5),
)


@dataclass(frozen=True)
class Design:
    agents: Sequence[SimulatedAgent] = DEFAULT_AGENTS
    participants: int = 12
    # The items in each condition. They are spread evenly over the categories and levels.
    items: int = 60
    # Each condition's number of options.
    conditions: Mapping[str, int] = field(default_factory=lambda: {"2C": 2, "4C": 4})
    categories: Sequence[str] = ("Geography", "History", "Science")
    levels: int = 5
    # The SD between participants of log ability, and half that of overconfidence.
    participant_spread: float = 0.15
    seed: int = 0
    betting: Betting | None = None

    @property
    def trials(self) -> int:
        return len(self.agents) * self.participants * len(self.conditions) * self.items

    def __post_init__(self) -> None:
        for what, names in (
            ("agent", [agent.name.strip() and agent.label for agent in self.agents]),
            ("condition", list(self.conditions)),
            ("category", list(self.categories)),
        ):
            distinct = {name.strip().casefold() for name in names} - {""}
            if not names or len(distinct) < len(names):
                raise MetacogError(f"Give at least one {what}, and each {what} a name of its own.")
        check_range("The number of participants", self.participants, 1, MOST_TRIALS)
        check_range("The number of items", self.items, 1, MOST_TRIALS)
        check_range("The number of difficulty levels", self.levels, 1, 100)
        check_range("The spread between participants", self.participant_spread, 0, 1)
        check_range("The seed", self.seed, 0, 2**63)
        for name, options in self.conditions.items():
            check_range(f"The number of options in {quoted(name)}", options, 2, 26)
        for agent in self.agents:
            check_range(f"The ability of {quoted(agent.name)}", agent.ability, 0, 10)
            check_range(f"The noise of {quoted(agent.name)}", agent.metacognitive_noise, 0, 10)
            check_range(
                f"The overconfidence of {quoted(agent.name)}", agent.overconfidence, -10, 10
            )
        check_range("Agents × participants × conditions × items", self.trials, 1, MOST_TRIALS)

    @property
    def warnings(self) -> list[str]:
        """Items fill each level of one category, and then of the next, so a few reach not all."""
        reached = math.ceil(self.items / self.levels)
        missed = []
        if empty := self.categories[reached:]:
            missed.append(f"the categor{'ies' if empty[1:] else 'y'} {listed(empty)}")
        if self.items < self.levels:
            missed.append(f"any difficulty level above {self.items}")
        if not missed:
            return []
        return [
            f"With {count(self.items, 'item')} and {count(self.levels, 'difficulty level')}, there "
            f"are no items for {' or '.join(missed)}. To have every level in every category, use "
            f"at least {self.levels * len(self.categories):,} items."
        ]

    def as_pilot(self) -> "Design":
        """The same observers, in a study that is large enough to show its variances well."""
        return replace(self, participants=_PILOT_PARTICIPANTS, items=_PILOT_ITEMS, betting=None)

    def describe(self) -> str:
        agents = "; ".join(
            f"{agent.label}: ability {agent.ability:g}, noise {agent.metacognitive_noise:g}, "
            f"overconfidence {agent.overconfidence:g}"
            for agent in self.agents
        )
        study = f"Simulated with seed {self.seed} and spread {self.participant_spread:g}. {agents}."
        return f"{study} {self.betting.describe()}" if self.betting else study


@dataclass(frozen=True, eq=False)
class _Items:
    options: int
    category: Ints
    level: Ints
    ease: Floats
    key: Ints


def simulate_trials(design: Design) -> pd.DataFrame:
    """A table of trials with roles as column names, and whole-number ratings on 0–100."""
    rng = np.random.default_rng(design.seed)
    category_ease = rng.lognormal(0, _CATEGORY_SPREAD, len(design.categories))
    category_ease /= category_ease.mean()
    items = [_draw_items(rng, design, n, category_ease) for n in design.conditions.values()]
    typical_ability = float(np.mean([agent.ability for agent in design.agents]))
    blocks = []
    for agent_code, agent in enumerate(design.agents):
        spread = design.participant_spread
        ability = agent.ability * rng.lognormal(0, spread, (design.participants, 1))
        bias = rng.normal(agent.overconfidence, 2 * spread, (design.participants, 1))
        for condition_code, block in enumerate(items):
            columns = {
                "agent": agent_code,
                "participant": np.arange(1, design.participants + 1)[:, None],
                "condition": condition_code,
                "category": block.category,
                "difficulty": block.level + 1,
                "item": np.arange(1, design.items + 1),
                **_answer(rng, block, ability, bias, agent.metacognitive_noise, typical_ability),
            }
            shape = (design.participants, design.items)
            flat = {
                name: np.broadcast_to(values, shape).ravel() for name, values in columns.items()
            }
            blocks.append(pd.DataFrame(flat))
    frame = pd.concat(blocks, ignore_index=True)
    letters = list(string.ascii_uppercase[: max(design.conditions.values())])
    for name, labels in (
        ("agent", [agent.label for agent in design.agents]),
        ("condition", list(design.conditions)),
        ("category", list(design.categories)),
        ("stimulus", letters),
        ("response", letters),
    ):
        frame[name] = pd.Categorical.from_codes(frame[name].to_numpy(), pd.Index(labels))
    return with_bets(frame, design.betting, rng) if design.betting else frame


def sample_of_bettors() -> pd.DataFrame:
    """Three agents who give the same answers, since they share a seed, and bet differently."""
    players = {
        SimulatedAgent("shrewd", 1.5, 0.3): Betting(random_bets=0.05),
        SimulatedAgent("reckless", 1.5, 0.3, 1.5): Betting(loss_aversion=0.5, random_bets=0.1),
        SimulatedAgent("random", 1.5, 0.3): Betting(random_bets=1),
    }
    designs = (Design([agent], 8, 30, betting=betting) for agent, betting in players.items())
    trials = pd.concat(map(simulate_trials, designs), ignore_index=True)
    return trials.drop(columns=["confidence_pre", "relative_pre", "relative"])


def _draw_items(
    rng: np.random.Generator, design: Design, options: int, category_ease: Floats
) -> _Items:
    position = np.arange(design.items)
    level, category = position % design.levels, position // design.levels % len(design.categories)
    level_ease = np.linspace(_EASIEST, _HARDEST, design.levels) if design.levels > 1 else np.ones(1)
    ease = (
        level_ease[level] * category_ease[category] * rng.lognormal(0, _ITEM_SPREAD, design.items)
    )
    return _Items(options, category, level, ease, rng.permutation(position % options))


def _answer(
    rng: np.random.Generator,
    items: _Items,
    ability: Floats,
    bias: Floats,
    noise: float,
    typical_ability: float,
) -> dict[str, Floats | Ints]:
    """One condition's trials, as arrays of participants × items."""
    shape = (len(ability), len(items.ease))
    is_key = items.key[:, None] == np.arange(items.options)
    evidence = rng.normal(size=(*shape, items.options)) + (ability * items.ease)[..., None] * is_key
    response = evidence.argmax(axis=-1)
    believed = np.quantile(items.ease, (np.arange(_BELIEF_POINTS) + 0.5) / _BELIEF_POINTS)
    after = _log_odds_of_best(evidence, ability * believed) + bias + rng.normal(0, noise, shape)

    # Before the question only its category is known, and so is the other agents' typical ability.
    items_in_category = np.maximum(np.bincount(items.category), 1)
    usual_ease = (np.bincount(items.category, items.ease) / items_in_category)[items.category]
    others = _expected_log_odds(typical_ability * usual_ease, items.options)
    before = _expected_log_odds(ability * usual_ease, items.options) + bias
    before = before + rng.normal(0, math.hypot(noise, _FORECAST_NOISE), shape)
    return {
        "correct": (response == items.key).astype(np.int64),
        "confidence": _rating(after),
        "confidence_pre": _rating(before),
        "relative_pre": _rating(before - others),
        "relative": _rating(after - others),
        "chance": np.array(1 / items.options),
        "stimulus": items.key,
        "response": response,
    }


def _log_odds_of_best(evidence: Floats, believed_d: Floats) -> Floats:
    """Bayes' rule, with each believed d′ equally likely.

    Only the differences between options count: their sum would give the item's difficulty away.
    """
    ranked = np.sort(evidence - evidence.mean(axis=-1, keepdims=True), axis=-1)
    log_weight = np.full(evidence.shape, -np.inf)
    for d in believed_d.T[..., None, None]:
        log_weight = np.logaddexp(log_weight, d * ranked - d**2 * (1 - 1 / evidence.shape[-1]) / 2)
    return np.asarray(log_weight[..., -1] - np.logaddexp.reduce(log_weight[..., :-1], axis=-1))


def _expected_log_odds(d: Floats, options: int) -> Floats:
    """A rough forecast of the log odds of being right: chance at d′ = 0, then linear in d′."""
    return 1.1 * d - math.log(options - 1)


def _rating(log_odds: Floats) -> Ints:
    return np.asarray(np.rint(50 + 50 * np.tanh(log_odds / 2)), dtype=np.int64)
