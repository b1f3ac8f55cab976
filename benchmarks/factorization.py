"""A BPR epoch, beside implicit's, on one thread each."""

import numpy as np
from implicit.cpu.bpr import BayesianPersonalizedRanking
from scipy import sparse
from threadpoolctl import threadpool_limits

import ltr_demo as ltr
from benchmarks import workloads
from benchmarks.measuring import heading, speedup, timed
from ltrlab.core.arrays import Ints

N_FACTORS, N_EPOCHS = 64, 10


def main() -> None:
    heading(f"A BPR epoch: a fit of {N_EPOCHS} over {N_EPOCHS}, {N_FACTORS} factors, one thread")
    ltr.BPRFactorization().fit([0, 1], [0, 1])
    ratings = ltr.movielens_ratings()
    with threadpool_limits(1):
        compare("MovieLens", ratings["user"].to_numpy(), ratings["film"].factorize()[0])
        compare("a million simulated interactions", *workloads.interactions(1_000_000))


def compare(work: str, users: Ints, items: Ints) -> None:
    matrix = sparse.csr_matrix((np.ones(len(users), np.float32), (users, items)))

    def fit_implicit() -> None:
        model = BayesianPersonalizedRanking(N_FACTORS, iterations=N_EPOCHS, num_threads=1)
        model.fit(matrix, show_progress=False)

    ranker = ltr.BPRFactorization(n_factors=N_FACTORS, n_epochs=N_EPOCHS)
    ours, rival = timed(lambda: ranker.fit(users, items)), timed(fit_implicit)
    speedup(work, ours.seconds / N_EPOCHS, {"implicit": rival.seconds / N_EPOCHS})
