"""Checks for lesson 12. This file contains the answers.

Each exercise has a reference, and functions that make common mistakes. Their docstrings are hints.
"""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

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
from course_lib.classroom.checks.exercise import Exercise, with_hints

EXERCISES: dict[str, Exercise] = {}


def masked(scores: NDArray, mask: NDArray) -> NDArray:
    """The scores, with a very negative one wherever `mask` is 0."""
    return np.where(mask, scores, -1e9)


def local_weights(scores: NDArray, centres: NDArray, reach: int) -> NDArray:
    """Take the softmax of each row's window alone."""
    weights = np.zeros(scores.shape)
    for t, centre in enumerate(centres):
        window = slice(max(centre - reach, 0), centre + reach + 1)
        weights[t, window] = softmax(scores[t, window])
    return weights


def window_mask(scores: NDArray, centres: NDArray, reach: int) -> NDArray:
    return abs(np.arange(scores.shape[1]) - centres[:, None]) <= reach


def window_after_softmax(scores: NDArray, centres: NDArray, reach: int) -> NDArray:
    """You mask after the softmax, so the attention weights no longer sum to 1."""
    return softmax(scores) * window_mask(scores, centres, reach)


def zeros_outside_window(scores: NDArray, centres: NDArray, reach: int) -> NDArray:
    """A score of 0 still gets attention. Masked positions need a very negative score."""
    return softmax(scores * window_mask(scores, centres, reach))


def window_too_narrow(scores: NDArray, centres: NDArray, reach: int) -> NDArray:
    """Your window is too narrow: positions exactly `reach` away are inside it."""
    return softmax(masked(scores, window_mask(scores, centres, reach - 1)))


def window_overflows(scores: NDArray, centres: NDArray, reach: int) -> NDArray:
    return bare_softmax(masked(scores, window_mask(scores, centres, reach)))


def window_underflows(scores: NDArray, centres: NDArray, reach: int) -> NDArray:
    return global_softmax(masked(scores, window_mask(scores, centres, reach)))


def window_by_value(scores: NDArray, centres: NDArray, reach: int) -> NDArray:
    """A score inside the window can be exactly 0. Mask by position, not by value."""
    return softmax(masked(scores, scores * window_mask(scores, centres, reach) != 0))


def draw_scores(random: Generator) -> tuple:
    return random.normal(size=(4, 9)), random.integers(9, size=4), int(random.integers(1, 4))


def draw_tiny_scores(random: Generator) -> tuple:
    time, source = sizes(random, 2, most=4)
    scores = shifted(random, time, source)
    return scores, random.integers(source, size=time), int(random.integers(4))


EXERCISES["local_weights"] = Exercise(
    inputs=draw_scores,
    edges=draw_tiny_scores,
    cases={"scores that are far apart": (np.array([[0.0, 1000, 999]]), np.array([1]), 1)},
    reference=local_weights,
    mistakes={
        **with_hints(window_after_softmax, zeros_outside_window, window_too_narrow),
        OVERFLOW: window_overflows,
        UNDERFLOW: window_underflows,
        **with_hints(window_by_value),
    },
)


def bilinear_scores(queries: NDArray, memory: NDArray, w: NDArray) -> NDArray:
    """[batch, time, source]"""
    return np.einsum("btq,qm,bsm->bts", queries, w, memory)


def bilinear_context(queries: NDArray, memory: NDArray, w: NDArray) -> NDArray:
    """Attend with one query at a time."""
    contexts = np.zeros((*queries.shape[:2], memory.shape[2]))
    for row, t in np.ndindex(queries.shape[:2]):
        contexts[row, t] = softmax(queries[row, t] @ w @ memory[row].T) @ memory[row]
    return contexts


def softmax_over_time(queries: NDArray, memory: NDArray, w: NDArray) -> NDArray:
    return softmax(bilinear_scores(queries, memory, w), axis=1) @ memory


def softmax_over_batch(queries: NDArray, memory: NDArray, w: NDArray) -> NDArray:
    """Your attention weights sum to 1 over the batch, so sentences affect each other."""
    return softmax(bilinear_scores(queries, memory, w), axis=0) @ memory


def softmax_over_all(queries: NDArray, memory: NDArray, w: NDArray) -> NDArray:
    """Your attention weights sum to 1 over the whole array. Each query needs its own sum."""
    return softmax(bilinear_scores(queries, memory, w), axis=None) @ memory


def scales_scores(queries: NDArray, memory: NDArray, w: NDArray) -> NDArray:
    """Do not scale the scores in this exercise."""
    return bilinear_context(queries / np.sqrt(memory.shape[2]), memory, w)


def bilinear_overflows(queries: NDArray, memory: NDArray, w: NDArray) -> NDArray:
    return bare_softmax(bilinear_scores(queries, memory, w)) @ memory


