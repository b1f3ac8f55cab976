"""Numbers from text, many at a time, each equal to what `float` gives."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

NOT_A_NUMBER = np.inf
"""What other text parses to. No input may be infinite, so one test finds both faults."""

_MISSING = ("", "null", "nan", "na", "n/a", "#n/a", "<na>", "none", "\\n")
_WORDS = {"true": 1.0, "false": 0.0} | dict.fromkeys(_MISSING, np.nan)
_EXACT_POWERS_OF_TEN = np.array([float(10**power) for power in range(23)])
_ZERO, _NINE, _POINT, _PLUS, _MINUS, _SPACE, _SMALL_E, _CAPITAL_E = b"09.+- eE"


def parse_number(text: str) -> float:
    """One number: NaN if it is missing, and `NOT_A_NUMBER` if it is infinite or other text.

    Example:
        >>> [parse_number(text) for text in ("−1.5", "True", "NULL", "red")]
        [-1.5, 1.0, nan, inf]
    """
    text = text.strip().lower().replace("−", "-")
    if text in _WORDS:
        return _WORDS[text]
    try:
        value = float(text)
    except ValueError:
        return NOT_A_NUMBER
    # `float` would take the code 2024_01 for 202401.
    return NOT_A_NUMBER if "_" in text or value == -np.inf else value


def parse_numbers(
    text: bytes, starts: NDArray[np.int64], ends: NDArray[np.int64]
) -> NDArray[np.float64]:
    """`parse_number` of each `text[start:end]`; a separator must follow the last."""
    values = np.empty(len(starts))
    _parse_decimals(np.frombuffer(text, np.uint8), starts, ends, values)
    rest = np.flatnonzero(values == NOT_A_NUMBER)
    words = [text[start:end] for start, end in zip(starts[rest].tolist(), ends[rest].tolist())]
    meaning = {word: parse_number(word.decode()) for word in set(words)}
    values[rest] = [meaning[word] for word in words]
    return values


@njit(cache=True)
def _parse_decimals(
    text: NDArray[np.uint8],
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    values: NDArray[np.float64],
) -> None:
    """Parse the plain decimals, and leave `NOT_A_NUMBER` where Python has to decide."""
    for cell in range(len(starts)):
        at, end = starts[cell], ends[cell]
        while at < end and text[at] == _SPACE:
            at += 1
        if at == end:
            values[cell] = np.nan
            continue
        sign = -1.0 if text[at] == _MINUS else 1.0
        at += text[at] == _MINUS
        first, point, digits = at, -1, 0
        while at < end and digits < 9 * 10**17:
            if _ZERO <= text[at] <= _NINE:
                digits = 10 * digits + (text[at] - _ZERO)
            elif text[at] == _POINT and point < 0:
                point = at
            else:
                break
            at += 1
        has_digits = at - first > (point >= 0)
        power = point + 1 - at if point >= 0 else 0
        if at + 4 == end and (text[at] == _SMALL_E or text[at] == _CAPITAL_E):
            mark, tens, units = text[at + 1], text[at + 2], text[at + 3]
            signed = mark in (_PLUS, _MINUS)
            if signed and _ZERO <= tens <= _NINE and _ZERO <= units <= _NINE:
                power += (1 if mark == _PLUS else -1) * (10 * (tens - _ZERO) + units - _ZERO)
                at = end
        value = _scale(digits, power) if has_digits and at == end else NOT_A_NUMBER
        values[cell] = value if value == NOT_A_NUMBER else sign * value


@njit(cache=True)
def _scale(digits: int, power: int) -> float:
    """digits × 10^power, correctly rounded, or `NOT_A_NUMBER` if that is in doubt."""
    if abs(power) > 22 or (digits > 2**53 and power > 0):
        return NOT_A_NUMBER
    ten, rounded = _EXACT_POWERS_OF_TEN[abs(power)], float(digits)
    if digits <= 2**53:
        # Both operands are exact, so the one operation rounds correctly.
        return rounded * ten if power > 0 else rounded / ten
    # Longer numbers, as `repr` writes them: correct the quotient by its exact remainder.
    quotient = rounded / ten
    product = quotient * ten
    (a, b), (c, d) = _halves(quotient), _halves(ten)
    product_error = a * c - product + a * d + b * c + b * d
    correction = (rounded - product - product_error + (digits - int(rounded))) / ten
    value = quotient + correction * (1 - 1e-9)
    return value if value == quotient + correction * (1 + 1e-9) else NOT_A_NUMBER


@njit(cache=True)
def _halves(value: float) -> tuple[float, float]:
    """Two 26-bit parts that add up to the value, so that products of parts are exact."""
    spread = value * (2.0**27 + 1)
    high = spread - (spread - value)
    return high, value - high
