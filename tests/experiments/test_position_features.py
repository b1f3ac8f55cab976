"""A feature that is the logged position stops `compare`; other ranks within a slate do not."""

import numpy as np
import pandas as pd
import pytest

import ltr_demo as ltr

RNG = np.random.default_rng(0)
ROWS = pd.DataFrame({"qid": np.arange(600) // 6, "x": RNG.random(600), "prod": RNG.random(600)})
ROWS = ROWS.sample(frac=1, random_state=0)
CLICKED = 1 * (RNG.random(600) < 0.3)
SHOWN, BY_X = (ROWS.groupby("qid")[name].rank(ascending=False) for name in ("prod", "x"))
RANDOM = {"random": ltr.RandomRanker()}


def table(labels=CLICKED, **columns):
    return ltr.RankingData(ROWS[["x", "prod"]].assign(**columns), labels, ROWS["qid"])


@pytest.mark.parametrize(
    ("name", "values", "baseline"),
    [
        ("rank", SHOWN, None),
        ("Pos", SHOWN - 1, None),
        ("ad_slot", 2 * SHOWN - 1, None),
        ("f7", SHOWN, "prod"),
    ],
)
def test_a_position_stops_compare_until_it_is_given_a_use(name, values, baseline):
    data = table(**{name: values})
    with pytest.raises(ValueError, match=f"shown seems to be in '{name}'"):
        ltr.compare(RANDOM, data, baseline=baseline)
    assert name in ltr.compare(RANDOM, data, baseline=baseline, keep=name).features
    assert name not in ltr.compare(RANDOM, data.without([name]), baseline=baseline).features
    assert ltr.compare(RANDOM, data, position=name).examination is not None


def test_a_position_beside_graded_labels_stops_compare():
    with pytest.raises(ValueError, match="shown seems to be in 'position'"):
        ltr.compare(RANDOM, table(2 * CLICKED, position=SHOWN))


def test_a_copy_of_the_position_stops_compare():
    with pytest.raises(ValueError, match="position is repeated in 'f7'"):
        ltr.compare(RANDOM, table(position=SHOWN, f7=SHOWN - 1), baseline="prod")


def test_honest_ranks_pass():
    data = table(price_rank=BY_X, f7=BY_X, rank=RNG.permutation(600), pos=BY_X % 2)
    assert len(ltr.compare(RANDOM, data, baseline="prod").features) == 5
    assert "rank" in ltr.compare(RANDOM, table(position=SHOWN, rank=BY_X)).features


def test_a_loss_that_takes_no_weights_is_told_where_they_come_from():
    class Unweighted(ltr.RankNet):
        def slate_gradients(self, labels, scores):
            return super().slate_gradients(labels, scores)

    rankers = {"mine": ltr.LinearRanker(Unweighted())}
    with pytest.raises(ValueError, match="come from the correction for position"):
        ltr.compare(rankers, table(position=SHOWN), examination=1 / np.arange(1, 7))


def test_a_frame_is_no_ranking_data():
    with pytest.raises(ValueError, match="data is a DataFrame; pass RankingData"):
        ltr.compare(RANDOM, ROWS)
    with pytest.raises(ValueError, match="test is a DataFrame; pass RankingData"):
        ltr.compare(RANDOM, table(), ROWS)
