"""Cross-entropy, summed over tokens so that callers can add batches up before they divide."""

from typing import Any

import numpy as np

from course_lib.backend import tf


def cross_entropy(logits: Any, targets: Any, mask: Any = 1.0, smoothing: float = 0.0) -> tf.Tensor:
    """The sum over real positions, for logits [batch, time, vocabulary] and ids [batch, time]."""
    if smoothing:
        size = logits.shape[-1]
        wanted = tf.one_hot(targets, size, 1 - smoothing + smoothing / size, smoothing / size)
        losses = tf.nn.softmax_cross_entropy_with_logits(wanted, logits)
    else:
        losses = tf.nn.sparse_softmax_cross_entropy_with_logits(targets, logits)
    return tf.reduce_sum(losses * mask)


def log_frequencies(ids: np.ndarray, size: int) -> np.ndarray:
    """The log of each id's share of `ids`. One is added to each count, so that none is zero."""
    counts = np.bincount(ids, minlength=size) + 1
    return np.log(counts / counts.sum()).astype(np.float32)


def sampled_cross_entropy(
    features: Any,
    targets: Any,
    table: Any,
    bias: Any,
    log_q: Any,
    count: int,
    seed: Any,
    mask: Any = 1.0,
) -> tf.Tensor:
    """An estimate of `cross_entropy` from `count` wrong tokens, drawn with probabilities q.

    Each drawn token stands for 1 / (count q) tokens like it. `seed` is a pair of integers.
    """
    mask = tf.reshape(tf.broadcast_to(mask, tf.shape(targets)), [-1])
    features, targets = tf.reshape(features, [-1, table.shape[1]]), tf.reshape(targets, [-1])
    drawn = tf.random.stateless_categorical(log_q[None], count, seed, tf.int32)[0]
    right = tf.reduce_sum(features * tf.gather(table, targets), 1) + tf.gather(bias, targets)
    wrong = tf.matmul(features, tf.gather(table, drawn), transpose_b=True)
    wrong += tf.gather(bias, drawn) - tf.gather(log_q, drawn) - np.log(count)
    wrong = tf.where(targets[:, None] == drawn, -1e9, wrong)
    return cross_entropy(tf.concat([right[:, None], wrong], 1), tf.zeros_like(targets), mask)
