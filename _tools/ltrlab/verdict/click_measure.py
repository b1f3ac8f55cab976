"""What a click log can prove: each kind of evidence, and the DCG that it is measured by."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ltrlab import textbook
from ltrlab.clicks.estimation import AMPLE_CLICKS, CUT, find_curve
from ltrlab.clicks.examination import Examination, click_dcg
from ltrlab.clicks.pages import Pages, check_positions, check_shuffled
from ltrlab.core.arrays import Floats, Ints, Mask
from ltrlab.core.checks import check_column
from ltrlab.core.options import check_choice
from ltrlab.losses.base import Loss
from ltrlab.losses.bound import LabelledSlates
from ltrlab.metrics.gains import gains
from ltrlab.metrics.report import Report, titled
from ltrlab.metrics.rows import mean_over_slates
from ltrlab.verdict.measures import Measure, Rankings, Training

LOGGED_ORDER = "logged order"


@dataclass(frozen=True, kw_only=True, eq=False)
class ClickMeasure(Measure):
    """DCG of clicks, each with its label as its gain.

    Attributes:
        corrected: each row's gain over its estimated θ. `bounding` has the same for three curves.
        shuffled: whether each row's request was.
        trusted: "known" or "fit", if the user vouches for the curve.
        has_baseline: whether the baseline is a score, which can also rank the shuffled requests.
    """

    positions: Ints
    corrected: Floats
    bounding: Floats
    shuffled: Mask
    examination: Examination
    trusted: str | None
    has_baseline: bool

    @classmethod
    def of(
        cls,
        plain: Measure,
        position: ArrayLike,
        shuffled: ArrayLike | None,
        examination: ArrayLike | str | None,
        production: Rankings,
        has_baseline: bool,
    ) -> Self:
        """`production` holds the one score that may have made the logged order, if there is any."""
        unused = {
            key: plain.options.get(key) for key in ("metric", "relevant_from", "doc", "judged")
        }
        for name, value in {"weights": plain.metric_weights, **unused}.items():
            if value is not None:
                raise ValueError(f"{name} cannot be used with position; leave one out")
        trusted, known = (None if examination is None else "known"), examination
        if isinstance(examination, str):
            check_choice("examination", examination, ["fit"])
            trusted, known = examination, None
        log = Pages.of(plain.labels, position, plain.slates)
        flags = check_shuffled(shuffled, plain.slates)
        scores = {name: check_column("scores", s, len(log.rows)) for name, s in production.items()}
        found = find_curve(log, flags, scores, known)
        if trusted == "fit" and not found.decisive:
            raise ValueError(f'examination="fit" needs a curve. {found.assumption}')
        worth = gains(plain.labels, plain.options["gain"] or "linear")
        cut = f"No win is claimed: {CUT}" if log.is_cut_at_clicks() else None
        return cls(
            **vars(replace(plain, objection=cut)), positions=check_positions(position),
            corrected=found.debias(worth, position), shuffled=plain.slates.rows(flags),
            bounding=textbook.ips_clicks(worth[:, None], log.bounding_curves(flags)),
            examination=found, trusted=trusted, has_baseline=has_baseline,
        )  # fmt: skip

    @property
    def evidence(self) -> str:
        """It depends on the log and on what the user asked, never on which interval is narrower."""
        ample = np.count_nonzero(self.labels[self.shuffled]) >= AMPLE_CLICKS and self.has_baseline
        return self.trusted or ("shuffled" if ample or self.shuffled.all() else "range")

    @property
    def scored(self) -> Mask:
        flags = self.slates.sum(self.slates.gather(self.shuffled)) > 0
        if self.evidence == "shuffled" or flags.all():
            return flags
        # A shuffled page is no one's ranking, so the logged order cannot be judged on it.
        return super().scored if self.trusted and self.has_baseline else ~flags

    @property
    def implied_baseline(self) -> dict[str, Floats]:
        """The logged order. A shuffled page's rows tie, which gives a random order's mean."""
        order = np.where(self.shuffled, 0.0, -self.positions)
        return {} if self.has_baseline else {LOGGED_ORDER: order}

    @property
    def tuning_labels(self) -> Floats:
        return self.corrected

    @property
    def tuning_metric(self) -> Callable[..., float]:
        return partial(click_dcg, k=self.options["k"])

    def training(self, ranker: Any) -> Training:
        loss = getattr(ranker, "loss", None)
        loss = loss if isinstance(loss, Loss) else None  # scikit-learn's losses are strings
        labels, weights = self.examination.training(self.labels, self.positions, loss)
        if weights is None:
            return labels, self.weights
        if getattr(ranker, "weighs_whole_slates", False):
            rows = LabelledSlates(self.slates, *map(self.slates.gather, (labels, weights)))
            weights = self.slates.rows(rows.slate_weights())
        return labels, weights if self.weights is None else weights * self.weights

    def report(self, scores: ArrayLike, only_first: bool = False) -> Report:
        """One metric, since position would bias all the others."""
        k, raw = self.options["k"], self.bounding[:, 0]
        kind = "IPS" if self.examination.decisive else "raw"
        kind, counted = ("shuffled", raw) if self.evidence == "shuffled" else (kind, self.corrected)
        title, used = titled(f"{kind} DCG", k), {"k": k, "gain": self.options["gain"] or "linear"}
        used |= {"ties": "average", "empty": "zero", "examination": self.examination.source}
        table = self._dcg(counted, scores).to_frame(title)
        values = {title: mean_over_slates(table[title].to_numpy(), self.slate_weights)}
        n_empty = int(np.sum(self.slates.sum(self.slates.gather(raw)) == 0))
        return Report(values, {title: used}, len(table), n_empty, table, self.slate_weights)

    def evidence_for(self, rankings: Rankings, quality: pd.DataFrame) -> dict[str, Any]:
        evidence, curve, k = self.evidence, self.examination, self.options["k"]
        found = {"evidence": evidence, "examination": curve, "scope": "requests"}
        if evidence == "shuffled":
            log = Pages.of(self.labels, self.positions + 1, self.slates)
            for name, scores in rankings.items():
                log.check_random(name, np.ravel(np.asarray(scores, float)))
            return found | {"scope": "shuffled requests"}
        if evidence == "range":
            found["mean_examination"] = curve.at(self.positions).mean()
            found["bounds"] = [
                pd.DataFrame({name: self._dcg(counted, s) for name, s in rankings.items()})
                for counted in self.bounding.T
            ]
        elif evidence == "fit":
            found["shared_errors"] = {
                name: curve.sensitivity(self.corrected, self.positions, scores, self.slates, k)
                for name, scores in rankings.items()
            }
        return found | {"objection": self.objection}

    @property
    def notes(self) -> tuple[str, ...]:
        """How the shuffled requests differ from the rest, and why they are not used if not."""
        if self.shuffled.all() or not self.shuffled.any():
            return ()
        among, others = (self.labels[rows] for rows in (self.shuffled, ~self.shuffled))
        count = np.count_nonzero(self.slates.sum(self.slates.gather(self.shuffled)))
        means = (
            f"a request's labels add up to {among.sum() / count:.3g} on average if shuffled, "
            f"and to {others.sum() / (len(self.slates) - count):.3g} if not"
        )
        left_out = "the shuffled requests are left out of the measure"
        if not self.has_baseline:
            return means, f"{left_out}, as the logged order cannot rank them; name a baseline score"
        if self.evidence == "range":
            why = f"they hold {np.count_nonzero(among)} clicks, and a verdict needs {AMPLE_CLICKS}"
            return means, f"{left_out}, as {why}"
        return (means,)

    def _dcg(self, counted: Floats, scores: ArrayLike) -> pd.Series:
        return click_dcg(counted, scores, self.slates, k=self.options["k"], per_slate=True)