def draw_bilinear(random: Generator) -> tuple:
    return tuple(random.normal(size=shape) for shape in [(2, 3, 4), (2, 5, 6), (4, 6)])


def draw_tiny_bilinear(random: Generator) -> tuple:
    batch, time, source, query_width, width = sizes(random, 5)
    shapes = [(batch, time, query_width), (batch, source, width), (query_width, width)]
    return tuple(small(random, *shape) / 2 for shape in shapes)


EXERCISES["bilinear_context"] = Exercise(
    inputs=draw_bilinear,
    edges=draw_tiny_bilinear,
    # The stub subtracts one maximum from all scores, so a right answer may keep that line.
    cases={"large scores": (np.ones((1, 1, 1)), np.array([[[1000.0], [1001]]]), np.eye(1))},
    reference=bilinear_context,
    planted=softmax_over_time,
    mistakes={
        **with_hints(softmax_over_batch, softmax_over_all, scales_scores),
        OVERFLOW: bilinear_overflows,
    },
)


def coverage(weights: NDArray, target_mask: NDArray) -> NDArray:
    return np.einsum("bts,bt->bs", weights, target_mask)


def ignores_mask(weights: NDArray, target_mask: NDArray) -> NDArray:
    """Padded target positions attend too, and they are in your sum."""
    return weights.sum(1)


def sums_over_source(weights: NDArray, target_mask: NDArray) -> NDArray:
    """You summed over the source, which always gives 1. Sum over time."""
    return weights.sum(2) * target_mask


def draw_tiny_weights(random: Generator) -> tuple:
    batch, time, source = sizes(random, 3)
    weights = random.multinomial(4, np.ones(source) / source, (batch, time)) / 4
    return weights, any_mask(random, batch, time)


EXERCISES["coverage"] = Exercise(
    inputs=lambda random: (softmax(random.normal(size=(3, 6, 4))), random_mask(random, 3, 6)),
    edges=draw_tiny_weights,
    reference=coverage,
    mistakes=with_hints(ignores_mask, sums_over_source),
)


def self_scores(x: NDArray) -> NDArray:
    """[time, time], with a row for each query."""
    return x @ x.T / np.sqrt(x.shape[1])


def causal_attention(x: NDArray) -> NDArray:
    """Each position attends over a copy of the sequence that ends at that position."""
    prefixes = [x[: t + 1] for t in range(len(x))]
    return np.array([softmax(self_scores(prefix)[-1]) @ prefix for prefix in prefixes])


def mask_after_softmax(x: NDArray) -> NDArray:
    """You mask after the softmax, so the attention weights no longer sum to 1."""
    return np.tril(softmax(self_scores(x))) @ x


def zeros_for_later(x: NDArray) -> NDArray:
    """A score of 0 still gets attention. Masked positions need a very negative score."""
    return softmax(np.tril(self_scores(x))) @ x


def hides_itself(x: NDArray) -> NDArray:
    """Position t may see itself: only later positions are masked."""
    return softmax(masked(self_scores(x), np.tri(len(x), k=-1))) @ x


def returns_weights(x: NDArray) -> NDArray:
    """Those are the attention weights. Use them to average x."""
    return softmax(masked(self_scores(x), np.tri(len(x))))


def sees_later(x: NDArray) -> NDArray:
    """Each position sees the later positions. It must see the earlier ones."""
    return softmax(masked(self_scores(x), np.tri(len(x)).T)) @ x


def not_scaled(x: NDArray) -> NDArray:
    """Divide the scores by the square root of the width."""
    return softmax(masked(x @ x.T, np.tri(len(x)))) @ x


def masks_by_value(x: NDArray) -> NDArray:
    """An earlier position can have a score of exactly 0. Mask by position, not by value."""
    scores = np.tril(self_scores(x))
    return softmax(masked(scores, scores != 0)) @ x


def causal_overflows(x: NDArray) -> NDArray:
    return bare_softmax(masked(self_scores(x), np.tri(len(x)))) @ x


def causal_underflows(x: NDArray) -> NDArray:
    return global_softmax(masked(self_scores(x), np.tri(len(x)))) @ x


EXERCISES["causal_attention"] = Exercise(
    inputs=lambda random: (random.normal(size=(random.integers(4, 8), 3)),),
    edges=lambda random: (small(random, *sizes(random, 2)),),
    cases={"a score of 0": (np.eye(2),), "a large score": (np.array([[1.0], [40]]),)},
    reference=causal_attention,
    mistakes={
        **with_hints(mask_after_softmax, zeros_for_later, hides_itself, returns_weights),
        **with_hints(sees_later, not_scaled, masks_by_value),
        OVERFLOW: causal_overflows,
        UNDERFLOW: causal_underflows,
    },
)
