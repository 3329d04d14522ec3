"""Worked answers for lesson 02."""

import numpy as np


def recurrent_gradient(h, d_a):
    # W_h multiplies the state before each step: all the states but the last.
    width = h.shape[-1]
    return h[:, :-1].reshape(-1, width).T @ d_a.reshape(-1, width)


def input_gradients(d_last, h, W_x, W_h):
    d_h, d_x = d_last, []
    for t in reversed(range(h.shape[1] - 1)):
        d_a = d_h * (1 - h[:, t + 1] ** 2)
        d_x.insert(0, d_a @ W_x.T)
        d_h = d_a @ W_h.T
    return np.stack(d_x, axis=1)


def clip_together(gradients, limit):
    norm = np.sqrt(sum(np.sum(g**2) for g in gradients))
    return [g * limit / max(norm, limit) for g in gradients]


def old_cell_gradient(d_c, d_h, f, o, c):
    through_h = d_h * o * (1 - np.tanh(c) ** 2)
    return (d_c + through_h) * f


def forget_bias(steps):
    gate = 0.5 ** (1 / steps)
    return np.log(gate / (1 - gate))  # the inverse of the sigmoid
