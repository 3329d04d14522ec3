"""Two faster forms of `cross_entropy`, for the logits `features @ table.T + bias`.

`features` is [batch, time, width], `targets` and `mask` are [batch, time], `table` is
[vocabulary, width] and `bias` is [vocabulary].
"""

from collections.abc import Callable

import numpy as np

from course_lib.backend import tf
from course_lib.models.layers import MASKED


def fused_cross_entropy(
    features: tf.Tensor,
    targets: tf.Tensor,
    table: tf.Tensor,
    bias: tf.Tensor,
    mask: tf.Tensor | float = 1.0,
    smoothing: float = 0.0,
) -> tf.Tensor:
    """The same sum as `cross_entropy`, with fewer passes over the logits."""
    features, targets, mask = _flatten(features, targets, mask)
    table, bias = tf.convert_to_tensor(table), tf.convert_to_tensor(bias)
    target_logits = _logits_of(targets, features, table, bias)
    if smoothing:
        mean_logits = _mean_logits(features, table, bias)
        target_logits = (1 - smoothing) * target_logits + smoothing * mean_logits
    losses = _log_sum_exp(features, table, bias) - target_logits
    return tf.reduce_sum(losses * mask)


def sampled_cross_entropy(
    features: tf.Tensor,
    targets: tf.Tensor,
    table: tf.Tensor,
    bias: tf.Tensor,
    log_q: tf.Tensor,
    count: int,
    seed: tf.Tensor,
    mask: tf.Tensor | float = 1.0,
    smoothing: float = 0.0,
) -> tf.Tensor:
    """An estimate of `cross_entropy` from `count` wrong tokens, drawn with probabilities q.

    Each drawn token stands for 1 / (count q) tokens like it. `seed` is a pair of integers.
    """
    features, targets, mask = _flatten(features, targets, mask)
    table, bias = tf.convert_to_tensor(table), tf.convert_to_tensor(bias)
    drawn = tf.random.stateless_categorical(log_q[None], count, seed, tf.int32)[0]  # [count]
    corrected_bias = tf.gather(bias, drawn) - tf.gather(log_q, drawn) - np.log(count)
    logits = tf.matmul(features, tf.gather(table, drawn), transpose_b=True)  # [tokens, count]
    logits = tf.nn.bias_add(logits, corrected_bias)
    logits = tf.where(targets[:, None] == drawn, MASKED, logits)  # the target is not a wrong token
    wrong = tf.reduce_logsumexp(logits, axis=1)
    right = _logits_of(targets, features, table, bias)
    losses = tf.nn.softplus(wrong - right)  # -ln(exp(right) / (exp(right) + exp(wrong)))
    if smoothing:
        losses += smoothing * (right - _mean_logits(features, table, bias))
    return tf.reduce_sum(losses * mask)


@tf.custom_gradient
def _log_sum_exp(
    features: tf.Tensor, table: tf.Tensor, bias: tf.Tensor
) -> tuple[tf.Tensor, Callable[[tf.Tensor], tuple[tf.Tensor, ...]]]:
    """ln sum exp of each token's logits. Its gradient is the softmax, which is never formed.

    The softmax's division by the total is done on the features, which are far fewer than logits.
    """
    logits = tf.nn.bias_add(tf.matmul(features, table, transpose_b=True), bias)
    largest = tf.reduce_max(logits, axis=1, keepdims=True)  # taken out, or exp could overflow
    exps = tf.exp(logits - largest)  # [tokens, vocabulary]
    total = tf.reduce_sum(exps, axis=1, keepdims=True)

    def gradient(upstream: tf.Tensor) -> tuple[tf.Tensor, ...]:
        scale = upstream[:, None] / total
        d_table = tf.matmul(exps, features * scale, transpose_a=True)
        d_bias = tf.matmul(scale, exps, transpose_a=True)[0]
        d_features = tf.matmul(exps, table) * scale
        return d_features, d_table, d_bias

    return (largest + tf.math.log(total))[:, 0], gradient


def _logits_of(ids: tf.Tensor, features: tf.Tensor, table: tf.Tensor, bias: tf.Tensor) -> tf.Tensor:
    """One logit for each row of `features`: that of the row's id."""
    return tf.reduce_sum(features * tf.gather(table, ids), axis=1) + tf.gather(bias, ids)


def _mean_logits(features: tf.Tensor, table: tf.Tensor, bias: tf.Tensor) -> tf.Tensor:
    """Each row's mean logit, which is the logit of the mean embedding."""
    return tf.linalg.matvec(features, tf.reduce_mean(table, 0)) + tf.reduce_mean(bias)


def _flatten(
    features: tf.Tensor, targets: tf.Tensor, mask: tf.Tensor | float
) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    """Join the batch and time axes into one axis of tokens."""
    mask = tf.reshape(tf.broadcast_to(mask, tf.shape(targets)), [-1])
    return tf.reshape(features, [-1, features.shape[-1]]), tf.reshape(targets, [-1]), mask
