"""Any loss as a PyTorch scalar. PyTorch is imported only when one is asked for."""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ltrlab.core.arrays import Ids
from ltrlab.losses.base import Loss, check_loss

if TYPE_CHECKING:
    from torch import Tensor


def torch_loss(loss: Loss) -> Callable[..., "Tensor"]:
    """Turn a loss into `criterion(scores, labels, qid=None, *, mask=None, weights=None)`.

    Scores come first, as is PyTorch's custom. The result is the loss summed over the slates, on
    the scores' device and in their type (float32 for half precision). `backward` gives the loss's
    own gradient, and no second derivative. Any noise follows `torch.manual_seed`. If a score is
    not finite, the loss and its gradient are NaN, so that `GradScaler` skips the step.

    With `qid`, the rows are flat. Without it the last axis holds a slate, and `mask` is true, or 1,
    for the real items of a padded batch. `weights` has the shape of the labels.

    Args:
        loss: any built-in loss, a sum of them, or your own.

    Example:
        >>> import torch  # doctest: +SKIP
        >>> from ltr_demo import RankNet
        >>> scores = torch.zeros(2, requires_grad=True)  # doctest: +SKIP
        >>> torch_loss(RankNet())(scores, [1, 0]).backward()  # doctest: +SKIP
        >>> scores.grad.tolist()  # doctest: +SKIP
        [-0.5, 0.5]
    """
    check_loss(loss)
    if find_spec("torch") is None:
        raise ModuleNotFoundError("torch_loss needs PyTorch: pip install torch", name="torch")
    return partial(_uncompiled, loss)


def _uncompiled(loss: Loss, *arguments: Any, **keywords: Any) -> "Tensor":
    import torch

    # `torch.compile` cannot trace Numba. Wrapping at each call leaves the criterion picklable.
    return torch.compiler.disable(_criterion)(loss, *arguments, **keywords)


def _criterion(
    loss: Loss,
    scores: "Tensor",
    labels: ArrayLike,
    qid: Ids | None = None,
    *,
    mask: ArrayLike | None = None,
    weights: ArrayLike | None = None,
) -> "Tensor":
    import torch

    if not (torch.is_tensor(scores) and scores.is_floating_point()):
        raise ValueError("scores must be a tensor of floats; they come first, and then the labels")
    if getattr(labels, "requires_grad", False) and not scores.requires_grad:
        raise ValueError("only the labels need a gradient; pass the scores first, or detach them")
    labels, qid, mask, weights = map(_off_device, (labels, qid, mask, weights))
    scores = scores.to(torch.promote_types(scores.dtype, torch.float32))
    if scores.shape == (*np.shape(labels), 1):  # as a last layer of one unit leaves them
        scores = scores.squeeze(-1)
    if qid is None:
        real = _real_items(tuple(scores.shape), labels=labels, mask=mask, weights=weights)
        scores = scores[torch.as_tensor(real, device=scores.device)]
        labels, qid = np.asarray(labels)[real], np.flatnonzero(real) // max(real.shape[-1], 1)
        weights = None if weights is None else np.asarray(weights)[real]
        if not real.any():
            return scores.sum()
    elif mask is not None:
        raise ValueError("give qid for flat rows, or mask for a padded batch, but not both")
    if not scores.isfinite().all():
        return (scores * torch.nan).sum()

    rows, seed = (labels, _off_device(scores), qid), int(torch.randint(2**62, ()))
    value = scores.new_tensor(loss.value(*rows, weights=weights, rng=seed))
    if not (scores.requires_grad and torch.is_grad_enabled()):
        return value
    gradient = scores.new_tensor(loss.gradients(*rows, weights=weights, rng=seed)[0])
    # The added term is zero, and its derivative is the gradient.
    return value + ((scores - scores.detach()).flatten() * gradient).sum(dtype=scores.dtype)


def _off_device(values: Any) -> Any:
    """A tensor as a NumPy array, and anything else as it is."""
    if not hasattr(values, "detach"):
        return values
    tensor = values.detach().cpu()
    return (tensor.double() if tensor.is_floating_point() else tensor).numpy()


def _real_items(shape: tuple[int, ...], **columns: Any) -> NDArray[np.bool_]:
    """Which places of a batch hold an item."""
    for name, column in columns.items():
        if column is not None and np.shape(column) != shape:
            raise ValueError(f"{name} has shape {np.shape(column)}, but scores has {shape}")
    mask = columns["mask"]
    if not shape or (mask is None and len(shape) > 1 and shape[-1] == 1):
        raise ValueError(
            f"scores of shape {shape} would make each item a slate of its own; give qid, or put "
            "a slate's items along the last axis"
        )
    if mask is not None and not np.isin(mask, (0, 1)).all():
        raise ValueError("mask must be true, or 1, for an item and false, or 0, for padding")
    return np.ones(shape, bool) if mask is None else np.asarray(mask, bool)
