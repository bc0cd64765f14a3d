"""The one list of measures. The picker, the tooltips and `--help` are made from it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from metacog_core.errors import MetacogError
from metacog_core.measures import calibration, information, means, ranking
from metacog_core.measures.counts import CountTable, Estimate
from metacog_core.phrases import listed


@dataclass(frozen=True)
class Measure:
    compute: Callable[[CountTable], Estimate]
    title: str
    definition: str
    # Axes span at least this range. None stands for the dataset's confidence scale.
    axis: tuple[float, float] | None
    reference: float | None = None
    assumes_probability: bool = False
    moves_with_accuracy: bool = False

    @property
    def name(self) -> str:
        return self.compute.__name__


_MEASURES = (
    Measure(means.accuracy, "Accuracy", "The share of answers that are correct.", (0, 1)),
    Measure(means.confidence, "Confidence", "Mean confidence, on the dataset's scale.", None),
    Measure(
        means.confidence_correct,
        "Confidence when correct",
        "Mean confidence in correct answers.",
        None,
    ),
    Measure(
        means.confidence_incorrect,
        "Confidence when incorrect",
        "Mean confidence in incorrect answers.",
        None,
    ),
    Measure(
        means.delta_confidence,
        "Confidence gap",
        "Mean confidence in correct answers minus that in incorrect answers.",
        (0, 0),
        reference=0,
    ),
    Measure(
        means.overconfidence,
        "Overconfidence",
        "Mean confidence, as a probability, minus accuracy. Below 0 is underconfident.",
        (0, 0),
        reference=0,
        assumes_probability=True,
    ),
    Measure(
        ranking.auroc,
        "AUROC",
        "How often a correct answer has more confidence than an incorrect one, ties counting "
        "half. 0.5 is chance.",
        (0, 1),
        reference=0.5,
        moves_with_accuracy=True,
    ),
    Measure(
        information.meta_i_max,
        "Meta-I (best cutoff)",
        "Bits of information about correctness in confidence, split into high and low at the "
        "cutoff that gives the most. With few trials it is above 0 by chance alone.",
        (0, 0),
        moves_with_accuracy=True,
    ),
    Measure(
        information.meta_i2r_max,
        "Relative meta-I (best cutoff)",
        "Meta-I at the best cutoff, divided by the entropy of accuracy.",
        (0, 1),
        moves_with_accuracy=True,
    ),
    Measure(
        calibration.brier,
        "Brier score",
        "Mean squared gap between confidence, as a probability, and correctness. Lower is better.",
        (0, 0),
        assumes_probability=True,
    ),
    Measure(
        calibration.ece,
        "Calibration error (ECE)",
        "The gap between confidence and accuracy in ten equal bins, weighted by their trials. "
        "Lower is better.",
        (0, 0),
        assumes_probability=True,
    ),
)
MEASURES = {measure.name: measure for measure in _MEASURES}


def find_measures(names: Iterable[str] | None) -> tuple[Measure, ...]:
    """The measures with these names, or all of them."""
    wanted = list(dict.fromkeys(MEASURES if names is None else names))
    unknown = [name for name in wanted if name not in MEASURES]
    if unknown or not wanted:
        problem = f"There is no measure {listed(unknown)}" if unknown else "No measure is chosen"
        raise MetacogError(f"{problem}. Choose from {', '.join(MEASURES)}.")
    return tuple(MEASURES[name] for name in wanted)
