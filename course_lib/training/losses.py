"""Cross-entropy, summed over tokens so that callers can add batches up before they divide."""

import numpy as np

from course_lib.backend import keras, tf
from course_lib.training.fast.losses import fused_cross_entropy


def cross_entropy(
    logits: tf.Tensor, targets: tf.Tensor, mask: tf.Tensor | float = 1.0, smoothing: float = 0.0
) -> tf.Tensor:
    """The sum where `mask` is 1, for logits [batch, time, vocabulary] and ids [batch, time].

    Label smoothing spreads the share `smoothing` of each target evenly over the vocabulary.
    """
    if smoothing:
        size = logits.shape[-1]
        spread = smoothing / size
        smoothed = tf.one_hot(targets, size, on_value=1 - smoothing + spread, off_value=spread)
        losses = tf.nn.softmax_cross_entropy_with_logits(smoothed, logits)
    else:
        losses = tf.nn.sparse_softmax_cross_entropy_with_logits(targets, logits)
    return tf.reduce_sum(losses * mask)


def has_linear_softmax(network: keras.Model) -> bool:
    """Whether the network's logits are `features @ output_table.T + bias`."""
    return hasattr(network, "output_table") and hasattr(network, "bias")


def softmax_loss(
    network: keras.Model,
    features: tf.Tensor,
    targets: tf.Tensor,
    mask: tf.Tensor | float,
    smoothing: float,
) -> tf.Tensor:
    """`cross_entropy` of the network's logits, by a faster route if the network allows it."""
    if has_linear_softmax(network):
        table, bias = network.output_table, network.bias
        return fused_cross_entropy(features, targets, table, bias, mask, smoothing)
    return cross_entropy(network.logits(features), targets, mask, smoothing)


def log_frequencies(ids: np.ndarray, vocabulary_size: int) -> np.ndarray:
    """The log of each id's share of `ids`. One is added to each count, so that none is zero."""
    counts = np.bincount(ids, minlength=vocabulary_size) + 1
    return np.log(counts / counts.sum()).astype(np.float32)
