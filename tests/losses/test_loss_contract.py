"""A built-in loss answers as a reader's own does, and what a subclass overrides takes effect."""

import sys
from dataclasses import fields

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx
from samples import LEARNERS, LOSSES, ByGradeGap, each, learnable, ragged

import ltr_demo as ltr

ROWS, TRAIN = ragged(12), learnable()
BUILT_IN = {type(loss).__name__: loss for loss in LOSSES.values() if not hasattr(loss, "terms")}
ON_PAIRS = {name: loss for name, loss in BUILT_IN.items() if loss.lists_pairs}


def subclassed(loss, **methods):
    """The same loss, as an instance of a subclass with these methods."""
    options = {field.name: getattr(loss, field.name) for field in fields(loss) if field.init}
    return type("Mine", (type(loss),), methods)(**options)


@each("loss", LOSSES)
def test_every_loss_answers_for_one_slate(loss):
    labels, scores, _ = ragged(1, (12, 12))
    for keywords in [{}, {"weights": np.arange(12.0)}]:
        keywords |= {} if type(loss).__name__ == "PseudoHuber" else {"rng": 0}
        assert loss.slate_value(labels, scores, **keywords) == loss.value(
            labels, scores, **keywords
        )
        expected = loss.gradients(labels, scores, **keywords)
        assert_array_equal(loss.slate_gradients(labels, scores, **keywords), expected)


@each("loss", BUILT_IN)
def test_an_overridden_value_or_gradient_takes_effect(loss):
    mine = subclassed(loss, slate_value=lambda self, labels, scores: 1.0)
    assert mine.value(*ROWS) == (2 * mine).value(*ROWS) / 2 == 12
    mine = subclassed(loss, slate_gradients=lambda self, labels, scores: (labels, scores))
    assert_array_equal(mine.gradients(*ROWS), ROWS[:2])
    assert not mine.smooth, "its value no longer matches its gradient"


@each("loss", ON_PAIRS)
def test_overridden_pair_weights_take_effect(loss):
    def turned_round(self, labels, scores):
        return ltr.textbook.preferences(-labels)

    better, worse, _ = subclassed(loss, pair_weights=turned_round).pairs(*ROWS)
    assert len(better) > 0
    assert (ROWS[0][better] < ROWS[0][worse]).all()


def test_ranknets_options_act_on_a_subclasses_weights():
    options = {"shape": 2, "truncation": 3, "normalize": True}
    weights = ltr.textbook.lambdarank_weights
    mine = subclassed(ltr.RankNet(**options), pair_weights=lambda _, y, s: weights(y, s, 3))
    assert_allclose(mine.gradients(*ROWS), ltr.LambdaRank(**options).gradients(*ROWS), atol=1e-12)


def test_overridden_noise_takes_effect():
    mine = subclassed(ltr.YetiRank(), draw_noise=lambda _, n_rows, rng: np.zeros((1, n_rows)))
    assert_allclose(mine.gradients(*ROWS), ltr.YetiRank(noise=0).gradients(*ROWS), atol=1e-12)


class Backwards(ltr.Softmax):
    def slate_gradients(self, labels, scores):
        return super().slate_gradients(labels.max() - labels, scores)


class BackwardsPairs(ltr.LambdaRank):
    def pair_weights(self, labels, scores):
        return super().pair_weights(labels.max() - labels, scores)


@each("learner", LEARNERS)
@pytest.mark.parametrize("loss", [Backwards(), BackwardsPairs(), 2 * BackwardsPairs()], ids=repr)
def test_an_override_takes_effect_in_training(learner, loss):
    features, labels, _ = TRAIN
    assert np.corrcoef(learner(loss).fit(*TRAIN).predict(features), labels)[0, 1] < -0.5


def test_weights_and_noise_reach_an_override_that_asks_for_them():
    class Doubled(ltr.YetiRank):
        def slate_gradients(self, labels, scores, **keywords):
            gradient, hessian = super().slate_gradients(labels, scores, **keywords)
            return 2 * gradient, 2 * hessian

    keywords = {"weights": 1 + ROWS[0], "rng": 5}
    expected = (2 * ltr.YetiRank()).gradients(*ROWS, **keywords)
    assert_allclose(Doubled().gradients(*ROWS, **keywords), expected, atol=1e-12)


@pytest.mark.parametrize(
    ("loss", "name"),
    [
        (ltr.YetiRank(), "pair_weights"),
        (ltr.YetiRank(), "slate_gradients"),
        (ltr.ListMLE(), "slate_gradients"),
    ],
)
def test_a_seed_reaches_the_noise_behind_an_override_that_takes_rng(loss, name):
    mine = subclassed(loss, **{name: lambda _, y, s, rng: getattr(loss, name)(y, s, rng=rng)})
    assert_allclose(mine.gradients(*ROWS, rng=5), loss.gradients(*ROWS, rng=5), atol=1e-12)
    assert not np.allclose(mine.gradients(*ROWS), mine.gradients(*ROWS))


def test_weights_are_refused_by_an_override_that_would_drop_them():
    with pytest.raises(ValueError, match="give slate_gradients a keyword `weights`"):
        Backwards().gradients(*ROWS, weights=1 + ROWS[0])


@pytest.mark.parametrize("leaves", ["newton", "joint"])
def test_a_weighting_needs_nothing_but_its_weights(leaves):
    class Mine(ltr.PairLoss):
        def pair_weights(self, labels, scores):
            return ltr.textbook.lambdarank_weights(labels, scores)

    mine, built_in = (
        LEARNERS["trees"](loss, leaves=leaves).fit(*TRAIN, weights=1 + TRAIN[1]).predict(TRAIN[0])
        for loss in (Mine(), ltr.LambdaRank())
    )
    assert mine == approx(built_in, abs=1e-6)


@pytest.mark.parametrize("matrix", [[1, 1], [[0, -1], [1, 0]], [[0, np.nan], [0, 0]]])
def test_pair_weights_that_are_no_such_matrix_are_refused(matrix):
    mine = subclassed(ByGradeGap(), pair_weights=lambda *_: matrix)
    with pytest.raises(ValueError, match="must return a 2 × 2 matrix of finite numbers, 0 or more"):
        mine.gradients([1, 0], [0, 0])


@pytest.mark.parametrize(
    ("loss", "message"),
    [(ByGradeGap(), "too long"), (ltr.Hinge(), "pairs"), (ltr.ApproxNDCG(), "pairs")],
)
def test_a_slate_with_too_many_pairs_is_refused_at_once(loss, message):
    with pytest.raises(ValueError, match=f"100,000 items.*{message}.*check qid"):
        loss.gradients(np.arange(100_000) % 2, np.zeros(100_000))


def test_torch_loss_says_how_to_get_pytorch(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(ModuleNotFoundError, match="pip install torch"):
        ltr.torch_loss(ltr.Softmax())
