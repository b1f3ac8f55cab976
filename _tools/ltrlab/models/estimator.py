"""A scikit-learn estimator whose `fit` either finishes or changes nothing."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from sklearn.base import BaseEstimator


class Estimator(BaseEstimator):
    """A `fit` that fails or is interrupted leaves the model as it was, in every subclass."""

    def __init_subclass__(cls, **options: Any) -> None:
        if "fit" in vars(cls):
            cls.fit = _all_or_nothing(cls.fit)
        super().__init_subclass__(**options)


def _all_or_nothing(fit: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(fit)
    def guarded(self: Estimator, *args: Any, **options: Any) -> Any:
        before = dict(vars(self))  # enough, as a fit replaces attributes and never edits them
        try:
            return fit(self, *args, **options)
        except BaseException:
            self.__dict__ = before
            raise

    return guarded
