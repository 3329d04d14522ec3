"""An LSTM for the CPU, with only one matrix product in each of its two loops.

Keras multiplies each position's input by its weights inside the loop, and its backward loop adds
up both weight gradients position by position. Here each of those is one large product outside the
loops, which needs a backward pass written by hand. Lesson 14 builds this step by step.
"""

from collections.abc import Callable, Sequence

from course_lib.backend import tf

Tensors = tuple[tf.Tensor, ...]


def hoisted_lstm(
    inputs: tf.Tensor,
    state: Sequence[tf.Tensor],
    kernel: tf.Tensor,
    recurrent: tf.Tensor,
    bias: tf.Tensor,
) -> tuple[tf.Tensor, tf.Tensor]:
    """Return every h and every c, [time, batch, width], for inputs [time, batch, inputs].

    `state` is [h, c]. The weights are laid out as in Keras: input, forget, candidate, output.
    """
    # Rows of 1,024 floats all compete for the same places in the processor's cache, which halves
    # the speed of a product. Sixteen unused columns put them out of step.
    if kernel.shape[1] % 512 == 0:
        kernel = tf.pad(kernel, [[0, 0], [0, 16]])
        recurrent = tf.pad(recurrent, [[0, 0], [0, 16]])
        bias = tf.pad(bias, [[0, 16]])
    shape = tf.shape(inputs)
    flat = tf.reshape(inputs, [-1, kernel.shape[0]])
    projected = tf.nn.bias_add(tf.matmul(flat, kernel), bias)
    projected = tf.reshape(projected, [shape[0], shape[1], kernel.shape[1]])
    recurrent = tf.convert_to_tensor(recurrent)  # a custom gradient wants tensors, not variables
    h0, c0 = map(tf.convert_to_tensor, state)
    return _recurrence(projected, recurrent, h0, c0)


@tf.custom_gradient
def _recurrence(
    projected: tf.Tensor, recurrent: tf.Tensor, h0: tf.Tensor, c0: tf.Tensor
) -> tuple[Tensors, Callable[..., Tensors]]:
    """The loop over time. `projected`, [time, batch, columns], is the inputs' part of the gates."""
    width, columns = recurrent.shape
    unused_columns = columns - 4 * width
    steps = tf.shape(projected)[0]

    def forward(t: tf.Tensor, h: tf.Tensor, c: tf.Tensor) -> tuple[Tensors, Tensors]:
        gates = projected[t] + tf.matmul(h, recurrent)
        i, f, g, o, _ = tf.split(gates, [width, width, width, width, unused_columns], axis=1)
        i, f, g, o = tf.sigmoid(i), tf.sigmoid(f), tf.tanh(g), tf.sigmoid(o)
        c = f * c + i * g
        tanh_c = tf.tanh(c)
        h = o * tanh_c
        return (h, c), (h, c, i, f, g, o, tanh_c)

    _, (hs, cs, i, f, g, o, tanh_c) = _scan(forward, (h0, c0), steps, [width] * 7)

    def gradient(d_hs: tf.Tensor, d_cs: tf.Tensor) -> Tensors:
        # The local derivatives do not depend on later positions, so all are worked out at once.
        # `c_by_i` is that of c by the gate i before its sigmoid, and so on.
        previous_hs = tf.concat([h0[None], hs[:-1]], axis=0)
        previous_cs = tf.concat([c0[None], cs[:-1]], axis=0)
        h_by_c = tf.raw_ops.TanhGrad(y=tanh_c, dy=o)  # dy (1 - y y)
        c_by_i = tf.raw_ops.SigmoidGrad(y=i, dy=g)  # dy y (1 - y)
        c_by_f = tf.raw_ops.SigmoidGrad(y=f, dy=previous_cs)
        c_by_g = tf.raw_ops.TanhGrad(y=g, dy=i)
        h_by_o = tf.raw_ops.SigmoidGrad(y=o, dy=tanh_c)
        d_hs, d_cs = tf.convert_to_tensor(d_hs), tf.convert_to_tensor(d_cs)  # if they are sparse
        transposed = tf.transpose(recurrent)
        d_unused = tf.zeros([tf.shape(h0)[0], unused_columns])

        def backward(t: tf.Tensor, d_h: tf.Tensor, d_c: tf.Tensor) -> tuple[Tensors, Tensors]:
            d_h = d_h + d_hs[t]
            d_c = d_c + d_cs[t] + d_h * h_by_c[t]
            parts = [d_c * c_by_i[t], d_c * c_by_f[t], d_c * c_by_g[t], d_h * h_by_o[t], d_unused]
            d_gates = tf.concat(parts, axis=1)
            return (tf.matmul(d_gates, transposed), d_c * f[t]), (d_gates,)

        zeros = tf.zeros_like(h0), tf.zeros_like(c0)
        (d_h0, d_c0), (d_projected,) = _scan(backward, zeros, steps, [columns], reverse=True)
        flat_hs = tf.reshape(previous_hs, [-1, width])
        d_recurrent = tf.matmul(flat_hs, tf.reshape(d_projected, [-1, columns]), transpose_a=True)
        return d_projected, d_recurrent, d_h0, d_c0

    return (hs, cs), gradient


def _scan(
    step: Callable[..., tuple[Tensors, Tensors]],
    state: Tensors,
    steps: tf.Tensor,
    widths: list[int],
    reverse: bool = False,
) -> tuple[Tensors, list[tf.Tensor]]:
    """Call `step(t, *state)` for each t. It returns the next state, and outputs of these widths.

    Returns the last state, and each output stacked as [time, batch, width].
    """

    def body(count: tf.Tensor, state: Tensors, arrays: list[tf.TensorArray]) -> tuple:
        t = steps - 1 - count if reverse else count
        new_state, outputs = step(t, *state)
        pairs = zip(new_state, state, strict=True)
        new_state = tuple(tf.ensure_shape(new, old.shape) for new, old in pairs)
        arrays = [array.write(t, output) for array, output in zip(arrays, outputs, strict=True)]
        return count + 1, new_state, arrays

    arrays = [tf.TensorArray(state[0].dtype, steps, element_shape=[None, w]) for w in widths]
    _, state, arrays = tf.while_loop(lambda count, *_: count < steps, body, (0, state, arrays))
    return state, [array.stack() for array in arrays]
