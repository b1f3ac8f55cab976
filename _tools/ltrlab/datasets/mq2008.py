"""MQ2008, from LETOR 4.0 (Qin and Liu, 2013), which Microsoft Research released for research."""

import numpy as np

from ltrlab.core.dataset import RankingData
from ltrlab.datasets.downloads import Download, Folder
from ltrlab.files.reading import read_ranking

MQ2008 = Download("mq2008")


def load_mq2008(folder: Folder = None) -> list[tuple[RankingData, RankingData, RankingData]]:
    """The five official folds of MQ2008, each as (train, validation, test).

    There are 784 queries, 15,211 rows and 46 features, with grades 0 to 2. Fold 1 trains on parts
    S1 to S3, validates on S4 and tests on S5, and each later fold moves on by one part.

    Args:
        folder: where `S1.txt` to `S5.txt` are. By default, the folder that the environment
            variable `LTR_MQ2008` names. With neither, the files (9 MB) are downloaded once into
            the user's cache, and checked against their hashes.

    Raises:
        OSError: if the folder lacks a file, or the download fails.

    Example:
        >>> train, validation, test = load_mq2008()[0]  # doctest: +SKIP
        >>> train.features.shape  # doctest: +SKIP
        (9630, 46)
    """
    first, *others = MQ2008.paths(folder).values()
    parts = [read_ranking(first)]
    parts += [read_ranking(path, like=parts[0]) for path in others]
    turns = (parts[start:] + parts[:start] for start in range(len(parts)))
    return [(_joined(turn[:3]), turn[3], turn[4]) for turn in turns]


def _joined(parts: list[RankingData]) -> RankingData:
    features, labels, qid = zip(*((part.features, part.labels, part.qid) for part in parts))
    names = parts[0].feature_names
    return RankingData(np.vstack(features), np.hstack(labels), np.hstack(qid), names)
