"""Fitted trees as the text of a LightGBM model, which search engines also import."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from ltrlab.core.arrays import Ints
from ltrlab.models.tree import Tree

MISSING_GOES_LEFT = 10  # LightGBM's decision type: by default left (2), and NaN is missing (8)


def lightgbm_names(names: Sequence[Any]) -> list[str]:
    """The names with "_" for each space or other character that LightGBM cannot hold."""
    safe = [re.sub(r'[\s\x00-\x1f",:\[\]{}\\]', "_", str(name)) or "_" for name in names]
    if twice := [name for name, count in Counter(safe).items() if count > 1]:
        raise ValueError(f"two features would be named {twice[0]!r} in LightGBM; rename one")
    return safe


def model_text(
    trees: Sequence[Tree], leaf_counts: Sequence[Ints], intercept: float, names: Sequence[Any]
) -> str:
    """`leaf_counts` has each tree's training rows by node. The intercept joins the first tree."""
    blocks = [
        f"Tree={n}\n{_lines(_tree_fields(tree, counts, 0 if n else intercept))}\n"
        for n, (tree, counts) in enumerate(zip(trees, leaf_counts))
    ]
    header = {
        "version": "v4", "num_class": 1, "num_tree_per_iteration": 1, "label_index": 0,
        "max_feature_idx": len(names) - 1, "objective": "lambdarank",
        "feature_names": lightgbm_names(names), "feature_infos": ["[-1e300:1e300]"] * len(names),
    }  # fmt: skip
    return f"tree\n{_lines(header)}\n{''.join(blocks)}end of trees\n\npandas_categorical:null\n"


def _tree_fields(tree: Tree, leaf_counts: Ints, shift: float) -> dict[str, Any]:
    """LightGBM numbers the splits from 0, and the leaves from −1 downwards."""
    is_leaf, values = tree.left == np.arange(len(tree.left)), tree.value + shift
    splits, counts = np.flatnonzero(~is_leaf), leaf_counts.copy()
    for node in splits[::-1]:  # children come after their parent
        children = slice(tree.left[node], tree.left[node] + 2)
        counts[node] = counts[children].sum()
        values[node] = np.average(values[children], weights=counts[children])
    number = np.where(is_leaf, -is_leaf.cumsum(), (~is_leaf).cumsum() - 1)
    return {
        "num_leaves": is_leaf.sum(), "num_cat": 0, "split_feature": tree.feature[splits],
        "split_gain": tree.gain[splits], "threshold": tree.threshold[splits].clip(-1e300),
        "decision_type": np.full(len(splits), MISSING_GOES_LEFT),
        "left_child": number[tree.left[splits]], "right_child": number[tree.left[splits] + 1],
        "leaf_value": values[is_leaf], "internal_value": values[splits],
        "leaf_count": counts[is_leaf], "internal_count": counts[splits],
        "leaf_weight": counts[is_leaf], "internal_weight": counts[splits], "shrinkage": 1,
    }  # fmt: skip


def _lines(fields: dict[str, Any]) -> str:
    return "".join(f"{key}={' '.join(map(str, np.ravel(held)))}\n" for key, held in fields.items())
