"""Two ways to score source positions, and the weighted average that follows from either."""

from typing import NamedTuple

from course_lib.backend import keras, tf
from course_lib.models.layers import linear


class Memory(NamedTuple):
    """What the decoder may look at. The keys are worked out once for each sentence."""

    keys: tf.Tensor  # [batch, source, width]
    values: tf.Tensor  # [batch, source, encoder outputs]
    mask: tf.Tensor  # [batch, source]


class Attention(keras.Layer):
    """Scaled dot-product attention. It has no weights of its own."""

    def __init__(self) -> None:
        super().__init__()
        self.built = True

    def keys(self, values: tf.Tensor) -> tf.Tensor:
        return values

    def scores(self, queries: tf.Tensor, keys: tf.Tensor) -> tf.Tensor:
        return tf.matmul(queries, keys, transpose_b=True) / keys.shape[-1] ** 0.5

    def attend(self, queries: tf.Tensor, memory: Memory) -> tuple[tf.Tensor, tf.Tensor]:
        """Contexts [batch, time, encoder outputs] and weights [batch, time, source]."""
        scores = self.scores(queries, memory.keys)
        weights = tf.nn.softmax(tf.where(memory.mask[:, None] > 0, scores, -1e9))
        return tf.matmul(weights, memory.values), weights


class AdditiveAttention(Attention):
    """Bahdanau's score, v . tanh(query W + value U), without biases."""

    def __init__(self, width: int, value_width: int, limit: float | None) -> None:
        super().__init__()
        self.query = linear(width, width, limit)
        self.key = linear(value_width, width, limit)
        self.v = linear(width, 1, limit)

    def keys(self, values: tf.Tensor) -> tf.Tensor:
        return self.key(values)

    def scores(self, queries: tf.Tensor, keys: tf.Tensor) -> tf.Tensor:
        hidden = tf.tanh(
            self.query(queries)[:, :, None] + keys[:, None]
        )  # [batch, time, source, w]
        return self.v(hidden)[..., 0]
