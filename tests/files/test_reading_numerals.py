"""Parsed numbers are those of Python's float, to the last bit."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ltrlab.files.cells import NOT_A_NUMBER, parse_numbers

QUICK = settings(derandomize=True, deadline=None, max_examples=200, database=None)


def parse(words):
    return parse_numbers(pa.array(words))


def assert_same_as_float(words):
    assert [value.hex() for value in parse(words).tolist()] == [float(w).hex() for w in words]


@pytest.mark.parametrize("style", ["{!r}", "{:.6f}", "{:.16g}", "{:.17g}", "{:.18e}", "{:.3E}"])
def test_numbers_as_programs_write_them(style):
    rng = np.random.default_rng(0)
    values = rng.normal(size=20_000) * 10.0 ** rng.integers(-25, 25, 20_000)
    assert_same_as_float([style.format(value) for value in values.tolist()])


def test_short_and_extreme_spellings():
    assert_same_as_float(["-0", ".5", "5.", "+3", " 7 ", "1e5", "1e+22", "1e+23", "5e-324", "007"])


@QUICK
@given(st.lists(st.text("0123456789.-+eE _", max_size=24), min_size=1))
def test_a_cell_reads_the_same_beside_a_word(words):
    np.testing.assert_array_equal(parse(words), parse([*words, "word"])[:-1])


def test_missing_values_are_nan():
    assert np.isnan(parse(["", " ", "NULL", "NaN", "NA", "#N/A", "None", "\\N"])).all()


@pytest.mark.parametrize("word", ["-", ".", "1.2.3", "1,5", "1_0", "0x1", "1e", "-inf", "1e999"])
def test_other_text_is_not_a_number(word):
    assert parse([word]) == NOT_A_NUMBER
