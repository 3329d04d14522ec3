"""Checks for lesson 12. Reading on gives the answers away."""

import numpy as np

from course_lib.classroom.checks.exercise import Exercise, random_mask, softmax

_AFTER = "Your mask is applied after the softmax, so the weights no longer sum to 1."
_ZERO = "A score of 0 still gets weight. Hidden positions need a very negative score."


def _masked(scores: np.ndarray, visible: np.ndarray) -> np.ndarray:
    return softmax(np.where(visible, scores, -1e9))


def _near(scores: np.ndarray, centres: np.ndarray, reach: int) -> np.ndarray:
    return abs(np.arange(scores.shape[1]) - centres[:, None]) <= reach


def _bilinear(queries: np.ndarray, memory: np.ndarray, w: np.ndarray) -> np.ndarray:
    return np.einsum("btq,qm,bsm->bts", queries, w, memory)


def _self(x: np.ndarray) -> np.ndarray:
    return x @ x.T / np.sqrt(x.shape[1])


EXERCISES = {
    "local_weights": Exercise(
        inputs=lambda r: (r.normal(size=(4, 9)), r.integers(9, size=4), int(r.integers(1, 4))),
        reference=lambda s, c, reach: _masked(s, _near(s, c, reach)),
        mistakes={
            _AFTER: lambda s, c, reach: softmax(s) * _near(s, c, reach),
            _ZERO: lambda s, c, reach: softmax(s * _near(s, c, reach)),
            "Your window is too narrow: positions exactly `reach` away are inside it.": (
                lambda s, c, reach: _masked(s, _near(s, c, reach - 1))
            ),
        },
    ),
    "bilinear_context": Exercise(
        inputs=lambda r: tuple(r.normal(size=shape) for shape in [(2, 3, 4), (2, 5, 6), (4, 6)]),
        reference=lambda q, m, w: softmax(_bilinear(q, m, w)) @ m,
        planted=lambda q, m, w: softmax(_bilinear(q, m, w), 1) @ m,
        mistakes={
            "Your weights sum to 1 over the batch, so sentences affect each other.": (
                lambda q, m, w: softmax(_bilinear(q, m, w), 0) @ m
            ),
            "Your weights sum to 1 over the whole array. Each query needs its own sum.": (
                lambda q, m, w: softmax(_bilinear(q, m, w), None) @ m
            ),
        },
    ),
    "coverage": Exercise(
        inputs=lambda r: (softmax(r.normal(size=(3, 6, 4))), random_mask(r, 3, 6)),
        reference=lambda weights, mask: np.einsum("bts,bt->bs", weights, mask),
        mistakes={
            "Padded target positions attend too, and they are in your sum.": (
                lambda weights, mask: weights.sum(1)
            ),
            "You summed over the source, which always gives 1. Sum over time.": (
                lambda weights, mask: weights.sum(2) * mask
            ),
        },
    ),
    "causal_attention": Exercise(
        inputs=lambda r: (r.normal(size=(r.integers(4, 8), 3)),),
        reference=lambda x: np.array(
            [softmax(_self(x)[t, : t + 1]) @ x[: t + 1] for t in range(len(x))]
        ),
        mistakes={
            _AFTER: lambda x: np.tril(softmax(_self(x))) @ x,
            _ZERO: lambda x: softmax(np.tril(_self(x))) @ x,
            "Position t may see itself: only later positions are hidden.": (
                lambda x: _masked(_self(x), np.tri(len(x), k=-1)) @ x
            ),
            "Those are the weights. Use them to average x.": lambda x: _masked(
                _self(x), np.tri(len(x))
            ),
            "Your positions see the future and not the past.": (
                lambda x: _masked(_self(x), np.tri(len(x)).T) @ x
            ),
            "Divide the scores by the square root of the width.": (
                lambda x: _masked(x @ x.T, np.tri(len(x))) @ x
            ),
        },
    ),
}
