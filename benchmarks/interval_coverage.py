"""How often 95% intervals hold the true value, in simulated studies with new items each time.

People differ from one another and share some of an item's difficulty. A model's runs are
near-copies: nearly all that varies is the item. The true value is the mean over all the studies.
"""

import numpy as np
import pandas as pd

import metacog_core as mc

STUDIES = 400
MEASURES = ["accuracy", "overconfidence", "auroc", "meta_i_max", "ece"]
# Participants or runs for each agent, and items.
DESIGNS = [(20, 20), (20, 60), (1, 60), (1, 200)]


def study(rng: np.random.Generator, participants: int, items: int) -> pd.DataFrame:
    shape, ease = (participants, items), rng.normal(0, 0.7, items)
    frames = []
    for agent, own, shared, person in (
        ("Simulated people", 1, 0.3, 0.3),
        ("Simulated model", 0.2, 1, 0),
    ):
        evidence, doubt = (
            rng.normal(0, own, shape)
            + rng.normal(0, shared, items)
            + rng.normal(0, person, (participants, 1))
            for _ in range(2)
        )
        evidence += 0.7 + ease
        confidence = 5 * np.rint(20 / (1 + np.exp(-(0.6 + 0.7 * evidence + doubt))))
        participant, item = np.indices(shape).reshape(2, -1)
        columns = {"correct": (evidence > 0).ravel(), "confidence": confidence.ravel()}
        frames.append(
            pd.DataFrame({"agent": agent, "participant": participant, "item": item, **columns})
        )
    return pd.concat(frames)


def coverage(participants: int, items: int, studies: int, measures: list[str]) -> pd.DataFrame:
    """A row for each agent or their difference and each kind of interval; a column a measure."""
    rng, frames = np.random.default_rng([participants, items]), []
    for _ in range(studies):
        data = mc.read(study(rng, participants, items), scale=(0, 100))
        for over in ("participants", "both") if participants > 1 else ("both",):
            result = mc.metrics(data, measures=measures, resample=over)
            gaps = result.table("differences").rename(columns={"difference": "mean"})
            frames += [result.table().assign(over=over), gaps.assign(agent="difference", over=over)]
    found = pd.concat(frames, ignore_index=True)
    truth = found.groupby(["agent", "measure"])["mean"].transform("mean")
    found["holds"] = (found["ci_low"] <= truth) & (truth <= found["ci_high"])
    return found.pivot_table("holds", ["agent", "over"], "measure")[measures]


if __name__ == "__main__":
    for design in DESIGNS:
        print(f"{design[0]} participants or runs, {design[1]} items, {STUDIES} simulated studies")
        print(
            coverage(*design, STUDIES, MEASURES).to_string(float_format="{:.1%}".format), flush=True
        )
