"""Purchases of crackers (Jain, Vilcassim and Chintagunta, 1994)."""

import numpy as np

from ltrlab.core.dataset import RankingData
from ltrlab.datasets.packaged import packaged_table

BRANDS = ("sunshine", "kleebler", "nabisco", "private")  # as the source spells them


def load_cracker() -> RankingData:
    """3,292 purchases, each a slate of four brands in which the one bought has label 1.

    The features are the price in cents, whether the brand was on display, whether it was
    advertised, and a flag for each brand but the first.

    Example:
        >>> load_cracker().features.shape
        (13168, 6)
    """
    purchases = packaged_table("Ecdat", "Cracker")
    offers = [
        purchases[[f"{column}.{brand}" for brand in BRANDS]].to_numpy(float).ravel()
        for column in ("price", "disp", "feat")
    ]
    brand_flags = np.tile(np.eye(len(BRANDS))[:, 1:], (len(purchases), 1))
    bought = purchases["choice"].to_numpy()[:, None] == np.array(BRANDS)
    return RankingData(
        features=np.ascontiguousarray(np.column_stack([*offers, brand_flags])),
        labels=bought.ravel().astype(float),
        qid=np.repeat(np.arange(len(purchases)), len(BRANDS)),
        feature_names=("price", "display", "advert", *BRANDS[1:]),
    )
