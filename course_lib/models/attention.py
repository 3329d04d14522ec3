"""The attention of a recurrent translator, with two ways to score the source's positions."""

from typing import NamedTuple

from course_lib.backend import keras, tf
from course_lib.models.layers import MASKED, built, initializer


class Memory(NamedTuple):
    """The encoded source. Its keys are worked out once for each sentence."""

    keys: tf.Tensor  # [batch, source, width]
    values: tf.Tensor  # [batch, source, encoder outputs]
    mask: tf.Tensor  # [batch, source]: 1 on tokens, and 0 on padding


def dense(inputs: int, outputs: int, init_range: float | None) -> keras.layers.Dense:
    """A dense layer without a bias."""
    start = initializer(init_range, default="glorot_uniform")
    return built(keras.layers.Dense(outputs, use_bias=False, kernel_initializer=start), inputs)


class Attention(keras.Layer):
    """Scaled dot-product attention. It has no weights of its own."""

    def __init__(self) -> None:
        super().__init__()
        self.built = True

    def keys(self, values: tf.Tensor) -> tf.Tensor:
        return values

    def scores(self, queries: tf.Tensor, keys: tf.Tensor) -> tf.Tensor:
        """How well each query matches each key, [batch, time, source]."""
        return tf.matmul(queries, keys, transpose_b=True) / keys.shape[-1] ** 0.5

    def call(self, queries: tf.Tensor, memory: Memory) -> tuple[tf.Tensor, tf.Tensor]:
        """Average the memory's values for each of the queries, [batch, time, width].

        Returns contexts [batch, time, encoder outputs], and the weights [batch, time, source].
        """
        scores = self.scores(queries, memory.keys)
        scores = tf.where(memory.mask[:, None] > 0, scores, MASKED)
        weights = tf.nn.softmax(scores)
        return tf.matmul(weights, memory.values), weights


class AdditiveAttention(Attention):
    """Attention with Bahdanau's score, v . tanh(query W + value U)."""

    def __init__(self, width: int, value_width: int, init_range: float | None) -> None:
        super().__init__()
        self.query = dense(width, width, init_range)
        self.key = dense(value_width, width, init_range)
        self.v = dense(width, 1, init_range)

    def keys(self, values: tf.Tensor) -> tf.Tensor:
        return self.key(values)

    def scores(self, queries: tf.Tensor, keys: tf.Tensor) -> tf.Tensor:
        sums = self.query(queries)[:, :, None] + keys[:, None]  # [batch, time, source, width]
        return self.v(tf.tanh(sums))[..., 0]
