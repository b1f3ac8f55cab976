"""The book's mathematics: one definition of each formula, for one slate, in NumPy alone.

The pages list these functions, the browser runs them, and the library calls them or is tested equal
to them. They take NumPy arrays, check nothing, and break tied scores by row.

Example:
    >>> import numpy as np
    >>> lambdarank_gradients(np.array([0, 1]), np.array([1.0, 1.0])).round(4).tolist()
    [0.1845, -0.1845]
"""

from ltrlab.textbook.basics import (
    best_first,
    differences,
    discount,
    gain,
    log_sigmoid,
    ranks,
    sigmoid,
)
from ltrlab.textbook.calibration import calibration_error, log_loss, reliability, undo_downsampling
from ltrlab.textbook.clicks import (
    cascade_clicks,
    examination_from_shuffles,
    ips_clicks,
    ips_dcg,
    position_based_clicks,
    team_draft,
)
from ltrlab.textbook.intervals import bootstrap_means, held_out
from ltrlab.textbook.judges import cohen_kappa, kendall_tau, ppi_mean, ppi_weight
from ltrlab.textbook.lambdarank import (
    damp,
    divide_by_gap,
    lambdaloss_weights,
    lambdarank_gradients,
    lambdarank_hessians,
    lambdarank_weights,
    swap_weights,
    truncate,
)
from ltrlab.textbook.listwise import (
    approx_ndcg_gradients,
    approx_ndcg_loss,
    label_order,
    list_ce_gradients,
    list_ce_hessians,
    list_ce_loss,
    list_mle_gradients,
    list_mle_hessians,
    list_mle_loss,
    log_remaining,
    log_softmax,
    share_sums,
    soft_ranks,
    softmax,
    softmax_gradients,
    softmax_hessians,
    softmax_loss,
)
from ltrlab.textbook.metrics import (
    auc,
    average_precision,
    dcg,
    err,
    ideal_dcg,
    mean_over_ties,
    ndcg,
    pfound,
    precision,
    recall,
    reciprocal_rank,
    satisfaction,
    stopping,
)
from ltrlab.textbook.pairwise import (
    bpr_step,
    hinge_gradients,
    hinge_loss,
    pair_gradients,
    pair_hessians,
    pair_loss,
    preferences,
    warp_weight,
)
from ltrlab.textbook.pointwise import (
    bce_gradients,
    bce_hessians,
    bce_loss,
    squared_error,
    squared_error_gradients,
)
from ltrlab.textbook.text import bm25, info_nce, inverse_document_frequency, margin_mse
from ltrlab.textbook.trees import (
    best_split,
    grow_tree,
    joint_leaves,
    lambdamart,
    newton_step,
    predict,
    rows_in,
)
from ltrlab.textbook.yetirank import (
    confidence,
    invert_confusion,
    logistic_noise,
    neighbour_weights,
    rank_worth,
    yetirank_weights,
)

__all__ = [
    "approx_ndcg_gradients", "approx_ndcg_loss", "auc", "average_precision", "bce_gradients",
    "bce_hessians", "bce_loss", "best_first", "best_split", "bm25", "bootstrap_means", "bpr_step",
    "calibration_error", "cascade_clicks", "cohen_kappa", "confidence", "damp", "dcg",
    "differences", "discount", "divide_by_gap", "err", "examination_from_shuffles", "gain",
    "grow_tree", "held_out", "hinge_gradients", "hinge_loss", "ideal_dcg", "info_nce",
    "inverse_document_frequency", "invert_confusion", "ips_clicks", "ips_dcg", "joint_leaves",
    "kendall_tau", "label_order", "lambdaloss_weights", "lambdamart", "lambdarank_gradients",
    "lambdarank_hessians", "lambdarank_weights", "list_ce_gradients", "list_ce_hessians",
    "list_ce_loss", "list_mle_gradients", "list_mle_hessians", "list_mle_loss", "log_loss",
    "log_remaining", "log_sigmoid", "log_softmax", "logistic_noise", "margin_mse", "mean_over_ties",
    "ndcg", "neighbour_weights", "newton_step", "pair_gradients", "pair_hessians", "pair_loss",
    "pfound", "position_based_clicks", "ppi_mean", "ppi_weight", "precision", "predict",
    "preferences", "rank_worth", "ranks", "recall", "reciprocal_rank", "reliability", "rows_in",
    "satisfaction", "share_sums", "sigmoid", "soft_ranks", "softmax", "softmax_gradients",
    "softmax_hessians", "softmax_loss", "squared_error", "squared_error_gradients", "stopping",
    "swap_weights", "team_draft", "truncate", "undo_downsampling", "warp_weight",
    "yetirank_weights",
]  # fmt: skip
