"""The power that the planner states, beside the share of simulated studies that see the difference.

The studies are those of `interval_coverage`, in which the two agents truly differ by some amount
that the mean over all studies gives. Shifting a study's interval then shows whether it would have
left out zero had they differed by the planned amount instead.
"""

import numpy as np
import pandas as pd

import metacog_core as mc
from benchmarks.interval_coverage import study
from metacog_core.store.dataset import Dataset

STUDIES = 400
# The number of pilots, and their participants and items. The simulator makes large ones.
SMALL_PILOTS, LARGE_PILOTS = (100, 30, 100), (30, 100, 150)
# The agents, the measure, the difference, participants and items.
PLANS = [
    ("people", "auroc", 0.05, 20, 50),
    ("people", "auroc", 0.05, 10, 200),
    ("people", "accuracy", 0.05, 40, 50),
    ("models", "auroc", 0.1, 1, 200),
    ("models", "auroc", 0.1, 10, 200),
    ("models", "overconfidence", 0.1, 5, 100),
    ("both", "auroc", 0.1, 20, 100),
]
_Plan = tuple[str, str, float, int, int]


def two_groups(rng: np.random.Generator, agents: str, participants: int, items: int) -> Dataset:
    """Two groups of people share their items' effects, and two models have their own."""
    if agents == "people":
        trials = study(rng, 2 * participants, items).query("agent == 'Simulated people'")
        trials = trials.assign(agent=np.where(trials["participant"] < participants, "a", "b"))
    elif agents == "models":
        runs = (study(rng, participants, items).query("agent == 'Simulated model'") for _ in "ab")
        trials = pd.concat(own.assign(agent=f"model {n}") for n, own in enumerate(runs))
    else:
        trials = study(rng, participants, items)
    return mc.read(trials, scale=(0, 100))


def stated_power(rng: np.random.Generator, plan: _Plan, pilots: tuple[int, int, int]) -> str:
    agents, measure, difference, participants, items = plan
    people, asked = str(participants), str(items)
    stated = [
        mc.plan(
            data, measure=measure, difference=difference, participants=people, items=asked
        ).table()["power"][0]
        for data in (two_groups(rng, agents, *pilots[1:]) for _ in range(pilots[0]))
    ]
    return f"{np.mean(stated):.1%} (SD {np.std(stated, ddof=1):.1%})"


def true_power(rng: np.random.Generator, plan: _Plan) -> str:
    agents, measure, difference, participants, items = plan
    studies = (two_groups(rng, agents, participants, items) for _ in range(STUDIES))
    found = pd.concat(mc.metrics(data, measures=measure).table("differences") for data in studies)
    # A difference is as likely to go either way.
    shifts = np.array([[difference], [-difference]]) - found["difference"].mean()
    low, high = (found[end].to_numpy() + shifts for end in ("ci_low", "ci_high"))
    return f"{((low > 0) | (high < 0)).mean():.1%}"


if __name__ == "__main__":
    print("The plan | stated by small pilots | true | stated by large pilots")
    for one in PLANS:
        rng = np.random.default_rng(one[3:])
        small, true = stated_power(rng, one, SMALL_PILOTS), true_power(rng, one)
        large = stated_power(np.random.default_rng(0), one, LARGE_PILOTS)
        print(one, small, true, large, sep=" | ", flush=True)
