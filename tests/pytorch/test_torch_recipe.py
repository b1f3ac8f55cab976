"""The code of book/pytorch.md, but for the lines that download a model."""

import doctest
import re
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch

import ltr_demo as ltr

PAGE = Path(__file__).parents[2] / "book/pytorch.md"
*BLOCKS, DOWNLOAD = re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)


def run_page():
    compile(DOWNLOAD, PAGE, "exec")
    names = {}
    exec("\n".join(BLOCKS), names)
    return SimpleNamespace(**names)


page = pytest.fixture(run_page, scope="module", name="page")


def test_the_network_ranks_movielens_as_well_as_the_librarys(monkeypatch):
    ours, library, feature = [], [], []
    for seed in range(4):  # on any one split, either network can lead by 0.02
        monkeypatch.setattr(ltr, "split_by_slate", partial(ltr.split_by_slate, random_state=seed))
        run = run_page()
        train, test = ((part.features, part.labels, part.qid) for part in (run.train, run.test))
        ours.append(run.ndcg)
        library.append(ltr.NetworkRanker(ltr.LambdaRank()).fit(*train).score(*test))
        feature.append(ltr.FeatureRanker().fit(*train).score(*test))
    assert np.mean(ours) > np.mean(library) - 0.01 > np.mean(feature)


def test_only_the_padding_gets_no_gradient(page):
    assert (page.padded.grad != 0).tolist() == [[True, True, True], [True, True, False]]


class Tokens(dict):
    def to(self, device):
        return self


class Overlap(torch.nn.Linear):
    """Stands in for a cross-encoder: it scores a passage by the words shared with the query."""

    device = "cpu"

    def forward(self, shared):
        return SimpleNamespace(logits=super().forward(shared))


def count_shared(queries, passages, **options):
    counts = [[len({*q.split()} & {*p.split()})] for q, p in zip(queries, passages)]
    return Tokens(shared=torch.tensor(counts).float())


def test_the_cross_encoders_step_learns(page):
    batch = [
        ("red fox", [("blue whale", 0), ("a red fox", 2), ("red wine", 1)]),
        ("blue whale", [("blue whale", 1), ("a red fox", 0)]),
    ]
    model = Overlap(1, 1)
    torch.nn.init.constant_(model.weight, -1)
    optimiser = torch.optim.SGD(model.parameters(), lr=1)
    first, *_, last = (page.train_step(model, count_shared, optimiser, batch) for _ in range(5))
    assert last < first
    assert model.weight > 0


def test_the_docstrings_example():
    source = ltr.torch_loss.__doc__.replace("# doctest: +SKIP", "")
    example = doctest.DocTestParser().get_doctest(source, {"torch_loss": ltr.torch_loss}, "", "", 0)
    assert doctest.DocTestRunner().run(example) == (0, 5)
