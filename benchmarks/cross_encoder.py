"""What fine-tuning the cross-encoder gains, by the step that book/pytorch.md shows.

It trains on TREC's queries of 2020 and 2021, and tests on those of 2019. Run it with
`python -m benchmarks.cross_encoder`, after `make torch`.
"""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

import ltr_demo as ltr

NAME = "cross-encoder/ms-marco-MiniLM-L6-v2"
PAGE = Path(__file__).parents[1] / "book/pytorch.md"


def recipe() -> Any:
    blocks = re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)
    names: dict[str, Any] = {"criterion": ltr.torch_loss(ltr.LambdaRank())}
    exec(next(block for block in blocks if "def train_step" in block), names)
    return names["train_step"]


def scores(model: Any, tokenizer: Any, pairs: pd.DataFrame) -> np.ndarray:
    found = []
    for _, rows in pairs.groupby("qid", sort=False):
        texts = rows["query"].tolist(), rows.passage.tolist()
        tokens = tokenizer(*texts, padding=True, truncation=True, return_tensors="pt")
        with torch.no_grad():
            found.append(model.eval()(**tokens).logits[:, 0].numpy())
    return np.concatenate(found)


def main() -> None:
    torch.manual_seed(0)
    pairs = ltr.load_trec_dl().pairs
    train = pairs[pairs.year > 2019].groupby("qid").sample(16, random_state=0)
    test = pairs[pairs.year == 2019].groupby("qid").sample(30, random_state=0)
    tokenizer = AutoTokenizer.from_pretrained(NAME, model_max_length=128)
    model = AutoModelForSequenceClassification.from_pretrained(NAME)
    found = {"pretrained": scores(model, tokenizer, test)}

    slates = [(q, list(zip(rows.passage, rows.nist))) for q, rows in train.groupby("query")]
    train_step, optimiser = recipe(), torch.optim.AdamW(model.parameters(), lr=2e-5)
    for number in torch.randperm(len(slates)):
        train_step(model.train(), tokenizer, optimiser, [slates[number]])

    found["fine-tuned"] = scores(model, tokenizer, test)
    print(ltr.evaluate(test.nist, found, test.qid, gain="linear").table("pretrained").round(3))


if __name__ == "__main__":
    main()
