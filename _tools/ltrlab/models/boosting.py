"""Gradient-boosted trees for any loss. With LambdaRank, this is LambdaMART."""

import math
import warnings
from collections.abc import Iterator, Sequence
from copy import deepcopy
from typing import Any, Protocol, Self, cast

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from ltrlab.core.arrays import Floats, Ids, Ints, Seed
from ltrlab.core.checks import check_column
from ltrlab.core.dataset import RankingData, default_names
from ltrlab.core.options import check_choice, check_count, check_number
from ltrlab.core.progress import progress
from ltrlab.losses.base import Loss, check_loss
from ltrlab.losses.yetirank import YetiRank
from ltrlab.metrics.ranking import Metric, bind_metric
from ltrlab.models.base import NOT_GIVEN, Features, Ranker, columns_of
from ltrlab.models.forest import Forest
from ltrlab.models.lightgbm_text import model_text
from ltrlab.models.objective import Objective
from ltrlab.models.tree import Tree
from ltrlab.models.trees.binning import bin_features
from ltrlab.models.trees.growing import Limits, TreeGrower
from ltrlab.models.trees.leaves import add_leaves, joint_leaves, newton_leaves

Validation = RankingData | tuple[ArrayLike, ArrayLike, Ids | None]
MOST_LEAVES = 4096
AUTO_L2 = 100
GAIN_PENALTY = 8  # times the gain of a split on noise


class NoSplitWarning(UserWarning):
    """The trees learnt nothing."""


class Scorer(Protocol):
    def predict(self, features: ArrayLike) -> Floats: ...


