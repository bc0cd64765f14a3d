"""How well confidence ranks correct answers above incorrect ones."""

import numpy as np

from metacog_core.arrays import ratio
from metacog_core.measures.counts import CountTable, Estimate, one_outcome


def auroc(counts: CountTable) -> Estimate:
    """Over all (correct, incorrect) pairs: (concordant + ties / 2) / pairs."""
    errors_outranked = counts.running_total(counts.incorrect) - counts.incorrect / 2
    pairs = counts.n_correct * counts.n_incorrect
    is_constant = np.bincount(counts.cell) == 1
    return Estimate.unless(
        ratio(counts.total(counts.correct * errors_outranked), pairs),
        one_outcome(counts) | {"confidence never varies": is_constant},
    )
