"""Can a click log's verdict be fooled? Simulated clicks on MovieLens's and MQ2008's features.

`python -m benchmarks.click_logs [REPEATS] [WORD …]` runs the conditions whose names hold a word.
"""

import sys
import time
import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit as sigmoid
from scipy.special import logit

import ltr_demo as ltr
from ltr_demo import clicks

Log = clicks.SimulatedLog
Rng = np.random.Generator
SEED = 2  # the estimate's constants were chosen on other draws
STEEPNESS = (0.5, 1.0, 1.5)
LEADS = {"ahead": 0.05, "level": 0.0, "just behind": -0.01, "behind": -0.05}  # of production's DCG


def leaving(chance: float) -> Callable[[Log, Rng], Log]:
    """Position-based users who also leave after a click, with this chance."""

    def alter(log: Log, rng: Rng) -> Log:
        last = log.labels * (rng.random(len(log.labels)) < chance)
        gone = pd.Series(last).groupby(log.qid).cumsum() > last
        return replace(log, labels=log.labels * ~gone.to_numpy(), examination=())

    return alter


def with_fold(log: Log, rng: Rng) -> Log:
    """Half the users do not scroll past rank 4."""
    scrolls = (rng.random(log.qid.max() + 1) < 0.5)[log.qid]
    curve = [theta / (1 + (rank > 4)) for rank, theta in enumerate(log.examination, 1)]
    labels = log.labels * (scrolls | (log.position <= 4))
    return replace(log, labels=labels, examination=tuple(curve))


def rescaled(log: Log, rng: Rng) -> Log:
    scores = pd.Series(log.production).groupby(log.qid)
    low, high = (scores.transform(end).to_numpy() for end in ("min", "max"))
    return replace(log, production=(log.production - low) / (high - low + 1e-9))


def as_probabilities(log: Log, rng: Rng) -> Log:
    return replace(log, production=sigmoid(log.production - 3))


def stretched(log: Log, rng: Rng) -> Log:
    scales = np.exp(0.5 * rng.normal(size=log.qid.max() + 1))
    return replace(log, production=log.production * scales[log.qid])


def one_pool(data: ltr.RankingData, rng: Rng) -> np.ndarray:
    return np.zeros(len(data.qid))


