"""Checks for lesson 03. This file contains the answers."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from course_lib.classroom.checks.arrays import sizes, small
from course_lib.classroom.checks.exercise import Exercise
from course_lib.classroom.language import say


def _windows(series: np.ndarray, length: int, ahead: int) -> tuple:
    starts = range(len(series) - length - ahead + 1)
    return np.array([series[s : s + length] for s in starts]), series[length + ahead - 1 :]


def _samples(random: np.random.Generator) -> tuple:
    omega, middle, height = (random.uniform(0.2, 2.8, (5, 1)) for _ in range(3))
    return (height * np.sin(middle + omega * np.arange(-1, 2)),)


def _tiny_series(random: np.random.Generator) -> tuple:
    length, ahead, examples = sizes(random, 3)
    return random.integers(-4, 5, length + ahead + examples - 1), length, ahead


def _tiny_samples(random: np.random.Generator) -> tuple:
    """Any three numbers lie on a sine wave, if the outer two add up to under twice the middle."""
    (rows,) = sizes(random, 1)
    return (np.c_[small(random, rows), random.choice([-3, 3], rows), small(random, rows)],)


@dataclass
class WeightedSum:
    """A forecaster."""

    coefficients: np.ndarray

    def __call__(self, window: np.ndarray) -> np.ndarray:
        if np.shape(window)[1:] != self.coefficients.shape:
            shapes = len(self.coefficients), np.shape(window)
            raise ValueError(say("the forecaster needs the shape (batch, {}), not {}", *shapes))
        return window @ self.coefficients


def _forecasting(random: np.random.Generator) -> tuple:
    forecaster = WeightedSum(random.normal(size=4) / 2)
    return forecaster, random.normal(size=(3, 4)), int(random.integers(3, 7))


def _tiny_forecasting(random: np.random.Generator) -> tuple:
    batch, length, steps = sizes(random, 3)
    return WeightedSum(small(random, length) / 2), small(random, batch, length), steps


def _rolling(move: Callable) -> Callable:
    def roll_out(forecaster: Callable, window: np.ndarray, steps: int) -> np.ndarray:
        forecasts = []
        for _ in range(steps):
            forecasts.append(forecaster(window))
            window = np.column_stack(move(window, forecasts[-1]))
        return np.stack(forecasts, 1)

    return roll_out


EXERCISES = {
    "windows_ahead": Exercise(
        inputs=lambda r: (r.normal(size=15), int(r.integers(2, 6)), int(r.integers(1, 5))),
        edges=_tiny_series,
        reference=_windows,
        mistakes={
            "Your targets are one time step too far: ahead=1 is the next sample.": (
                lambda series, length, ahead: _windows(series, length, ahead + 1)
            ),
            "You lose the last window, whose target is the last sample.": (
                lambda series, length, ahead: _windows(series[:-1], length, ahead)
            ),
        },
    ),
    "parabola": Exercise(
        inputs=lambda r: (r.normal(size=(4, 6)),),
        edges=lambda r: (small(r, r.integers(1, 4), r.integers(3, 6)),),
        reference=lambda x: np.polyval(np.polyfit([-3, -2, -1], x[:, -3:].T, 2), 0),
        mistakes={
            "That is linear extrapolation. Add the second difference too.": (
                lambda x: 2 * x[:, -1] - x[:, -2]
            ),
            "You add half of the second difference; add all of it.": (
                lambda x: 2.5 * x[:, -1] - 2 * x[:, -2] + 0.5 * x[:, -3]
            ),
        },
    ),
    "frequency": Exercise(
        inputs=_samples,
        edges=_tiny_samples,
        reference=lambda x: np.arccos((x[:, 0] + x[:, 2]) / (2 * x[:, 1])),
        mistakes={
            "That is the cosine of the frequency.": lambda x: (x[:, 0] + x[:, 2]) / (2 * x[:, 1]),
            "You left out the factor 2.": lambda x: np.arccos((x[:, 0] + x[:, 2]) / x[:, 1]),
            "The middle sample can be negative, and its sign matters.": (
                lambda x: np.arccos((x[:, 0] + x[:, 2]) / abs(2 * x[:, 1]))
            ),
        },
    ),
    "roll_out": Exercise(
        inputs=_forecasting,
        edges=_tiny_forecasting,
        reference=_rolling(lambda window, new: [window[:, 1:], new]),
        planted=_rolling(lambda window, new: [window[:, :-1], new]),
        mistakes={
            "Put the newest value at the end of the window, and remove the oldest.": (
                _rolling(lambda window, new: [new, window[:, :-1]])
            ),
        },
    ),
}
