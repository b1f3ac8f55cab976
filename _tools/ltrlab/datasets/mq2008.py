"""MQ2008, from LETOR 4.0 (Qin and Liu, 2013), which Microsoft Research released for research."""

import os
import warnings
from pathlib import Path

import numpy as np

from ltrlab.core.dataset import RankingData
from ltrlab.files.reading import read_ranking

with warnings.catch_warnings(action="ignore"):  # in a notebook, its progress bar asks for widgets
    import pooch

FOLDER_VARIABLE = "LTR_MQ2008"
URL = (
    "https://raw.githubusercontent.com/meta-toolkit/meta/"
    "eab9748c3c40da28619f043c99d030e1ca66401d/data/MQ2008/"
)
SHA256 = {
    "S1.txt": "cbd42504549a2388f6c0aefdb506f22074225b574c7a5df10194174c9b00e4e0",
    "S2.txt": "055ac792cb8f7d5a029090b8acbfb6c57323339d1371251bf2465ac182aa8605",
    "S3.txt": "a03fe2b6e76479de60fecdb37d560a40a4e899b0cd685553d2da31ea205af1ab",
    "S4.txt": "a239850bc6fe960ad08c2b7b0d99db90fe976dd93a15358e98036591b4e7a2ac",
    "S5.txt": "c68c52feb1ecae7f17b64c8e2fda2098302681bbd4ea5fad8c73a1d32a1cf2b2",
}

Folder = str | os.PathLike[str] | None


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
    given = _given_folder(folder)
    if given and (missing := _missing(given)):
        raise FileNotFoundError(
            f"{given} lacks {', '.join(missing)}; name the folder of MQ2008's five parts"
        )
    first, *others = (given / name if given else _download(name) for name in SHA256)
    parts = [read_ranking(first)]
    parts += [read_ranking(path, like=parts[0]) for path in others]
    turns = (parts[start:] + parts[:start] for start in range(len(parts)))
    return [(_joined(turn[:3]), turn[3], turn[4]) for turn in turns]


def mq2008_at_hand() -> bool:
    """Whether `load_mq2008()` has its files with no download."""
    return not _missing(_given_folder(None) or _cache())


def _given_folder(folder: Folder) -> Path | None:
    folder = folder or os.environ.get(FOLDER_VARIABLE)
    return Path(folder).expanduser() if folder else None


def _cache() -> Path:
    return Path(pooch.os_cache("ltr-demo"), "mq2008")


def _missing(folder: Path) -> list[str]:
    return [name for name in SHA256 if not (folder / name).is_file()]


def _download(name: str) -> Path:
    try:
        return Path(pooch.retrieve(URL + name, SHA256[name], name, _cache()))
    except (OSError, ValueError) as error:  # pooch raises the second for a wrong hash
        cause = "it arrived damaged" if isinstance(error, ValueError) else error
        raise OSError(
            f"could not download MQ2008's {name}. Try again, or copy S1.txt to S5.txt from {URL} "
            f"or LETOR 4.0 into a folder, and name it in {FOLDER_VARIABLE} or in "
            f"load_mq2008(folder). The cause: {cause}"
        ) from None


def _joined(parts: list[RankingData]) -> RankingData:
    features, labels, qid = zip(*((part.features, part.labels, part.qid) for part in parts))
    names = parts[0].feature_names
    return RankingData(np.vstack(features), np.hstack(labels), np.hstack(qid), names)
