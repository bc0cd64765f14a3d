"""The measures as an analyst would write them, with pandas and scikit-learn.

As a script, it prints each agent's mean AUROC from a CSV file.
"""

import math
import sys

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

CELL = ["agent", "participant"]


def auroc(cell: pd.DataFrame, weight: str | None = None) -> float:
    if cell["correct"].nunique() < 2 or cell["confidence"].nunique() < 2:
        return math.nan
    weights = cell[weight] if weight else None
    return float(roc_auc_score(cell["correct"], cell["confidence"], sample_weight=weights))


def meta_i_max(cell: pd.DataFrame) -> float:
    correct, confidence = cell["correct"].to_numpy(), cell["confidence"].to_numpy()
    least = whole = _entropy(correct.mean())
    for cutoff in np.unique(confidence)[1:]:
        is_high = confidence >= cutoff
        share = is_high.mean()
        high, low = _entropy(correct[is_high].mean()), _entropy(correct[~is_high].mean())
        least = min(least, share * high + (1 - share) * low)
    return whole - least


def both_measures(trials: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        trials.groupby(CELL).apply(
            lambda cell: pd.Series({"auroc": auroc(cell), "meta_i_max": meta_i_max(cell)})
        )
    )


def _entropy(p: float) -> float:
    return -p * math.log2(p) - (1 - p) * math.log2(1 - p) if 0 < p < 1 else 0


if __name__ == "__main__":
    print(pd.read_csv(sys.argv[1]).groupby(CELL).apply(auroc).groupby("agent").mean().to_csv())
