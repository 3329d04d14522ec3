"""Pieces that all the networks share."""

from typing import NoReturn

from course_lib.backend import keras, tf
from course_lib.errors import CourseError

SOS_ID = 1  # every translator's vocabulary begins <unk>, <sos>, <eos>
MASKED = -1e9  # a score so low that the softmax gives its position no attention


class Network(keras.Model):
    """A network whose softmax has the weights `output_table`, [vocabulary, width], and `bias`."""

    def logits(self, features: tf.Tensor) -> tf.Tensor:
        """Turn features [batch, time, width] into logits [batch, time, vocabulary]."""
        vocabulary_size, width = self.output_table.shape
        shape = tf.shape(features)
        flat = tf.reshape(features, [-1, width])  # one flat product is fastest
        logits = tf.nn.bias_add(tf.matmul(flat, self.output_table, transpose_b=True), self.bias)
        return tf.reshape(logits, [shape[0], shape[1], vocabulary_size])

    def save(self, *args: object, **kwargs: object) -> NoReturn:
        raise CourseError(
            "A network is saved with its vocabularies: use TextModel(network, codecs).save(folder)."
        )


def built(layer: keras.Layer, input_width: int | None = None) -> keras.Layer:
    """Make the layer's weights now, and not at its first call. Returns the layer."""
    layer.build((None, None, input_width))
    return layer


def initializer(init_range: float | None, default: str) -> keras.Initializer | str:
    """Uniform from -`init_range` to `init_range`, or without one, Keras' initializer `default`."""
    if init_range is None:
        return default
    return keras.initializers.RandomUniform(-init_range, init_range)


def embedding(vocabulary_size: int, width: int, init_range: float) -> keras.layers.Embedding:
    uniform = keras.initializers.RandomUniform(-init_range, init_range)
    return built(keras.layers.Embedding(vocabulary_size, width, embeddings_initializer=uniform))


def shift_right(target: tf.Tensor) -> tf.Tensor:
    """What a decoder reads under teacher forcing: `<sos>`, then each id but the last."""
    return tf.pad(target[:, :-1], [[0, 0], [1, 0]], constant_values=SOS_ID)
