"""`torch_loss` against autograd, and on the shapes and types that training loops hand it."""

import pickle

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from samples import LOSSES, each, noiseless, ragged
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence
from torch.testing import assert_close

import ltr_demo as ltr

LABELS, SCORES, QID = map(torch.tensor, ragged(12, ties=False))
SLATES = [slate == QID for slate in QID.unique()]
CRITERION = ltr.torch_loss(ltr.LambdaRank())


def value_and_gradient(function, scores=SCORES):
    scores = scores.clone().requires_grad_()
    value = function(scores)
    value.backward()
    return value.detach(), scores.grad


def approx_ndcg(y, s):
    gains, ranks = 2**y - 1, 0.5 + (s - s[:, None]).sigmoid().sum(1)
    ideal = (
        gains.sort(descending=True).values / torch.arange(2.0, len(y) + 2).double().log2()
    ).sum()
    return -(gains / (1 + ranks).log2()).sum() / ideal.clamp(min=1)


IN_PYTORCH = {
    "SquaredError": lambda y, s: functional.mse_loss(s, y, reduction="sum") / 2,
    "BCE": lambda y, s: functional.binary_cross_entropy_with_logits(s, y / 4, reduction="sum"),
    "Softmax": lambda y, s: functional.cross_entropy(s, y),
    "ListCE": lambda y, s: functional.cross_entropy(functional.logsigmoid(s), y),
    "RankNet": lambda y, s: -functional.logsigmoid(s[:, None] - s)[y[:, None] > y].sum(),
    "Hinge": lambda y, s: (1 - s[:, None] + s)[y[:, None] > y].relu().sum(),
    "ApproxNDCG": approx_ndcg,
}


@pytest.mark.parametrize("name", IN_PYTORCH)
def test_autograd_agrees(name):
    ours = value_and_gradient(lambda s: ltr.torch_loss(LOSSES[name])(s, LABELS, QID) / 3)
    formula = IN_PYTORCH[name]
    theirs = value_and_gradient(lambda s: sum(formula(LABELS[at], s[at]) for at in SLATES) / 3)
    assert_close(ours, theirs, rtol=1e-10, atol=1e-12)


@each("loss", noiseless(LOSSES))
def test_flat_rows_in_any_order_get_the_librarys_gradient(loss):
    ids = [f"query {slate}" for slate in np.random.default_rng(0).permutation(QID.numpy())]
    weights = 1 + LABELS
    value, gradient = value_and_gradient(
        lambda s: ltr.torch_loss(loss)(s[:, None], LABELS, qid=ids, weights=weights)
    )
    rows = LABELS.numpy(), SCORES.numpy(), ids
    assert value == loss.value(*rows, weights=weights.numpy())
    assert_allclose(gradient, loss.gradients(*rows, weights=weights.numpy())[0])


@pytest.mark.parametrize("kind", [torch.bool, torch.int64, torch.float32])
def test_padding_may_hold_anything_and_gets_no_gradient(kind):
    labels, scores = (
        pad_sequence([column[at] for at in SLATES], batch_first=True, padding_value=padding)
        for column, padding in [(LABELS, -1), (SCORES, -np.inf)]
    )
    real = labels >= 0
    value, gradient = value_and_gradient(
        lambda s: CRITERION(s, labels, mask=real.to(kind), weights=labels), scores
    )
    flat = value_and_gradient(lambda s: CRITERION(s, LABELS, QID, weights=LABELS))
    assert_close((value, gradient[real]), flat)
    assert not gradient[~real].any()


def test_a_batch_of_padding_alone_costs_nothing():
    zeros = torch.zeros(2, 3)
    value, gradient = value_and_gradient(lambda s: CRITERION(s, zeros, mask=zeros), zeros + 1)
    assert value == 0
    assert not gradient.any()


@pytest.mark.parametrize("kind", [torch.float16, torch.bfloat16, torch.float32, torch.float64])
def test_half_precision_is_summed_in_float32_and_other_types_are_kept(kind):
    with torch.autocast("cpu"):
        found = value_and_gradient(lambda s: CRITERION(s, LABELS, QID), SCORES.to(kind))
    exact = value_and_gradient(lambda s: CRITERION(s, LABELS, QID), SCORES.to(kind).double())
    assert_close(found, (exact[0].to(torch.promote_types(kind, torch.float32)), exact[1].to(kind)))


@pytest.mark.parametrize("bad", [np.inf, -np.inf, np.nan])
def test_a_score_that_is_not_finite_makes_the_scaler_skip_the_step(bad):
    scores = torch.nn.Parameter(torch.zeros(3))
    optimiser, scaler = torch.optim.SGD([scores], lr=1), torch.amp.GradScaler("cpu", init_scale=8)
    value = CRITERION((scores + torch.tensor([0, bad, 0])).half(), [1, 0, 2])
    scaler.scale(value).backward()
    scaler.step(optimiser)
    scaler.update()
    assert value.isnan()
    assert (scores.tolist(), scaler.get_scale()) == ([0, 0, 0], 4)


def test_a_compiled_step_gets_the_same_value_and_gradient():
    def step(scores):
        return CRITERION(2 * scores, LABELS, qid=QID) / 3

    compiled = torch.compile(step, backend="aot_eager")
    assert_close(value_and_gradient(compiled), value_and_gradient(step))


def test_noise_follows_the_seed_and_is_shared_by_value_and_gradient():
    def shaken(scores, seed=None):
        if seed is not None:
            torch.manual_seed(seed)
        return ltr.torch_loss(ltr.ListMLE() + ltr.Softmax())(scores, LABELS[:20])

    assert shaken(SCORES[:20], 0) == shaken(SCORES[:20], 0) != shaken(SCORES[:20])
    assert torch.autograd.gradcheck(lambda s: shaken(s, 0), SCORES[:20].clone().requires_grad_())


def test_a_criterion_can_be_pickled():
    assert pickle.loads(pickle.dumps(CRITERION))(SCORES, LABELS) == CRITERION(SCORES, LABELS)


@pytest.mark.parametrize(
    ("message", "arguments", "keywords"),
    [
        ("tensor of floats", (LABELS.long(), SCORES), {}),
        ("pass the scores first", (LABELS, SCORES.abs().requires_grad_()), {}),
        ("a slate of its own", (SCORES[:, None], LABELS[:, None]), {}),
        ("labels has shape", (torch.zeros(2, 3), torch.zeros(3, 2)), {}),
        ("mask has shape", (torch.zeros(2, 3), torch.zeros(2, 3)), {"mask": [3, 2]}),
        ("mask must be true", (torch.zeros(2), [1, 0]), {"mask": [0, -np.inf]}),
        ("not both", (SCORES, LABELS, QID), {"mask": LABELS >= 0}),
        (r"labels\[0\] is nan", (SCORES, LABELS * np.nan), {}),
    ],
)
def test_a_mistake_is_named(message, arguments, keywords):
    with pytest.raises(ValueError, match=message):
        CRITERION(*arguments, **keywords)
