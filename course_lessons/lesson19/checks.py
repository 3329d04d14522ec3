"""Checks for lesson 19. This file contains the answers."""

from functools import partial

import numpy as np

from course_lib.classroom.checks.arrays import OVERFLOW, bare_softmax, shifted, sizes, small
from course_lib.classroom.checks.exercise import Exercise, faulty


def _split(fused: np.ndarray, heads: int, fault: str = "") -> list[np.ndarray]:
    batch, time, _ = fused.shape
    if fault == "heads first":
        by_head = np.stack(np.split(fused, heads, axis=2), axis=1)
        return np.split(by_head, 3, axis=3)
    thirds = np.split(fused, 3, axis=2)
    if fault == "reshape":
        return [third.reshape(batch, heads, time, -1) for third in thirds]
    axis = 2 if fault == "time first" else 1
    return [np.stack(np.split(third, heads, axis=2), axis) for third in thirds]


def _tiny_fused(random: np.random.Generator) -> tuple:
    batch, time, heads, width = sizes(random, 4)
    return small(random, batch, time, 3 * heads * width), heads


def _score(logits: np.ndarray, ids: np.ndarray, start: int, fault: str = "") -> float:
    log_p = logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)
    if fault == "overflow":
        log_p = np.log(bare_softmax(logits))
    first = {"late": start + 1, "early": max(1, start - 1), "prompt": 1}.get(fault, start)
    return sum(log_p[t - (fault != "own"), ids[t]] for t in range(first, len(ids)))


def _tiny_answer(random: np.random.Generator) -> tuple:
    start, length, size = sizes(random, 3)
    ids = random.integers(size + 1, size=start + length)
    return shifted(random, len(ids), size + 1), ids, start


def _seen(train: list[int], test: list[int], n: int, fault: str = "") -> float:
    known, asked = (
        [tuple(ids[i : i + n]) for i in range(len(ids) - n + (fault != name))]
        for name, ids in [("train", train), ("test", test)]
    )
    asked = list(set(asked)) if fault == "distinct" else asked
    return sum(gram in known for gram in asked) / (len(test) if fault == "length" else len(asked))


def _texts(random: np.random.Generator, train: int, test: int, n: int) -> tuple:
    return *(random.choice([1, 2, 12], size).tolist() for size in (train, test)), n


def _gradients(
    x: np.ndarray, a: np.ndarray, b: np.ndarray, upstream: np.ndarray, fault: str = ""
) -> list[np.ndarray]:
    pair = [np.einsum("pi,ro,po->ir", x, b, upstream), np.einsum("pi,ir,po->ro", x, a, upstream)]
    changed = {"order": pair[::-1], "mean": [g / len(x) for g in pair], "T": [g.T for g in pair]}
    return changed.get(fault, pair)


def _adapter(draw: partial, positions: int, inputs: int, rank: int, outputs: int) -> tuple:
    shapes = [(positions, inputs), (inputs, rank), (rank, outputs), (positions, outputs)]
    return tuple(draw(*shape) for shape in shapes)


EXERCISES = {
    "split_fused": Exercise(
        inputs=lambda r: (r.normal(size=(2, 5, 36)), int(r.integers(2, 5))),
        edges=_tiny_fused,
        reference=_split,
        mistakes=faulty(
            _split,
            {
                "heads first": "Cut the columns into thirds first, and then each third into heads.",
                "reshape": "A reshape alone mixes positions and heads. It needs a transpose too.",
                "time first": "The heads belong on axis 1, before time.",
            },
        ),
    ),
    "answer_score": Exercise(
        inputs=lambda r: (r.normal(size=(7, 5)), r.integers(5, size=7), int(r.integers(3, 6))),
        edges=_tiny_answer,
        reference=_score,
        planted=partial(_score, fault="own"),
        mistakes=faulty(
            _score,
            {
                "late": "The answer's first token is missing. The prompt's last row predicts it.",
                "early": "You also score the prompt's last token. Begin at `ids[start]`.",
                "prompt": "You score the prompt too. Begin at `ids[start]`.",
                "overflow": OVERFLOW,
            },
        ),
    ),
    "seen_share": Exercise(
        inputs=lambda r: _texts(r, 12, 20, 3),
        edges=lambda r: _texts(r, int(r.integers(6)), int(r.integers(3, 6)), *sizes(r, 1)),
        cases={"ids that look alike as text": ([1, 12, 5], [11, 2], 2)},
        reference=_seen,
        mistakes=faulty(
            _seen,
            {
                "distinct": "An n-gram that `test` has twice counts twice.",
                "length": "Divide by the number of n-grams, which is less than that of ids.",
                "train": "You miss the last n-gram of `train`.",
            },
        ),
    ),
    "adapter_gradients": Exercise(
        inputs=lambda r: _adapter(partial(lambda *shape: r.normal(size=shape)), 3, 4, 2, 5),
        edges=lambda r: _adapter(partial(small, r), *sizes(r, 4)),
        reference=_gradients,
        mistakes=faulty(
            _gradients,
            {
                "order": "Return the gradient of A first.",
                "mean": "Sum over the positions. Any mean is already in `upstream`.",
                "T": "Each gradient must have the shape of its matrix. Yours are transposed.",
            },
        ),
    ),
}
