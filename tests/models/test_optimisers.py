"""Adam's steps, worked by hand."""

import numpy as np
from pytest import approx

from ltrlab.models.optimisers import adam


def test_a_steady_slope_is_followed_at_a_rate_that_falls_to_zero():
    found = adam(lambda _: np.array([3.0, -0.5, 0.0]), np.ones(3), n_steps=4, rate=0.1)
    travelled = 0.1 * (1 + 3 / 4 + 2 / 4 + 1 / 4)
    assert found == approx([1 - travelled, 1 + travelled, 1], abs=1e-7)


def test_the_mean_decays_by_a_tenth_and_the_square_by_a_hundredth():
    slopes = iter([[1.0], [-3.0]])
    found = adam(lambda _: np.array(next(slopes)), np.zeros(1), n_steps=2, rate=1)
    mean, square = (0.9 * 1 - 3) / (0.9 + 1), (0.99 * 1 + 9) / (0.99 + 1)
    assert found == approx([-1 - mean / np.sqrt(square) / 2], abs=1e-6)


def test_a_slope_of_rounding_error_moves_nothing():
    assert adam(lambda _: np.array([1e-12]), np.zeros(1), n_steps=5, rate=1) == 0
