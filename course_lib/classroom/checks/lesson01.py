"""Checks for lesson 01. Reading on gives the answers away."""

import numpy as np

from course_lib.classroom.checks.exercise import Exercise, random_mask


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


def _finals(x: np.ndarray, lengths: np.ndarray, *weights: np.ndarray) -> np.ndarray:
    return np.array([_states(x[None, i, :n], *weights)[0, -1] for i, n in enumerate(lengths)])


def _delay(k: int) -> tuple:
    return np.eye(1, k + 1), np.eye(k + 1, k=1), np.eye(k + 1)[:, -1:]


def _impulse_response(weights: tuple, k: int) -> np.ndarray:
    """A linear network is described in full by its outputs for the input 1, 0, 0, ..."""
    w_x, w_h, w_y = (np.asarray(w, float) for w in weights)
    return np.array([(w_x @ np.linalg.matrix_power(w_h, t) @ w_y).item() for t in range(2 * k + 4)])


EXERCISES = {
    "count_weights": Exercise(
        inputs=lambda r: tuple(map(int, r.integers(2, 50, 3))),
        reference=lambda i, d, o: i * d + d * d + d + d * o + o,
        mistakes={
            "You left out the two biases.": lambda i, d, o: i * d + d * d + d * o,
            "You left out the output's bias.": lambda i, d, o: i * d + d * d + d + d * o,
            "You left out the output layer.": lambda i, d, o: i * d + d * d + d,
        },
    ),
    "final_states": Exercise(
        inputs=_padded,
        reference=_finals,
        mistakes={
            "These are the states after the padding. Each row must stop at its own length.": (
                lambda x, lengths, *w: _states(x, *w)[:, -1]
            ),
            "A zero input still changes the state, through W_h and b. Keep the old state.": (
                lambda x, n, *w: _states(x * (np.arange(6) < n[:, None])[..., None], *w)[:, -1]
            ),
            "You stop one step early.": lambda x, lengths, *w: _finals(x, lengths - 1, *w),
        },
    ),
    "backward_states": Exercise(
        inputs=_sequences,
        reference=lambda x, *w: np.stack(
            [_states(x[:, t:][:, ::-1], *w)[:, -1] for t in range(x.shape[1])], 1
        ),
        planted=lambda x, *w: _states(x[:, ::-1], *w),
        mistakes={
            "Now it reads from left to right. The reading was right; look at the result.": _states,
            "That reads forwards and then flips. Position 0 must have seen every input.": (
                lambda x, *w: _states(x, *w)[:, ::-1]
            ),
            "You reversed the batch. Time is axis 1.": lambda x, *w: _states(x[:, ::-1], *w)[::-1],
        },
    ),
    "delay_line": Exercise(
        inputs=lambda r: (int(r.integers(1, 7)),),
        reference=_delay,
        observe=_impulse_response,
        mistakes={
            "Your delay is k - 1: the state must hold the present input and k older ones.": (
                lambda k: _delay(k - 1)
            ),
            "Nothing reaches the output. The state is a row, left of W_h: try the transpose.": (
                lambda k: (_delay(k)[0], _delay(k)[1].T, _delay(k)[2])
            ),
        },
    ),
}
