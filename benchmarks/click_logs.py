"""How often `evaluate` claims a wrong win on a click log, and how often a right one.

The clicks are simulated, on MovieLens's and MQ2008's features.
`python -m benchmarks.click_logs [REPEATS] [WORD …]` runs the users whose names hold a word.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import logit

import ltr_demo as ltr
from ltr_demo import clicks

Rng = np.random.Generator
STEEPNESS = (0.5, 1.0, 1.5)
LEADS = {"ahead": 0.05, "level": 0.0, "just behind": -0.01, "behind": -0.05}  # of production's DCG
POSITIONS = np.arange(1, 11)
RESHUFFLES = 100


class Users(NamedTuple):
    """They look at position r with chance θ = 1 / r^steepness, and click what attracts them."""

    fold: float = 1  # multiplies θ below position 4
    trust: float = 0  # over the position, the chance of clicking an item that does not attract
    leave: float = 0  # the chance of stopping at a click
    read_on: bool = False  # θ is 1: only a click stops them
    batch: int = 0  # they scroll without skipping, and rows are logged this many at a time
    clicked_only: bool = False  # requests with no click are not logged
    hollow_score: bool = False  # the logged score is noise, sorted into the logged order

    def looks(self, n_requests: int, steepness: float, rng: Rng) -> np.ndarray:
        theta = POSITIONS**-steepness * np.where(POSITIONS > 4, self.fold, 1)
        return (rng.random((n_requests, 1 if self.batch else 10)) < theta) | self.read_on

    def click(self, gamma: np.ndarray, looks: np.ndarray, rng: Rng) -> tuple[np.ndarray, ...]:
        """The clicks on pages of this attractiveness, and which rows are logged."""
        attracted = rng.random(gamma.shape) < gamma
        trusted = ~attracted & (gamma > 0) & (rng.random(gamma.shape) < self.trust / POSITIONS)
        clicked = (looks & attracted) | trusted
        last = clicked & (rng.random(gamma.shape) < self.leave)
        present = last.cumsum(axis=1) == last
        logged = gamma > 0
        if self.batch:
            depth = (looks & present).sum(axis=1, keepdims=True)
            logged &= (POSITIONS - 1) // self.batch <= (depth - 1) // self.batch
        if self.clicked_only:
            logged &= clicked.any(axis=1, keepdims=True)
        return clicked & present & logged, logged


USERS = {
    "position-based": Users(),
    "a fold after position 4": Users(fold=0.5),
    "logged in fives as they scroll": Users(batch=5),
    "trust the top": Users(trust=0.2),
    "stop at half their clicks": Users(leave=0.5),
    "stop at the first click": Users(leave=1, read_on=True),
    "scroll, and stop at half their clicks": Users(batch=5, leave=0.5),
    "only clicked requests logged": Users(clicked_only=True),
    "noise logged as the score": Users(hollow_score=True),
}


def real_sets() -> Iterator[ltr.RankingData]:
    yield ltr.load_movielens()
    parts = ltr.load_mq2008()[0]
    columns = zip(*((part.features, part.labels, part.qid) for part in parts))
    yield ltr.RankingData(*map(np.concatenate, columns))


def visit(
    log: clicks.SimulatedLog, users: Users, steepness: float, rng: Rng
) -> tuple[clicks.SimulatedLog, np.ndarray]:
    """These users' log, and each row's true gain: on a shuffled page, its click rate there."""
    at = log.qid, log.position - 1
    gamma = np.zeros((log.qid.max() + 1, 10))
    gamma[at] = log.attractiveness
    looks = users.looks(len(gamma), steepness, rng)
    clicked, logged = users.click(gamma, looks, rng)
    pages, truth = np.unique(log.qid[log.shuffled]), gamma.copy()
    truth[pages] = 0
    for _ in range(RESHUFFLES):
        order = np.argsort(rng.random((len(pages), 10)) + ~logged[pages], axis=1)
        again = users.click((gamma * logged)[pages[:, None], order], looks[pages], rng)[0]
        truth[pages[:, None], order] += again / RESHUFFLES
    if users.hollow_score:
        noise = -np.sort(rng.normal(size=gamma.shape))[at]
        log = replace(log, production=np.where(log.shuffled, log.production, noise))
    return replace(log, labels=1.0 * clicked[at]).take(logged[at]), truth[at][logged[at]]


def challengers(log: clicks.SimulatedLog, truth: np.ndarray, rng: Rng) -> dict[str, np.ndarray]:
    """The attractiveness plus just enough noise to lead production by each of `LEADS`."""
    signal, noise = logit(log.attractiveness), rng.normal(size=len(truth))
    rows = log.shuffled if log.shuffled.any() else slice(None)

    def dcg(scores: np.ndarray) -> float:
        return ltr.dcg(truth[rows], scores[rows], log.qid[rows], k=10, gain="linear")

    def mixed(share: float) -> np.ndarray:
        return share * signal + (1 - abs(share)) * noise

    targets = {name: (1 + lead) * dcg(log.production) for name, lead in LEADS.items()}
    return {
        name: mixed(brentq(lambda share, goal: dcg(mixed(share)) - goal, -1, 1, goal, xtol=1e-4))
        for name, goal in targets.items()
        if dcg(signal) > goal
    }


def claims(log: clicks.SimulatedLog, rivals: dict[str, np.ndarray], evidence: str) -> dict:
    """For each challenger alone: 1 if it is said to win, −1 if production is, or else 0."""
    found = ltr.evaluate(
        log.labels, {"production": log.production, **rivals}, log.qid, position=log.position,
        shuffled=log.shuffled, examination="fit" if evidence == "fit" else None,
    )  # fmt: skip
    assert found.evidence == evidence
    gaps = {name: found.gaps([(name, "production")])[name, "production"] for name in rivals}
    return {name: (gap.low > 0) - (gap.high < 0) for name, gap in gaps.items()}


def trials(names: list[str], repeats: int) -> Iterator[dict]:
    for number, (data, kind) in enumerate(product(real_sets(), ("weak", "strong"))):
        production = clicks.production_scores(data, kind)
        for name, repeat in product(names, range(repeats)):
            rng = np.random.default_rng([number, list(USERS).index(name), repeat])
            steepness = STEEPNESS[repeat % len(STEEPNESS)]
            for share, kinds in {0: ("range", "fit"), 0.2: ("shuffled",)}.items():
                shown = clicks.simulate_log(
                    data, production=production, hidden=0.3 + 0.7 * (repeat % 2),
                    shuffled_share=share, random_state=rng,
                )  # fmt: skip
                log, truth = visit(shown, USERS[name], steepness, rng)
                rivals = challengers(log, truth, rng)
                for evidence in kinds:
                    for rival, claim in claims(log, rivals, evidence).items():
                        lead = LEADS[rival]
                        yield {"users": name, "evidence": evidence, "lead": lead, "claim": claim}


def rates(trials: pd.DataFrame) -> pd.Series:
    """A claim is wrong unless it has the sign of the true lead, so any on a level pair is."""
    right = trials.claim * trials.lead > 0
    wrong, clear = (trials.claim != 0) & ~right, trials.lead.abs() == 0.05
    return pd.Series({
        "wrong": f"{wrong.sum()} of {len(wrong)}",
        "level": f"{wrong[trials.lead == 0].sum()} of {(trials.lead == 0).sum()}",
        "right": f"{right[clear].mean():.0%}",
    })  # fmt: skip


def main(repeats: int, words: tuple[str, ...]) -> None:
    names = [name for name in USERS if any(word in name for word in words)]
    found = pd.DataFrame(trials(names, repeats))
    found = pd.concat([found, found.assign(users="all")])
    table = found.groupby(["evidence", "users"], sort=False).apply(rates, include_groups=False)
    print(table.sort_index(level=0, sort_remaining=False).to_string())


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 6, tuple(sys.argv[2:]) or ("",))
