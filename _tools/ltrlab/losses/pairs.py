"""What all pair losses share: a list of weighted pairs, and the logistic loss on each."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import log_expit as log_sigmoid

from ltrlab.core.arrays import Ids, Seed
from ltrlab.core.scored import Scored, check_scored
from ltrlab.core.slates import Slates
from ltrlab.losses.base import Loss
from ltrlab.losses.pair_kernels import Pairs

MOST_LISTED_PAIRS = 50_000_000


@dataclass(frozen=True)
class PairLoss(Loss):
    """Σ weight × −log σ(aΔ) over pairs, where Δ is the better item's score less the worse one's."""

    @property
    def slope(self) -> float:
        """The factor a on every margin."""
        return 1.0

    @property
    def sets_level(self) -> bool:
        return False

    @property
    def lists_pairs(self) -> bool:
        return True

    def pair_batches(self, rows: Scored, rng: np.random.Generator) -> Iterator[Pairs]:
        """All the pairs, in batches of at most one a row, so that memory stays linear."""
        raise NotImplementedError

    def grouped_value(self, rows: Scored, rng: np.random.Generator) -> float:
        return sum(
            -np.sum(weight * log_sigmoid(self.slope * (rows.scores[better] - rows.scores[worse])))
            for better, worse, weight in self.pair_batches(rows, rng)
        )

    def pairs(
        self,
        labels: ArrayLike,
        scores: ArrayLike,
        qid: Ids | Slates | None = None,
        *,
        weights: ArrayLike | None = None,
        rng: Seed = None,
    ) -> Pairs:
        """Each pair with weight, once: arrays `better` and `worse` of row numbers, and `weight`.

        The arguments are those of `gradients`.
        """
        rows = check_scored(labels, scores, qid, weights)
        n_rows, count = rows.slates.n_rows, 0
        batches = [Pairs.empty(0)]
        for batch in self.pair_batches(rows, np.random.default_rng(rng)):
            batches.append(batch)
            count += len(batch.weight)
            if count > MOST_LISTED_PAIRS:
                raise ValueError(f"over {MOST_LISTED_PAIRS:,} pairs to list; pass fewer slates")
        better, worse, weight = map(np.concatenate, zip(*batches))
        own_row = rows.slates.gather(np.arange(n_rows))
        merged = sparse.coo_array((weight, (own_row[better], own_row[worse])), (n_rows, n_rows))
        merged.sum_duplicates()
        merged.eliminate_zeros()
        return Pairs(merged.row.astype(np.int64), merged.col.astype(np.int64), merged.data)
