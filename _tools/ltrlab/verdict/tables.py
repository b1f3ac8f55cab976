"""`evaluate` for rows read from a file, whose columns are named and audited."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ltrlab.core.dataset import ScoredData, find_name, names_like
from ltrlab.core.slates import group
from ltrlab.verdict.audit import audit
from ltrlab.verdict.evaluation import BIASED, Evaluation, choose_measure, highest_first, judge
from ltrlab.verdict.measures import Measure
from ltrlab.verdict.roles import Roles


def evaluate_table(
    rows: ScoredData,
    roles: Roles,
    ignore: Iterable[str],
    examination: ArrayLike | str | None,
    **options: Any,
) -> Evaluation:
    """Audit the rows, and judge their runs. `options` are those of `build_report`."""
    roles = replace(roles, keep=(*roles.keep, *ignore))  # here both only mean "do not ask"
    slates = group(rows.qid, len(rows.labels))
    roles = roles.completed(rows, slates)
    runs = highest_first(rows.runs, [find_name(name, rows.runs) for name in roles.lowest_first])
    baseline = roles.baseline and find_name(roles.baseline, runs)
    plain = Measure(
        labels=rows.labels, slates=slates, options=options, slate_weights=slates.weigh(rows.weights)
    )
    positions, shuffled = roles.click_columns(rows)
    measure = choose_measure(plain, runs, baseline, positions, shuffled, examination)
    # Another column can turn a verdict only by being a position that nobody named.
    others = {
        name: np.asarray(values, float)
        for name, values in rows.columns.items()
        if values.dtype.kind in "iuf" and not names_like(name, [*roles.named, *runs])
    }
    audit(
        rows,
        measure,
        roles,
        others if len(runs) > 1 and positions is None else {},
        runs,
        trained_on=False,
    )
    notes = (*rows.notes, *roles.notes, *measure.notes)
    if options["like"] and positions is not None:
        notes += (BIASED.format(options["like"]),)
    return judge(measure, runs, baseline, notes=notes)
