"""The numbers behind the front page's figure, and what its caption says of them."""

import numpy as np
import pytest

import ltr_demo as ltr
from ltr_site import front_page, training


@pytest.fixture(scope="module", params=[0, 1, 2])
def run(request):
    return training.record(request.param)


def test_the_captions_finding_holds_from_other_starting_weights(run):
    ends = {loss: frames[-1] for loss, frames in run["frames"].items()}
    ndcgs = [end["ndcg"] for end in ends.values()]
    assert np.ptp(ndcgs) < 0.03
    assert min(ndcgs) > run["frames"]["BCE"][0]["ndcg"] + 0.05
    assert ends.pop("BCE")["error"] < 0.02
    assert min(end["error"] for end in ends.values()) > 0.2


def test_the_user_is_the_first_held_out_one_with_ten_likes(run):
    data, ratings = ltr.load_movielens(), ltr.movielens_ratings()
    enough = [user for user in range(5, 672, 5) if data.liked[data.qid == user].sum() >= 10]
    assert run["user"] == enough[0]
    own = ratings[(ratings["user"] == run["user"]) & ratings["later"] & (ratings["rating"] >= 4)]
    for title in np.compress(run["liked"], run["titles"]):
        assert own["title"].str.startswith(title.removeprefix("The ").removeprefix("A ")).any()


def test_a_title_cannot_end_the_figures_script(run):
    assert front_page.figure(run | {"titles": ["</script>"]}).count("</script>") == 1
