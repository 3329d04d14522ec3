"""Worked answers for lesson 00."""

import numpy as np


def sentence_means(x):
    return x.mean(axis=1)  # the axis that is named is the one that disappears


def masked_means(x, mask):
    totals = (x * mask[:, :, None]).sum(axis=1)  # [batch, width]
    return totals / mask.sum(axis=1, keepdims=True)  # divide by each true length


def softmax(logits):
    # With each vector's largest logit moved to 0, every power is at most 1, and one of them is 1.
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)
