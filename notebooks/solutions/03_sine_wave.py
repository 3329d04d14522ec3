"""Worked answers for lesson 03."""

import numpy as np


def windows_ahead(series, length, ahead):
    spans = np.lib.stride_tricks.sliding_window_view(series, length + ahead)
    return spans[:, :length], spans[:, -1]


def parabola(x):
    latest, earlier = x[:, -1] - x[:, -2], x[:, -2] - x[:, -3]
    return x[:, -1] + latest + (latest - earlier)


def frequency(x):
    # Solve x[2] = 2 cos(omega) x[1] - x[0] for omega.
    return np.arccos((x[:, 2] + x[:, 0]) / (2 * x[:, 1]))


def roll_out(forecaster, window, steps):
    forecasts = []
    for _ in range(steps):
        forecasts.append(forecaster(window))
        window = np.column_stack([window[:, 1:], forecasts[-1]])  # drop the oldest, not the newest
    return np.stack(forecasts, axis=1)
