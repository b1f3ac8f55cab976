"""Maps from a score to a probability."""

from collections.abc import Callable
from functools import partial

from numpy.typing import ArrayLike
from sklearn.isotonic import IsotonicRegression

from ltrlab import textbook
from ltrlab.core.arrays import Floats
from ltrlab.core.checks import check_column, check_probabilities, check_same_order
from ltrlab.core.options import check_number
from ltrlab.losses.pointwise import BCE
from ltrlab.models.linear import LinearRanker

Calibrator = Callable[[ArrayLike], Floats]


def _check_scored(labels: ArrayLike, scores: ArrayLike) -> tuple[Floats, Floats]:
    check_same_order(scores=scores, labels=labels)
    outcomes = check_probabilities("labels", labels)
    return outcomes, check_column("scores", scores, len(outcomes))


def fit_platt(labels: ArrayLike, scores: ArrayLike) -> Calibrator:
    """The map σ(a·s + b) with the least log loss: a BCE model whose one feature is the score.

    Example:
        >>> fit_platt([0, 0, 1, 0, 1, 1], [1, 1, 1, 2, 2, 2])([1, 2]).round(3).tolist()
        [0.333, 0.667]
    """
    y, s = _check_scored(labels, scores)
    model = LinearRanker(BCE(), l2=0).fit(s[:, None], y, qid=None)
    return partial(_along_line, model)


def fit_isotonic(labels: ArrayLike, scores: ArrayLike) -> Calibrator:
    """The never-falling map from score to probability that lies closest to the labels.

    Example:
        >>> fit_isotonic([0, 1, 0, 1], [1, 2, 3, 4])([1, 2, 3, 4]).tolist()
        [0.0, 0.5, 0.5, 1.0]
    """
    y, s = _check_scored(labels, scores)
    steps = IsotonicRegression(out_of_bounds="clip").fit(s, y)
    return partial(_along_steps, steps)


def _along_line(model: LinearRanker, scores: ArrayLike) -> Floats:
    return textbook.sigmoid(model.predict(check_column("scores", scores)[:, None]))


def _along_steps(steps: IsotonicRegression, scores: ArrayLike) -> Floats:
    return steps.predict(check_column("scores", scores))


def undo_downsampling(logits: ArrayLike, kept: float) -> Floats:
    """Correct logits learnt from all positives but only a share `kept` of the negatives.

    Example:
        >>> undo_downsampling([0.0], kept=0.1).round(4).tolist()
        [-2.3026]
    """
    check_number("kept", kept, most=1)
    return textbook.undo_downsampling(check_column("logits", logits), kept)
