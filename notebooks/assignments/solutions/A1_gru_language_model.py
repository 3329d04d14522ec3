"""Assignment A1, solved."""

from functools import partial

import numpy as np


def logistic(z):
    return 0.5 + 0.5 * np.tanh(z / 2)


def cell_parts(p, x, h):
    u = logistic(x @ p["W_xu"] + h @ p["W_hu"] + p["b_u"])
    r = logistic(x @ p["W_xr"] + h @ p["W_hr"] + p["b_r"])
    a, m = x @ p["W_xg"], (r * h) @ p["W_hg"]
    return u, r, a, m, np.tanh(a * m + a + m + p["b_g"])


def cell_forward(p, x, h):
    u, _, _, _, g = cell_parts(p, x, h)
    return u * h + (1 - u) * g


def cell_backward(p, x, h, d_new):
    u, r, a, m, g = cell_parts(p, x, h)
    d_g = d_new * (1 - u) * (1 - g**2)  # of the sum inside the tanh; d_u and d_r are alike
    d_a, d_m = d_g * (m + 1), d_g * (a + 1)
    d_rh = d_m @ p["W_hg"].T
    d_u = d_new * (h - g) * u * (1 - u)
    d_r = d_rh * h * r * (1 - r)
    gradients = {"W_xg": x.T @ d_a, "W_hg": (r * h).T @ d_m, "b_g": d_g.sum(0)}
    d_x, d_h = d_a @ p["W_xg"].T, d_new * u + d_rh * r
    for gate, d in (("u", d_u), ("r", d_r)):
        gradients[f"W_x{gate}"] = x.T @ d
        gradients[f"W_h{gate}"] = h.T @ d
        gradients[f"b_{gate}"] = d.sum(0)
        d_x = d_x + d @ p[f"W_x{gate}"].T
        d_h = d_h + d @ p[f"W_h{gate}"].T
    return gradients, d_x, d_h


def mean_bits(logits, targets):
    shifted = logits - logits.max(-1, keepdims=True)
    log_p = shifted - np.log(np.exp(shifted).sum(-1, keepdims=True))
    one_hot = np.eye(logits.shape[-1], dtype=logits.dtype)[targets]
    scale = float(targets.size * np.log(2))
    return -(one_hot * log_p).sum() / scale, (np.exp(log_p) - one_hot) / scale


def through_time(p, inputs, targets, h, forward, backward, loss):
    states = [h]
    for ids in inputs.T:
        states.append(forward(p, p["E"][ids], states[-1]))
    outputs = np.stack(states[1:], axis=1)
    value, d_logits = loss(outputs @ p["W_y"] + p["b_y"], targets)

    gradients = {name: np.zeros_like(array) for name, array in p.items()}
    gradients["W_y"] = np.tensordot(outputs, d_logits, axes=([0, 1], [0, 1]))
    gradients["b_y"] = d_logits.sum((0, 1))
    d_outputs, d_h = d_logits @ p["W_y"].T, np.zeros_like(h)
    for t in reversed(range(inputs.shape[1])):
        ids = inputs[:, t]
        of_cell, d_x, d_h = backward(p, p["E"][ids], states[t], d_h + d_outputs[:, t])
        for name, gradient in of_cell.items():
            gradients[name] += gradient
        np.add.at(gradients["E"], ids, d_x)
    return value, gradients, states[-1]


def adam_update(p, gradients, state, rate, decay):
    t, old_m, old_v = state
    new_p, m, v = {}, {}, {}
    for name, w in p.items():
        m[name] = 0.9 * old_m[name] + 0.1 * gradients[name]
        v[name] = 0.99 * old_v[name] + 0.01 * gradients[name] ** 2
        mean, square = m[name] / (1 - 0.9 ** (t + 1)), v[name] / (1 - 0.99 ** (t + 1))
        shrink = decay * w if w.ndim == 2 else 0
        new_p[name] = w - rate * (mean / (np.sqrt(square) + 1e-8) + shrink)
    return new_p, (t + 1, m, v)


def sample_ids(p, forward, prompt, length, min_p, random):
    h, waiting, new = np.zeros((1, len(p["W_y"]))), list(prompt), []
    for _ in range(length):
        for token in waiting:
            h = forward(p, p["E"][[token]], h)
        logits = h[0] @ p["W_y"] + p["b_y"]
        relative = np.exp(logits - logits.max())  # the likeliest has 1
        relative[relative < min_p] = 0
        waiting = [int(random.choice(len(relative), p=relative / relative.sum()))]
        new += waiting
    return new


def learn_batch(p, state, inputs, targets, h, rate, differentiate=None, update=None):
    if differentiate is None:
        differentiate = partial(
            through_time, forward=cell_forward, backward=cell_backward, loss=mean_bits
        )
    update = update or adam_update
    loss, gradients, h = differentiate(p, inputs, targets, h)
    norm = float(np.sqrt(sum((g**2).sum() for g in gradients.values())))
    clipped = {name: g / max(1.0, norm) for name, g in gradients.items()}
    p, state = update(p, clipped, state, rate, 0.05)
    return loss, p, state, h
