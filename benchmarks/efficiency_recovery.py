"""Whether the hierarchical M-ratio recovers a group's value, a paired difference and a correlation.

Each study has true values of its own. Decisions are simulated too, so d′ is as noisy as it is in a
real study, although the model takes it as known.
"""

import numpy as np
import pandas as pd
from scipy.special import ndtr

import metacog_core as mc

STUDIES, PARTICIPANTS, RATINGS = 1000, 40, 4
TRIALS = (40, 200)


def task(rng: np.random.Generator, m_ratios: np.ndarray, trials: int) -> pd.DataFrame:
    """Ratings follow the meta-d′ model, with evenly spaced criteria."""
    shape = (len(m_ratios), trials)
    d, criterion, step = (
        rng.normal(mean, sd, (shape[0], 1)) for mean, sd in ((1.5, 0.3), (0, 0.2), (0.5, 0.08))
    )
    stimulus = np.broadcast_to(np.arange(trials) % 2, shape)
    response = (rng.normal((stimulus - 0.5) * d, 1) > criterion).astype(int)
    towards = (2 * response - 1) * ((stimulus - 0.5) * d * m_ratios[:, None] - criterion)
    share = rng.random(shape) * ndtr(towards)
    confidence = 1 + sum(share < ndtr(towards - level * step) for level in range(1, RATINGS))
    columns = {"stimulus": stimulus, "response": response, "confidence": confidence}
    columns |= {"correct": stimulus == response, "participant": np.indices(shape)[0]}
    return pd.DataFrame({name: np.asarray(values).ravel() for name, values in columns.items()})


def study(
    rng: np.random.Generator, means: np.ndarray, sd: float, r: float, size: tuple[int, int]
) -> pd.DataFrame:
    """Two tasks, with these means of the log M-ratio. `size` is participants and trials."""
    logs = rng.multivariate_normal(means, sd**2 * np.array([[1, r], [r, 1]]), size[0])
    tasks = {name: task(rng, np.exp(own), size[1]) for name, own in zip("ab", logs.T, strict=True)}
    return pd.concat(tasks, names=["condition", None]).reset_index(0)


def recovery(trials: int, studies: int = STUDIES) -> pd.DataFrame:
    rng, rows = np.random.default_rng(trials), []
    for _ in range(studies):
        m_ratios, sd, r = rng.uniform(0.5, 1.1, 2), rng.uniform(0.2, 0.5), rng.uniform(-0.9, 0.9)
        data = mc.read(study(rng, np.log(m_ratios), sd, r, (PARTICIPANTS, trials)), scale=(1, 4))
        result = mc.efficiency(data, compare="condition")
        for table, column, true in (
            ("groups", "m_ratio", m_ratios[0]),
            ("differences", "difference", m_ratios[0] - m_ratios[1]),
            ("correlations", "r", r),
        ):
            estimate, low, high = result.table(table)[[column, "ci_low", "ci_high"]].to_numpy()[0]
            rows.append((column, true, estimate, high - low, low <= true <= high))
    found = pd.DataFrame(rows, columns=["of", "true", "found", "width", "covers"])
    return pd.DataFrame(
        {
            name: {
                "coverage": own["covers"].mean(),
                "bias": (own["found"] - own["true"]).mean(),
                "slope": np.polyfit(own["true"], own["found"], 1)[0],
                "r with the truth": own["found"].corr(own["true"]),
                "width": own["width"].mean(),
            }
            for name, own in found.groupby("of", sort=False)
        }
    ).T


if __name__ == "__main__":
    for number in TRIALS:
        print(f"{PARTICIPANTS} participants, {number} trials a task, {STUDIES} simulated studies")
        print(recovery(number).to_string(float_format="{:.3f}".format), flush=True)
