"""Checks for lesson 12. This file contains the answers."""

from collections.abc import Callable

import numpy as np

from course_lib.classroom.checks.arrays import (
    OVERFLOW,
    UNDERFLOW,
    any_mask,
    bare_softmax,
    global_softmax,
    random_mask,
    shifted,
    sizes,
    small,
    softmax,
)
from course_lib.classroom.checks.exercise import Exercise

_AFTER = "You mask after the softmax, so the attention weights no longer sum to 1."
_ZERO = "A score of 0 still gets attention. Masked positions need a very negative score."


def _masked(scores: np.ndarray, visible: np.ndarray, normalise: Callable = softmax) -> np.ndarray:
    return normalise(np.where(visible, scores, -1e9))


def _near(scores: np.ndarray, centres: np.ndarray, reach: int) -> np.ndarray:
    return abs(np.arange(scores.shape[1]) - centres[:, None]) <= reach


def _bilinear(queries: np.ndarray, memory: np.ndarray, w: np.ndarray) -> np.ndarray:
    return np.einsum("btq,qm,bsm->bts", queries, w, memory)


def _self(x: np.ndarray) -> np.ndarray:
    return x @ x.T / np.sqrt(x.shape[1])


def _tiny_scores(random: np.random.Generator) -> tuple:
    time, source = sizes(random, 2, most=4)
    return (
        shifted(random, time, source),
        random.integers(source, size=time),
        int(random.integers(4)),
    )


def _tiny_bilinear(random: np.random.Generator) -> tuple:
    batch, time, source, query_width, width = sizes(random, 5)
    shapes = [(batch, time, query_width), (batch, source, width), (query_width, width)]
    return tuple(small(random, *shape) / 2 for shape in shapes)


def _tiny_attention(random: np.random.Generator) -> tuple:
    batch, time, source = sizes(random, 3)
    weights = random.multinomial(4, np.ones(source) / source, (batch, time)) / 4
    return weights, any_mask(random, batch, time)


EXERCISES = {
    "local_weights": Exercise(
        inputs=lambda r: (r.normal(size=(4, 9)), r.integers(9, size=4), int(r.integers(1, 4))),
        edges=_tiny_scores,
        cases={"scores that are far apart": (np.array([[0.0, 1000, 999]]), np.array([1]), 1)},
        reference=lambda s, c, reach: _masked(s, _near(s, c, reach)),
        mistakes={
            _AFTER: lambda s, c, reach: softmax(s) * _near(s, c, reach),
            _ZERO: lambda s, c, reach: softmax(s * _near(s, c, reach)),
            "Your window is too narrow: positions exactly `reach` away are inside it.": (
                lambda s, c, reach: _masked(s, _near(s, c, reach - 1))
            ),
            OVERFLOW: lambda s, c, reach: _masked(s, _near(s, c, reach), bare_softmax),
            UNDERFLOW: lambda s, c, reach: _masked(s, _near(s, c, reach), global_softmax),
            "A score inside the window can be exactly 0. Mask by position, not by value.": (
                lambda s, c, reach: _masked(s, s * _near(s, c, reach) != 0)
            ),
        },
    ),
    "bilinear_context": Exercise(
        inputs=lambda r: tuple(r.normal(size=shape) for shape in [(2, 3, 4), (2, 5, 6), (4, 6)]),
        edges=_tiny_bilinear,
        # The stub subtracts one maximum from all scores, so a right answer may keep that line.
        cases={"large scores": (np.ones((1, 1, 1)), np.array([[[1000.0], [1001]]]), np.eye(1))},
        reference=lambda q, m, w: softmax(_bilinear(q, m, w)) @ m,
        planted=lambda q, m, w: softmax(_bilinear(q, m, w), 1) @ m,
        mistakes={
            "Your attention weights sum to 1 over the batch, so sentences affect each other.": (
                lambda q, m, w: softmax(_bilinear(q, m, w), 0) @ m
            ),
            "Your attention weights sum to 1 over the whole array. Each query needs its own sum.": (
                lambda q, m, w: softmax(_bilinear(q, m, w), None) @ m
            ),
            "Do not scale the scores in this exercise.": (
                lambda q, m, w: softmax(_bilinear(q, m, w) / np.sqrt(m.shape[2])) @ m
            ),
            OVERFLOW: lambda q, m, w: bare_softmax(_bilinear(q, m, w)) @ m,
        },
    ),
    "coverage": Exercise(
        inputs=lambda r: (softmax(r.normal(size=(3, 6, 4))), random_mask(r, 3, 6)),
        edges=_tiny_attention,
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
        edges=lambda r: (small(r, *sizes(r, 2)),),
        cases={"a score of 0": (np.eye(2),), "a large score": (np.array([[1.0], [40]]),)},
        reference=lambda x: np.array(
            [softmax(_self(x)[t, : t + 1]) @ x[: t + 1] for t in range(len(x))]
        ),
        mistakes={
            _AFTER: lambda x: np.tril(softmax(_self(x))) @ x,
            _ZERO: lambda x: softmax(np.tril(_self(x))) @ x,
            "Position t may see itself: only later positions are masked.": (
                lambda x: _masked(_self(x), np.tri(len(x), k=-1)) @ x
            ),
            "Those are the attention weights. Use them to average x.": (
                lambda x: _masked(_self(x), np.tri(len(x)))
            ),
            "Each position sees the later positions. It must see the earlier ones.": (
                lambda x: _masked(_self(x), np.tri(len(x)).T) @ x
            ),
            "Divide the scores by the square root of the width.": (
                lambda x: _masked(x @ x.T, np.tri(len(x))) @ x
            ),
            "An earlier position can have a score of exactly 0. Mask by position, not by value.": (
                lambda x: softmax(np.where(np.tril(_self(x)) == 0, -1e9, _self(x))) @ x
            ),
            OVERFLOW: lambda x: _masked(_self(x), np.tri(len(x)), bare_softmax) @ x,
            UNDERFLOW: lambda x: _masked(_self(x), np.tri(len(x)), global_softmax) @ x,
        },
    ),
}
