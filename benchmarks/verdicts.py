"""How often `compare` claims a win on noise, and how often it finds a real gain.

`python -m benchmarks.verdicts [SETS]` runs the standard line-up on simulated sets of each size.
"""

import sys
from dataclasses import replace

import numpy as np

import ltr_demo as ltr

SLATE_SIZE, N_FEATURES = 8, 8
# Slates, scorer, and the share of SETS to run. From 2,000 slates one fold is held out.
CASES = [
    (20, "trees", 1),
    (100, "trees", 1),
    (100, "linear", 1),
    (400, "trees", 0.5),
    (2000, "trees", 0.5),
]


def noise(n_slates: int, seed: int) -> ltr.RankingData:
    """Labels that owe nothing to the features: rare clicks or three grades, in turn."""
    data = ltr.simulate_ranking(n_slates, SLATE_SIZE, N_FEATURES, random_state=seed)
    shares = (0.7, 0.2, 0.1) if seed % 2 else (0.85, 0.15)
    rng = np.random.default_rng([seed, 1])
    return replace(data, labels=rng.choice(len(shares), len(data.labels), p=shares))


def signal(n_slates: int, seed: int) -> ltr.RankingData:
    """Grades cut from the sum of three features and as much noise, so no one feature will do."""
    data = ltr.simulate_ranking(n_slates, SLATE_SIZE, N_FEATURES, random_state=seed)
    utility = data.features[:, :3].sum(axis=1)
    utility += np.random.default_rng([seed, 1]).normal(0, utility.std(), len(utility))
    return replace(data, labels=np.searchsorted(np.quantile(utility, [0.7, 0.9]), utility))


def compared(data: ltr.RankingData, scorer: str) -> ltr.Comparison:
    return ltr.compare(ltr.standard_rankers(data.labels.max(), scorer), data)


def main(most_sets: int = 100) -> None:
    print("slates  scorer  any win on noise  baseline beaten  mean gain")
    for n_slates, scorer, share in CASES:
        seeds = range(max(1, round(share * most_sets)))
        fooled = [bool(compared(noise(n_slates, seed), scorer).wins()) for seed in seeds]
        real = [compared(signal(n_slates, seed), scorer).table() for seed in seeds[::3]]
        found = sum((table["low"] > 0).any() for table in real)
        gain = np.mean([table["gap"].drop(["random", "best feature"]).mean() for table in real])
        print(
            f"{n_slates:6}  {scorer:6}  {sum(fooled):9} of {len(fooled):3}  "
            f"{found:8} of {len(real):3}  {gain:+9.3f}",
            flush=True,
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
