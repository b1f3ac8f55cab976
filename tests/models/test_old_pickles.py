"""What any release pickled loads whole. Rankers predict the same, print, clone and refit."""

import gzip
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


def load(name):
    return pickle.loads(gzip.decompress((Path(__file__).parent / "pickled" / name).read_bytes()))


RELEASES = {release: load(f"{release}.pickle.gz") for release in ("0.1.0", "0.2.0")}
MODELS = [(release, name) for release, (_, stored) in RELEASES.items() for name in stored]


def arguments(release, name):
    """What `predict` takes, and what `fit` takes after that."""
    features, labels, qid, items = map(np.array, RELEASES[release][0])
    if name == "factors":
        return (qid, items), ()
    features = pd.DataFrame(features, columns=["a", "b", "c"]) if "frame" in name else features
    return (features,), (np.c_[labels, labels] if name == "heads" else labels, qid)


@pytest.mark.parametrize(("release", "name"), MODELS)
def test_an_old_pickle_works_as_a_new_model_does(release, name):
    pickled, scores = RELEASES[release][1][name]
    model, (inputs, targets) = pickle.loads(pickled), arguments(release, name)
    assert_allclose(model.predict(*inputs), scores, rtol=0, atol=1e-12)
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict(*inputs), model.predict(*inputs))
    assert repr(model).startswith(type(model).__name__)
    assert repr(clone(model)) == repr(model)
    fresh = clone(model).fit(*inputs, *targets).predict(*inputs)
    assert_array_equal(model.fit(*inputs, *targets).predict(*inputs), fresh)


@pytest.mark.parametrize("release", RELEASES)
def test_old_trees_still_give_their_stages_and_importances(release):
    pickled, scores = RELEASES[release][1]["trees on linear"]
    model, ((features,), _) = pickle.loads(pickled), arguments(release, "trees")
    assert_allclose(list(model.staged_predict(features))[-1], scores, atol=1e-12)
    assert model.feature_importances_.sum() == pytest.approx(1)
    with pytest.raises(ValueError, match="lacks its node counts"):
        pickle.loads(RELEASES[release][1]["trees, default"][0]).to_lightgbm()


@pytest.mark.parametrize("name", ["linear, default", "network, default"])
def test_the_stored_models_include_some_with_fences(name):
    assert len(pickle.loads(RELEASES["0.2.0"][1][name][0]).fences_) == 2


@pytest.mark.parametrize("name", ["fit_platt", "fit_isotonic"])
def test_an_old_calibrator_gives_the_same_chances(name):
    (pickled, chances), ((features,), _) = (
        load("0.2.0.others.pickle.gz")[name],
        arguments("0.2.0", ""),
    )
    assert_allclose(pickle.loads(pickled)(features[:, 0]), chances, atol=1e-12)


@pytest.mark.parametrize("name", ["data", "log"])
def test_old_rows_keep_every_column(name):
    pickled, fields = load("0.2.0.others.pickle.gz")[name]
    rows = pickle.loads(pickled)
    np.testing.assert_equal(vars(rows.take(np.arange(len(rows.labels)))), fields)
