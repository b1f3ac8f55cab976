"""The markup and the caption of the front page's moving figure, which training.js plays."""

import json
import re
from typing import Any

from sphinx.application import Sphinx

from ltr_site import training

# What GitHub and JupyterLab show in the figure's place.
STAND_IN = re.compile(r'<div class="training-stand-in">.*?</div>', re.DOTALL)
FAMILIES = {
    "BCE": "pointwise",
    "BPR": "pairwise",
    "LambdaRank": "weighted pairs",
    "Softmax": "listwise",
}
CHOICE = (
    '<label><input type="radio" name="loss" value="{}"><span>{} <small>{}</small></span></label>'
)
FIGURE = """\
<div class="training pst-js-only" role="group" aria-label="A ranker as it trains">
<div class="losses" role="radiogroup" aria-label="Loss">{choices}</div>
<div class="playback"><button type="button">Play</button>
<label>Step <span></span><input type="range" min="0" max="{last}" aria-label="Step"></label></div>
<div class="slate">
<div class="heading"><b>User {user}’s top ten</b> <span>Predicted chance</span></div>
<div class="films" role="img"></div>
<div class="heading"><span>Ranks of the {n_liked} liked films ♥</span>
<span>NDCG@10 <b data-number="user_ndcg"></b></span></div>
<svg class="ranks" aria-hidden="true"></svg>
</div>
<div class="chart">
<div class="heading"><span>Mean NDCG@10</span> <b data-number="ndcg"></b></div>
<svg class="curves" role="img" aria-label="Mean NDCG@10 by step, for each loss"></svg>
</div>
<div class="chart">
<div class="heading"><span>Calibration error</span> <b data-number="error"></b></div>
<svg class="reliability" role="img" aria-label="Share liked against predicted chance"></svg>
</div>
<script type="application/json">{data}</script>
</div>

<div class="figure-caption training-caption">

**Four losses rank about equally well here, but only BCE learns probabilities.** They end with a
mean [NDCG@10](../notebooks/02_metrics.ipynb) of {ndcg_low:.2f} to {ndcg_high:.2f}, where 1 is a
perfect top ten. BCE's [calibration error](../notebooks/04_calibration.ipynb) falls to
{bce_error:.2f}. The other losses read only the differences between one user's scores, so theirs
stays near its random start, at {other_error:.2f} or more. A single user's NDCG is too noisy to
compare losses by.

A linear model trains from random weights on {n_training} users, and the charts measure {n_held_out}
others. User {user} is the first of those with at least ten liked films. Each user has 100 popular
films to rank, and “liked” means later rated four stars or more; most were never rated. A chance is
the sigmoid of a score. BCE's NDCG dips while it learns how rare a like is. The ratings are from
[MovieLens](references.md) (Harper and Konstan, 2015), by GroupLens, which does not endorse this
book. They are for research, may be passed on only with this credit and these terms, and need
GroupLens's permission for commercial use.

</div>
"""


def add_figure(app: Sphinx, docname: str, source: list[str]) -> None:
    source[0] = STAND_IN.sub(lambda _: figure(training.record()), source[0])


def figure(run: dict[str, Any]) -> str:
    ends = {loss: frames[-1] for loss, frames in run["frames"].items()}
    return FIGURE.format(
        **run,
        choices="".join(CHOICE.format(loss, loss, FAMILIES[loss]) for loss in ends),
        last=len(run["steps"]) - 1,
        n_liked=sum(run["liked"]),
        data=json.dumps(run, separators=(",", ":")).replace("<", r"\u003c"),
        ndcg_low=min(end["ndcg"] for end in ends.values()),
        ndcg_high=max(end["ndcg"] for end in ends.values()),
        bce_error=ends["BCE"]["error"],
        other_error=min(end["error"] for loss, end in ends.items() if loss != "BCE"),
    )
