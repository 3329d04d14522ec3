"""Checks for lesson 02. Reading on gives the answers away."""

from collections.abc import Callable
from functools import partial

import numpy as np

from course_lib.classroom.checks.exercise import Exercise


def _outer_sum(states: np.ndarray, d_a: np.ndarray) -> np.ndarray:
    return np.einsum("bti,btj->ij", states, d_a)


def _recurrence(random: np.random.Generator) -> tuple:
    d_last, h, w_x, w_h = (random.normal(size=s) for s in [(3, 4), (3, 7, 4), (2, 4), (4, 4)])
    return d_last, np.tanh(h), w_x, w_h


def _input_gradients(
    d_h: np.ndarray,
    h: np.ndarray,
    w_x: np.ndarray,
    w_h: np.ndarray,
    slope: Callable = lambda h: 1 - h**2,
) -> np.ndarray:
    steps = []
    for t in range(h.shape[1] - 1, 0, -1):
        d_a = d_h * slope(h[:, t])
        steps.append(d_a @ w_x.T)
        d_h = d_a @ w_h.T
    return np.stack(steps[::-1], 1)


def _norm(gradients: list[np.ndarray]) -> float:
    return float(np.linalg.norm(np.concatenate([g.ravel() for g in gradients])))


def _logit(p: float) -> float:
    return np.log(p / (1 - p))


EXERCISES = {
    "recurrent_gradient": Exercise(
        inputs=lambda r: (r.normal(size=(3, 6, 4)), r.normal(size=(3, 5, 4))),
        reference=lambda h, d_a: _outer_sum(h[:, :-1], d_a),
        planted=lambda h, d_a: _outer_sum(h[:, 1:], d_a),
        mistakes={
            "The transpose was right as it stood. Which state does W_h multiply?": (
                lambda h, d_a: _outer_sum(d_a, h[:, 1:])
            ),
            "These are the right states, but the result is transposed.": (
                lambda h, d_a: _outer_sum(d_a, h[:, :-1])
            ),
        },
    ),
    "input_gradients": Exercise(
        inputs=_recurrence,
        reference=_input_gradients,
        mistakes={
            "Going backwards, the gradient meets the transpose of W_h.": (
                lambda d, h, w_x, w_h: _input_gradients(d, h, w_x, w_h.T)
            ),
            "You left out the slope of tanh.": partial(_input_gradients, slope=np.ones_like),
            "h has been through tanh already: the slope is 1 - h**2.": (
                partial(_input_gradients, slope=lambda h: 1 - np.tanh(h) ** 2)
            ),
            "The state after input t is h[:, t + 1].": (
                lambda d, h, *w: _input_gradients(d, np.roll(h, 1, 1), *w)
            ),
            "Your steps are in reverse order.": lambda *a: _input_gradients(*a)[:, ::-1],
        },
    ),
    "clip_together": Exercise(
        inputs=lambda r: ([r.normal(size=s) for s in [(2, 3), (4,), (3, 3)]], r.uniform(0.5, 7)),
        reference=lambda gs, limit: [g * min(1, limit / _norm(gs)) for g in gs],
        mistakes={
            "You clip each array by itself, which changes the direction of the whole.": (
                lambda gs, limit: [g * min(1, limit / _norm([g])) for g in gs]
            ),
            "You clip each number by itself, which changes the direction.": (
                lambda gs, limit: [np.clip(g, -limit, limit) for g in gs]
            ),
            "A gradient that is under the limit must stay as it is.": (
                lambda gs, limit: [g * limit / _norm(gs) for g in gs]
            ),
            "Norms do not add up. Their squares do.": (
                lambda gs, limit: [g * min(1, limit / sum(_norm([a]) for a in gs)) for g in gs]
            ),
        },
    ),
    "old_cell_gradient": Exercise(
        inputs=lambda r: (*r.normal(size=(2, 3, 4)), *r.random((2, 3, 4)), r.normal(size=(3, 4))),
        reference=lambda d_c, d_h, f, o, c: f * (d_c + d_h * o / np.cosh(c) ** 2),
        mistakes={
            "That is the road alone. Add what comes back through h.": lambda d_c, _, f, *__: (
                d_c * f
            ),
            "That is the new cell's gradient. Take one more step, through the forget gate.": (
                lambda d_c, d_h, f, o, c: d_c + d_h * o / np.cosh(c) ** 2
            ),
            "Both parts pass through the forget gate.": (
                lambda d_c, d_h, f, o, c: f * d_c + d_h * o / np.cosh(c) ** 2
            ),
            "c has not been through tanh: the slope is 1 - tanh(c)**2.": (
                lambda d_c, d_h, f, o, c: f * (d_c + d_h * o * (1 - c**2))
            ),
        },
    ),
    "forget_bias": Exercise(
        inputs=lambda r: (int(r.integers(2, 200)),),
        reference=lambda steps: _logit(0.5 ** (1 / steps)),
        mistakes={
            "That is the gate's value. Now undo the sigmoid.": lambda steps: 0.5 ** (1 / steps),
            "The sign is wrong: a long memory needs a gate near 1.": (
                lambda steps: -_logit(0.5 ** (1 / steps))
            ),
        },
    ),
}
