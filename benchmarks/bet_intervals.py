"""How often the three intervals of the Bets analysis hold the truth, and credit a random player.

People differ from one another and share some of an item's difficulty. A model's runs are
near-copies: nearly all that varies is the item. The true value is that of one very large study.
Pass --resample to check the resampled intervals instead, which takes much longer.
"""

import sys

import numpy as np
import pandas as pd

import metacog_core as mc
from metacog_core.domain.bets import PENALTIES, bet_column

STUDIES = 1000
QUESTIONS = ["errors", "stakes", "stated"]
# The SDs of what is a trial's own, an item's and a participant's.
PEOPLE, MODEL = (1, 0.3, 0.3), (0.2, 1, 0)
DESIGNS = {
    "5 people × 20 items": (PEOPLE, 5, 20),
    "20 people × 60 items": (PEOPLE, 20, 60),
    "1 run × 20 items": (MODEL, 1, 20),
    "1 run × 100 items": (MODEL, 1, 100),
    "2 runs × 100 items": (MODEL, 2, 100),
    "20 runs × 40 items": (MODEL, 20, 40),
}
_Design = tuple[tuple[float, float, float], int, int]


def studies(rng: np.random.Generator, design: _Design, number: int, player: str) -> pd.DataFrame:
    """Each study is an agent. A random player's decisions are unrelated to all else."""
    (own, shared, person), participants, items = design
    shape = (number, participants, items)

    def noise() -> np.ndarray:
        parts = (own, shape), (shared, (number, 1, items)), (person, (number, participants, 1))
        return np.asarray(sum(rng.normal(0, sd, size) for sd, size in parts))

    evidence = 0.6 + noise()
    log_odds = 0.6 + 0.8 * evidence + noise()
    columns = {"correct": evidence > 0, "stated_confidence": np.rint(100 / (1 + np.exp(-log_odds)))}
    mood = noise()
    for penalty in PENALTIES:
        reason = log_odds - np.log(penalty) if player == "skilled" else 0.4
        columns[bet_column(penalty)] = reason + 0.7 * mood + 0.7 * noise() > 0
    columns |= dict(zip(("agent", "participant", "item"), np.indices(shape), strict=True))
    return pd.DataFrame({name: each.ravel() for name, each in columns.items()}).assign(
        confidence=lambda trials: trials["stated_confidence"]
    )


def intervals(trials: pd.DataFrame, resample: str | None = None) -> dict[str, pd.DataFrame]:
    result = mc.bets(mc.read(trials, scale=(0, 100)), resample=resample)
    return {question: result.table(question) for question in QUESTIONS}


def error_rates(design: _Design, number: int, resample: str | None = None) -> dict[str, float]:
    """The coverage for a skilled player, and how often a random one is credited."""
    rng, rates = np.random.default_rng(design[1:]), {}
    # Many small studies, pooled, have no item or participant in common.
    truth = intervals(studies(rng, (design[0], 1, 1), 200_000, "skilled").assign(agent="all"))
    for question, table in intervals(studies(rng, design, number, "skilled"), resample).items():
        true, known = truth[question]["difference"][0], table.dropna(subset="ci_low")
        rates[f"covers {question}"] = (
            (known["ci_low"] <= true) & (true <= known["ci_high"])
        ).mean()
    for question, table in intervals(studies(rng, design, number, "random"), resample).items():
        rates[f"credits {question}"] = (table["ci_low"] > 0).mean()
    return rates


if __name__ == "__main__":
    over, number = ("both", STUDIES // 5) if "--resample" in sys.argv else (None, STUDIES)
    found = {name: error_rates(design, number, over) for name, design in DESIGNS.items()}
    print(f"{number} simulated studies of each design")
    print(pd.DataFrame(found).T.to_string(float_format="{:.1%}".format))
