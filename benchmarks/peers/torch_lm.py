"""The book's language model and recipe in PyTorch, with `nn.LSTM`, which runs on oneDNN."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import nn

from peers.protocol import ROWS, WIDTH, WORDS, serve


class LanguageModel(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embedding, self.output = nn.Embedding(WORDS, WIDTH), nn.Linear(WIDTH, WORDS)
        self.output.weight = self.embedding.weight
        self.lstm, self.dropout = nn.LSTM(WIDTH, WIDTH, 2, dropout=0.1), nn.Dropout(0.1)
        for name, weight in self.named_parameters():
            nn.init.zeros_(weight) if "bias" in name else nn.init.uniform_(weight, -0.05, 0.05)
            if "bias_ih" in name:
                nn.init.ones_(weight[WIDTH : 2 * WIDTH])  # the forget gate

    def forward(self, inputs: np.ndarray, targets: np.ndarray, state: Any) -> tuple[Any, Any]:
        """The summed loss, and the state to carry on with."""
        ids, wanted = (torch.from_numpy(part.T.astype(np.int64, "C")) for part in (inputs, targets))
        x, state = self.lstm(self.dropout(self.embedding(ids)), state)
        logits = self.output(self.dropout(x).view(-1, WIDTH))
        total = nn.functional.cross_entropy(logits, wanted.view(-1), reduction="sum")
        return total, tuple(part.detach() for part in state)


def build() -> tuple[Callable[..., float], Callable[[np.ndarray], float]]:
    torch.manual_seed(0)
    model, carried = LanguageModel(), None
    optimizer = torch.optim.SGD(model.parameters(), lr=1.0)

    def step(inputs: np.ndarray, targets: np.ndarray, afresh: bool) -> float:
        nonlocal carried
        total, carried = model.train()(inputs, targets, None if afresh else carried)
        optimizer.zero_grad()
        (total / ROWS).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 5.0)
        optimizer.step()
        return total.item() / inputs.size

    def perplexity(ids: np.ndarray) -> float:
        total, state = 0.0, None
        for start in range(0, len(ids) - 1, 500):
            window = ids[None, start : start + 501]
            with torch.no_grad():
                loss, state = model.eval()(window[:, :-1], window[:, 1:], state)
            total += loss.item()
        return float(np.exp(total / (len(ids) - 1)))

    return step, perplexity


if __name__ == "__main__":
    serve(sys.argv[1:], *build())
