"""Checks for lesson 17. This file contains the answers."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from course_lib.backend import tf
from course_lib.classroom.checks.arrays import OVERFLOW, sizes, small
from course_lib.classroom.checks.calling import Fault
from course_lib.classroom.checks.comparing import same
from course_lib.classroom.checks.exercise import Exercise, faulty


def _on_tensors(reference: Callable, answer: Callable, *arguments: Any) -> Any:
    """Call `answer` with its arrays as tensors. A right result must have the right gradient."""
    given = [tf.constant(a, tf.float32) if isinstance(a, np.ndarray) else a for a in arguments]
    if (result := answer(*given)) is None:
        return None
    if not tf.is_tensor(result):
        raise Fault("It must return a TensorFlow tensor, not a {}.", type(result).__name__)
    smooth = np.any(arguments[0] % 1)  # whole numbers can meet a ReLU at 0, which has no one slope
    if smooth and answer is not reference and same(result.numpy(), reference(*given).numpy()):
        gradients = [_gradients(function, given) for function in (answer, reference)]
        if not same(gradients[0], gradients[1], margin=1e-3):
            raise Fault("Its result is right, but not its gradient. Did NumPy compute part of it?")
    return result.numpy()


def _gradients(function: Callable, arguments: list[Any]) -> list[np.ndarray]:
    tensors = [argument for argument in arguments if tf.is_tensor(argument)]
    with tf.GradientTape() as tape:
        tape.watch(tensors)
        total = tf.reduce_sum(tf.sin(function(*arguments)))  # a plain sum is constant after a norm
    gradients = tape.gradient(total, tensors, unconnected_gradients="zero")
    return [tf.convert_to_tensor(gradient).numpy() for gradient in gradients]


def _same_text(owners: np.ndarray) -> np.ndarray:
    return owners[:, :, None] == owners[:, None, :]


def _owners(random: np.random.Generator, batch: int, time: int) -> tuple:
    return (np.cumsum(random.random((batch, time)) < 0.4, axis=1),)


def _attend(
    queries: Any, keys: Any, values: Any, width: int, visible: Any = True, axis: int = -1
) -> tf.Tensor:
    scores = tf.matmul(queries, keys, transpose_b=True) / width**0.5
    return tf.nn.softmax(tf.where(visible, scores, -1e9), axis) @ values


def _causal_heads(x: Any, heads: int, fault: str = "") -> tf.Tensor:
    batch, time, width = x.shape
    parts = tf.stack(tf.split(x, heads, axis=2), axis=1)
    if "split" in fault:
        parts = tf.reshape(x, parts.shape)
    visible = fault == "mask" or np.tri(time, dtype=bool)
    contexts = _attend(parts, parts, parts, width // (1 if fault == "scale" else heads), visible)
    if "join" in fault:
        return tf.reshape(contexts, [batch, time, width])
    return tf.concat(tf.unstack(contexts, axis=1), axis=2)


def _tiny_heads(random: np.random.Generator) -> tuple:
    batch, time, heads, width = sizes(random, 4)
    return small(random, batch, time, heads * width), heads


def _grouped(queries: Any, keys: Any, values: Any, fault: str = "") -> tf.Tensor:
    heads, groups = np.arange(queries.shape[1]), keys.shape[1]
    group = heads % groups if fault == "order" else heads * groups // len(heads)
    keys, values = (tf.gather(part, group, axis=1) for part in (keys, values))
    width = 1 if fault == "scale" else keys.shape[3]
    if fault == "overflow":
        powers = tf.exp(tf.matmul(queries, keys, transpose_b=True) / width**0.5)
        return powers / tf.reduce_sum(powers, -1, keepdims=True) @ values
    return _attend(queries, keys, values, width, axis=-2 if fault == "axis" else -1)


def _tiny_groups(random: np.random.Generator) -> tuple:
    batch, groups, each, time, source, width = sizes(random, 6)
    shapes = [(batch, groups * each, time, width), *2 * [(batch, groups, source, width)]]
    return tuple(small(random, *shape) for shape in shapes)


def _shift(k: int, width: int, alternate: bool = False, exponent: int = 2) -> np.ndarray:
    matrix = np.zeros((width, width))
    for i in range(width // 2):
        angle = k / 10_000 ** (exponent * i / width)
        pair = [2 * i, 2 * i + 1] if alternate else [i, width // 2 + i]
        cos, sin = np.cos(angle), np.sin(angle)
        matrix[np.ix_(pair, pair)] = [[cos, -sin], [sin, cos]]
    return matrix


def _post_norm(x: Any, w1: Any, b1: Any, w2: Any, b2: Any, fault: str = "") -> tf.Tensor:
    update = tf.nn.relu(x @ w1 + b1) @ w2 + b2
    z = update if fault in ("residual", "order") else x + update
    axes = {"time": [1], "whole": [0, 1, 2]}.get(fault, [2])
    mean, variance = tf.nn.moments(z, axes, keepdims=True)
    if fault == "rms":
        mean, variance = 0, tf.reduce_mean(z**2, axes, keepdims=True)
    variance *= z.shape[2] / (z.shape[2] - 1) if fault == "sample" else 1
    spread = tf.sqrt(variance) + 0.001 if fault == "epsilon" else tf.sqrt(variance + 0.001)
    return (z - mean) / spread + (x if fault == "order" else 0)


def _feed_forward(draw: Callable, batch: int, time: int, width: int, inner: int) -> tuple:
    shapes = [(batch, time, width), (width, inner), (inner,), (inner, width), (width,)]
    return tuple(draw(*shape) for shape in shapes)


EXERCISES = {
    "packed_mask": Exercise(
        inputs=lambda r: _owners(r, 2, 7),
        edges=lambda r: _owners(r, *sizes(r, 2, most=4)),
        reference=lambda owners: np.tril(_same_text(owners)),
        mistakes={
            "A position sees the later positions of its own text. Add the causal mask.": _same_text,
            "A position sees the texts before its own.": (
                lambda owners: np.tril(np.ones_like(_same_text(owners)))
            ),
            "A position may see itself.": lambda owners: np.tril(_same_text(owners), -1),
            "Your queries are on the last axis, where the keys belong.": (
                lambda owners: np.triu(_same_text(owners))
            ),
            "`True` must mean visible, not hidden.": lambda owners: ~np.tril(_same_text(owners)),
        },
    ),
    "causal_heads": Exercise(
        inputs=lambda r: (r.normal(size=(2, 5, 12)), int(r.integers(2, 5))),
        edges=_tiny_heads,
        run=partial(_on_tensors, _causal_heads),
        reference=_causal_heads,
        planted=partial(_causal_heads, fault="split and join"),
        mistakes=faulty(
            _causal_heads,
            {
                "join": "The heads are split rightly now. Joining them must undo the same steps.",
                "split": "The heads are joined rightly now, but the split still mixes positions.",
                "scale": "Divide by the square root of one head's width, as the stub did.",
                "mask": "The causal mask was right. Keep it.",
            },
        ),
    ),
    "grouped_attention": Exercise(
        inputs=lambda r: (r.normal(size=(1, 6, 3, 5)), *r.normal(size=(2, 1, 2, 4, 5))),
        edges=_tiny_groups,
        cases={"a large score": (np.full((1, 1, 1, 1), 20.0), *np.full((2, 1, 1, 2, 1), 20.0))},
        run=partial(_on_tensors, _grouped),
        reference=_grouped,
        mistakes=faulty(
            _grouped,
            {
                "order": "Your heads use the groups in turn. Neighbouring heads must share one.",
                "scale": "Divide the scores by the square root of the width.",
                "axis": "Take the softmax over the source, which is the last axis of the scores.",
                "overflow": OVERFLOW,
            },
        ),
    ),
    "shift_matrix": Exercise(
        inputs=lambda r: (int(r.integers(1, 9)), 2 * int(r.integers(2, 6))),
        edges=lambda r: (int(r.integers(-3, 4)), 2 * sizes(r, 1)[0]),
        reference=_shift,
        mistakes={
            "That matrix moves a row by -k. Here vectors are rows: the product is `p @ R`.": (
                lambda k, width: _shift(-k, width)
            ),
            "Your sines and cosines alternate. In this lesson all the sines come first.": (
                partial(_shift, alternate=True)
            ),
            "Check the frequencies: the exponent is -2i / width.": partial(_shift, exponent=1),
        },
    ),
    "post_norm": Exercise(
        inputs=lambda r: _feed_forward(lambda *shape: r.normal(size=shape) / 3, 2, 3, 4, 5),
        edges=lambda r: _feed_forward(partial(small, r), *[*sizes(r, 2, most=2), 3, *sizes(r, 1)]),
        run=partial(_on_tensors, _post_norm),
        reference=_post_norm,
        mistakes=faulty(
            _post_norm,
            {
                "residual": "The residual connection is missing: add x before you normalise.",
                "order": "You normalise the update and then add x. Normalise the sum.",
                "time": "You normalise over time, so later positions change earlier ones.",
                "whole": "You use one mean for the whole batch. Each position needs its own.",
                "rms": "That is RMS normalisation. Layer normalisation first subtracts the mean.",
                "sample": "Your variance divides by width - 1. Divide by the width.",
                "epsilon": "Add 0.001 to the variance, inside the square root.",
            },
        ),
    ),
}
