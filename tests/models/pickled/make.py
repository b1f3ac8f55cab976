"""Pickle everything that users can store, on simulated data, for `test_old_pickles.py`.

Run it with a release's `_tools` first on the path: `python make.py 0.2.0.pickle.gz`.
"""

import gzip
import pickle
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import ltr_demo as ltr

data = ltr.simulate_ranking(12, 6, 3)
data.features[[5, 40], [0, 2]] = 9999, -9999  # 0.2.0's linear models and networks fence these off
features, labels, qid = rows = data.features, data.labels, data.qid
frame = pd.DataFrame(features, columns=["a", "b", "c"])
confusion = 0.75 * np.eye(5) + 0.05
losses = {
    "default": None,
    "squared error": ltr.SquaredError(),
    "BCE": ltr.BCE(max_grade=4),
    "BPR": ltr.BPR(),
    "RankNet": ltr.RankNet(shape=2, truncation=3, normalize="gap"),
    "LambdaRank": ltr.LambdaRank(truncation=5, normalize=True),
    "LambdaRank for ERR": ltr.LambdaRank(metric="err"),
    "YetiRank": ltr.YetiRank(decay=0.85, permutations=3),
    "YetiRank with confusion": ltr.YetiRank(confusion=confusion),
    "Softmax": ltr.Softmax(),
    "ListCE": ltr.ListCE(),
    "Hinge": ltr.Hinge(),
    "ListMLE": ltr.ListMLE(),
    "ApproxNDCG": ltr.ApproxNDCG(),
    "LambdaLoss": ltr.LambdaLoss(),
    "a sum": 2 * (ltr.BCE(max_grade=4) + 0.5 * ltr.RankNet()),
}
trees = partial(ltr.BoostedRanker, n_trees=3, n_leaves=4, l2=1)
network = {"n_hidden": 3, "n_steps": 5}
kinds = {
    "linear": ltr.LinearRanker,
    "network": partial(ltr.NetworkRanker, **network),
    "trees": trees,
}
models = {
    f"{kind}, {name}": make(loss).fit(*rows)
    for kind, make in kinds.items()
    for name, loss in losses.items()
}
for kind, make in kinds.items():
    models[f"{kind}, on a frame"] = make().fit(frame, labels, qid)
    models[f"trees on {kind}"] = trees().fit(*rows, base_model=models[f"{kind}, Softmax"])
heads = ltr.MultiHeadRanker([ltr.BCE(max_grade=4), ltr.Softmax()], **network)
models |= {
    "trees, joint leaves": trees(ltr.YetiRank(), leaves="joint").fit(*rows),
    "trees, validated": trees().fit(*rows, validation=data),
    "trees, missing values": trees().fit(np.where(features < -1, np.nan, features), labels, qid),
    "best feature": ltr.FeatureRanker().fit(*rows),
    "random": ltr.RandomRanker().fit(*rows),
    "heads": heads.fit(features, np.c_[labels, labels], qid),
}
users, items = qid, np.arange(len(qid)) % 11
scores = {
    name: model.predict(frame if "frame" in name else features) for name, model in models.items()
}
models["factors"] = ltr.BPRFactorization(n_factors=5, n_epochs=3).fit(users, items)
scores["factors"] = models["factors"].predict(users, items)
# Each model is its own pickle, so that one which fails to load is named.
stored = {name: (pickle.dumps(model), scores[name].tolist()) for name, model in models.items()}
columns = [column.tolist() for column in (*rows, items)]
Path(sys.argv[1]).write_bytes(gzip.compress(pickle.dumps((columns, stored)), mtime=0))

maps = {fit.__name__: fit(labels > 0, features[:, 0]) for fit in (ltr.fit_platt, ltr.fit_isotonic)}
carried = {"columns": {"user": qid.astype(str)}, "weights": 1 + labels, "positions": items}
tables = {
    "data": ltr.RankingData(frame, labels, qid, categories={"c": ("x",)}, **carried),
    "log": ltr.clicks.simulate_log(data, 5, shuffled_share=0.5),
}
others = {name: (pickle.dumps(f), f(features[:, 0]).tolist()) for name, f in maps.items()}
others |= {name: (pickle.dumps(table), vars(table)) for name, table in tables.items()}
Path(sys.argv[1].replace(".pickle", ".others.pickle")).write_bytes(
    gzip.compress(pickle.dumps(others), mtime=0)
)
