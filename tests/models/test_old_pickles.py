"""Rankers pickled by release 0.1.0 load, predict the same, print, clone and refit."""

import gzip
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

PICKLED = Path(__file__).parent / "pickled" / "0.1.0.pickle.gz"
COLUMNS, STORED = pickle.loads(gzip.decompress(PICKLED.read_bytes()))
FEATURES, LABELS, QID, ITEMS = map(np.array, COLUMNS)


def arguments(name):
    """What `predict` takes, and what `fit` takes after that."""
    if name == "factors":
        return (QID, ITEMS), ()
    features = pd.DataFrame(FEATURES, columns=["a", "b", "c"]) if "frame" in name else FEATURES
    return (features,), (np.c_[LABELS, LABELS] if name == "heads" else LABELS, QID)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize("name", STORED)
def test_an_old_pickle_works_as_a_new_model_does(name):
    pickled, scores = STORED[name]
    model, (inputs, targets) = pickle.loads(pickled), arguments(name)
    assert_allclose(model.predict(*inputs), scores, rtol=0, atol=1e-12)
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict(*inputs), model.predict(*inputs))
    assert repr(model).startswith(type(model).__name__)
    assert repr(clone(model)) == repr(model)
    fresh = clone(model).fit(*inputs, *targets).predict(*inputs)
    assert_array_equal(model.fit(*inputs, *targets).predict(*inputs), fresh)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_old_trees_still_give_their_stages_and_importances():
    pickled, scores = STORED["trees on linear"]
    model = pickle.loads(pickled)
    assert_allclose(list(model.staged_predict(FEATURES))[-1], scores, atol=1e-12)
    assert model.feature_importances_.sum() == pytest.approx(1)
