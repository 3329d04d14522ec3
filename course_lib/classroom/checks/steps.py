"""What the checks of the TensorFlow assignments share: a stand-in network, and tests of a step."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from course_lib.backend import keras, tf
from course_lib.classroom.checks.calling import Fault
from course_lib.classroom.checks.part import agree

_traces: list[None] = []  # one for each time that Python ran a stand-in


class Table(keras.Model):
    """A row of logits for each id. They are large, so that the gradient needs clipping."""

    def __init__(self, size: int, classes: int) -> None:
        super().__init__()
        self.rows = self.add_weight(shape=[size, classes], initializer="random_normal")

    def logits(self, ids: Any) -> Any:
        _traces.append(None)
        return 30 * tf.gather(self.rows, ids)


@dataclass(frozen=True)
class Step:
    """Tests of `make_trainer`. `trainer(answer, rate)` calls it with a `Table` as its network,
    `batch(random, time)` is the step's arguments, and `loss(model, *batch)` what it must return."""

    trainer: Callable
    batch: Callable
    loss: Callable

    def returns_loss(self, answer: Callable, random: Generator) -> None:
        """The step returns the loss that the text describes, from before its update. An id of 0
        counts like any other."""
        (model, _, step), batch = self.trainer(answer, 0.1), self.batch(random, 6)
        wanted = self.loss(model, *batch)
        agree(step(*batch), wanted, margin=1e-3)
        assert self.loss(model, *batch) != wanted, "The step did not change the model."

    def updates(self, answer: Callable, random: Generator) -> None:
        """A step is one update by Adam, at `rate`, with dense gradients clipped to norm 1."""
        model, optimizer, step = self.trainer(answer, rate := random.uniform(0.01, 0.1))
        before = model.rows.numpy()
        step(*self.batch(random, 6))
        agree(np.abs(model.rows.numpy() - before).max(), rate, margin=1e-3)
        (mean,) = (v.numpy() for v in optimizer.variables if "momentum" in v.path)
        agree(10 * np.linalg.norm(mean), 1.0, "the gradient's norm", 1e-3)
        assert not optimizer.clipnorm, "`clipnorm` clips each gradient alone."

    def compiled(self, answer: Callable, random: Generator) -> None:
        """The step is a `tf.function`, and later batches do not make it trace again."""
        _, _, step = self.trainer(answer, 0.1)
        step(*self.batch(random, 6))
        _traces.clear()
        for time in (3, 4, 5):
            step(*self.batch(random, time))
        assert not _traces


def mean_nats(logits: Any, labels: Any) -> float:
    """What a step must return: the mean cross-entropy of the labels that are not -1."""
    rows = np.array(tf.nn.log_softmax(logits))
    return -float(np.mean([rows[(*at, y)] for at, y in np.ndenumerate(labels) if y >= 0]))


def has_parameters(layer: Any, wanted: int) -> None:
    if (count := sum(int(np.prod(v.shape)) for v in layer.trainable_variables)) != wanted:
        raise Fault("It has {:,} trainable parameters, where {:,} were expected.", count, wanted)


def with_unknown_sizes(function: Callable, *like: Any) -> Callable:
    """As a `tf.function` that does not know the batch size and the time of its arguments."""
    shapes = ([None, None, *x.shape[2:]] if len(x.shape) > 1 else x.shape for x in like)
    signature = [tf.TensorSpec(shape, x.dtype) for shape, x in zip(shapes, like, strict=True)]
    return tf.function(lambda *arguments: function(*arguments), signature)


def normal(random: Generator, *shape: int) -> Any:
    return tf.constant(random.normal(size=shape), tf.float32)


def shaken(layer: Any, random: Generator) -> None:
    """Biases start at 0 and gains at 1, which would hide some mistakes."""
    for variable in layer.trainable_variables:
        variable.assign(variable + 0.2 * normal(random, *variable.shape))
