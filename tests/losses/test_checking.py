"""`check_gradients` passes right losses and names what is wrong with others."""

import numpy as np
import pytest
from samples import LOSSES, PseudoHuber, each, ragged

import ltr_demo as ltr


@each("loss", {n: loss for n, loss in LOSSES.items() if not getattr(loss, "normalize", False)})
def test_a_right_loss_passes(loss):
    assert ltr.check_gradients(loss, max_grade=4) < 1e-5


@pytest.mark.parametrize(
    ("factors", "message"),
    [((-1, 1), "has the wrong sign"), ((2, 1), "gradient is wrong"), ((1, -1), "not positive")],
)
def test_a_slip_is_named(factors, message):
    class Slip(PseudoHuber):
        def slate_gradients(self, labels, scores):
            return [f * d for f, d in zip(factors, super().slate_gradients(labels, scores))]

    with pytest.raises(ValueError, match=f"Slip's .*{message}"):
        ltr.check_gradients(Slip())


@each("loss", {name: loss for name, loss in LOSSES.items() if name != "by the recipe"})
def test_a_loss_is_what_it_declares(loss):
    labels, scores, qid = ragged(3, (8, 12), ties=False)

    def gradient(labels, scores):
        return loss.gradients(labels, scores, qid, rng=0)[0]

    others = np.arange(len(qid)) % 2
    before, moved = gradient(labels, scores), gradient(labels, scores + others)
    assert loss.shift_invariant == np.allclose(gradient(labels, scores + 1 + qid), before)
    assert loss.pointwise == np.allclose(moved[others == 0], before[others == 0])
