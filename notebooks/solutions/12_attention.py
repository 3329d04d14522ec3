"""Worked answers for lesson 12."""

import numpy as np


def softmax(scores):
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def local_weights(scores, centres, reach):
    distance = np.abs(np.arange(scores.shape[1]) - centres[:, None])  # [time, source]
    return softmax(np.where(distance <= reach, scores, -np.inf))


def bilinear_context(queries, memory, W):
    scores = queries @ W @ memory.transpose(0, 2, 1)  # [batch, time, source]
    # Each query shares its attention out over the source, the last axis. The old code used
    # axis 1, time, so each step's context depended on the steps after it. In training that
    # leaks the answer, and in decoding, with one step at a time, every weight is 1.
    return softmax(scores) @ memory


def coverage(weights, target_mask):
    return (weights * target_mask[:, :, None]).sum(axis=1)


def causal_attention(x):
    scores = x @ x.T / np.sqrt(x.shape[1])
    t = np.arange(len(x))
    return softmax(np.where(t <= t[:, None], scores, -np.inf)) @ x
