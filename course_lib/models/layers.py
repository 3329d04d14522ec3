"""Pieces that the language model and the translator share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from course_lib.backend import keras, tf
from course_lib.models.recurrence import hoisted_lstm

State = list[Any]  # one [h, c] for each LSTM layer, both [batch, width]
_SHARE: ContextVar[tuple[Any, Any] | None] = ContextVar("share", default=None)


@contextmanager
def share_of_batch(index: tf.Tensor, rows: tf.Tensor) -> Iterator[None]:
    """Within this block, a network's input is the rows `index` of a batch of `rows`."""
    token = _SHARE.set((index, rows))
    try:
        yield
    finally:
        _SHARE.reset(token)


class Dropout(keras.layers.Dropout):
    """Draws for the whole batch, so that a row's mask is the same whichever replica has it."""

    def call(self, inputs: tf.Tensor, training: bool = False) -> tf.Tensor:
        if (share := _SHARE.get()) is None or not (training and self.rate):
            return super().call(inputs, training=training)
        index, rows = share
        ones = tf.ones(tf.concat([[rows], tf.shape(inputs)[1:]], 0))
        mask = tf.gather(super().call(ones, training=True), index)
        return inputs * tf.ensure_shape(mask, inputs.shape)


@contextmanager
def weights_dropped(layer: Any, dropout: Any, training: bool) -> Iterator[None]:
    """Within this block, an LSTM's recurrent matrix has one dropout mask for all positions."""
    if training and dropout.rate:
        kernels = [weight for weight in layer.weights if weight.name == "recurrent_kernel"]
        dropped = [(k, dropout(tf.convert_to_tensor(k), training=True)) for k in kernels]
        with keras.StatelessScope(dropped):
            yield
    else:
        yield


def initial_range(limit: float | None, otherwise: Any = "glorot_uniform") -> Any:
    """Uniform in +-`limit` as in the book, or `otherwise` if there is no limit."""
    return otherwise if limit is None else keras.initializers.RandomUniform(-limit, limit)


def embedding(size: int, width: int, limit: float) -> Any:
    return built(keras.layers.Embedding(size, width, embeddings_initializer=initial_range(limit)))


def lstm(width: int, limit: float | None) -> Any:
    """Keras starts the forget gate's bias at 1, as the book does."""
    return keras.layers.LSTM(
        width,
        return_sequences=True,
        return_state=True,
        kernel_initializer=initial_range(limit),
        recurrent_initializer=initial_range(limit, "orthogonal"),
    )


def linear(inputs: int, outputs: int, limit: float | None) -> Any:
    layer = keras.layers.Dense(outputs, use_bias=False, kernel_initializer=initial_range(limit))
    return built(layer, inputs)


def built(layer: Any, inputs: int | None = None) -> Any:
    """Make a layer's weights now, for [batch, time, inputs], and not at its first call."""
    layer.build((None, None, inputs))
    return layer


def zero_state(layers: Sequence[Any], batch_size: Any) -> State:
    return [[tf.zeros([batch_size, layer.units]) for _ in "hc"] for layer in layers]


def run_lstm(layer: Any, inputs: tf.Tensor, state: Any, training: bool) -> tuple[tf.Tensor, Any]:
    """[batch, time, inputs] to [batch, time, width], and the state after the last position."""
    if inputs.shape[1] == 1:  # the layer's own cell, without the cost of setting up a loop
        output, state = layer.cell(inputs[:, 0], state, training=training)
        return output[:, None], list(state)
    if _on_gpu():
        outputs, *state = layer(inputs, initial_state=state, training=training)
        return outputs, state
    hs, cs = hoisted_lstm(tf.transpose(inputs, [1, 0, 2]), state, *layer.cell.weights)
    return tf.transpose(hs, [1, 0, 2]), [hs[-1], cs[-1]]


def run_encoder(layer: Any, inputs: tf.Tensor, mask: tf.Tensor) -> tuple[tf.Tensor, Any]:
    """An LSTM or a `Bidirectional` one, from zeros, over sentences with padding at their ends.

    Returns outputs that are zero on padding, and [h, c] after each sentence, directions joined.
    """
    if _on_gpu():
        outputs, *final = layer(inputs, mask=mask > 0)
        return outputs * mask[..., None], [tf.concat(final[k::2], -1) for k in (0, 1)]
    lengths, x = tf.cast(tf.reduce_sum(mask, 1), tf.int32), tf.transpose(inputs, [1, 0, 2])
    last = tf.stack([lengths - 1, tf.range(tf.size(lengths))], 1)

    def read(lstm: Any, backwards: bool) -> list[tf.Tensor]:
        def turn(x: tf.Tensor) -> tf.Tensor:  # padding stays at the end, where it does no harm
            return tf.reverse_sequence(x, lengths, seq_axis=0, batch_axis=1) if backwards else x

        hs, cs = hoisted_lstm(turn(x), *zero_state([lstm], tf.size(lengths)), *lstm.cell.weights)
        return [turn(hs), tf.gather_nd(hs, last), tf.gather_nd(cs, last)]

    if isinstance(layer, keras.layers.Bidirectional):
        both = read(layer.forward_layer, False), read(layer.backward_layer, True)
        outputs, *final = (tf.concat(pair, -1) for pair in zip(*both, strict=True))
    else:
        outputs, *final = read(layer, False)
    return tf.transpose(outputs, [1, 0, 2]) * mask[..., None], final


def _on_gpu() -> bool:
    """There the Keras layers themselves are used, since they call cuDNN."""
    return bool(tf.config.get_visible_devices("GPU"))


def project(features: tf.Tensor, table: Any, bias: Any) -> tf.Tensor:
    """Logits [batch, time, vocabulary] from [batch, time, width] and a table [vocabulary, width].

    One flat product is several times as fast as letting `tf.matmul` broadcast over the batch.
    """
    flat = tf.matmul(tf.reshape(features, [-1, table.shape[1]]), table, transpose_b=True)
    shape = tf.shape(features)
    return tf.reshape(tf.nn.bias_add(flat, bias), [shape[0], shape[1], table.shape[0]])
