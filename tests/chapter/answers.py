"""Answers that readers might give to each exercise: right in another way, or wrong but plausible.

Most of the wrong ones hold on tidy inputs, such as sorted scores, one click or equal lengths.
"""

import math
from collections import Counter
from itertools import combinations, groupby, pairwise

import numpy as np

from ltrlab import textbook
from ltrlab.textbook import discount, gain, ranks, sigmoid, softmax


def down(values):
    return np.sort(values)[::-1]


def dcg(y):
    return sum((2**label - 1) / math.log2(rank + 1) for rank, label in enumerate(y, 1))


def letor(y):
    return sum((2**label - 1) / math.log2(max(rank, 2)) for rank, label in enumerate(y, 1))


def swapped(y, i, j):
    y[[i - 1, j - 1]] = y[[j - 1, i - 1]]  # it changes its argument, as a reader's code may
    return y


def swap(y, i, j):
    return (gain(y[i - 1]) - gain(y[j - 1])) * (discount(i) - discount(j)) / dcg(down(y))


def ratio(scores):
    lambdas = textbook.lambdarank_gradients(np.isin(np.arange(16), [3, 9]) * 1.0, scores)
    return lambdas[3] / lambdas[9]


def split(g, h, n):
    left, right = g[:n].sum() / h[:n].sum(), g[n:].sum() / h[n:].sum()
    return h[:n].sum() * h[n:].sum() / h.sum() * (left - right) ** 2


def by_rows(matrix):
    return matrix / matrix.sum(axis=1, keepdims=True)


def picks(s):
    return np.exp(s) / np.exp(s)[::-1].cumsum()[::-1]


def earlier(item, clicked):
    return [clicked[:row][item[:row] == item[row]] for row in range(len(item))]


RIGHT = {
    "count_pairs": [
        lambda y: sum(a != b for a, b in combinations(y, 2)),
        lambda y: (len(y) ** 2 - (np.bincount(y) ** 2).sum()) / 2,
    ],
    "ranks": [  # each breaks ties in its own way
        lambda s: 1 + (s > s[:, None]).sum(axis=1),
        lambda s: len(s) - s.argsort().argsort(),
        lambda s: [sorted(s, reverse=True).index(one) + 1 for one in s],
    ],
    "dcg": [dcg, lambda y: np.float32(dcg(y))],
    "items_read": [lambda decay: sum(decay**rank for rank in range(5000))],
    "ndcg_at_k": [
        lambda y, k: dcg(y[:k]) / dcg(down(y)[:k]),
        lambda y, k: dcg(y[:k]) / (dcg(down(y)[:k]) + 1e-10),
    ],
    "weighted_logit": [lambda rate, weight: math.log(weight) - math.log(1 / rate - 1)],
    "stable_bce": [
        lambda y, s: max(s, 0) - y * s + math.log1p(math.exp(-abs(s))),
        lambda y, s: np.logaddexp(0, -s if y else s),
    ],
    "undo_sampling": [lambda p, kept: kept * p / (kept * p + 1 - p)],
    "calibration_error": [lambda said, seen, rows: abs(said - seen) @ (rows / sum(rows))],
    "user_gradient": [lambda p, i, j: (sigmoid(p @ i - p @ j) - 1) * (i - j)],
    "user_auc": [
        lambda a, b: (np.sign(a[:, None] - b).mean() + 1) / 2,
        lambda a, b: np.mean([0.5 if np.isclose(x, y) else x > y for x in a for y in b]),
    ],
    "swap_change": [lambda y, i, j: abs(dcg(y) - dcg(swapped(y, i, j))) / dcg(down(y))],
    "implied_loss": [lambda up, down, change: -change * np.log(sigmoid(up - down))],
    "gradient_ratio": [lambda top: ratio(top - top * np.arange(16) / 15)],
    "leaf_value": [lambda g, h, l2: -np.mean(g) / (np.mean(h) + l2 / len(h))],
    "split_gain": [split],
    "confidence": [lambda m, a, b: m[a, 1:] @ m[b].cumsum()[:-1]],
    "invert": [lambda m, prior: (prior[:, None] * m / (prior @ m)).T],
    "softmax_hessian": [lambda y, s: sum(y) * np.diag(np.diag(p := softmax(s)) - np.outer(p, p))],
    "log_q": [lambda s, q: np.exp(s) / q / np.sum(np.exp(s) / q)],
    "gap_error": [lambda a, b: np.std(b - a) / math.sqrt(len(a) - 1)],
    "slates_needed": [lambda sd, gap: 3.8416 * sd * sd / gap / gap],
    "any_false_win": [lambda n: sum(0.05 * 0.95**before for before in range(n))],
    "blend": [lambda c, b, price, w: 1 / (1 + np.exp(-c)) + w * price / (1 + np.exp(-b))],
    "list_ce": [lambda y, s: y.sum() * np.log(sigmoid(s).sum()) - np.log(sigmoid(s))[y > 0].sum()],
    "ips": [lambda clicked, ranks: ranks[clicked == 1].sum() / len(ranks)],
    "top_slot_chance": [lambda best, e, n: 1 - e * (n - 1) / n if best else e / n],
    "group_sizes": [lambda qid: [len(list(rows)) for _, rows in groupby(qid)]],
    "clicks_before": [lambda item, clicked: tuple(map(np.count_nonzero, earlier(item, clicked)))],
    "ips_dcg": [lambda c, theta, s: (c / theta)[s.argsort()[::-1]] @ discount(ranks(down(s)))],
    "cascade_examination": [lambda gamma: np.cumprod(1 - gamma) / (1 - gamma)],
    "order_probability": [lambda s: picks(s).prod()],
    "soft_ranks": [
        lambda s, T: [1 + sigmoid((np.delete(s, i) - s[i]) / T).sum() for i in range(len(s))]
    ],
    "letor_ndcg": [lambda y, k: letor(y[:k]) / (letor(down(y)[:k]) or 1) * (len(y) >= k)],
    "mean_with_empty": [lambda mean, share, score: mean + share * (score - mean)],
    "info_nce": [lambda s, T: -np.log(softmax(s / T)[0])],
    "margin_mse": [lambda t, s: 2 * np.var(s - t, ddof=1)],
    "kappa": [lambda a, b: 1 - np.mean(a != b) / np.mean(a[:, None] != b)],
    "corrected_mean": [lambda h, m, rest, w: h.mean() + w * (rest.mean() - m.mean())],
}

