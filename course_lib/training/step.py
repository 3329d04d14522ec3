"""One step of training: the loss, its gradients, clipping and the update."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from course_lib.backend import keras, tf
from course_lib.training.task import Task


class BatchResult(NamedTuple):
    """What the forward and backward passes over one batch give."""

    gradients: list[tf.Tensor]
    loss: tf.Tensor  # summed over the tokens
    tokens: tf.Tensor
    carried: list[tf.Tensor]  # the state for the next batch


def compile_step(task: Task, optimizer: keras.Optimizer) -> Callable[..., tf.Tensor]:
    """Return a function that trains on one batch and gives its loss. One trace fits all shapes."""

    @tf.function(input_signature=task.signature, autograph=False)
    def train_step(*batch: tf.Tensor) -> tf.Tensor:
        batch_size = tf.shape(batch[0])[0]
        result = forward_and_backward(task, batch, task.carried, optimizer.iterations, batch_size)
        task.carry(result.carried)
        return update(task, optimizer, result)

    return train_step


def forward_and_backward(
    task: Task,
    batch: Sequence[tf.Tensor],
    carried: Sequence[tf.Tensor],
    step: tf.Tensor,
    batch_size: tf.Tensor,
) -> BatchResult:
    """`batch_size` is that of the whole batch, of which a replica is given only some rows."""
    per_row = task.recipe.loss_per == "row"
    divisor = tf.cast(batch_size, tf.float32) if per_row else task.tokens_per_batch
    with tf.GradientTape() as tape:
        loss, tokens, carried = task.loss(batch, carried, step)
        objective = loss / divisor
    weights = task.network.trainable_variables
    gradients = tape.gradient(objective, weights, unconnected_gradients="zero")
    # An embedding's gradient is a list of rows with repeats; its norm needs them added up.
    dense = [tf.convert_to_tensor(gradient) for gradient in gradients]
    return BatchResult(dense, loss, tokens, carried)


def update(task: Task, optimizer: keras.Optimizer, result: BatchResult) -> tf.Tensor:
    """Clip the gradients and apply them. Returns the loss per token, or NaN if they overflowed."""
    clipped, norm = tf.clip_by_global_norm(result.gradients, task.recipe.clip)
    optimizer.apply(clipped, task.network.trainable_variables)
    return tf.where(tf.math.is_finite(norm), result.loss / result.tokens, np.nan)
