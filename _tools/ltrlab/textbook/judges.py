"""How far two judges agree, and how a few human labels correct a model's."""

import numpy as np

from ltrlab.textbook.basics import Floats, differences


def cohen_kappa(counts: Floats) -> float:
    """Agreement beyond chance. `counts[u, v]` is how often one judge said u and the other v."""
    shares = counts / counts.sum()
    by_chance = shares.sum(axis=1) @ shares.sum(axis=0)
    return (np.trace(shares) - by_chance) / (1 - by_chance)


def kendall_tau(a: Floats, b: Floats) -> float:
    """The share of pairs that a and b order alike, minus the share that they order oppositely."""
    pairs = np.triu_indices(len(a), 1)
    return np.sign(differences(a) * differences(b))[pairs].mean()


def ppi_mean(human: Floats, model: Floats, model_only: Floats, weight: float = 1) -> Floats:
    """A mean and its standard error (Angelopoulos and others, 2023).

    `human` and `model` judge the same random queries, and `model_only` is for the other queries.
    """
    parts = weight * model_only, human - weight * model
    variance = sum(np.var(part, ddof=1) / len(part) for part in parts)
    return np.array([parts[0].mean() + parts[1].mean(), np.sqrt(variance)])


def ppi_weight(human: Floats, model: Floats, model_only: Floats) -> float:
    """The weight, from 0 to 1, that makes that error smallest (PPI++)."""
    variance = np.var(np.append(model, model_only), ddof=1) * (1 + len(model) / len(model_only))
    return np.clip(np.cov(human, model)[0, 1] / variance, 0, 1)
