"""Checks for lesson 02. This file contains the answers."""

from collections.abc import Callable
from functools import partial

import numpy as np

from course_lib.classroom.checks.arrays import sizes, small
from course_lib.classroom.checks.exercise import Exercise


def _outer_sum(states: np.ndarray, d_a: np.ndarray) -> np.ndarray:
    return np.einsum("bti,btj->ij", states, d_a)


def _from_zero(h: np.ndarray) -> np.ndarray:
    """Hidden states as `forward` gives them, with zeros before the first time step."""
    return np.pad(h, [(0, 0), (1, 0), (0, 0)])


def _tiny_states(random: np.random.Generator) -> tuple:
    shape = sizes(random, 3)
    return _from_zero(small(random, *shape) / 4), small(random, *shape)


def _recurrence(random: np.random.Generator) -> tuple:
    d_last, h, w_x, w_h = (random.normal(size=s) for s in [(3, 4), (3, 6, 4), (2, 4), (4, 4)])
    return d_last, _from_zero(np.tanh(h)), w_x, w_h


def _tiny_recurrence(random: np.random.Generator) -> tuple:
    batch, time, inputs, width = sizes(random, 4)
    shapes = [(batch, width), (batch, time, width), (inputs, width), (width, width)]
    d_last, h, w_x, w_h = (small(random, *shape) for shape in shapes)
    return d_last, _from_zero(h / 4), w_x, w_h


def _tiny_gradients(random: np.random.Generator) -> tuple:
    shapes = [sizes(random, axes, most=2) for axes in sizes(random, random.integers(1, 4), most=2)]
    scale = random.choice([0.1, 1, 1, 1000])
    return [scale * small(random, *shape) for shape in shapes], float(random.choice([0.5, 1, 2]))


def _tiny_gates(random: np.random.Generator) -> tuple:
    shape = sizes(random, 2)
    d_c, d_h, c = small(random, 3, *shape)
    f, o = random.choice([0, 0.5, 0.5, 1], (2, *shape))
    return d_c, d_h, f, o, c * random.choice([1, 1, 500])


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


def _norm(gradients: list[np.ndarray]) -> np.floating:
    return np.linalg.norm(np.concatenate([g.ravel() for g in gradients]))


def _logit(p: float) -> float:
    return np.log(p / (1 - p))


EXERCISES = {
    "recurrent_gradient": Exercise(
        inputs=lambda r: (_from_zero(r.normal(size=(3, 5, 4))), r.normal(size=(3, 5, 4))),
        edges=_tiny_states,
        reference=lambda h, d_a: _outer_sum(h[:, :-1], d_a),
        planted=lambda h, d_a: _outer_sum(h[:, 1:], d_a),
        mistakes={
            "The original transpose was right. Which hidden state does W_h multiply?": (
                lambda h, d_a: _outer_sum(d_a, h[:, 1:])
            ),
            "These are the right hidden states, but the result is transposed.": (
                lambda h, d_a: _outer_sum(d_a, h[:, :-1])
            ),
        },
    ),
    "input_gradients": Exercise(
        inputs=_recurrence,
        edges=_tiny_recurrence,
        reference=_input_gradients,
        mistakes={
            "In the backward pass, the gradient is multiplied by the transpose of W_h.": (
                lambda d, h, w_x, w_h: _input_gradients(d, h, w_x, w_h.T)
            ),
            "You left out the slope of tanh.": partial(_input_gradients, slope=np.ones_like),
            "h is already the output of tanh, so the slope is 1 - h**2.": (
                partial(_input_gradients, slope=lambda h: 1 - np.tanh(h) ** 2)
            ),
            "The hidden state after input t is h[:, t + 1].": (
                lambda d, h, *w: _input_gradients(d, np.roll(h, 1, 1), *w)
            ),
            "Your time steps are in reverse order.": lambda *a: _input_gradients(*a)[:, ::-1],
        },
    ),
    "clip_together": Exercise(
        inputs=lambda r: ([r.normal(size=s) for s in [(2, 3), (4,), (3, 3)]], r.uniform(0.5, 7)),
        edges=_tiny_gradients,
        cases={"a gradient of zero": ([np.zeros(1)], 1.0)},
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
            "You added the norms. Add their squares, and then take the square root.": (
                lambda gs, limit: [g * min(1, limit / sum(_norm([a]) for a in gs)) for g in gs]
            ),
        },
    ),
    "old_cell_gradient": Exercise(
        inputs=lambda r: (*r.normal(size=(2, 3, 4)), *r.random((2, 3, 4)), r.normal(size=(3, 4))),
        edges=_tiny_gates,
        reference=lambda d_c, d_h, f, o, c: f * (d_c + d_h * o / np.cosh(c) ** 2),
        mistakes={
            "That is only the part from d_c. Add the gradient that arrives through h.": (
                lambda d_c, _, f, *__: d_c * f
            ),
            "That is the new cell state's gradient. It must still pass through the forget gate.": (
                lambda d_c, d_h, f, o, c: d_c + d_h * o / np.cosh(c) ** 2
            ),
            "Both parts pass through the forget gate.": (
                lambda d_c, d_h, f, o, c: f * d_c + d_h * o / np.cosh(c) ** 2
            ),
            "c is the input of tanh, not its output, so the slope is 1 - tanh(c)**2.": (
                lambda d_c, d_h, f, o, c: f * (d_c + d_h * o * (1 - c**2))
            ),
        },
    ),
    "forget_bias": Exercise(
        inputs=lambda r: (int(r.integers(2, 200)),),
        cases={"one time step": (1,), "two time steps": (2,), "many time steps": (1000,)},
        reference=lambda steps: _logit(0.5 ** (1 / steps)),
        mistakes={
            "That is the gate's value. Now apply the inverse of the sigmoid.": lambda steps: (
                0.5 ** (1 / steps)
            ),
            "The sign is wrong: to retain the cell state for long, the gate must be near 1.": (
                lambda steps: -_logit(0.5 ** (1 / steps))
            ),
        },
    ),
}
