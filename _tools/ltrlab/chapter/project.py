"""A project that can be marked: from a simulated click log, deliver a ranker and a claim."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ltrlab.chapter.clicks.simulation import simulate_log
from ltrlab.core.checks import check_column, check_same_order
from ltrlab.core.options import check_count
from ltrlab.datasets.synthetic import simulate_ranking
from ltrlab.stats.intervals import Interval

N_LOGGED, N_NEW = 20_000, 2_000
MISS_PENALTY = 2 / 0.05  # which makes the interval score least for an honest 95% interval


class Mark(NamedTuple):
    """A submission's marks.

    Attributes:
        score: 100 × `ranking` × (1 + `claim`) / 2.
        ranking: the true gain as a share of the best possible, and at least 0.
        claim: from 1 for a narrow interval round the true gain, to 0 for a vague or a wrong one.
        true_gain: the mean DCG@10 on attractiveness, minus production's.
        best_gain: the same for the ideal order.
    """

    score: float
    ranking: float
    claim: float
    true_gain: float
    best_gain: float


class Project:
    """A simulated shop's click log, new requests to rank, and a marker that knows the truth.

    Args:
        seed: makes the items, the users' tastes and the clicks; default 0. Whoever knows it
            can compute the truth, so an instructor picks a long one and keeps it.

    Attributes:
        log: 20,000 requests: `request`, `clicked`, `position`, `production_score`, `shuffled`,
            and the features.
        candidates: 2,000 new requests: `request`, `production_score` and the features.
        features: the features' names.

    Example:
        >>> project = Project(seed=0)
        >>> project.mark(project.candidates["production_score"], claim=(0, 0)).score
        0.0
    """

    def __init__(self, seed: int = 0) -> None:
        check_count("seed", seed, least=0)
        rng = np.random.default_rng(seed)
        items = simulate_ranking(N_LOGGED, n_features=16, noise=0.1, random_state=rng)
        # Production rightly values x0, and wrongly x5, which users ignore.
        rule = items.feature("x0") + 2 * items.feature("x5")
        simulated = simulate_log(
            items,
            N_LOGGED + N_NEW,
            production=rule,
            hidden=0.3,
            steepness=rng.uniform(0.7, 1.1),
            shuffled_share=0.05,
            random_state=rng,
        )
        self.features = list(items.feature_names)
        self.log = simulated.take(simulated.qid < N_LOGGED).to_frame()
        self._truth = simulated.take(simulated.qid >= N_LOGGED)
        self.candidates = self._truth.to_frame()[["request", "production_score", *self.features]]

    def write(self, folder: str | PathLike[str]) -> None:
        """Write `log.csv` and `candidates.csv` in a folder, unless either is there already."""
        tables = {
            Path(folder, "log.csv"): self.log,
            Path(folder, "candidates.csv"): self.candidates,
        }
        for path in tables:
            if path.exists():
                raise FileExistsError(f"{path} exists; move it, or name another folder")
        Path(folder).mkdir(parents=True, exist_ok=True)
        for path, table in tables.items():
            table.to_csv(path, index=False, mode="x")

    def mark(self, scores: ArrayLike, claim: Sequence[float]) -> Mark:
        """Mark a ranker and a claim against the hidden truth.

        Args:
            scores: one a row of `candidates`, in their order; higher is better.
            claim: a 95% interval for the gain over production in mean DCG@10 on attractiveness:
                (low, high), or an `Interval`.
        """
        bounds = check_column("claim", claim[1:] if isinstance(claim, Interval) else claim)
        if len(bounds) != 2 or bounds[0] > bounds[1]:
            raise ValueError(f"claim={claim!r}: give (low, high), with low no greater than high")
        (low, high), truth = bounds.tolist(), self._truth
        check_same_order(candidates=self.candidates, scores=scores)
        ranked = check_column("scores", scores, len(truth.labels))
        to_beat = truth.true_dcg(truth.production)
        gain, best = (truth.true_dcg(each) - to_beat for each in (ranked, truth.attractiveness))
        interval_score = high - low + MISS_PENALTY * max(low - gain, gain - high, 0)
        ranking, claimed = max(gain / best, 0.0), max(1 - interval_score / best, 0.0)
        return Mark(100 * ranking * (1 + claimed) / 2, ranking, claimed, gain, best)
