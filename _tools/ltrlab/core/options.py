"""Checks of the options that a caller sets."""

import math
from collections.abc import Collection
from numbers import Integral, Real


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    if value not in list(choices):
        raise ValueError(f"{name}={value!r} is unknown; choose from {list(choices)}")


def check_count(name: str, value: object, least: int = 1, most: float = math.inf) -> None:
    whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not (whole and least <= int(value) <= most):  # type: ignore[call-overload]
        limit = f"of {least} or more" if most == math.inf else f"from {least} to {most}"
        raise ValueError(f"{name}={value!r}: it must be a whole number {limit}")


def check_number(name: str, value: object, *, zero: bool = False, most: float = math.inf) -> None:
    """Require a finite number above 0, or from 0 on if `zero` is allowed."""
    number = float(value) if isinstance(value, Real) else math.nan
    if not (math.isfinite(number) and (number >= 0 if zero else number > 0) and number <= most):
        limit = "of 0 or more" if zero else "above 0"
        limit += "" if most == math.inf else f" and at most {most:g}"
        raise ValueError(f"{name}={value!r}: it must be a number {limit}")
