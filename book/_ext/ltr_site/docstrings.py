"""Tidying the reference page: reStructuredText misreads some of the docstrings' mathematics."""

import re
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

CODE_OR_BARS = re.compile(r"^\s*(?:>>>|\.\.\.) .*|`+[^`]*`+|(\|\S[^|]*\|)")


def escape_bars(
    app: Sphinx, what: str, name: str, obj: Any, options: Any, lines: list[str]
) -> None:
    """It takes |ΔNDCG| for a substitution."""
    lines[:] = [
        CODE_OR_BARS.sub(lambda m: m[0].replace("|", r"\|") if m[1] else m[0], line)
        for line in lines
    ]


def skip_scikit_learn(
    app: Sphinx, what: str, name: str, obj: Any, skip: bool, options: Any
) -> bool:
    """Leave out the methods that a ranker inherits from there, whose links lead nowhere here."""
    return skip or str(getattr(obj, "__module__", "")).startswith("sklearn")


def unlink_metrics(app: Sphinx, doctree: nodes.document) -> None:
    """It takes NDCG@10 for an email address."""
    for link in list(doctree.findall(nodes.reference)):
        address = link.get("refuri", "")
        if address.startswith("mailto:") and "." not in address.partition("@")[2]:
            link.parent.replace(link, nodes.Text(link.astext()))
