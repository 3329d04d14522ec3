"""Worked answers for lesson 09."""

import numpy as np


def loss_gradient(logits, labels, epsilon):
    powers = np.exp(logits - logits.max(axis=1, keepdims=True))
    p = powers / powers.sum(axis=1, keepdims=True)
    size = logits.shape[1]
    q = (1 - epsilon) * np.eye(size)[labels] + epsilon / size
    return p - q  # what the model said, less what it should have said


def masked_perplexity(losses, mask):
    return np.exp(np.sum(losses * mask) / np.sum(mask))  # padding must not be counted either


def bits_per_character(perplexity, tokens, characters):
    nats = tokens * np.log(perplexity)
    return nats / np.log(2) / characters


def continuation_counts(ids, previous, size):
    counts = np.zeros(size, int)
    for _, middle, word in set(zip(ids, ids[1:], ids[2:], strict=False)):  # each trigram once
        counts[word] += middle == previous
    return counts