class BoostedRanker(Ranker):
    """A sum of regression trees, each fitted to the gradients that the ones before it left.

    Args:
        loss: default `YetiRank(decay=0.85)`.
        n_trees: how many trees to add, at most.
        n_leaves: the most leaves a tree may have.
        learning_rate: each tree's values are multiplied by it.
        max_depth: the most splits on the way to a leaf; None for no limit. "auto" is just enough
            for `n_leaves`, and one more each time that the rows triple from 10,000.
        min_leaf_size: the least Hessian a leaf may hold, counted in average rows.
        l2: shrinks a leaf as much as this many average rows with no gradient would. "auto" is 100,
            but only 2 for a leaf whose gain grows by more than the gain penalty that way, as a rare
            flag's does. That penalty is eight times what a split on noise gains, and more where a
            few rows, such as rare clicks, hold most of the gradient.
        n_thresholds: how many of a feature's thresholds a split tries, evenly spaced from a random
            start; None for all. "auto" tries all, but only a random one is free: any other must
            win by the gain penalty, as a sharp cut does and noise seldom can.
        max_bins: the most bins a feature is cut into, up to 256.
        split_gain: "newton", or "least_squares" to choose splits as if every Hessian were 1.
        leaves: "newton" for a step each, or "joint" to solve for all together over the pairs.
        patience: stop after this many trees without a better validation score, and keep the trees
            up to the best.
        random_state: seeds the shuffle, the thresholds and the loss's noise.

    Attributes:
        trees_: the trees that were kept.
        intercept_: the best constant to start from, or 0. For a sum of losses it is fitted again
            after the last tree.
        validation_scores_: the validation score after each tree that was grown.
        feature_importances_: each feature's share of the split gains.

    Example:
        >>> ranker = BoostedRanker().fit([[0], [1]], [0, 1], qid=["a", "a"])
        >>> low, high = ranker.predict([[0], [1]])
        >>> bool(low < high)
        True
    """

    takes_missing_values = True
    default_loss: Loss = YetiRank(decay=0.85)
    _leaf_counts: Sequence[Ints] = ()  # each tree's training rows by node; 0.2.0 stored none

    def __init__(
        self,
        loss: Loss | None = None,
        *,
        n_trees: int = 100,
        n_leaves: int = 31,
        learning_rate: float = 0.1,
        max_depth: int | str | None = "auto",
        min_leaf_size: float = 0,
        l2: float | str = "auto",
        n_thresholds: int | str | None = "auto",
        max_bins: int = 255,
        split_gain: str = "newton",
        leaves: str = "newton",
        patience: int | None = None,
        random_state: Seed = 0,
    ) -> None:
        self.loss = loss
        self.n_trees = n_trees
        self.n_leaves = n_leaves
        self.learning_rate = learning_rate
        self.max_depth = max_depth
        self.min_leaf_size = min_leaf_size
        self.l2 = l2
        self.n_thresholds = n_thresholds
        self.max_bins = max_bins
        self.split_gain = split_gain
        self.leaves = leaves
        self.patience = patience
        self.random_state = random_state

    def fit(
        self,
        features: Features,
        labels: ArrayLike | None = None,
        qid: Ids | None = NOT_GIVEN,
        *,
        weights: ArrayLike | None = None,
        validation: Validation | None = None,
        metric: Metric | None = None,
        base_model: Scorer | None = None,
    ) -> Self:
        """Fit to a `RankingData`, or to its columns one by one.

        Args:
            features: a `RankingData`, which also gives the next three arguments; or one row an
                item. NaN marks a missing value, which counts as the lowest.
            labels: each row's relevance.
            qid: each row's slate id.
            weights: row weights for the loss.
            validation: other slates to score after each tree: `RankingData`, or the three arrays.
            metric: their score, a function of (labels, scores, qid) for which higher is better.
                Default NDCG@10, in which a slate counts for the mean of its rows' weights.
            base_model: a fitted model to continue from. Its scores stay part of the predictions.
        """
        loss = self.default_loss if self.loss is None else self.loss
        self._check_options(loss, validation, metric)
        rng = np.random.default_rng(self.random_state)
        matrix, order, objective = self._training_set(loss, rng, features, labels, qid, weights)
        binned = bin_features(matrix, order, self.max_bins)
        grower = TreeGrower(binned, self._limits(len(matrix)))
        self.base_model_ = deepcopy(base_model)
        self.intercept_, noise = 0.0, int(rng.integers(2**63))
        own_level = base_model is None and loss.sets_level
        if own_level:
            self.intercept_ = objective.best_shift(np.zeros(len(matrix)), noise)
        trees = self._boost(objective, grower, self._first_scores(features, matrix)[order], rng)
        self.trees_ = self._keep_best(trees, validation, metric)
        self.forest_ = Forest(self.trees_)
        if own_level and loss.level_drifts:
            self.intercept_ += objective.best_shift(self.predict(features)[order], noise)
        if base_model is None and not self.forest_.depths.any():
            warnings.warn(
                "no split was made, so all scores are equal: the features are constant or tell "
                "nothing of the labels, or min_leaf_size or l2 is too large for so few rows",
                NoSplitWarning,
                stacklevel=3,
            )
        return self

    def _boost(
        self, objective: Objective, grower: TreeGrower, scores: Floats, rng: np.random.Generator
    ) -> Iterator[Tree]:
        """Yield tree after tree, by the steps of `textbook.lambdamart`."""
        l2_rows = AUTO_L2 if self.l2 == "auto" else float(self.l2)
        l2 = l2_rows * objective.units(rng).row_hessian
        self._leaf_counts = counts = []
        while True:
            seed = int(rng.integers(2**63))  # of the free thresholds, and of the loss's noise
            lambdas, ws = objective.gradients(scores, seed)
            if self.split_gain == "least_squares":
                grown = grower.grow(lambdas, np.ones_like(ws), self.min_leaf_size, l2_rows, seed)
            else:
                grown = grower.grow(lambdas, ws, self.min_leaf_size, l2, seed)
            tree, leaf, l2_share = grown
            if self.leaves == "newton":
                steps = newton_leaves(leaf, lambdas, ws, l2 * l2_share)
            else:
                pairs = objective.bound.pair_hessians(scores, seed)
                steps = joint_leaves(leaf, lambdas, pairs, l2 * l2_share)
            # Cut to 7 digits, so that all processors agree.
            tree.value[:] = (self.learning_rate * steps).astype(np.float32)
            counts.append(add_leaves(scores, leaf, tree.value))
            yield tree

    def _keep_best(
        self, trees: Iterator[Tree], validation: Validation | None, metric: Metric | None
    ) -> list[Tree]:
        rounds = progress(range(self.n_trees), "trees")
        curve: list[float] = []
        self.validation_scores_ = curve
        if validation is None:
            return [next(trees) for _ in rounds]
        whole = isinstance(validation, RankingData)
        features, *others = cast(Any, (validation, None, NOT_GIVEN) if whole else validation)
        matrix, (labels, slates, weights) = self._features(features), columns_of(features, *others)
        labels = check_column("validation labels", labels, len(matrix), signed=metric is not None)
        scores = self._first_scores(features, matrix)
        measure = bind_metric(metric, labels, slates, weights)
        grown: list[Tree] = []
        n_best = 1
        for _ in rounds:
            grown.append(next(trees))
            Forest(grown[-1:]).add_to(scores, matrix)
            curve.append(measure(scores))
            if np.isnan(curve[-1]):
                raise ValueError(f"the metric gave NaN after tree {len(grown)}")
            if curve[-1] > curve[n_best - 1] + 1e-12:
                n_best = len(grown)
            if len(grown) - n_best == self.patience:
                break
        return grown if self.patience is None else grown[:n_best]

    def predict(self, features: Features) -> Floats:
        """One score a row; higher is better."""
        matrix = self._fitted_features(features)
        scores = self._first_scores(features, matrix)
        self.forest_.add_to(scores, matrix)
        return scores

    def staged_predict(self, features: Features) -> Iterator[Floats]:
        """The scores after each tree."""
        matrix = self._fitted_features(features)
        scores = self._first_scores(features, matrix)
        for tree in self.trees_:
            Forest([tree]).add_to(scores, matrix)
            yield scores.copy()

    def to_lightgbm(self) -> str:
        """The text of a LightGBM model that gives the same scores. Writing it needs no LightGBM.

        Load it with `lightgbm.Booster(model_str=…)`, or from a file. In the features' names, a
        space or any of `" , : [ ] { }` becomes an underscore.
        """
        check_is_fitted(self)
        if self.base_model_ is not None:
            raise ValueError("a LightGBM model cannot hold the base_model; fit without one")
        if not self._leaf_counts:
            raise ValueError(
                "a model stored by 0.2.0 or before lacks its node counts; fit it again"
            )
        names = self._columns or default_names(self.n_features_in_)
        return model_text(self.trees_, self._leaf_counts, self.intercept_, names)

    @property
    def feature_importances_(self) -> Floats:
        check_is_fitted(self)
        size = self.n_features_in_
        gains = np.sum([np.bincount(t.feature, t.gain, size) for t in self.trees_], axis=0)
        return gains / (gains.sum() or 1)

    def _first_scores(self, features: Features, matrix: Floats) -> Floats:
        if self.base_model_ is None:
            return np.full(len(matrix), self.intercept_)
        if isinstance(features, RankingData) and not isinstance(self.base_model_, Ranker):
            features = matrix
        base: Any = self.base_model_
        return check_column("base scores", base.predict(features), len(matrix)).copy()

    def _limits(self, n_rows: int) -> Limits:
        """What the options allow a tree. More rows leave less noise to fit, so they earn depth."""
        depth = self.max_depth or self.n_leaves
        if depth == "auto":
            triplings = sum(n_rows >= 10_000 * 3**times for times in range(1, 9))
            depth = int(self.n_leaves - 1).bit_length() + triplings
        if self.n_thresholds == "auto":
            n_free, threshold_penalty = 1, float(GAIN_PENALTY)
        elif self.n_thresholds is None:
            n_free, threshold_penalty = 1, 0.0
        else:
            n_free, threshold_penalty = min(int(self.n_thresholds), self.max_bins), math.inf
        light_l2_penalty = GAIN_PENALTY if self.l2 == "auto" else math.inf
        return Limits(int(self.n_leaves), int(depth), n_free, threshold_penalty, light_l2_penalty)

    def _check_options(
        self, loss: Loss, validation: Validation | None, metric: Metric | None
    ) -> None:
        check_loss(loss)
        check_count("n_trees", self.n_trees)
        check_count("n_leaves", self.n_leaves, least=2, most=MOST_LEAVES)
        check_count("max_bins", self.max_bins, least=3, most=256)
        check_number("learning_rate", self.learning_rate)
        check_number("min_leaf_size", self.min_leaf_size, zero=True)
        if self.l2 != "auto":
            check_number("l2", self.l2, zero=True)
        check_choice("split_gain", self.split_gain, ("newton", "least_squares"))
        check_choice("leaves", self.leaves, ("newton", "joint"))
        for name in ("max_depth", "n_thresholds"):
            if getattr(self, name) not in ("auto", None):
                check_count(name, getattr(self, name))
        if self.patience is not None:
            check_count("patience", self.patience)
        if self.leaves == "joint" and not loss.lists_pairs:
            raise ValueError('leaves="joint" solves over pairs, so it needs a pair loss')
        for name, value in {"patience": self.patience, "metric": metric}.items():
            if value is not None and validation is None:
                raise ValueError(f"{name} has no effect without fit(…, validation=…)")
        if metric is not None and not callable(metric):
            raise ValueError(f"metric={metric!r} must be a function of (labels, scores, qid)")
        if isinstance(validation, RankingData | None):
            return
        # With a single feature the first two have one length, and only their shapes tell.
        if len(validation) != 3 or np.ndim(validation[0]) < np.ndim(validation[1]):
            raise ValueError("validation must be (features, labels, qid), in that order")