WRONG = {
    "count_pairs": [
        lambda y: sum(a > b for a, b in combinations(y, 2)),
        lambda y: math.comb(len(y), 2) - math.comb(max(Counter(y).values()), 2),
        lambda y: sum(a != b for a, b in pairwise(y)),
    ],
    "ranks": [
        lambda s: len(s) - np.argsort(s),
        lambda s: ranks(abs(s)),
        lambda s: np.argsort(s)[::-1] + 1,
    ],
    "dcg": [lambda y: dcg(y[:10]), lambda y: dcg(np.minimum(y, 3)), lambda y: dcg(down(y))],
    "items_read": [
        lambda decay: sum(decay**rank for rank in range(100)),
        lambda decay: 1 / (1 - 0.85),
    ],
    "ndcg_at_k": [
        lambda y, k: dcg(y[:2]) / dcg(down(y)[:2]),
        lambda y, k: dcg(y[:k]) / dcg(down(y[: k + 1])[:k]),
        lambda y, k: dcg(y[:k]) / dcg([y.max()] * k),
    ],
    "weighted_logit": [
        lambda rate, weight: np.log(rate / (1 - rate)) + abs(np.log(weight)),
        lambda rate, weight: np.log(rate / (1 - rate)) + np.log(int(weight)),
        lambda rate, weight: np.log(weight * rate),
    ],
    "stable_bce": [
        lambda y, s: np.logaddexp(0, abs(s)),
        lambda y, s: abs(s) + np.log1p(np.exp(-abs(s))),
        lambda y, s: np.logaddexp(0, np.clip(-s if y else s, -1000, 1000)),
        lambda y, s: max(s, 0) - y * s,
        lambda y, s: np.logaddexp(0, s) + y * abs(s),
    ],
    "undo_sampling": [
        lambda p, kept: sigmoid(abs(np.log(p / (1 - p))) + np.log(kept)),
        lambda p, kept: p * kept / (1 - p),
    ],
    "calibration_error": [
        lambda said, seen, rows: abs(said - seen) @ down(rows) / rows.sum(),
        lambda said, seen, rows: abs(said - seen) @ rows / rows.sum() * 2 / len(rows),
        lambda said, seen, rows: np.maximum(said - seen, 0) @ rows / rows.sum(),
    ],
    "user_gradient": [
        lambda p, i, j: -sigmoid(-abs(p) @ (i - j)) * (i - j),
        lambda p, i, j: -sigmoid(-2 * np.mean(p * (i - j))) * (i - j),
        lambda p, i, j: -sigmoid(-p * (i - j)) * (i - j),
    ],
    "user_auc": [
        lambda a, b: 0.5,
        lambda a, b: np.mean(a[:, None] > b) if np.ptp(np.r_[a, b]) else 0.5,
        lambda a, b: np.mean(a[:, None] > b) + np.isin(a, b).sum() / 2 / a.size / b.size,
    ],
    "swap_change": [
        lambda y, i, j: abs(swap(y, i, j)) * np.sign(j - i),
        lambda y, i, j: abs(swap(y, i, j)) * dcg(down(y)) / dcg(down(np.unique(y))),
        lambda y, i, j: abs(swap(y, i, j)) * dcg(down(y)) / dcg(y),
    ],
    "implied_loss": [
        lambda up, down, change: change * np.logaddexp(0, -2 * np.sign(up - down)),
        lambda up, down, change: change * np.logaddexp(0, -abs(up - down)),
    ],
    "gradient_ratio": [
        lambda top: ratio(np.linspace(0.5 if top < 1 else 5, 0, 16)),
        lambda top: ratio(np.linspace(top, 0, 16, endpoint=False)),
    ],
    "leaf_value": [
        lambda g, h, l2: -g.sum() / (h.sum() + 1 / (len(g) - 1)),
        lambda g, h, l2: -np.mean(g / (h + l2)),
    ],
    "split_gain": [
        lambda g, h, n: split(g, h, len(g) - 1),
        lambda g, h, n: split(g, h, n) / 2,
        lambda g, h, n: split(g, np.ones(len(g)), n),
    ],
    "confidence": [
        lambda m, a, b: np.tril(np.outer(m[max(a, b)], m[min(a, b)]), -1).sum(),
        lambda m, a, b: np.tril(np.outer(m[-1], m[-2]), -1).sum(),
        lambda m, a, b: m[a, 1:] @ m[b, :-1],
    ],
    "invert": [lambda m, prior: by_rows(m.T * down(prior)), lambda m, prior: by_rows(m.T / prior)],
    "softmax_hessian": [
        lambda y, s: (2 ** y.max() - 1) * softmax(s) * (1 - softmax(s)),
        lambda y, s: np.unique(y).sum() * softmax(s) * (1 - softmax(s)),
        lambda y, s: y * softmax(s) * (1 - softmax(s)),
    ],
    "log_q": [lambda s, q: softmax(s - np.log(down(q))), lambda s, q: softmax(s) / q],
    "gap_error": [
        lambda a, b: np.std(abs(a - b), ddof=1) / np.sqrt(len(a)),
        lambda a, b: np.std(down(a) - down(b), ddof=1) / np.sqrt(len(a)),
    ],
    "slates_needed": [
        lambda sd, gap: math.ceil((1.96 * sd / gap) ** 2),
        lambda sd, gap: round((1.96 * sd / gap) ** 2, 2),
    ],
    "any_false_win": [lambda n: 1 - 0.975**n, lambda n: 1 - math.exp(-0.05 * n)],
    "blend": [
        lambda c, b, price, w: sigmoid(c) + w * price * sigmoid(-abs(b)),
        lambda c, b, price, w: sigmoid(c) * (1 + w * price * sigmoid(b)),
    ],
    "list_ce": [
        lambda y, s: -y @ np.log(sigmoid(s) / sigmoid(s).sum()) * 3 / len(y),
        lambda y, s: -np.log(y @ sigmoid(s) / sigmoid(s).sum()),
    ],
    "ips": [
        lambda clicked, ranks: min(np.mean(clicked * ranks), 1),
        lambda clicked, ranks: np.mean(clicked * np.minimum(ranks, 10)),
    ],
    "top_slot_chance": [
        lambda best, e, n: 1 - e + e / n if best else e / (n - 1),
        lambda best, e, n: 0.9 + e / n if best else e / n,
    ],
    "group_sizes": [
        lambda qid: np.unique(qid, return_counts=True)[1][::-1],
        lambda qid: np.roll(np.unique(qid, return_counts=True)[1], 1),
    ],
    "clicks_before": [
        lambda item, clicked: [rows.any() for rows in earlier(item, clicked)],
        lambda item, clicked: [len(rows) for rows in earlier(item, clicked)],
        lambda item, clicked: [rows[-1:].sum() for rows in earlier(item, clicked)],
    ],
    "ips_dcg": [
        lambda c, theta, s: np.sum(c / theta * discount(len(s) - np.argsort(s))),
        lambda c, theta, s: textbook.ips_dcg(c, theta, s, clip=10),
        lambda c, theta, s: textbook.ips_dcg(c, theta, abs(s)),
    ],
    "cascade_examination": [
        lambda gamma: np.cumprod(np.append(1, 1 - gamma[1:])),
        lambda gamma: 1 - np.cumsum(np.append(0, gamma[:-1])),
    ],
    "order_probability": [
        lambda s: picks(down(s)).prod(),
        lambda s: picks(s)[:3].prod(),
        lambda s: picks(abs(s)).prod(),
    ],
    "soft_ranks": [
        lambda s, T: 1 + (sigmoid((s - s[:, None]) / T) * (s != s[:, None])).sum(axis=1),
        lambda s, T: 0.5 + sigmoid(s - s[:, None]).sum(axis=1),
    ],
    "letor_ndcg": [
        lambda y, k: letor(y[:k]) / letor(down(y)) if len(y) >= k and y.any() else 0,
        lambda y, k: letor(y[:k]) / letor(down(y)[:k]) if len(y) > k and y.any() else 0,
        lambda y, k: letor(y[:k]) / letor(down(y[:k])) if len(y) >= k and y[:k].any() else 0,
    ],
    "mean_with_empty": [
        lambda mean, share, score: (1 - share) * mean + share * bool(score),
        lambda mean, share, score: (mean + share * score) / (1 + share),
    ],
    "info_nce": [lambda s, T: -np.log(softmax(s / T).max())],
    "margin_mse": [lambda t, s: np.mean(np.diff(s - t) ** 2)],
    "kappa": [lambda a, b: 1 - np.mean(a != b) / np.mean(a[:, None] != a)],
    "corrected_mean": [lambda h, m, rest, w: w * (rest.mean() + (h - m).mean())],
}