def fixed_pages(data: ltr.RankingData, rng: Rng) -> np.ndarray:
    """Fifty slates of ten random items; the other rows get −1."""
    places = rng.permutation(len(data.qid))
    return np.where(places < 500, places // 10, -1)


def rounded(log: Log, rng: Rng) -> Log:
    """Nearly as many ties as the estimate accepts."""
    step = np.quantile(np.abs(np.diff(log.production)), 0.42)
    return replace(log, production=np.round(log.production / step))


def trusting(log: Log, rng: Rng) -> Log:
    """Users also click what they examine on trust, the more so the higher it stands."""
    trusted = rng.random(len(log.labels)) < 0.2 / log.position * np.take(
        log.examination, log.position - 1
    )
    return replace(log, labels=np.maximum(log.labels, trusted), examination=())


def clicked_only(log: Log, rng: Rng) -> Log:
    return log.take(np.bincount(log.qid, log.labels)[log.qid] > 0)


class Condition(NamedTuple):
    """Options of `simulate_log`, the columns given to the estimate, and any other changes."""

    options: dict[str, Any]
    given: tuple[str, ...] = ("scores", "features", "shuffled")
    alter: Callable[[Log, Rng], Log] = lambda log, rng: log
    regroup: Callable[[ltr.RankingData, Rng], np.ndarray] = lambda data, rng: data.qid


HIDDEN, OFFSETS = {"hidden": 1.0}, {"offset_sd": 2.0}
CONDITIONS = {
    "known curve": Condition(HIDDEN, ("known",)),
    "5% shuffled": Condition(HIDDEN | {"shuffled_share": 0.05}, ("shuffled",)),
    "5% shuffled, and the score": Condition(HIDDEN | {"shuffled_share": 0.05}),
    "score": Condition({}),
    "score, hidden signal": Condition(HIDDEN),
    "score, hidden signal, one pool of items": Condition(HIDDEN, regroup=one_pool),
    "score, only 50 distinct pages": Condition({}, regroup=fixed_pages),
    "score, offsets": Condition(OFFSETS),
    "score, offsets, hidden signal": Condition(OFFSETS | HIDDEN),
    "score, offsets, no features": Condition(OFFSETS, ("scores",)),
    "score, rounded": Condition(HIDDEN, alter=rounded),
    "score as a probability, offsets": Condition(OFFSETS | HIDDEN, alter=as_probabilities),
    "score with a scale on each page": Condition(OFFSETS | HIDDEN, alter=stretched),
    "score rescaled to 0–1 on each page": Condition(HIDDEN, alter=rescaled),
    "score, a fold after rank 4": Condition(HIDDEN, alter=with_fold),
    "score, clicked requests only": Condition(HIDDEN, alter=clicked_only),
    "trust in the top ranks": Condition(HIDDEN, alter=trusting),
    "a click ends 30% of visits": Condition(HIDDEN, alter=leaving(0.3)),
    "a click ends 60% of visits": Condition(HIDDEN, alter=leaving(0.6)),
    "cascade": Condition(HIDDEN | {"users": "cascade"}),
    "features alone": Condition(HIDDEN, ("features",)),
}


def real_sets() -> Iterator[ltr.RankingData]:
    yield ltr.load_movielens()
    parts = ltr.load_mq2008()[0]
    columns = zip(*((part.features, part.labels, part.qid) for part in parts))
    yield ltr.RankingData(*map(np.concatenate, columns))


def challenger(log: Log, lead: float, rng: Rng) -> np.ndarray | None:
    """The truth plus just enough noise to lead production by `lead`; None if nothing can.

    The noise owes nothing to production, so a wrong curve moves this gap as far as it can.
    """
    truth, noise = logit(log.attractiveness), rng.normal(size=len(log.labels))
    target = (1 + lead) * log.true_dcg(log.production)

    def excess(share: float) -> float:
        return log.true_dcg(share * truth + (1 - abs(share)) * noise) - target

    if excess(1) < 0:
        return None
    share = brentq(excess, -1, 1, xtol=1e-3)
    return share * truth + (1 - abs(share)) * noise


def estimate(log: Log, given: tuple[str, ...]) -> clicks.Examination:
    columns = {"scores": log.production, "features": log.features, "shuffled": log.shuffled}
    keywords = {name: columns.get(name, log.examination) for name in given}
    return clicks.estimate_examination(log.labels, log.position, log.qid, **keywords)


def judge(log: Log, given: tuple[str, ...], rng: Rng) -> dict[str, float]:
    """The curve's largest error, and for each challenger the sign of its gap and of the claim."""
    found, shown = estimate(log, given), (log.labels, log.position)
    result = {"decisive": float(found.decisive), "error": np.nan}
    if found.decisive and log.examination:
        result["error"] = np.abs(found.curve / log.examination - 1).max()
    to_beat = found.dcg(*shown, log.production, log.qid, per_slate=True)
    moves = found.sensitivity(*shown, log.production, log.qid)
    for name, lead in LEADS.items():
        if (scores := challenger(log, lead, rng)) is not None:
            gaps = found.dcg(*shown, scores, log.qid, per_slate=True) - to_beat
            # Student's interval is far quicker than the library's bootstrap, and never wider.
            error = np.linalg.norm(
                [gaps.sem(), *found.sensitivity(*shown, scores, log.qid) - moves]
            )
            result[f"z {name}"] = gaps.mean() / error
    return result


def trials(names: list[str], repeats: range) -> pd.DataFrame:
    rows = []
    for number, (data, kind) in enumerate(product(real_sets(), ("weak", "strong"))):
        production = clicks.production_scores(data, kind)
        for name, repeat in product(names, repeats):
            steepness = STEEPNESS[(number + repeat) % len(STEEPNESS)]
            options, given, alter, regroup = CONDITIONS[name]
            rng = np.random.default_rng([SEED, number, list(CONDITIONS).index(name), repeat])
            qid = regroup(data, rng)
            items, rule = replace(data, qid=qid).take(qid != -1), production[qid != -1]
            log = clicks.simulate_log(
                items, production=rule, steepness=steepness, random_state=rng, **options
            )
            cell = {"condition": name, "set": number, "steepness": steepness}
            rows.append(cell | judge(alter(log, rng), given, rng))
    return pd.DataFrame(rows)


def summary(logs: pd.DataFrame) -> pd.Series:
    z = logs[[f"z {name}" for name in LEADS]].set_axis(list(LEADS), axis=1)
    claimed = z.mul(logs["decisive"], axis=0)

    def rate(names: list[str], signs: list[int], values: pd.DataFrame, bar: float) -> float:
        return ((values[names] * signs).stack().dropna() > bar).mean()

    return pd.Series({
        "logs": len(logs),
        "verdict given": logs["decisive"].mean(),
        "right sign": rate(["ahead", "behind"], [1, -1], z, 0),
        "right win": rate(["ahead", "behind"], [1, -1], claimed, 1.96),
        "false win": rate(["level", "just behind"], [1, 1], claimed, 1.96),
        "false loss": rate(["level"], [-1], claimed, 1.96),
        "median error": logs["error"].median(),
        "within 15%": (logs["error"].dropna() <= 0.15).mean(),
    })  # fmt: skip


def trained_rankers() -> pd.DataFrame:
    """`compare` from end to end: each ranker's true gap to production, beside its interval."""
    rankers = {
        "linear": ltr.LinearRanker(ltr.Softmax()),
        "trees": ltr.BoostedRanker(ltr.LambdaRank(), n_trees=50),
    }
    rows, rng = {}, np.random.default_rng(SEED)
    for number, (data, kind) in enumerate(product(real_sets(), ("one feature", "weak", "strong"))):
        rule = data.features[:, 0] if kind == "one feature" else kind
        production = clicks.production_scores(data, rule)
        for hidden, offset_sd in product((0, 1), (0, 2)):
            log = clicks.simulate_log(
                data, production=production, hidden=hidden, offset_sd=offset_sd, random_state=rng
            )
            result = ltr.compare(rankers, log, baseline="production_score", n_folds=2)
            for name in rankers:
                truth = log.true_dcg(result.scores[name]) - log.true_dcg(log.production)
                gap = result.gap(name, "production_score")
                rows[number // 3, kind, hidden, offset_sd, name] = (truth, *gap)
    table = pd.DataFrame(rows, ["true gap", "gap", "low", "high"]).T
    return table.rename_axis(["set", "production", "hidden", "offsets", "ranker"])


def growth() -> None:
    data = ltr.load_movielens()
    production = clicks.production_scores(data)
    for n_requests in (10_000, 100_000):
        log = clicks.simulate_log(data, n_requests, production=production, hidden=1)
        tracemalloc.start()
        started = time.process_time()
        found = estimate(log, ("scores", "features"))
        seconds, peak = time.process_time() - started, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        error = np.abs(found.curve / log.examination - 1).max()
        print(
            f"{len(log.labels):>9,} rows: {seconds:.1f} s, {peak / 2**20:.0f} MB, {error:.0%} off"
        )


def main(repeats: int, words: tuple[str, ...]) -> None:
    names = [name for name in CONDITIONS if any(word in name for word in words)]
    logs = trials(names, range(repeats))
    for key in ("condition", "steepness"):
        print(
            logs.groupby(key, sort=False).apply(summary, include_groups=False).round(2).to_string()
        )
    print(summary(logs).round(3).to_string())
    if words == ("",):
        print(trained_rankers().round(3).to_string())
        growth()


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 3, tuple(sys.argv[2:]) or ("",))
