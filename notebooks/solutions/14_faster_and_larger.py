"""Worked answers for lesson 14."""

import numpy as np


def overall_gain(times, gains):
    # With a gain of np.inf for a part that takes 40% of the time, the answer is only 1.67.
    return np.sum(times) / np.sum(times / gains)


def share_in_loop(inputs, width):
    # Each matrix brings three products of one size: forward, its own gradient, and its input's.
    # Two of W_h's must stay: h @ W_h going forward, and d_a @ W_h.T going back.
    w_x, w_h = inputs * 4 * width, width * 4 * width
    return 2 * w_h / (3 * w_x + 3 * w_h)


def count_traces(calls):
    # A rate that changes at each step would be traced at each step. Pass it as a tensor, or
    # compute it inside the graph, as lesson 10's schedule does.
    return len({(ids.shape, rate) for ids, rate in calls})


def team_update(gradients, limit):
    # The old code clipped each share by its own length. Clipping is not linear, so that changes
    # the direction of the sum, and lets it grow to `limit` times the number of workers.
    total = gradients.sum(axis=0)
    return total * min(1, limit / np.linalg.norm(total))
