"""Checks for lesson 01. This file contains the answers."""

from typing import Any

import numpy as np

from course_lib.classroom.checks.arrays import any_mask, random_mask, sizes, small
from course_lib.classroom.checks.calling import Fault
from course_lib.classroom.checks.exercise import Exercise
from course_lib.classroom.checks.showing import form

_TRANSPOSED = "It would work with the transpose of W_h. The hidden state is a row, left of W_h."


def _states(x: np.ndarray, w_x: np.ndarray, w_h: np.ndarray, b: np.ndarray) -> np.ndarray:
    states = [np.zeros((len(x), len(b)))]
    for t in range(x.shape[1]):
        states.append(np.tanh(x[:, t] @ w_x + states[-1] @ w_h + b))
    return np.stack(states[1:], 1)


def _sequences(random: np.random.Generator) -> tuple:
    return tuple(random.normal(size=shape) for shape in [(3, 6, 2), (2, 4), (4, 4), (4,)])


def _padded(random: np.random.Generator) -> tuple:
    x, *weights = _sequences(random)
    return x, random_mask(random, 3, 6).sum(1).astype(int), *weights


def _tiny_sequences(random: np.random.Generator) -> tuple:
    batch, time, inputs, width = sizes(random, 4)
    shapes = [(batch, time, inputs), (inputs, width), (width, width), (width,)]
    return tuple(small(random, *shape) / 2 for shape in shapes)


def _tiny_padded(random: np.random.Generator) -> tuple:
    x, *weights = _tiny_sequences(random)
    return x, any_mask(random, *x.shape[:2]).sum(1).astype(int), *weights


def _after_zeros(x: np.ndarray, lengths: np.ndarray, *weights: np.ndarray) -> np.ndarray:
    real = np.arange(x.shape[1]) < lengths[:, None]
    return _states(x * real[..., None], *weights)[:, -1]


def _finals(x: np.ndarray, lengths: np.ndarray, *weights: np.ndarray) -> np.ndarray:
    return np.array([_states(x[None, i, :n], *weights)[0, -1] for i, n in enumerate(lengths)])


def _delay(k: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return np.eye(1, k + 1), np.eye(k + 1, k=1), np.eye(k + 1)[:, -1:]


def _response(w_x: np.ndarray, w_h: np.ndarray, w_y: np.ndarray, k: int) -> np.ndarray:
    """The outputs for the input 1, 0, 0, ..., which describe a linear network in full."""
    h, outputs = w_x, []
    for _ in range(2 * k + 4):
        outputs.append((h @ w_y).item())
        h = h @ w_h
    return np.array(outputs)


def _outputs(matrices: Any, k: int) -> np.ndarray:
    if not isinstance(matrices, list | tuple) or len(matrices) != 3:
        raise Fault("Its result is {}. Return three matrices: W_x, W_h, W_y.", form(matrices))
    w_x, w_h, w_y = (np.asarray(matrix, float) for matrix in matrices)
    if w_h.ndim != 2 or len(w_h) != len(w_h.T):
        raise Fault("W_h has shape {}, where a square (width, width) was expected.", w_h.shape)
    width = len(w_h)
    for name, matrix, shape in [("W_x", w_x, (1, width)), ("W_y", w_y, (width, 1))]:
        if matrix.shape not in (shape, (width,)):
            raise Fault(
                "{} has shape {}. With your W_h, {} was expected.", name, matrix.shape, shape
            )
    outputs, wanted = _response(w_x, w_h, w_y, k), _response(*_delay(k), k)
    if not np.allclose(outputs, wanted) and np.allclose(_response(w_x, w_h.T, w_y, k), wanted):
        raise Fault(_TRANSPOSED)
    return outputs


EXERCISES = {
    "count_weights": Exercise(
        inputs=lambda r: tuple(map(int, r.integers(2, 50, 3))),
        edges=lambda r: tuple(sizes(r, 3)),
        reference=lambda i, d, o: i * d + d * d + d + d * o + o,
        mistakes={
            "You left out the two biases.": lambda i, d, o: i * d + d * d + d * o,
            "You left out the output's bias.": lambda i, d, o: i * d + d * d + d + d * o,
            "You left out the output layer.": lambda i, d, o: i * d + d * d + d,
            "You left out the hidden state's bias, b.": lambda i, d, o: i * d + d * d + d * o + o,
        },
    ),
    "final_states": Exercise(
        inputs=_padded,
        edges=_tiny_padded,
        reference=_finals,
        mistakes={
            "These hidden states come after the padding. Each row must stop at its own length.": (
                lambda x, lengths, *w: _states(x, *w)[:, -1]
            ),
            "A zero input still changes the hidden state, through W_h and b. Keep the old one.": (
                _after_zeros
            ),
            "You stop one time step early.": lambda x, lengths, *w: _finals(x, lengths - 1, *w),
        },
    ),
    "backward_states": Exercise(
        inputs=_sequences,
        edges=_tiny_sequences,
        reference=lambda x, *w: np.stack(
            [_states(x[:, t:][:, ::-1], *w)[:, -1] for t in range(x.shape[1])], 1
        ),
        planted=lambda x, *w: _states(x[:, ::-1], *w),
        mistakes={
            "Now it reads from left to right. The reading was right; look at the result.": _states,
            "That reads forwards, then reverses the result. The reading must start at the end.": (
                lambda x, *w: _states(x, *w)[:, ::-1]
            ),
            "You reversed the batch. Time is axis 1.": lambda x, *w: _states(x[:, ::-1], *w)[::-1],
        },
    ),
    "delay_line": Exercise(
        inputs=lambda r: (int(r.integers(1, 7)),),
        cases={"the shortest delay": (1,), "a long delay": (70,)},
        reference=_delay,
        observe=_outputs,
        subject="the output for the input 1, 0, 0, ...",
        mistakes={
            "Your delay is k - 1. The hidden state must hold the present input and k older ones.": (
                lambda k: _delay(k - 1)
            ),
            _TRANSPOSED: lambda k: (_delay(k)[0], _delay(k)[1].T, _delay(k)[2]),
            "Your output is always 0. W_h must move the input to the entry that W_y reads.": (
                lambda k: (_delay(k)[0], np.eye(k + 1), _delay(k)[2])
            ),
        },
    ),
}
