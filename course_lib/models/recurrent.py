"""Making and running Keras' RNN, GRU and LSTM layers, with dropout on their weights if asked."""

from collections.abc import Sequence
from contextlib import nullcontext

from course_lib.backend import keras, tf
from course_lib.models.fast import lstm as fast
from course_lib.models.layers import initializer

LayerState = list[tf.Tensor]  # [h, c] for an LSTM, and else [h]; each is [batch, width]
DroppedWeights = list[tuple[keras.Variable, tf.Tensor]]  # each weight, and its value after dropout

_LAYERS = {"rnn": keras.layers.SimpleRNN, "gru": keras.layers.GRU, "lstm": keras.layers.LSTM}


def recurrent_layer(cell: str, width: int, init_range: float | None) -> keras.layers.RNN:
    """A layer that returns all its outputs and its last state. A forget gate's bias starts at 1."""
    return _LAYERS[cell](
        width,
        return_sequences=True,
        return_state=True,
        kernel_initializer=initializer(init_range, default="glorot_uniform"),
        recurrent_initializer=initializer(init_range, default="orthogonal"),
    )


def zero_state(layers: Sequence[keras.Layer], batch_size: int | tf.Tensor) -> list[LayerState]:
    return [[tf.zeros([batch_size, width]) for width in layer.state_size] for layer in layers]


class WeightDropout(keras.layers.Dropout):
    """Dropout on weights, so that all rows and positions of a batch meet the same mask."""

    def drop_recurrent(self, layers: Sequence[keras.Layer], training: bool) -> DroppedWeights:
        """Apply dropout to copies of the layers' recurrent matrices, for the functions below."""
        if not (training and self.rate):
            return []
        matrices = [w for layer in layers for w in layer.weights if w.name == "recurrent_kernel"]
        return [(w, self(tf.convert_to_tensor(w), training=True)) for w in matrices]


def run_from_state(
    layer: keras.Layer, x: tf.Tensor, state: LayerState, dropped: DroppedWeights
) -> tuple[tf.Tensor, LayerState]:
    """Run on `x`, [batch, time, inputs]. Returns [batch, time, width] and the last state."""
    # Within the scope, the layer reads the dropped values in place of its own weights.
    with keras.StatelessScope(dropped) if dropped else nullcontext():
        if x.shape[1] == 1:  # the layer's own cell, without the cost of setting up a loop
            output, state = layer.cell(x[:, 0], state)
            return output[:, None], list(state)
        if fast.can_run(layer):
            return fast.run_from_state(layer, x, state)
        outputs, *state = layer(x, initial_state=state)
        return outputs, state


def run_padded(
    layer: keras.Layer, x: tf.Tensor, mask: tf.Tensor, dropped: DroppedWeights
) -> tuple[tf.Tensor, LayerState]:
    """Run a layer or a `Bidirectional` one, from zeros, on sentences with padding at their ends.

    Returns outputs that are zero on padding, and the state after each sentence's last token.
    The states of two directions are concatenated.
    """
    with keras.StatelessScope(dropped) if dropped else nullcontext():
        if fast.can_run(layer):
            outputs, *state = fast.run_padded(layer, x, mask)
        else:
            outputs, *state = layer(x, mask=mask > 0)
    if isinstance(layer, keras.layers.Bidirectional):
        half = len(state) // 2
        forward, backward = state[:half], state[half:]
        state = [tf.concat(pair, axis=-1) for pair in zip(forward, backward, strict=True)]
    return outputs * mask[..., None], state
