"""`hoisted_lstm` in the place of a Keras layer, with that layer's weights and results."""

from course_lib.backend import keras, tf
from course_lib.models.fast.hoisted import hoisted_lstm


def can_run(layer: keras.Layer) -> bool:
    """Whether the layer is an LSTM on the CPU. On a GPU, Keras' own layer calls cuDNN."""
    if isinstance(layer, keras.layers.Bidirectional):
        layer = layer.forward_layer
    return isinstance(layer, keras.layers.LSTM) and not tf.config.get_visible_devices("GPU")


def run_from_state(
    layer: keras.layers.LSTM, x: tf.Tensor, state: list[tf.Tensor]
) -> tuple[tf.Tensor, list[tf.Tensor]]:
    """Run on `x`, [batch, time, inputs]. Returns [batch, time, width], and the last h and c."""
    hs, cs = hoisted_lstm(tf.transpose(x, [1, 0, 2]), state, *layer.cell.weights)
    return tf.transpose(hs, [1, 0, 2]), [hs[-1], cs[-1]]


def run_padded(layer: keras.Layer, x: tf.Tensor, mask: tf.Tensor) -> list[tf.Tensor]:
    """Return the outputs, then h and c of each direction. The outputs on padding mean nothing."""
    lengths = tf.cast(tf.reduce_sum(mask, axis=1), tf.int32)
    x = tf.transpose(x, [1, 0, 2])  # [time, batch, inputs]
    last_tokens = tf.stack([lengths - 1, tf.range(tf.size(lengths))], axis=1)

    def run(lstm: keras.layers.LSTM, x: tf.Tensor) -> tuple[tf.Tensor, list[tf.Tensor]]:
        zeros = tf.zeros([tf.size(lengths), lstm.units])
        hs, cs = hoisted_lstm(x, [zeros, zeros], *lstm.cell.weights)
        return hs, [tf.gather_nd(hs, last_tokens), tf.gather_nd(cs, last_tokens)]

    def reverse(x: tf.Tensor) -> tf.Tensor:  # padding stays at the end, where it does no harm
        return tf.reverse_sequence(x, lengths, seq_axis=0, batch_axis=1)

    if isinstance(layer, keras.layers.Bidirectional):
        forward, forward_state = run(layer.forward_layer, x)
        backward, backward_state = run(layer.backward_layer, reverse(x))
        outputs = tf.concat([forward, reverse(backward)], axis=-1)
        state = forward_state + backward_state
    else:
        outputs, state = run(layer, x)
    return [tf.transpose(outputs, [1, 0, 2]), *state]
