"""The passage tasks of the TREC Deep Learning track, 2019 to 2021 (Craswell and others)."""

import re
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ltrlab.datasets.downloads import Download, Folder

TREC_DL = Download("trec_dl")
YEARS = (2019, 2020, 2021)


class TrecDL(NamedTuple):
    """Three tables, joined by the columns `qid` and `doc`, which are text.

    Attributes:
        pairs: each judged query and passage: `year`, `query`, `passage`, the grade from 0 to 3 that
            NIST's assessor gave (`nist`), and GPT-4o's (`gpt4o`), which is model-labelled.
        rejudged: 4,493 pairs of 2019, each graded again by two people: `judge` and `grade`.
        runs: thirteen published runs for each of 2019 and 2020: `year`, `run` and `score`.
    """

    pairs: pd.DataFrame
    rejudged: pd.DataFrame
    runs: pd.DataFrame


def load_trec_dl(folder: Folder = None) -> TrecDL:
    """150 real queries and 31,474 judged passages, for non-commercial research.

    The passages are MS MARCO's, as they stand: about a sixth have some garbled characters. The
    texts and GPT-4o's grades come from Arabzadeh and Clarke (2025), and the repeated judgements and
    the runs from Parry and colleagues (2025).

    Args:
        folder: where the folders `texts`, `rejudged` and `runs` are. By default, the folder that
            the environment variable `LTR_TREC_DL` names. With neither, the files (21 MB) are
            downloaded once into the user's cache, and checked against their hashes.

    Raises:
        OSError: if the folder lacks a file, or the download fails.

    Example:
        >>> load_trec_dl().pairs.qid.nunique()  # doctest: +SKIP
        150
    """
    paths = TREC_DL.paths(folder)
    rejudged, runs = [], []
    for name, path in paths.items():
        if found := re.fullmatch(r"rejudged/(.+)-qrels.txt", name):
            rejudged.append(_grades(path, "grade").assign(judge=found[1]))
        elif found := re.fullmatch(r"runs/(?:(.+)_msmarco.*-)?dl-(?:20)?(\d\d)-.*", name):
            run = _table(path, ["qid", "Q0", "doc", "rank", "score", "tag"])
            named = {"year": 2000 + int(found[2]), "run": found[1] or "bm25"}
            runs.append(run[["qid", "doc", "score"]].assign(**named))
    tables = [_pairs(paths, year) for year in YEARS], rejudged, runs
    return TrecDL(*(pd.concat(parts, ignore_index=True) for parts in tables))


def _pairs(paths: dict[str, Path], year: int) -> pd.DataFrame:
    task = f"dl{year % 100}"
    others = (
        _grades(paths[f"texts/umbrela_zeroshot_{task}.clean.json"], "gpt4o"),
        _texts(paths[f"texts/topics.filtered.{task}.txt"], ["qid", "query"]),
        _texts(paths[f"texts/qrels_text.{task}"], ["doc", "passage"]).drop_duplicates("doc"),
    )
    pairs = _grades(paths[f"texts/qrels.{task}-passage.txt"], "nist").assign(year=year)
    for table in others:
        pairs = pairs.merge(table, how="left", validate="many_to_one")
    return pairs


def _grades(path: Path, name: str) -> pd.DataFrame:
    return _table(path, ["qid", "0", "doc", name]).drop(columns="0")


def _table(path: Path, names: list[str]) -> pd.DataFrame:
    return pd.read_csv(path, sep=r"\s+", names=names, dtype={"qid": str, "doc": str})


def _texts(path: Path, names: list[str]) -> pd.DataFrame:
    """Lines of an id, a tab and a text, which may hold more tabs."""
    lines = path.read_text("utf-8").strip().split("\n")
    return pd.DataFrame([line.split("\t", 1) for line in lines], columns=names)
