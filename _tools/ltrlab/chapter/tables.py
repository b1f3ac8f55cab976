"""The worked tables of sections 1 to 9, with the chapter's inputs, as plain text."""

from collections.abc import Iterator

import pandas as pd

from ltrlab.chapter import worked
from ltrlab.datasets.cracker import load_cracker
from ltrlab.losses.lambdarank import LambdaRank
from ltrlab.losses.listwise import Softmax
from ltrlab.losses.pointwise import BCE, SquaredError
from ltrlab.losses.ranknet import RankNet
from ltrlab.losses.yetirank import YetiRank

LABELS, SCORES = [0, 2, 0, 1, 0], [1.2, 0.8, 0.3, -0.2, -0.9]  # the running slate


def worked_tables() -> Iterator[tuple[str, pd.DataFrame | pd.Series, int]]:
    """Each table's title, its numbers, and the decimals that it is read to."""
    losses = {
        "SquaredError": SquaredError(), "BCE": BCE(2), "RankNet/BPR": RankNet(),
        "LambdaRank": LambdaRank(), "YetiRank": YetiRank(permutations=1000), "Softmax": Softmax(),
    }  # fmt: skip
    table = worked.negative_gradients(LABELS, SCORES, losses)
    yield "1. Each loss's negative gradient on the running slate", table, 3

    yield "2. Two discounts, decay 0.85", worked.discounts([1, 2, 3, 5, 10, 20], 0.85).T, 4
    yield "2. The weight at the top", worked.top_share(3, 20, 0.85), 3
    three = [1, 0, 3, 1, 0, 0, 0, 0, 0], [3, 2, 1, 0, 0, 0, 3, 2, 1], [1, 1, 1, 2, 2, 2, 3, 3, 3]
    yield "2. One input, each library's NDCG", worked.ndcg_by_library(*three, k=3), 4

    yield "3. Binary cross-entropy", worked.bce_costs([-3, 0, 3]), 3

    items = worked.stretched([0.30, 0.20, 0.10, 0.05, 0.02], [100, 200, 900, 400, 300], scale=2)
    yield "4. A model that doubles the logit", items, 4
    yield "4. What that costs", worked.cost_of_stretching(items), 4

    yield "5. BPR's weight on a pair", worked.bpr_weights([-3, -1, 0, 1, 3, 5]), 4

    yield "6. Two orders of 16 items", worked.wrong_pairs_and_ndcg([[1, 15], [4, 10]], 16), 4
    yield "6. −λ in the second order", worked.arrows([4, 10], 16, 0.5).loc[[4, 10]], 2
    yield "6. Swaps among ten items, one relevant", worked.swaps([1, 2, 5, 9], 10), 4

    trees = worked.follow_slate([1, 5, 2, 3, 4], LABELS, SCORES, n_trees=2, learning_rate=0.5)
    for number, table in enumerate(trees, start=1):
        yield f"7. The running slate through tree {number}", table, 3

    yield "8. Pairs that ten re-sorts can touch", worked.pair_counts([10, 100, 1000], 10), 2
    yield "8. Where the weight goes, 100 items", worked.pair_spread([3, 30], 100, 10, 200), 1
    matrices = {"Yahoo!": worked.YAHOO_CONFUSION, "editors": worked.EDITORS_CONFUSION}
    for name, matrix in matrices.items():
        yield f"8. p(true | recorded), {name} (Gulin et al., 2011)", pd.DataFrame(matrix), 3
    grades = [(3, 2), (4, 0), (2, 2), (2, 3)]
    yield "8. Confidence in a pair", worked.confidences(matrices, grades), 3

    yield "9. Softmax shares", worked.shares([2.0, 1.5, 1.0, 0.5], newcomer=3.0), 4
    yield "9. The conditional logit on Cracker", worked.conditional_logit(load_cracker()), 5


def print_tables() -> None:
    for title, table, digits in worked_tables():
        text = pd.DataFrame(table).to_string(float_format=f"{{:z.{digits}f}}".format, na_rep="")
        print(title, text, sep="\n", end="\n\n")
