"""Worked answers for lesson 11."""

import numpy as np


def reverse_words(ids, mask):
    words = mask.sum(axis=1, keepdims=True).astype(int) - 1  # without <eos>
    t = np.arange(ids.shape[1])
    return np.take_along_axis(ids, np.where(t < words, words - 1 - t, t), axis=1)


def teacher_forcing(ids, mask):
    # The mask must say which labels are real, so it shifts with the labels. The old one
    # described the inputs, and made each short row learn that padding follows <eos>.
    return ids[:, :-1], ids[:, 1:], mask[:, 1:]


def lowest_loss(size, smoothing):
    # Cross-entropy is lowest when the prediction equals the target. It is then the target's
    # entropy: 1.12 for 2,985 tokens and a smoothing of 0.1.
    target = np.full(size, smoothing / size)
    target[0] += 1 - smoothing
    return -np.sum(target * np.log(target))


def log_probabilities(logits, target, mask):
    shifted = logits - logits.max(axis=-1, keepdims=True)
    log_p = shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))
    batch, time = np.indices(target.shape)
    return (log_p[batch, time, target] * mask).sum(axis=1)
